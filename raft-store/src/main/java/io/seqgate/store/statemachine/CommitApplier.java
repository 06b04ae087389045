package io.seqgate.store.statemachine;

import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.state.WriteBatch;
import io.seqgate.store.statemachine.Command.Commit;
import io.seqgate.store.statemachine.Command.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Applies all the writes of one commit to a batch, or none. The leader's locks make a rejection
 * rare, but safety depends only on the validation here. Confined to the apply thread.
 */
final class CommitApplier {
  /** Each phase visits every write before the next begins. One such visit is a step. */
  private enum Phase {
    CHECK_REVISION,
    CHECK_STRUCTURE,
    CHECK_RECEIPT_LIMIT,
    /** Precedes every insertion, so that two entries can swap names. */
    REMOVE_OLD_STATE,
    STORE_ENTRY
  }

  private static final List<Phase> PHASES = List.of(Phase.values());

  private final WriteBatch batch;
  private final ReplicatedMetadata metadata;
  private final AllocationHandler allocationHandler;
  private final GapRecorder gapRecorder;
  private final Commit commit;
  private final long commitTimeMicros;
  private final Map<Long, Write> writesById = new HashMap<>();
  private final List<Write> writesWithReceipts = new ArrayList<>(0);
  private long receiptCount;
  private int completedStepCount;
  private @Nullable CommandResult rejection;

  CommitApplier(WriteBatch batch, ReplicatedMetadata metadata, Commit commit) {
    this.batch = batch;
    this.metadata = metadata;
    this.commit = commit;
    allocationHandler = new AllocationHandler(batch, metadata);
    gapRecorder = new GapRecorder(batch, metadata);
    commitTimeMicros = metadata.nowMicros;
  }

  /** Runs the steps for the equivalent of {@code writeCount} writes, or as many as remain. */
  void advance(int writeCount) {
    List<Write> writes = commit.writes();
    int endStep =
        Math.min(completedStepCount + writeCount * PHASES.size(), writes.size() * PHASES.size());
    for (; completedStepCount < endStep && rejection == null; completedStepCount++) {
      Write write = writes.get(completedStepCount % writes.size());
      switch (PHASES.get(completedStepCount / writes.size())) {
        case CHECK_REVISION -> checkRevision(write);
        case CHECK_STRUCTURE -> checkStructure(write);
        case CHECK_RECEIPT_LIMIT ->
            rejection =
                write.receipts().isEmpty()
                    ? null
                    : allocationHandler.checkReceiptLimit(receiptCount);
        case REMOVE_OLD_STATE -> removeOldState(write);
        case STORE_ENTRY -> storeEntry(write);
      }
    }
  }

  /** Runs the remaining steps, and adds the receipts, which only now count towards their limit. */
  CommandResult finish() {
    advance(commit.writes().size());
    if (rejection != null) {
      return rejection;
    }
    for (Write write : writesWithReceipts) {
      for (Receipt receipt : write.receipts()) {
        allocationHandler.addReceipt(requireNonNull(write.entry()), receipt.key(), receipt.range());
      }
    }
    CatalogEntry onlyEntry =
        commit.writes().size() == 1 ? batch.getEntry(commit.writes().getFirst().id()) : null;
    return new CommandResult.Committed(onlyEntry, commit.requiresPropagation());
  }

  private void checkRevision(Write write) {
    CatalogEntry stored = batch.getEntry(write.id());
    if ((stored == null ? 0 : stored.revision()) != write.expectedRevision()) {
      rejection = CommandResult.reject(Reason.LOCKS_LOST);
    }
    writesById.put(write.id(), write);
    receiptCount += write.receipts().size();
  }

  private void checkStructure(Write write) {
    CatalogEntry entry = write.entry();
    if (!(entry == null ? canDropEntry(write.id()) : canStoreEntry(entry))) {
      rejection = CommandResult.reject(Reason.CONFLICT);
    }
  }

  /** A child that is also written is either dropped or validated by {@link #canStoreEntry}. */
  private boolean canDropEntry(long id) {
    return batch.listChildren(id).allMatch(child -> writesById.containsKey(child.id()));
  }

  /** Returns whether the entry's name is available and its parent exists after the commit. */
  private boolean canStoreEntry(CatalogEntry entry) {
    EntryName name = entry.name();
    CatalogEntry existing = batch.findEntry(name);
    Write parentWrite = writesById.get(name.parentId());
    return (existing == null || writesById.containsKey(existing.id()))
        && (name.isTopLevel()
            || (parentWrite != null ? parentWrite.entry() : batch.getEntry(name.parentId()))
                != null);
  }

  private void removeOldState(Write write) {
    CatalogEntry previous = batch.getEntry(write.id());
    CatalogEntry next = write.entry();
    if (next == null) {
      gapRecorder.removeGaps(write.id());
    } else if (previous != null && previous.sequence() != null && next.sequence() != null) {
      gapRecorder.trimGaps(write.id(), previous.sequence(), next.sequence());
    }
    if (previous != null && (next == null || !next.name().equals(previous.name()))) {
      batch.removeEntry(previous);
    }
  }

  private void storeEntry(Write write) {
    if (write.entry() == null) {
      return;
    }
    CatalogEntry entry = write.entry().withRevision(write.expectedRevision() + 1, commitTimeMicros);
    assert entry.id() == write.id() : "the write of id " + write.id() + " contains " + entry;
    if (batch.getEntry(entry.id()) == null) {
      metadata.markIdUsed(entry.id());
      batch.insertEntry(entry);
    } else {
      batch.updateEntry(entry);
    }
    if (!write.receipts().isEmpty()) {
      writesWithReceipts.add(write);
    }
  }
}
