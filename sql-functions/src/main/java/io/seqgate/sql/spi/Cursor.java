package io.seqgate.sql.spi;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One execution of a query, which computes rows on demand. It never blocks. Only the event loop may
 * call it.
 */
public interface Cursor extends AutoCloseable {
  /** The result of {@link #next}. */
  enum Step {
    /** {@link #getRow} returns the next row. */
    ROW,
    /** There are no more rows. Later calls return {@code DONE} again. */
    DONE,
    /**
     * Call {@link #next} again once {@link #getPendingFuture} has completed. Until then, do not
     * access the session's state, because a worker may be using it.
     */
    WAIT
  }

  /**
   * Advances to the next row, or throws the query's error.
   *
   * @param requestedRowCount how many more rows the caller is certain to request, including this
   *     one, or {@code Long.MAX_VALUE} for all. No row beyond those is computed.
   */
  Step next(long requestedRowCount);

  @Nullable Object[] getRow();

  /**
   * Returns the future to wait for after {@code WAIT}. It may complete on any thread, normally or
   * exceptionally. In every case, schedule the next call as a new task on the event loop.
   */
  CompletableFuture<?> getPendingFuture();

  /** Releases the query's resources. A running worker stops at its next interrupt check. */
  @Override
  void close();
}
