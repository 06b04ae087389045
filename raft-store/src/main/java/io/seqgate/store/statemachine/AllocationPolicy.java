package io.seqgate.store.statemachine;

import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.StoreSetting;

/**
 * Pure functions that decide the result of an allocation. The state machine and a transaction's
 * private sequences share them.
 */
public final class AllocationPolicy {
  /**
   * A block takes at most 1/64 of the remaining values, so that crashes cannot exhaust a sequence.
   */
  private static final int MIN_REMAINING_BLOCKS = 64;

  private static final long MAX_BLOCK_SIZE = 1L << 40;

  private AllocationPolicy() {}

  /** Returns the next range, or a rejection if the sequence is exhausted. */
  public static CommandResult allocateNext(SequenceState sequence, long minCount, long maxCount) {
    Range range = sequence.computeNextRange(minCount, maxCount);
    return range == null
        ? new CommandResult.Rejected(Reason.EXHAUSTED, sequence.getRemainingCount())
        : new CommandResult.Allocated(range, null);
  }

  /** Returns the result for a key that has a receipt: its range, unless {@code count} differs. */
  public static CommandResult replayReceipt(Receipt receipt, long count) {
    return receipt.range().count() == count
        ? new CommandResult.Allocated(receipt.range(), null)
        : new CommandResult.Rejected(Reason.KEY_MISMATCH, receipt.range().count());
  }

  public static long resolveBlockSize(SequenceOptions options, CatalogLookup settings) {
    return options.blockSize() == SequenceOptions.DEFAULT_BLOCK_SIZE
        ? StoreSetting.BLOCK_SIZE.readValue(settings)
        : options.blockSize();
  }

  /** Returns the maximum size of the sequence's next block. */
  public static long computeMaxBlockSize(SequenceState sequence) {
    return Math.min(MAX_BLOCK_SIZE, sequence.getRemainingCount() / MIN_REMAINING_BLOCKS);
  }
}
