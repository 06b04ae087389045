package io.seqgate.store.statemachine;

import io.seqgate.store.api.EntryName;
import io.seqgate.store.state.WriteBatch;
import io.seqgate.store.statemachine.Command.CommitPart;
import io.seqgate.store.statemachine.Command.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A large commit whose {@link CommitPart}s are being applied. Other commands run between the parts,
 * yet the outcome is that of one {@link Command.Commit} in place of the last part:
 *
 * <ol>
 *   <li>The commit is validated and applied step by step to a private batch, which no reader sees.
 *   <li>Those steps read the written entries and their gaps, their new names, their parents and
 *       their children. If another command changes any of these, the private batch is discarded and
 *       the steps start again. The leader's locks make that rare.
 *   <li>The last part runs the remaining steps, and publishes the private batch atomically.
 * </ol>
 *
 * <p>This state is only in memory, so no checkpoint is written while it exists: a restart replays
 * the parts. Confined to the apply thread.
 */
final class StagedCommit implements WriteBatch.ChangeListener {
  private final WriteBatch sharedBatch;
  private final ReplicatedMetadata metadata;
  private final List<Write> writes = new ArrayList<>();
  private final Set<Long> writtenIds = new HashSet<>();
  private final Set<Long> parentIds = new HashSet<>();
  private final Set<EntryName> writtenNames = new HashSet<>();
  private int partCount;
  private @Nullable Preparation preparation;

  private record Preparation(WriteBatch privateBatch, CommitApplier applier) {}

  StagedCommit(WriteBatch sharedBatch, ReplicatedMetadata metadata) {
    this.sharedBatch = sharedBatch;
    this.metadata = metadata;
  }

  int getPartCount() {
    return partCount;
  }

  List<Write> getWrites() {
    return writes;
  }

  CommandResult applyPart(CommitPart part) {
    partCount++;
    if (!part.writes().isEmpty()) {
      part.writes().forEach(this::addWrite);
      preparation = null;
    }
    if (part.isLast()) {
      Preparation current = resumePreparation();
      CommandResult result = current.applier().finish();
      current.privateBatch().publishChanges();
      return result;
    }
    if (part.writes().isEmpty()) {
      resumePreparation().applier().advance(CommitPart.WRITES_PER_PART);
    }
    return new CommandResult.Success();
  }

  @Override
  public void onEntryChanged(long id) {
    if (writtenIds.contains(id) || parentIds.contains(id)) {
      preparation = null;
    }
  }

  @Override
  public void onNameChanged(EntryName name) {
    if (writtenNames.contains(name) || writtenIds.contains(name.parentId())) {
      preparation = null;
    }
  }

  private void addWrite(Write write) {
    writes.add(write);
    writtenIds.add(write.id());
    if (write.entry() != null) {
      writtenNames.add(write.entry().name());
      parentIds.add(write.entry().name().parentId());
    }
  }

  private Preparation resumePreparation() {
    sharedBatch.publishChanges(); // Reports the changes of this log entry's earlier commands.
    if (preparation == null) {
      WriteBatch privateBatch = sharedBatch.createBulkBatch();
      preparation =
          new Preparation(
              privateBatch,
              new CommitApplier(privateBatch, metadata, new Command.Commit(writes, true)));
    }
    return preparation;
  }
}
