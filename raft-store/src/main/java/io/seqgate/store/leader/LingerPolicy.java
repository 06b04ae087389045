package io.seqgate.store.leader;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

/**
 * Decides how long the next log entry waits for more commands. Confined to the node's serial
 * executor.
 *
 * <p>A busy client sends its next request as soon as it has a response. If the next entry were
 * appended immediately, it would miss the clients that the previous entry just served. The clients
 * would split into two alternating batches, and each request would wait for two commits. So an
 * entry lingers until most of the expected commands have arrived, for at most the average commit
 * latency.
 *
 * <p>A single client reaches the target immediately and never waits. If the target is missed
 * repeatedly, lingering is disabled except for a periodic probe.
 */
final class LingerPolicy {
  private static final long MAX_LINGER_NANOS = MILLISECONDS.toNanos(5);
  private static final int LATENCY_SMOOTHING_DIVISOR = 8;
  private static final int TARGET_BATCH_PERCENT = 80;
  private static final int MAX_CONSECUTIVE_MISSES = 4;
  private static final int PROBE_INTERVAL_BATCHES = 16;

  private long averageCommitNanos;
  private int targetCommandCount;
  private long deadlineNanos;

  /** The number of entries since one last reached its target size. */
  private long consecutiveMissCount;

  /**
   * Sets the target size and the deadline of the next batch.
   *
   * @param responseCount the number of requests that the committed batch served
   * @param queuedCount the number of commands already waiting for the next batch
   */
  void onBatchCommitted(long nowNanos, long commitNanos, int responseCount, int queuedCount) {
    averageCommitNanos +=
        (Math.min(commitNanos, MAX_LINGER_NANOS) - averageCommitNanos) / LATENCY_SMOOTHING_DIVISOR;
    targetCommandCount = (responseCount + queuedCount) * TARGET_BATCH_PERCENT / 100;
    boolean lingerEnabled =
        consecutiveMissCount < MAX_CONSECUTIVE_MISSES
            || consecutiveMissCount % PROBE_INTERVAL_BATCHES == 0;
    deadlineNanos = nowNanos + (lingerEnabled ? averageCommitNanos : 0);
  }

  /**
   * Returns the remaining linger time for a batch of {@code commandCount} commands, or 0 to send it
   * now. After 0, the batch is counted as sent.
   */
  long computeLingerNanos(long nowNanos, int commandCount) {
    if (commandCount >= targetCommandCount) {
      consecutiveMissCount = 0;
      return 0;
    }
    if (deadlineNanos - nowNanos > 0) {
      return deadlineNanos - nowNanos;
    }
    consecutiveMissCount++;
    return 0;
  }
}
