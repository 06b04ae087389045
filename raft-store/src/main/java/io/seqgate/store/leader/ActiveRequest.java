package io.seqgate.store.leader;

import io.seqgate.store.rpc.Request;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.LogEntry;
import org.jspecify.annotations.Nullable;

/**
 * A request that the leader has admitted, with the session that sent it. Confined to the node's
 * serial executor.
 */
final class ActiveRequest {
  final NodeSession session;
  final long requestNumber;
  final long transactionId;
  final Request<?> payload;

  /** The queue in which the request waits, or null. */
  @Nullable NameRequestQueue waitingIn;

  /**
   * Set when no response is needed any longer. A cancelled request that has not started never
   * starts.
   */
  boolean cancelled;

  ActiveRequest(NodeSession session, long requestNumber, long transactionId, Request<?> payload) {
    this.session = session;
    this.requestNumber = requestNumber;
    this.transactionId = transactionId;
    this.payload = payload;
  }

  LogEntry.RequestId toRequestId() {
    return new LogEntry.RequestId(session.node, session.bootNumber, requestNumber);
  }

  /**
   * Returns whether the request is queued and has not started, so that cancelling it has no effect
   * on the store.
   */
  boolean isWaiting() {
    return waitingIn != null && !cancelled;
  }

  /** Returns the owner of the lock that this request waits for, or null if there is none. */
  LockManager.@Nullable LockOwner getBlocker() {
    return waitingIn == null || cancelled ? null : waitingIn.lockOwner;
  }

  void respond(CommandResult result) {
    session.respond(this, result);
  }
}
