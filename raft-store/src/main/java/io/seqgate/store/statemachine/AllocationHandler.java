package io.seqgate.store.statemachine;

import static io.seqgate.store.statemachine.Command.LEADER_HOLDER;
import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.state.OutstandingReservation;
import io.seqgate.store.state.WriteBatch;
import io.seqgate.store.statemachine.Command.Allocate;
import io.seqgate.store.statemachine.Command.BlockState;
import io.seqgate.store.statemachine.Command.Refill;
import io.seqgate.store.statemachine.CommandResult.Reservation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Applies the commands that allocate values, release them, or record them as gaps. Confined to the
 * apply thread.
 */
record AllocationHandler(WriteBatch batch, ReplicatedMetadata metadata) {
  private static final int MAX_EXPIRED_PER_COMMAND = 2000;

  CommandResult applyAllocate(Allocate command) {
    CatalogEntry entry = batch.getEntry(command.sequenceId());
    if (entry == null || entry.sequence() == null) {
      return CommandResult.reject(Reason.SEQUENCE_NOT_FOUND);
    }
    CommandResult result =
        command.maxCount() == 0
            ? new CommandResult.Allocated(null, null)
            : allocateForRequest(entry, command);
    if (command.refill() != null && result instanceof CommandResult.Allocated allocated) {
      CatalogEntry updatedEntry = requireNonNull(batch.getEntry(entry.id()));
      return new CommandResult.Allocated(
          allocated.range(), reserveBlock(updatedEntry, command.refill()));
    }
    return result;
  }

  CommandResult applyNextNonce(Command.NextNonce command) {
    EntryName name = new EntryName(EntryName.NONCE_SCHEMA_ID, command.counter());
    CatalogEntry counter = batch.findEntry(name);
    boolean isNew = counter == null;
    if (counter == null) {
      if (command.idIfNew() == 0) {
        return CommandResult.reject(Reason.SEQUENCE_NOT_FOUND);
      }
      counter =
          CatalogEntry.of(
              command.idIfNew(),
              name,
              command.attributes(),
              SequenceState.of(SequenceOptions.COUNTER));
      metadata.markIdUsed(counter.id());
      batch.insertEntry(counter);
    }
    CommandResult result = allocateRange(counter, 1, 1);
    return result instanceof CommandResult.Allocated(Range range, _)
        ? new CommandResult.NonceAllocated(range.first(), isNew)
        : result;
  }

  CommandResult applyReleaseBlock(Command.ReleaseBlock command) {
    BlockState blockState = command.blockState();
    OutstandingReservation reservation =
        batch.findReservation(blockState.holder(), command.sequenceId());
    if (reservation == null || reservation.token() != blockState.token()) {
      return new CommandResult.Success();
    }
    batch.removeReservation(blockState.holder(), reservation.sequenceId());
    CatalogEntry entry = batch.getEntry(reservation.sequenceId());
    if (entry == null || blockState.unissuedRanges().isEmpty()) {
      return new CommandResult.Success();
    }
    // Rewinding is safe only if these are still the last values reserved. The token is the
    // revision that the reservation produced, and every later change increments the revision. If
    // the two differ, later values may have been issued, and a rewind would issue them again.
    if (blockState.holder().equals(LEADER_HOLDER) && entry.revision() == reservation.token()) {
      SequenceState sequence = entry.requireSequence();
      Range firstRange = blockState.unissuedRanges().getFirst();
      assert firstRange.getValue(
                  blockState.unissuedRanges().stream().mapToLong(Range::count).sum() - 1)
              == sequence.lastValue()
          : "released ranges "
              + blockState.unissuedRanges()
              + " are not the last values of "
              + sequence;
      storePosition(entry, sequence.withPosition(firstRange.getValue(-1), true));
    } else {
      addGaps(entry, blockState.unissuedRanges(), Gap.Reason.BLOCK_CLOSED);
    }
    return new CommandResult.Success();
  }

  /** Records every outstanding reservation of a lost {@code holder} as gaps. */
  void recordLostReservations(String holder, Gap.Reason reason) {
    for (OutstandingReservation reservation : batch.listReservations(holder)) {
      batch.removeReservation(holder, reservation.sequenceId());
      CatalogEntry entry = batch.getEntry(reservation.sequenceId());
      if (entry != null) {
        addGaps(entry, reservation.ranges(), reason);
      }
    }
  }

  CommandResult applyExpireReceipts() {
    long retentionNanos =
        TimeUnit.MILLISECONDS.toNanos(StoreSetting.KEY_RETENTION_MILLIS.readValue(batch));
    metadata.receiptCount -=
        batch.expireReceipts(metadata.logicalTimeNanos - retentionNanos, MAX_EXPIRED_PER_COMMAND);
    assert metadata.receiptCount >= 0 : "the receipt count is negative: " + metadata.receiptCount;
    return new CommandResult.Success();
  }

  /**
   * Returns a rejection if {@code additionalCount} more receipts would exceed the limit, or else
   * null.
   */
  @Nullable CommandResult checkReceiptLimit(long additionalCount) {
    long limit = StoreSetting.MAX_KEYS.readValue(batch);
    return metadata.receiptCount + additionalCount > limit
        ? new CommandResult.Rejected(Reason.TOO_MANY_KEYS, limit)
        : null;
  }

  /**
   * A rejection leaves the earlier receipts of the command stored. That is harmless, because the
   * store of a failed restore is never opened.
   */
  CommandResult applyRestoreReceipts(Command.RestoreReceipts command) {
    for (SequenceReceipt saved : command.receipts()) {
      CatalogEntry entry = batch.getEntry(saved.sequenceId());
      if (entry == null
          || entry.sequence() == null
          || batch.findReceipt(entry, saved.receipt().key()) != null) {
        return CommandResult.reject(Reason.CONFLICT);
      }
      storeReceipt(entry, saved.receipt());
    }
    return new CommandResult.Success();
  }

  void addReceipt(CatalogEntry sequence, String key, Range range) {
    assert batch.findReceipt(sequence, key) == null
        : "key " + key + " of sequence " + sequence.id() + " already has a receipt";
    storeReceipt(sequence, new Receipt(key, range, metadata.nowMicros));
  }

  private void storeReceipt(CatalogEntry sequence, Receipt receipt) {
    batch.addReceipt(sequence, receipt, metadata.logicalTimeNanos, metadata.allocateRecordNumber());
    metadata.receiptCount++;
  }

  private CommandResult allocateForRequest(CatalogEntry entry, Allocate command) {
    String key = command.key();
    if (key == null) {
      return allocateRange(entry, command.minCount(), command.maxCount());
    }
    Receipt receipt = batch.findReceipt(entry, key);
    CommandResult earlyResult =
        receipt != null
            ? AllocationPolicy.replayReceipt(receipt, command.maxCount())
            : checkReceiptLimit(1);
    if (earlyResult != null) {
      return earlyResult;
    }
    CommandResult result = allocateRange(entry, command.minCount(), command.maxCount());
    if (result instanceof CommandResult.Allocated(Range range, _)) {
      addReceipt(entry, key, range);
    }
    return result;
  }

  private CommandResult allocateRange(CatalogEntry entry, long minCount, long maxCount) {
    CommandResult result =
        AllocationPolicy.allocateNext(entry.requireSequence(), minCount, maxCount);
    if (result instanceof CommandResult.Allocated(Range range, _)) {
      storePosition(entry, entry.requireSequence().withAllocated(range));
    }
    return result;
  }

  private @Nullable Reservation reserveBlock(CatalogEntry entry, Refill refill) {
    SequenceState sequence = entry.requireSequence();
    BlockState blockState = refill.blockState();
    long count = Math.min(refill.count(), AllocationPolicy.computeMaxBlockSize(sequence));
    if (count < 1 || !sequence.called() || !canHoldBlock(blockState.holder(), sequence.options())) {
      return null;
    }
    OutstandingReservation previous = batch.findReservation(blockState.holder(), entry.id());
    if (previous != null && previous.token() != blockState.token()) {
      // The holder never received the previous reservation, or has discarded it.
      addGaps(entry, previous.ranges(), Gap.Reason.BLOCK_CLOSED);
    }
    Range block = requireNonNull(sequence.computeNextRange(count, count));
    long token = storePosition(entry, sequence.withAllocated(block));
    batch.putReservation(
        blockState.holder(),
        new OutstandingReservation(
            entry.id(), token, appendRange(blockState.unissuedRanges(), block)));
    return new Reservation(blockState.holder(), token, block);
  }

  /** Checked at apply time, because the options or the lease may have changed since the request. */
  private boolean canHoldBlock(String holder, SequenceOptions options) {
    return AllocationPolicy.resolveBlockSize(options, batch) > 1
        && (options.ordered() ? holder.equals(LEADER_HOLDER) : metadata.hasLease(holder));
  }

  /** Stores {@code newState} and returns the entry's new revision. */
  private long storePosition(CatalogEntry entry, SequenceState newState) {
    assert newState.equals(entry.requireSequence().withPosition(newState.lastValue(), true))
        : "an allocation changed more than the position of " + entry + ": " + newState;
    long revision = entry.revision() + 1;
    batch.updatePosition(entry.withSequence(newState).withRevision(revision, metadata.nowMicros));
    return revision;
  }

  private void addGaps(CatalogEntry entry, List<Range> ranges, Gap.Reason reason) {
    new GapRecorder(batch, metadata).addGaps(entry, ranges, reason);
  }

  private static List<Range> appendRange(List<Range> ranges, Range next) {
    List<Range> merged = new ArrayList<>(ranges);
    boolean contiguous = !merged.isEmpty() && merged.getLast().isFollowedBy(next);
    merged.add(contiguous ? merged.removeLast().extend(next.count()) : next);
    return merged;
  }
}
