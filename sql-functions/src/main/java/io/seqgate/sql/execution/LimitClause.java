package io.seqgate.sql.execution;

/**
 * The LIMIT and OFFSET of a query. Either expression evaluates to null if it is absent.
 *
 * @param slot where {@link Limit} stores their sum, for the {@link Sort} below it
 */
public record LimitClause(BoundExpression count, BoundExpression offset, int slot) {}
