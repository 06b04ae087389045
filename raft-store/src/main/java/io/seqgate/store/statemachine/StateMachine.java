package io.seqgate.store.statemachine;

import static java.util.Objects.requireNonNullElse;

import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.state.WriteBatch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies committed log entries to the replicated state. Confined to the apply thread. */
public final class StateMachine {
  private final WriteBatch batch;
  private final ReplicatedMetadata metadata;
  private final AllocationHandler allocationHandler;
  private final CatalogHandler catalogHandler;
  private @Nullable StagedCommit stagedCommit;
  private List<Command.Write> stagedWritesOfEntry = List.of();

  /**
   * The outcome of one log entry, with metadata values as of its end.
   *
   * @param results one for each command, in order
   * @param inheritedMetadata the metadata as the previous leader left it, if this is the first
   *     entry of a term
   * @param stagedWrites all the writes of the commit whose last {@link Command.CommitPart} is in
   *     this entry
   */
  public record AppliedEntry(
      LogEntry entry,
      List<CommandResult> results,
      long logicalTimeNanos,
      long receiptCount,
      long nextId,
      int formatVersion,
      ReplicatedMetadata.@Nullable Snapshot inheritedMetadata,
      List<Command.Write> stagedWrites) {}

  /** Resumes from the checkpoint in {@code recordCache}. */
  public StateMachine(RecordCache recordCache) {
    batch = new WriteBatch(recordCache);
    metadata =
        new ReplicatedMetadata(
            requireNonNullElse(
                batch.loadMetadata(ReplicatedMetadata.CODEC), ReplicatedMetadata.EMPTY));
    batch.setFormatVersion(metadata.formatVersion);
    allocationHandler = new AllocationHandler(batch, metadata);
    catalogHandler = new CatalogHandler(batch, metadata);
  }

  /**
   * Applies {@code entry}, which Raft committed in {@code term}. Returns null, and changes nothing,
   * if the entry is a duplicate or was proposed in another term. A leader's entries are therefore
   * applied once each, in order, with no other leader's entries between them.
   */
  public @Nullable AppliedEntry applyEntry(long term, LogEntry entry) {
    if (entry.term() != term || (term == metadata.term && entry.number() <= metadata.entryNumber)) {
      return null;
    }
    assert term >= metadata.term : "term " + term + " is below the applied term " + metadata.term;
    assert entry.elapsedNanos() >= 0 : "elapsedNanos is negative: " + entry.elapsedNanos();
    ReplicatedMetadata.Snapshot inheritedMetadata =
        term == metadata.term ? null : metadata.toSnapshot();
    metadata.term = term;
    metadata.entryNumber = entry.number();
    metadata.resigned = false;
    metadata.nowMicros = Math.max(metadata.nowMicros + 1, entry.wallClockMicros());
    metadata.logicalTimeNanos += entry.elapsedNanos();
    stagedWritesOfEntry = List.of();
    List<CommandResult> results = new ArrayList<>(entry.items().size());
    for (LogEntry.Item item : entry.items()) {
      CommandResult result = applyCommand(item.command());
      if (item.requestId() != null) {
        metadata.retainResult(item.requestId(), result);
      }
      results.add(result);
    }
    batch.publishChanges();
    return new AppliedEntry(
        entry,
        results,
        metadata.logicalTimeNanos,
        metadata.receiptCount,
        metadata.nextId,
        metadata.formatVersion,
        inheritedMetadata,
        stagedWritesOfEntry);
  }

  /** Returns the store's format version as of the last applied entry. */
  public int getFormatVersion() {
    return metadata.formatVersion;
  }

  public ReplicatedMetadata.Snapshot getMetadata() {
    return metadata.toSnapshot();
  }

  /** Returns false while a staged commit is incomplete, because its parts are only in memory. */
  public boolean canCheckpoint() {
    return stagedCommit == null;
  }

  /** Writes the metadata to the key-value store. Call it before each checkpoint. */
  public void saveMetadata() {
    if (!canCheckpoint()) {
      throw new IllegalStateException("a checkpoint would lose the parts of a staged commit");
    }
    batch.putMetadata(metadata.toSnapshot(), ReplicatedMetadata.CODEC);
    batch.publishChanges();
  }

  private CommandResult applyCommand(Command command) {
    return switch (command) {
      case Command.Allocate allocate -> allocationHandler.applyAllocate(allocate);
      case Command.NextNonce nonce -> allocationHandler.applyNextNonce(nonce);
      case Command.ReleaseBlock release -> allocationHandler.applyReleaseBlock(release);
      case Command.ExpireReceipts _ -> allocationHandler.applyExpireReceipts();
      case Command.Commit commit -> new CommitApplier(batch, metadata, commit).finish();
      case Command.CommitPart part -> applyCommitPart(part);
      case Command.Restore restore -> catalogHandler.applyRestore(restore);
      case Command.RestoreReceipts restore -> allocationHandler.applyRestoreReceipts(restore);
      case Command.RenewLease renewal -> applyRenewLease(renewal);
      case Command.EndLease endLease -> applyEndLease(endLease);
      case Command.ForgetNode(String node) ->
          metadata.forgetNode(node)
              ? new CommandResult.Success()
              : CommandResult.reject(Reason.CONFLICT);
      case Command.BeginTerm beginTerm -> applyBeginTerm(beginTerm);
      case Command.Resign _ -> applyResign();
      case Command.RaiseFormatVersion(int version) -> applyRaiseFormatVersion(version);
      case Command.RecordAllocation(Range range) -> new CommandResult.Allocated(range, null);
      case Command.NoOp _ -> new CommandResult.Success();
    };
  }

  private CommandResult applyCommitPart(Command.CommitPart part) {
    if (part.index() == 0) {
      setStagedCommit(new StagedCommit(batch, metadata));
    }
    StagedCommit commit = stagedCommit;
    if (commit == null || commit.getPartCount() != part.index()) {
      // Only a reader of a corrupt log misses a part. It must not apply the others.
      setStagedCommit(null);
      return CommandResult.reject(Reason.LOCKS_LOST);
    }
    CommandResult result = commit.applyPart(part);
    if (part.isLast()) {
      stagedWritesOfEntry = commit.getWrites();
      setStagedCommit(null);
    }
    return result;
  }

  private void setStagedCommit(@Nullable StagedCommit commit) {
    stagedCommit = commit;
    batch.setChangeListener(commit);
  }

  private CommandResult applyRenewLease(Command.RenewLease renewal) {
    if (metadata.renewLease(renewal)) {
      allocationHandler.recordLostReservations(renewal.node(), Gap.Reason.NODE_LOST);
    }
    return new CommandResult.Success();
  }

  private CommandResult applyEndLease(Command.EndLease command) {
    if (!metadata.endLease(command)) {
      return CommandResult.reject(Reason.CONFLICT);
    }
    allocationHandler.recordLostReservations(command.node(), Gap.Reason.NODE_LOST);
    return new CommandResult.Success();
  }

  private CommandResult applyBeginTerm(Command.BeginTerm command) {
    if (metadata.leader.isEmpty()) {
      catalogHandler.createInitialEntries(command.initialBlockSize());
    }
    metadata.leader = command.node();
    setStagedCommit(null); // The previous leader will propose no more of its parts.
    allocationHandler.recordLostReservations(Command.LEADER_HOLDER, Gap.Reason.LEADER_LOST);
    return new CommandResult.Success();
  }

  private CommandResult applyResign() {
    metadata.resigned = true;
    return new CommandResult.Success();
  }

  private CommandResult applyRaiseFormatVersion(int version) {
    metadata.formatVersion = Math.max(metadata.formatVersion, version);
    batch.setFormatVersion(metadata.formatVersion);
    return new CommandResult.Success();
  }
}
