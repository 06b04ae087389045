package io.seqgate.sql.execution;

import java.util.List;

/**
 * A function call with an OVER clause. Its window frame is always the default one: from the start
 * of the partition to the last peer of the current row.
 *
 * @param inputs the arguments, then the keys that are not among them, then the FILTER condition
 * @param slot receives a one-element array with the result for the current row
 */
public record WindowCall(
    Invocation call,
    List<BoundExpression> inputs,
    KeyColumns partitionBy,
    KeyColumns orderBy,
    int slot) {}
