package io.seqgate.store.leader;

import io.seqgate.store.api.Range;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.Command.RenewLease;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The leader's state for one boot of one node. It makes resending safe: a request that is active,
 * has a cached result or has been acknowledged never starts again. A new leader restores the cached
 * results from the replicated state. Confined to the node's serial executor.
 */
final class NodeSession {
  final String node;
  final long bootNumber;
  final boolean remote;

  int unappliedRenewalCount;
  boolean hasAppliedRenewal;

  private final Map<Long, ActiveRequest> activeRequests = new HashMap<>();
  private final Map<Long, CommandResult> cachedResults = new HashMap<>();
  private final Map<ActiveRequest, Range> unloggedBlockResults = new LinkedHashMap<>();
  private List<Message.Response> unsentResponses = new ArrayList<>();
  private @Nullable RenewLease latestRenewal;
  private boolean responseBatchDue;

  NodeSession(String node, long bootNumber, boolean remote) {
    this.node = node;
    this.bootNumber = bootNumber;
    this.remote = remote;
  }

  void restoreResult(long requestNumber, CommandResult result) {
    cachedResults.put(requestNumber, result);
  }

  /**
   * Discards all state of the requests that {@code renewal} acknowledges, unless a later renewal
   * has already arrived.
   */
  void applyAcknowledgement(RenewLease renewal) {
    if (latestRenewal != null && !renewal.isNewerThan(latestRenewal)) {
      return;
    }
    latestRenewal = renewal;
    Command.Acknowledgement acknowledgement = renewal.acknowledgement();
    cachedResults.keySet().removeIf(acknowledgement::includesRequest);
    unloggedBlockResults
        .keySet()
        .removeIf(request -> acknowledgement.includesRequest(request.requestNumber));
    cancelRequests(request -> acknowledgement.includesRequest(request.requestNumber));
  }

  /**
   * Returns the request to start, or null for a duplicate. A duplicate with a cached result gets
   * that result again.
   */
  @Nullable ActiveRequest admitRequest(Message.RequestEnvelope envelope) {
    CommandResult cachedResult = cachedResults.get(envelope.requestNumber());
    if (cachedResult != null) {
      unsentResponses.add(new Message.Response(envelope.requestNumber(), cachedResult));
      return null;
    }
    if (latestRenewal != null
        && latestRenewal.acknowledgement().includesRequest(envelope.requestNumber())) {
      return null;
    }
    ActiveRequest request =
        new ActiveRequest(
            this, envelope.requestNumber(), envelope.transactionId(), envelope.request());
    return activeRequests.putIfAbsent(request.requestNumber, request) == null ? request : null;
  }

  @Nullable ActiveRequest findActiveRequest(long requestNumber) {
    return activeRequests.get(requestNumber);
  }

  /**
   * Cancels the requests that wait in an {@link NameRequestQueue}. If the node reconnects, it
   * resends them.
   */
  void cancelQueuedRequests() {
    cancelRequests(ActiveRequest::isWaiting);
  }

  private void cancelRequests(Predicate<ActiveRequest> filter) {
    for (ActiveRequest request : activeRequests.values().stream().filter(filter).toList()) {
      request.cancelled = true;
      activeRequests.remove(request.requestNumber);
    }
  }

  void respond(ActiveRequest request, CommandResult result) {
    if (activeRequests.remove(request.requestNumber, request)) {
      CommandResult previous = cachedResults.put(request.requestNumber, result);
      assert previous == null : "request " + request.requestNumber + " of " + node + " ran twice";
      unsentResponses.add(new Message.Response(request.requestNumber, result));
    }
  }

  /**
   * Responds with values from the leader's block. A response to the leader's own node cannot be
   * lost separately from the leader, so it is never logged.
   */
  void respondFromBlock(ActiveRequest request, Range range) {
    if (remote) {
      unloggedBlockResults.put(request, range);
    }
    respond(request, new CommandResult.Allocated(range, null));
  }

  /**
   * Proposes the unacknowledged results that were served from blocks. Call it before proposing a
   * refill or a release, or this sequence of events would skip a value without recording it:
   *
   * <ol>
   *   <li>The leader issues a value to a follower from its block, and the response is lost.
   *   <li>A refill or release records that the value is no longer among the unissued ones.
   *   <li>The leader crashes. Only the unissued values become a gap.
   *   <li>The follower resends the request, and the next leader allocates another value.
   * </ol>
   *
   * <p>With the result in the log, the next leader returns the original value in step 4.
   */
  void logBlockResults(ProposalBatcher batcher) {
    unloggedBlockResults.forEach((request, range) ->
        batcher.proposeCommand(
            request.toRequestId(), new Command.RecordAllocation(range), _ -> {}));
    unloggedBlockResults.clear();
  }

  /**
   * Makes a response batch due, even an empty one, because the node waits for it before it sends
   * more requests.
   */
  void onBatchReceived() {
    responseBatchDue = true;
  }

  void flushResponses(long term, Message.Transport transport) {
    if (responseBatchDue || !unsentResponses.isEmpty()) {
      transport.sendMessage(node, new Message.ResponseBatch(bootNumber, term, unsentResponses));
      unsentResponses = new ArrayList<>();
      responseBatchDue = false;
    }
  }
}
