package io.seqgate.pgwire.backend;

/**
 * One column of a result.
 *
 * @param typeSize {@code pg_type.typlen}
 */
public record ColumnDescription(String name, int typeOid, int typeSize) {}
