package io.seqgate.store.leader;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.Command.CommitPart;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.LogEntry;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Proposes large commits as {@link CommitPart}s, each once the previous one is applied, so that
 * renewals and other requests wait for one part rather than for the whole commit.
 *
 * <p>Later commands therefore overtake the commit. No request on its names does, because their
 * queues stay closed until it has propagated. Confined to the node's serial executor.
 */
final class CommitSplitter {
  private final ProposalBatcher batcher;

  /** Only the first is in progress, because the state machine stages one commit at a time. */
  private final Queue<PendingCommit> pendingCommits = new ArrayDeque<>();

  private record PendingCommit(
      LogEntry.@Nullable RequestId requestId,
      List<Command.Write> writes,
      Consumer<CommandResult> callback) {}

  CommitSplitter(ProposalBatcher batcher) {
    this.batcher = batcher;
  }

  static boolean canSplit(Command.Commit commit, int formatVersion) {
    return commit.writes().size() > CommitPart.WRITES_PER_PART
        && commit.requiresPropagation()
        && formatVersion >= FormatVersion.STAGED_COMMITS;
  }

  /** {@code callback} receives the result of the last part, which is that of the commit. */
  void proposeCommit(
      LogEntry.@Nullable RequestId requestId,
      Command.Commit commit,
      Consumer<CommandResult> callback) {
    pendingCommits.add(new PendingCommit(requestId, commit.writes(), callback));
    if (pendingCommits.size() == 1) {
      proposePart(0);
    }
  }

  private void proposePart(int index) {
    PendingCommit commit = pendingCommits.element();
    int writeCount = commit.writes().size();
    // As many parts prepare the writes as carry them, and then one applies them.
    if (index < 2 * Math.ceilDiv(writeCount, CommitPart.WRITES_PER_PART)) {
      int offset = Math.min(writeCount, index * CommitPart.WRITES_PER_PART);
      List<Command.Write> writes =
          commit
              .writes()
              .subList(offset, Math.min(writeCount, offset + CommitPart.WRITES_PER_PART));
      batcher.proposeCommand(
          null, new CommitPart(index, writes, false), _ -> proposePart(index + 1));
      return;
    }
    batcher.proposeCommand(
        commit.requestId(),
        new CommitPart(index, List.of(), true),
        result -> {
          pendingCommits.remove();
          if (!pendingCommits.isEmpty()) {
            proposePart(0);
          }
          commit.callback().accept(result);
        });
  }
}
