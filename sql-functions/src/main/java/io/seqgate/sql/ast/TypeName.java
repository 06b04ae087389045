package io.seqgate.sql.ast;

import java.util.List;

/**
 * A reference to a type. SQL-standard names are normalized to their names in {@code pg_type}, for
 * example {@code integer} to {@code int4}.
 */
public record TypeName(QualifiedName name, List<Integer> modifiers, boolean array) {}
