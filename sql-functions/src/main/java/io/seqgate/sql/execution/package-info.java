/**
 * The data structures of a plan, and the code that runs them: expressions, operators and cursors.
 *
 * <p>A plan is an immutable tree of operator records: {@link io.seqgate.sql.execution.SlotSource}
 * below a select list, and {@link io.seqgate.sql.execution.RowSource} above it. The state of one
 * execution is in a {@link io.seqgate.sql.execution.Frame}. {@code InlineCursor} runs a simple
 * select list on the event loop, and {@code WorkerCursor} runs any other plan on a worker.
 *
 * <p>May use {@code spi}, {@code error}, {@code ast} and {@code type}.
 */
package io.seqgate.sql.execution;
