package io.seqgate.store.leader;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.lease.PeerLeases;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.LogEntry;
import io.seqgate.store.statemachine.ReplicatedMetadata;
import io.seqgate.store.statemachine.StateMachine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's leadership for one term: admits the requests of all nodes, dispatches them, and sends
 * the responses. {@link LeaderPhase} lists its states. Confined to the node's serial executor.
 *
 * <p>Raft's leader status cannot protect the values issued from memory, because a paused or
 * partitioned leader keeps that status after its successor is elected. Leases do:
 *
 * <ol>
 *   <li>A leader serves only while its own node's lease is valid.
 *   <li>A new leader serves only after every lease that it inherited has expired, unless its
 *       predecessor resigned.
 *   <li>A former leader's next renewal follows the new leader's first entry in the log. Applying
 *       that entry closes its blocks before the renewal takes effect.
 * </ol>
 */
public final class Leader {
  private static final long CLEANUP_INTERVAL_NANOS = MILLISECONDS.toNanos(500);
  private static final long FORMAT_VERSION_POLL_INTERVAL_NANOS = SECONDS.toNanos(1);
  private static final int MAX_UNAPPLIED_RENEWALS = 8;

  private final LeaderContext context;
  private final long term;
  private final long lastLeaderContactNanos;
  private final Clock clock;
  private final ProposalBatcher batcher;
  private final CommitSplitter commitSplitter;
  private final RequestScheduler scheduler;
  private final PeerLeases peerLeases;

  private final Map<String, NodeSession> sessions = new TreeMap<>();
  private final List<ActiveRequest> deferredRequests = new ArrayList<>();

  private LeaderPhase phase = LeaderPhase.STARTING;

  /** The latest leadership transfer. It is in progress while the phase is DRAINING or RESIGNED. */
  private @Nullable LeadershipTransfer leadershipTransfer;

  private long serveFromNanos;
  private long appliedIndex;
  private long logicalTimeNanos;
  private long lastCleanupNanos;
  private boolean receiptExpiryInFlight;
  private long nextFormatVersionPollNanos;

  /**
   * Begins {@code term} by proposing its first command.
   *
   * @param lastLeaderContactNanos the time from which the inherited leases are measured
   * @param initialBlockSize the block size setting to store if the store is new, or 0 for the
   *     default
   */
  public Leader(
      LeaderContext context, long term, long lastLeaderContactNanos, long initialBlockSize) {
    this.context = context;
    this.term = term;
    this.lastLeaderContactNanos = lastLeaderContactNanos;
    clock = context.clock();
    lastCleanupNanos = clock.nanoTime();
    nextFormatVersionPollNanos = clock.nanoTime();
    batcher = new ProposalBatcher(term, context);
    commitSplitter = new CommitSplitter(batcher);
    peerLeases = new PeerLeases(context.lease().getNode(), clock);
    scheduler = new RequestScheduler(context.allocatorContext(), this);
    batcher.proposeCommand(new Command.BeginTerm(context.lease().getNode(), initialBlockSize));
  }

  public long getTerm() {
    return term;
  }

  /** Processes a batch of requests. A batch that is ignored here is resent by its node. */
  public void receiveRequests(Message.RequestBatch message) {
    if (message.term() != term || !phase.isActive()) {
      return;
    }
    NodeSession session = getOrCreateSession(message.node(), message.bootNumber());
    if (session.bootNumber != message.bootNumber()) {
      return;
    }
    session.onBatchReceived();
    peerLeases.updateAppliedIndex(session.node, message.appliedIndex());
    Command.RenewLease renewal = message.renewal();
    if (renewal != null) {
      session.applyAcknowledgement(renewal);
      // Without a quorum, renewals would accumulate without bound.
      if (session.unappliedRenewalCount < MAX_UNAPPLIED_RENEWALS) {
        session.unappliedRenewalCount++;
        proposeRenewal(renewal, session, message.leaseExpired());
      }
    }
    for (Message.RequestEnvelope envelope : message.requests()) {
      ActiveRequest request = session.admitRequest(envelope);
      if (request != null) {
        startRequest(request);
      }
      ActiveRequest activeRequest =
          envelope.interrupted() ? session.findActiveRequest(envelope.requestNumber()) : null;
      if (activeRequest != null) {
        scheduler.lockManager.markInterrupted(activeRequest);
      }
    }
    scheduler.lockManager.rejectInterruptedWaiters();
  }

  /** Processes an applied entry of this term, and runs the callbacks of its commands. */
  public void onEntryApplied(long index, StateMachine.AppliedEntry appliedEntry) {
    appliedIndex = index;
    logicalTimeNanos = appliedEntry.logicalTimeNanos();
    scheduler.advanceNextId(appliedEntry.nextId());
    if (appliedEntry.inheritedMetadata() != null) {
      restoreSessions(appliedEntry.inheritedMetadata());
    }
    batcher.onEntryApplied(appliedEntry.results());
  }

  /** Closes and releases the blocks of all ordered sequences. */
  public void releaseAllBlocks() {
    scheduler.blockManager.releaseAllBlocks();
  }

  /**
   * Runs the periodic work: retries, timeouts, eviction, receipt expiry and the format version
   * poll.
   */
  public void tick() {
    batcher.retryFailedAppend();
    if (!phase.isActive()) {
      return;
    }
    for (Command.EndLease endLease : peerLeases.checkTimeouts()) {
      batcher.proposeCommand(null, endLease, result -> onEndLeaseApplied(endLease, result));
    }
    scheduler.lockManager.rejectInterruptedWaiters();
    scheduler.blockManager.evictExcess();
    if (clock.nanoTime() - lastCleanupNanos >= CLEANUP_INTERVAL_NANOS) {
      lastCleanupNanos = clock.nanoTime();
      expireReceipts(0);
      forgetRemovedNodes();
    }
    pollFormatVersion();
  }

  /**
   * Starts the requests that were waiting for the leader to serve, then sends the queued commands
   * and responses.
   */
  public void flush() {
    if (isServing()) {
      scheduler.resumeStalledQueues();
      if (!deferredRequests.isEmpty()) {
        List<ActiveRequest> resumedRequests = List.copyOf(deferredRequests);
        deferredRequests.clear();
        resumedRequests.stream().filter(request -> !request.cancelled).forEach(this::startRequest);
      }
    }
    if (phase == LeaderPhase.DRAINING && !peerLeases.isPropagating()) {
      requireNonNull(leadershipTransfer).resignIfDrained(scheduler.lockManager.hasLocks());
    }
    batcher.flush();
    if (phase != LeaderPhase.PROPAGATING_INHERITED_CHANGE) {
      sessions.values().forEach(session -> session.flushResponses(term, context.transport()));
    }
  }

  /**
   * Stops issuing values because a later term has begun. Its first entry records the unissued
   * values as gaps, and the nodes resend their pending requests to its leader.
   */
  public void abandon() {
    scheduler.blockManager.abandonAllBlocks();
  }

  boolean isServing() {
    if (phase == LeaderPhase.AWAITING_LEASE_EXPIRY && clock.nanoTime() - serveFromNanos >= 0) {
      transitionTo(LeaderPhase.SERVING);
    }
    return phase == LeaderPhase.SERVING && context.lease().isValid();
  }

  private void transitionTo(LeaderPhase next) {
    assert phase.canTransitionTo(next) : "illegal transition from " + phase + " to " + next;
    phase = next;
  }

  /**
   * Restores the nodes' leases and unacknowledged results from the state that the previous leader
   * left.
   */
  private void restoreSessions(ReplicatedMetadata.Snapshot metadata) {
    boolean propagationRequired = false;
    for (ReplicatedMetadata.NodeState nodeState : metadata.nodeStates().values()) {
      Command.RenewLease renewal = nodeState.renewal();
      NodeSession session = getOrCreateSession(renewal.node(), renewal.bootNumber());
      nodeState
          .results()
          .forEach(stored -> session.restoreResult(stored.requestNumber(), stored.result()));
      session.applyAcknowledgement(renewal);
      propagationRequired |=
          nodeState.results().stream().anyMatch(stored -> stored.result().requiresPropagation());
      if (!nodeState.leaseEnded()) {
        peerLeases.onRenewalApplied(renewal, lastLeaderContactNanos);
      }
    }
    boolean noPreviousLease = metadata.resigned() || context.lease().isUnlimited();
    serveFromNanos = noPreviousLease ? clock.nanoTime() : peerLeases.getLatestExpiryNanos();

    if (propagationRequired) {
      // The previous leader may have been withholding that result until all nodes had applied the
      // change.
      transitionTo(LeaderPhase.PROPAGATING_INHERITED_CHANGE);
      runAfterPropagation(() -> transitionTo(LeaderPhase.AWAITING_LEASE_EXPIRY));
    } else {
      transitionTo(LeaderPhase.AWAITING_LEASE_EXPIRY);
    }
  }

  /**
   * Returns the session of the latest known boot of {@code node}. A higher {@code bootNumber}
   * replaces the previous session.
   */
  private NodeSession getOrCreateSession(String node, long bootNumber) {
    NodeSession previous = sessions.get(node);
    if (previous != null && previous.bootNumber >= bootNumber) {
      return previous;
    }
    NodeSession session =
        new NodeSession(node, bootNumber, !node.equals(context.lease().getNode()));
    sessions.put(node, session);
    if (previous != null) {
      deferredRequests.removeIf(request -> request.session == previous);
      scheduler.lockManager.evictSession(previous);
    }
    return session;
  }

  private void startRequest(ActiveRequest request) {
    if (request.payload.requiresServingLeader() && !isServing()) {
      deferredRequests.add(request);
      return;
    }
    switch (request.payload) {
      case Request.Allocate _, Request.NextNonce _, Request.Lock _ ->
          scheduler.enqueueRequest(request);
      case Request.Commit commit -> scheduler.lockManager.commitTransaction(request, commit);
      case Request.Unlock(List<EntryName> names) -> {
        scheduler.lockManager.releaseLocks(request, names);
        request.respond(new CommandResult.Success());
      }
      case Request.Propose(Command command) -> proposeCommand(request, command, _ -> {});
      case Request.ReadIndex _ -> {
        publishCommitIndex(request.session);
        request.respond(new CommandResult.AppliedIndex(appliedIndex));
      }
      case Request.AllocateId _ ->
          request.respond(new CommandResult.Locked(null, scheduler.allocateId()));
      case Request.ReadPositions(List<Long> sequenceIds) ->
          request.respond(readPositions(sequenceIds));
      case Request.TransferLeadership transfer -> beginLeadershipTransfer(request, transfer);
    }
  }

  /**
   * Begins a transfer unless the requested state already holds. After a successful transfer this
   * leader does not respond: the requester resends the request to the next leader, which finds that
   * the state holds.
   */
  private void beginLeadershipTransfer(ActiveRequest request, Request.TransferLeadership transfer) {
    String successor = transfer.successor();
    if (successor == null ? request.session.remote : successor.equals(context.lease().getNode())) {
      request.respond(new CommandResult.Success());
    } else if (transfer.term() != term) {
      request.respond(CommandResult.reject(Reason.UNAVAILABLE));
    } else {
      transitionTo(LeaderPhase.DRAINING);
      leadershipTransfer =
          new LeadershipTransfer(
              context, batcher, this::transitionTo, request, successor, clock.nanoTime());
      releaseAllBlocks();
    }
  }

  private CommandResult.Positions readPositions(List<Long> sequenceIds) {
    List<CommandResult.IssuedPosition> positions = new ArrayList<>();
    for (long id : sequenceIds) {
      Long lastIssued = context.allocatorContext().openBlocks().getLastIssued(id);
      if (lastIssued != null) {
        positions.add(new CommandResult.IssuedPosition(id, lastIssued));
      }
    }
    return new CommandResult.Positions(positions);
  }

  /**
   * Proposes {@code command}. When it is applied, {@code callback} receives the result and {@code
   * request}, if not null, gets its response, after propagation if the result requires that.
   */
  void proposeCommand(
      @Nullable ActiveRequest request, Command command, Consumer<CommandResult> callback) {
    assert phase.isActive() : "proposing " + command + " in phase " + phase;
    if (command instanceof Command.ReleaseBlock
        || (command instanceof Command.Allocate allocate && allocate.refill() != null)) {
      sessions.values().forEach(session -> session.logBlockResults(batcher));
    }
    LogEntry.RequestId requestId = request == null ? null : request.toRequestId();
    Consumer<CommandResult> onApplied =
        result -> {
          // Respond before the callback starts the next requests, because this request's values
          // precede theirs.
          if (request != null) {
            if (result.requiresPropagation()) {
              runAfterPropagation(() -> request.respond(result));
            } else {
              request.respond(result);
            }
          }
          callback.accept(result);
        };
    if (command instanceof Command.Commit commit
        && CommitSplitter.canSplit(commit, context.formatVersion().getAsInt())) {
      commitSplitter.proposeCommit(requestId, commit, onApplied);
    } else {
      batcher.proposeCommand(requestId, command, onApplied);
    }
  }

  /**
   * Runs {@code callback} once every node has applied the latest applied entry or has no valid
   * lease.
   */
  void runAfterPropagation(Runnable callback) {
    peerLeases.runAfterPropagation(appliedIndex, callback);
    if (peerLeases.isPropagating()) {
      batcher.proposeNoOpIfIdle();
    }
  }

  /**
   * A renewal overtakes the queued commands, so that no backlog lets a lease expire. The first one
   * of a session does not: it ends the lease of the node's previous boot, and so must follow that
   * boot's reservations to record them as gaps.
   */
  private void proposeRenewal(
      Command.RenewLease renewal, NodeSession session, boolean leaseExpired) {
    Consumer<CommandResult> callback = _ -> onRenewalApplied(renewal, session, leaseExpired);
    if (session.hasAppliedRenewal) {
      batcher.proposeUrgentCommand(renewal, callback);
    } else {
      batcher.proposeCommand(null, renewal, callback);
    }
  }

  private void onRenewalApplied(
      Command.RenewLease renewal, NodeSession session, boolean leaseExpired) {
    assert session.unappliedRenewalCount > 0 : "no renewal of " + session.node + " is unapplied";
    session.unappliedRenewalCount--;
    session.hasAppliedRenewal = true;
    peerLeases.onRenewalApplied(renewal, clock.nanoTime());
    if (leaseExpired) {
      publishCommitIndex(session);
    }
  }

  /**
   * Lets a follower that waits for the latest entry learn of its commit before the next heartbeat.
   */
  private void publishCommitIndex(NodeSession session) {
    if (session.remote && phase != LeaderPhase.RESIGNED) {
      batcher.proposeNoOpIfIdle();
    }
  }

  private void onEndLeaseApplied(Command.EndLease endLease, CommandResult result) {
    NodeSession session = getOrCreateSession(endLease.node(), endLease.bootNumber());
    if (result instanceof CommandResult.Success && session.bootNumber == endLease.bootNumber()) {
      scheduler.lockManager.evictSession(session);
    }
  }

  /** The state machine rejects the command until the node's lease has ended, so it is repeated. */
  private void forgetRemovedNodes() {
    if (!isServing() || context.formatVersion().getAsInt() < FormatVersion.FORGOTTEN_NODES) {
      return;
    }
    for (NodeSession session : sessions.values()) {
      if (session.remote && context.log().wasRemoved(session.node)) {
        batcher.proposeCommand(
            null,
            new Command.ForgetNode(session.node),
            result -> {
              if (result instanceof CommandResult.Success) {
                sessions.remove(session.node);
                peerLeases.removePeer(session.node);
                scheduler.lockManager.evictSession(session);
              }
            });
      }
    }
  }

  /**
   * Proposes the removal of receipts if the oldest has exceeded the retention period by more than
   * {@code minOverdueNanos}.
   */
  private void expireReceipts(long minOverdueNanos) {
    long retentionNanos =
        MILLISECONDS.toNanos(StoreSetting.KEY_RETENTION_MILLIS.readValue(context.records()));
    long adjustedTimeNanos = logicalTimeNanos + batcher.getNanosSinceLastEntry() - minOverdueNanos;
    if (!receiptExpiryInFlight
        && phase != LeaderPhase.DRAINING
        && phase != LeaderPhase.RESIGNED
        && context.records().findOldestReceiptTimeNanos().orElse(Long.MAX_VALUE)
            < adjustedTimeNanos - retentionNanos) {
      receiptExpiryInFlight = true;
      batcher.proposeCommand(
          null,
          new Command.ExpireReceipts(),
          _ -> {
            receiptExpiryInFlight = false;
            // Repeat immediately only for a backlog. Otherwise a steady load would keep an expiry
            // command in flight permanently.
            expireReceipts(CLEANUP_INTERVAL_NANOS);
          });
    }
  }

  /**
   * Queries the members' format versions periodically, while the cluster's is below this release's.
   */
  private void pollFormatVersion() {
    if (context.formatVersion().getAsInt() < FormatVersion.LATEST
        && clock.nanoTime() - nextFormatVersionPollNanos >= 0
        && isServing()) {
      nextFormatVersionPollNanos = clock.nanoTime() + FORMAT_VERSION_POLL_INTERVAL_NANOS;
      // A failed query is repeated by the next poll.
      var _ =
          context
              .log()
              .fetchCommonFormatVersion()
              .thenAccept(
                  version -> context.serialExecutor().execute(() -> raiseFormatVersion(version)));
    }
  }

  private void raiseFormatVersion(int commonVersion) {
    if (commonVersion > context.formatVersion().getAsInt() && isServing()) {
      batcher.proposeCommand(new Command.RaiseFormatVersion(commonVersion));
    }
  }
}
