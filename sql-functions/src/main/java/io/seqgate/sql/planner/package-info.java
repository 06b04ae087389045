/**
 * Decides how a bound query runs: the join order and algorithm, predicate pushdown, the position of
 * the sort, and whether the plan runs inline or on a worker. The analyzer calls it for each clause
 * that it has bound.
 *
 * <p>May use {@code execution}, {@code spi}, {@code error} and {@code type}.
 */
package io.seqgate.sql.planner;
