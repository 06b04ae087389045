package io.seqgate.store.leader;

import static java.util.Objects.requireNonNull;

import io.seqgate.store.spi.Clock;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.LogEntry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Implements group commit. One log entry is in flight at a time, and the next contains the commands
 * that were proposed meanwhile. So a single command is appended immediately, concurrent commands
 * share a log sync, and commands apply in the order proposed. {@link LingerPolicy} may delay an
 * entry briefly. Confined to the node's serial executor.
 */
final class ProposalBatcher {
  private final long term;
  private final LeaderContext context;
  private final Clock clock;
  private final LingerPolicy lingerPolicy = new LingerPolicy();
  private final Queue<Proposal> queuedProposals = new ArrayDeque<>();

  private final Queue<Proposal> urgentProposals = new ArrayDeque<>();

  private @Nullable Batch inFlightBatch;
  private long entryNumber;
  private long lastProposedAtNanos;
  private boolean flushScheduled;

  private record Proposal(LogEntry.Item item, Consumer<CommandResult> callback) {}

  private record Batch(
      LogEntry entry, List<Proposal> proposals, CompletableFuture<?> appendFuture) {}

  ProposalBatcher(long term, LeaderContext context) {
    this.term = term;
    this.context = context;
    this.clock = context.clock();
    this.lastProposedAtNanos = clock.nanoTime();
  }

  void proposeCommand(Command command) {
    proposeCommand(null, command, _ -> {});
  }

  /**
   * Queues {@code command} for the next entry.
   *
   * @param requestId the request for which the state machine keeps the result, or null
   * @param callback receives the result when the command is applied
   */
  void proposeCommand(
      LogEntry.@Nullable RequestId requestId, Command command, Consumer<CommandResult> callback) {
    queuedProposals.add(new Proposal(new LogEntry.Item(requestId, command), callback));
  }

  /** Queues {@code command} ahead of those that were not proposed with this method. */
  void proposeUrgentCommand(Command command, Consumer<CommandResult> callback) {
    urgentProposals.add(new Proposal(new LogEntry.Item(null, command), callback));
  }

  private int getQueuedCount() {
    return urgentProposals.size() + queuedProposals.size();
  }

  /**
   * Ensures that another entry follows, because followers learn that an entry is committed from the
   * next one.
   */
  void proposeNoOpIfIdle() {
    if (isIdle()) {
      proposeCommand(new Command.NoOp());
    }
  }

  boolean isIdle() {
    return inFlightBatch == null && getQueuedCount() == 0;
  }

  /** Returns the time that the next entry will add to the store's logical time. */
  long getNanosSinceLastEntry() {
    return clock.nanoTime() - lastProposedAtNanos;
  }

  /**
   * Appends the queued commands as one entry, unless an entry is in flight or the batch is
   * lingering.
   */
  void flush() {
    if (inFlightBatch != null || getQueuedCount() == 0) {
      return;
    }
    long lingerNanos = lingerPolicy.computeLingerNanos(clock.nanoTime(), getQueuedCount());
    if (lingerNanos > 0) {
      scheduleFlush(lingerNanos);
      return;
    }
    List<Proposal> proposals = new ArrayList<>();
    List<LogEntry.Item> items = new ArrayList<>();
    for (long sizeInBytes = 0; sizeInBytes < Command.MAX_BATCH_BYTES && getQueuedCount() > 0; ) {
      Proposal proposal = (urgentProposals.isEmpty() ? queuedProposals : urgentProposals).remove();
      proposals.add(proposal);
      items.add(proposal.item());
      sizeInBytes += proposal.item().command().estimateSizeInBytes();
    }
    long elapsedNanos = getNanosSinceLastEntry();
    lastProposedAtNanos += elapsedNanos;
    appendBatch(
        new LogEntry(term, ++entryNumber, clock.currentTimeMicros(), elapsedNanos, items),
        proposals);
  }

  /**
   * Appends the in-flight entry again if its append failed. The first attempt may still commit, but
   * the state machine ignores a second entry with the same term and number.
   */
  void retryFailedAppend() {
    if (inFlightBatch != null && inFlightBatch.appendFuture().isCompletedExceptionally()) {
      appendBatch(inFlightBatch.entry(), inFlightBatch.proposals());
    }
  }

  void onEntryApplied(List<CommandResult> results) {
    List<Proposal> proposals = requireNonNull(inFlightBatch).proposals();
    assert results.size() == proposals.size()
        : results.size() + " results for " + proposals.size() + " proposals";
    inFlightBatch = null;
    long latencyNanos = getNanosSinceLastEntry();
    context.commitObserver().onEntryCommitted(proposals.size(), latencyNanos);
    int responseCount = 0;
    for (Proposal proposal : proposals) {
      responseCount += proposal.item().requestId() == null ? 0 : 1;
    }
    lingerPolicy.onBatchCommitted(
        lastProposedAtNanos + latencyNanos, latencyNanos, responseCount, getQueuedCount());
    for (int i = 0; i < proposals.size(); i++) {
      proposals.get(i).callback().accept(results.get(i));
    }
  }

  /**
   * Causes a {@link #flush} after {@code delayNanos}. The task only clears a flag, because the
   * serial executor flushes after each run of tasks.
   */
  private void scheduleFlush(long delayNanos) {
    if (!flushScheduled) {
      flushScheduled = true;
      clock.schedule(
          delayNanos, () -> context.serialExecutor().execute(() -> flushScheduled = false));
    }
  }

  private void appendBatch(LogEntry entry, List<Proposal> proposals) {
    inFlightBatch =
        new Batch(
            entry,
            proposals,
            context.log().appendEntry(entry.encode(context.formatVersion().getAsInt())));
  }
}
