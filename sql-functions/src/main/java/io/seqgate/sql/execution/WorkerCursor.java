package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.type.LargeOperations;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs a plan in blocking style on a worker. Each batch of rows is a separate task, so an idle
 * cursor holds no thread.
 *
 * <p>The worker has exclusive access to this cursor until {@code batchFuture} completes, and the
 * event loop has it at all other times. Submitting and completing the future publish their writes
 * to each other.
 */
final class WorkerCursor implements Cursor {
  private static final int MAX_BATCH_ROWS = 1024;
  private static final long MAX_BATCH_BYTES = 64 << 10;

  private final Frame frame;
  private final Deque<@Nullable Object[]> bufferedRows = new ArrayDeque<>();

  /** Separate from the frame's tracker, because the last batch outlasts the execution. */
  private final MemoryTracker batchMemory;

  private CompletableFuture<?> batchFuture = CompletableFuture.completedFuture(null);

  /** Null once the plan has ended, failed or been closed. */
  private @Nullable RowIterator rows;

  private @Nullable Object @Nullable [] row;

  WorkerCursor(RowIterator rows, Frame frame) {
    this.frame = frame;
    this.rows = rows;
    batchMemory = new MemoryTracker(frame.getContext());
  }

  @Override
  public Step next(long requestedRowCount) {
    if (!batchFuture.isDone()) {
      return Step.WAIT;
    }
    row = bufferedRows.poll();
    if (row != null) {
      return Step.ROW;
    }
    batchMemory.release();
    // Throws if the batch failed. The rows that preceded the failure have been returned by now.
    frame.getContext().await(batchFuture);
    if (rows == null) {
      return Step.DONE;
    }
    batchFuture =
        CompletableFuture.runAsync(
            () ->
                LargeOperations.runWithListener(
                    frame::beforeLargeOperation, () -> computeBatch(requestedRowCount)),
            frame.getContext().getWorkerExecutor());
    return Step.WAIT;
  }

  private void computeBatch(long requestedRowCount) {
    MemoryTracker.Reservation reservation = batchMemory.new Reservation();
    long batchBytes = 0;
    boolean mayHaveMoreRows = false;
    try {
      frame.getContext().checkInterrupts();
      while (bufferedRows.size() < Math.min(requestedRowCount, MAX_BATCH_ROWS)
          && batchBytes < MAX_BATCH_BYTES) {
        frame.requestedRowCount = requestedRowCount - bufferedRows.size();
        @Nullable Object[] nextRow = requireNonNull(rows).next();
        if (nextRow == null) {
          return;
        }
        long rowBytes = MemoryTracker.estimateRowBytes(nextRow);
        MemoryTracker.checkRowSize(rowBytes);
        frame.releaseOperationMemory();
        // Encoding the row takes as much again.
        reservation.addBytes(2 * rowBytes);
        bufferedRows.add(nextRow);
        batchBytes += rowBytes;
      }
      mayHaveMoreRows = true;
    } finally {
      if (!mayHaveMoreRows) {
        releaseExecution();
      }
    }
  }

  private void releaseExecution() {
    rows = null;
    frame.release();
  }

  @Override
  public @Nullable Object[] getRow() {
    return requireNonNull(row);
  }

  @Override
  public CompletableFuture<?> getPendingFuture() {
    return batchFuture;
  }

  @Override
  public void close() {
    frame.abort();
    batchFuture =
        batchFuture.whenComplete((_, _) -> {
          bufferedRows.clear();
          batchMemory.release();
          releaseExecution();
        });
  }
}
