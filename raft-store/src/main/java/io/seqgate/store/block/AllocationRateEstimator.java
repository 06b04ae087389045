package io.seqgate.store.block;

/**
 * Estimates a sequence's recent allocations as an exponentially decaying count. Under steady load,
 * a block of that size lasts about a third of a second, and the size at most doubles from one block
 * to the next. Confined to the node's serial executor.
 */
final class AllocationRateEstimator {
  private static final double DECAY_TIME_CONSTANT_NANOS = 500e6;

  private double decayedCount;
  private long updatedAtNanos;

  AllocationRateEstimator(long nowNanos) {
    updatedAtNanos = nowNanos;
  }

  long estimateRecentCount(long nowNanos) {
    decayedCount *= Math.exp((updatedAtNanos - nowNanos) / DECAY_TIME_CONSTANT_NANOS);
    updatedAtNanos = nowNanos;
    return (long) decayedCount;
  }

  /**
   * Adds {@code count} allocated values. A negative {@code count} subtracts values that were
   * released unissued.
   */
  void recordAllocation(long count) {
    decayedCount = Math.max(0, decayedCount + (double) count);
  }
}
