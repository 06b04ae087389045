package io.seqgate.sql.spi;

import io.seqgate.sql.type.Type;

/** A column of a query's or a function's result. */
public record Column(String name, Type type) {}
