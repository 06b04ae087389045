package io.seqgate.store.block;

import io.seqgate.store.api.Range;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A reserved range from which values are issued without a log write. {@link #takeRange} is
 * thread-safe and lock-free. The other methods are confined to the node's serial executor.
 */
final class Block {
  /**
   * The {@code issuedCount} of a closed block. It exceeds every range's size, so nothing can be
   * taken.
   */
  private static final long CLOSED = Long.MAX_VALUE;

  private final AtomicLong issuedCount = new AtomicLong();
  private final Runnable lowWatermarkListener;
  private volatile Range range;
  private volatile long lowWatermark;

  /**
   * Creates a block with no value issued.
   *
   * @param lowWatermarkListener runs on the thread that takes the middle value of the latest
   *     reservation
   */
  Block(Range range, Runnable lowWatermarkListener) {
    this.lowWatermarkListener = lowWatermarkListener;
    this.range = range;
    this.lowWatermark = computeMidpoint(0, range);
  }

  /** Takes up to {@code maxCount} values, or returns null if fewer than {@code minCount} remain. */
  @Nullable Range takeRange(long minCount, long maxCount) {
    while (true) {
      long offset = issuedCount.get();
      Range reserved = range;
      long count = Math.min(maxCount, reserved.count() - offset);
      if (count < minCount) {
        return null;
      }
      if (issuedCount.compareAndSet(offset, offset + count)) {
        if (offset < lowWatermark && offset + count >= lowWatermark) {
          lowWatermarkListener.run();
        }
        return reserved.slice(offset, count);
      }
    }
  }

  boolean isLowWatermarkReached() {
    return issuedCount.get() >= lowWatermark;
  }

  /** Appends {@code next} and returns true if it starts where this block ends. */
  boolean tryExtend(Range next) {
    assert issuedCount.get() != CLOSED : "extending a closed block by " + next;
    Range current = range;
    if (!current.isFollowedBy(next)) {
      return false;
    }
    lowWatermark = computeMidpoint(current.count(), next);
    range = current.extend(next.count());
    return true;
  }

  /**
   * Returns the unissued values, or null. A concurrent {@link #takeRange} may have issued the first
   * few of them.
   */
  @Nullable Range getUnissuedRange() {
    return sliceFrom(issuedCount.get());
  }

  /**
   * Returns the last issued value of an open block of an ordered sequence. If none has been taken,
   * that is the value before the block, which is always an issued one.
   */
  long getLastIssued() {
    long offset = issuedCount.get();
    return range.getValue(offset - 1);
  }

  /**
   * Closes the block permanently, and returns exactly the unissued values, or null. A concurrent
   * {@link #takeRange} either completes its compare-and-set before the swap, so that its values are
   * excluded, or fails it and then finds the block closed.
   */
  @Nullable Range close() {
    return sliceFrom(issuedCount.getAndSet(CLOSED));
  }

  private @Nullable Range sliceFrom(long offset) {
    Range reserved = range;
    return offset < reserved.count() ? reserved.slice(offset, reserved.count() - offset) : null;
  }

  private static long computeMidpoint(long offset, Range added) {
    return offset + (added.count() + 1) / 2;
  }
}
