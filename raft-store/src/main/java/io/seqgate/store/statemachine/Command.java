package io.seqgate.store.statemachine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.Since;
import io.seqgate.store.api.Tag;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An operation in the Raft log, which the state machine applies. */
public sealed interface Command {
  /** The holder name for the leader's blocks, those of ordered sequences. No node has this name. */
  String LEADER_HOLDER = "";

  /**
   * A log entry or message accepts no more commands once their estimated sizes reach this total.
   */
  long MAX_BATCH_BYTES = 1 << 20;

  /** The largest estimated size of a command that is accepted. */
  long MAX_COMMAND_BYTES = 24 << 20;

  /** Covers one name or key with a few numbers, and bounds the number of items in a batch. */
  long MIN_ESTIMATED_BYTES = 400;

  /**
   * Returns an approximate upper bound of the encoded size. It is measured, except for the commands
   * that are too frequent or too large to encode twice.
   */
  default long estimateSizeInBytes() {
    return EncodedSize.measure(this);
  }

  /**
   * Allocates values for a request, reserves a block after them, or both. The values are determined
   * when the command is applied.
   *
   * @param maxCount 0 to reserve only a block
   * @param key the idempotency key under which to record a receipt, if any
   */
  @Tag(1)
  record Allocate(
      long sequenceId,
      long minCount,
      long maxCount,
      @OptionalField @Nullable String key,
      @OptionalField @Nullable Refill refill)
      implements Command {
    /** A key has at most {@link Receipt#MAX_KEY_BYTES}, and a block few ranges. */
    @Override
    public long estimateSizeInBytes() {
      return MIN_ESTIMATED_BYTES;
    }

    public Allocate withRefill(@Nullable Refill newRefill) {
      return new Allocate(sequenceId, minCount, maxCount, key, newRefill);
    }
  }

  /** Requests a reservation of up to {@code count} more values for a block's holder. */
  record Refill(BlockState blockState, long count) {}

  /**
   * A holder's report of its block for one sequence.
   *
   * @param token the token of its latest reservation, or 0 if it has none
   */
  record BlockState(String holder, long token, List<Range> unissuedRanges) {}

  /**
   * Ends a block. Rewinds the sequence to the unissued values if that is safe, or else records them
   * as gaps.
   */
  @Tag(2)
  record ReleaseBlock(long sequenceId, BlockState blockState) implements Command {}

  /**
   * Allocates from an unlocked counter. Creates the counter if it is absent and {@code idIfNew} is
   * not 0.
   */
  @Tag(3)
  record NextNonce(String counter, Map<String, String> attributes, long idIfNew)
      implements Command {
    @Override
    public long estimateSizeInBytes() {
      return MIN_ESTIMATED_BYTES + estimateAttributesSize(attributes);
    }
  }

  /**
   * Applies a transaction's changes atomically.
   *
   * @param requiresPropagation whether this invalidates a definition or a block that nodes may have
   *     cached
   */
  @Tag(4)
  record Commit(List<Write> writes, boolean requiresPropagation) implements Command {
    @Override
    public long estimateSizeInBytes() {
      return writes.stream().mapToLong(Write::estimateSizeInBytes).sum();
    }
  }

  /**
   * The change to one catalog entry.
   *
   * @param expectedRevision the revision that the transaction read, or 0 for a new entry
   * @param entry null to drop the entry
   */
  record Write(
      long id,
      long expectedRevision,
      @OptionalField @Nullable CatalogEntry entry,
      List<Receipt> receipts) {
    long estimateSizeInBytes() {
      return (entry == null ? 20 : estimateEntrySize(entry))
          + receipts.stream().mapToLong(Command::estimateReceiptSize).sum();
    }
  }

  /** Stores one batch of a backup's entries and gaps, without validation. */
  @Tag(5)
  record Restore(List<CatalogEntry> entries, List<Gap> gaps, long nextId) implements Command {
    @Override
    public long estimateSizeInBytes() {
      return entries.stream().mapToLong(Command::estimateEntrySize).sum() + 50L * gaps.size();
    }
  }

  /**
   * A leader's first command. Records the blocks of previous leaders as gaps. The first one in a
   * store also creates the initial catalog entries.
   */
  @Tag(6)
  record BeginTerm(String node, long initialBlockSize) implements Command {}

  /**
   * A leader's last command. It serves no more requests, so its successor need not wait for its
   * lease to expire.
   */
  @Tag(7)
  record Resign() implements Command {}

  /**
   * Starts or extends a node's lease.
   *
   * @param bootNumber identifies the node's process; a higher number ends the lease of the previous
   *     process
   * @param renewalNumber counts the renewals of one process
   * @param sentAtNanos the send time on the node's own monotonic clock
   */
  @Tag(8)
  record RenewLease(
      String node,
      long bootNumber,
      long renewalNumber,
      long sentAtNanos,
      long leaseNanos,
      @OptionalField @Nullable String clientAddress,
      Acknowledgement acknowledgement)
      implements Command {
    /** Returns whether the node sent this renewal after {@code other}. */
    public boolean isNewerThan(RenewLease other) {
      return bootNumber != other.bootNumber
          ? bootNumber > other.bootNumber
          : renewalNumber > other.renewalNumber;
    }
  }

  /**
   * The requests that a node will never send again: those numbered below {@code upperBound}, except
   * {@code pendingNumbers}, which is in ascending order.
   */
  record Acknowledgement(long upperBound, List<Long> pendingNumbers) {
    public boolean includesRequest(long requestNumber) {
      return requestNumber < upperBound
          && Collections.binarySearch(pendingNumbers, requestNumber) < 0;
    }
  }

  /** Ends an unresponsive node's lease, unless it has renewed since. Records its blocks as gaps. */
  @Tag(9)
  record EndLease(String node, long bootNumber, long renewalNumber) implements Command {}

  /** Deletes a bounded number of the receipts that are older than the retention period. */
  @Tag(10)
  record ExpireReceipts() implements Command {}

  /**
   * Logs the range that a request received from a block, so that a retry after a lost response gets
   * the same range.
   */
  @Tag(11)
  record RecordAllocation(Range range) implements Command {}

  /** Has no effect. Replicating it tells the followers that the previous entry is committed. */
  @Tag(12)
  record NoOp() implements Command {}

  /**
   * Raises the store's {@link FormatVersion} to {@code version}, unless it is already that high.
   * The leader proposes this only when every member supports {@code version}.
   */
  @Tag(13)
  @Since(FormatVersion.POSITION_RECORDS)
  record RaiseFormatVersion(int version) implements Command {
    public RaiseFormatVersion {
      FormatVersion.rejectIfNewer(version, "a RaiseFormatVersion command");
    }
  }

  /** Stores one batch of a backup's receipts, in the current incarnations of their sequences. */
  @Tag(14)
  @Since(FormatVersion.RESTORED_RECEIPTS)
  record RestoreReceipts(List<SequenceReceipt> receipts) implements Command {
    @Override
    public long estimateSizeInBytes() {
      return receipts.stream().mapToLong(saved -> 10 + estimateReceiptSize(saved.receipt())).sum();
    }
  }

  /**
   * Deletes the last renewal and the retained results of a node that was removed from the cluster,
   * and so can resend no request. It is rejected unless the node's lease has ended.
   */
  @Tag(15)
  @Since(FormatVersion.FORGOTTEN_NODES)
  record ForgetNode(String node) implements Command {}

  /**
   * One part of a large {@link Commit} that requires propagation. The first parts carry its writes.
   * Each later part prepares {@link #WRITES_PER_PART} of them, and the last applies them all
   * atomically. The leader proposes the parts of one commit at a time, each in its own log entry.
   *
   * @param index 0 for the first part
   */
  @Tag(16)
  @Since(FormatVersion.STAGED_COMMITS)
  record CommitPart(int index, List<Write> writes, boolean isLast) implements Command {
    /** Part of the replicated behaviour: another value needs a new format version. */
    public static final int WRITES_PER_PART = 500;

    @Override
    public long estimateSizeInBytes() {
      return MIN_ESTIMATED_BYTES + writes.stream().mapToLong(Write::estimateSizeInBytes).sum();
    }
  }

  private static long estimateEntrySize(CatalogEntry entry) {
    return 110
        + estimateStringSize(entry.name().text())
        + estimateAttributesSize(entry.attributes());
  }

  static long estimateAttributesSize(Map<String, String> attributes) {
    long sizeInBytes = 0;
    for (Map.Entry<String, String> pair : attributes.entrySet()) {
      sizeInBytes += estimateStringSize(pair.getKey()) + estimateStringSize(pair.getValue());
    }
    return sizeInBytes;
  }

  static long estimateReceiptSize(Receipt receipt) {
    return 40 + estimateStringSize(receipt.key());
  }

  static long estimateStringSize(String text) {
    return 4L + text.getBytes(UTF_8).length;
  }
}
