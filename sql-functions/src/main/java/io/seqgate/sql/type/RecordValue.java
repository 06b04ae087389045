package io.seqgate.sql.type;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value of type record, with the types of its fields. */
public record RecordValue(List<Type> types, List<? extends @Nullable Object> fields) {}
