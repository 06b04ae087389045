package io.seqgate.store.forwarding;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.lease.Lease;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends this node's requests to the leader, which may be the same node, and resends each until it
 * has a response. One batch of requests is in flight at a time, so a single request is sent
 * immediately and concurrent requests share a message. A batch is in flight only until the leader
 * confirms its receipt, so the next one does not wait for a commit. Lease renewals travel in the
 * same messages. Confined to the node's serial executor.
 */
public final class RequestForwarder {
  /** Leaves time for the error to reach the client within 10 s. */
  private static final long QUORUM_TIMEOUT_NANOS = MILLISECONDS.toNanos(9500);

  private static final long INTERRUPTED_QUORUM_TIMEOUT_NANOS = SECONDS.toNanos(1);
  private static final long BATCH_RESPONSE_TIMEOUT_NANOS = MILLISECONDS.toNanos(50);
  private static final long TIMEOUT_CHECK_INTERVAL_NANOS = MILLISECONDS.toNanos(100);

  /** A large commit takes long, and each copy of it delays the messages that follow. */
  private static final long RESEND_NANOS_PER_BYTE = 500;

  /**
   * The leader and the state machine keep each result until a renewal acknowledges it. After this
   * many requests, a renewal is sent early.
   */
  private static final int MAX_UNACKNOWLEDGED_REQUESTS = 4096;

  private final Lease lease;
  private final Clock clock;
  private final Message.Transport transport;
  private final Map<Long, PendingRequest> pendingRequests = new LinkedHashMap<>();
  private final Queue<PendingRequest> sendQueue = new ArrayDeque<>();
  private final List<PendingRequest> pendingReads = new ArrayList<>();

  private @Nullable String leader;
  private volatile long term;
  private long appliedIndex = -1;
  private long nextRequestNumber = 1;
  private long acknowledgedBelow = 1;
  private boolean appliedIndexReportDue;
  private boolean batchInFlight;
  private long lastSentNanos;
  private long lastTimeoutCheckNanos;

  /** A request that has no result yet. */
  public static final class PendingRequest {
    private final long requestNumber;
    private final long transactionId;
    private final Request<?> request;
    private final Consumer<CommandResult> callback;
    private final long createdAtNanos;
    private long sentAtNanos;
    private long sizeInBytes;
    private long readIndex;
    private boolean everSent;
    private boolean queued;
    private boolean interrupted;

    private PendingRequest(
        long requestNumber,
        long transactionId,
        Request<?> request,
        Consumer<CommandResult> callback,
        long createdAtNanos) {
      this.requestNumber = requestNumber;
      this.transactionId = transactionId;
      this.request = request;
      this.callback = callback;
      this.createdAtNanos = createdAtNanos;
    }
  }

  public RequestForwarder(Lease lease, Clock clock, Message.Transport transport) {
    this.lease = lease;
    this.clock = clock;
    this.transport = transport;
    this.lastTimeoutCheckNanos = clock.nanoTime();
  }

  /**
   * Queues {@code request} for the next {@link #flush}. {@code callback} receives exactly one
   * result.
   */
  public PendingRequest submitRequest(
      long transactionId, Request<?> request, Consumer<CommandResult> callback) {
    PendingRequest pending =
        new PendingRequest(nextRequestNumber++, transactionId, request, callback, clock.nanoTime());
    pendingRequests.put(pending.requestNumber, pending);
    enqueueRequest(pending);
    return pending;
  }

  /**
   * Interrupts {@code pending}, unless it is a commit. Only the leader knows whether a sent request
   * is still waiting or has taken effect, so the request is resent with its interrupted flag set
   * and the leader decides.
   */
  public void interruptRequest(PendingRequest pending) {
    if (!pendingRequests.containsKey(pending.requestNumber)
        || pending.request instanceof Request.Commit) {
      return;
    }
    pending.interrupted = true;
    if (pending.everSent || lease.isValid()) {
      enqueueRequest(pending);
    } else {
      completeRequest(pending, CommandResult.reject(Reason.INTERRUPTED));
    }
  }

  public boolean isIdle() {
    return pendingRequests.isEmpty();
  }

  /** Returns the term of the leader to which requests are sent. Thread-safe. */
  public long getTerm() {
    return term;
  }

  /** Switches to a new leader, and queues every pending request to be sent to it. */
  public void onLeaderChanged(String node, long newTerm) {
    assert newTerm >= term : "term " + newTerm + " is below " + term;
    leader = node;
    term = newTerm;
    batchInFlight = false;
    lease.requestRenewal();
    sendQueue.clear();
    for (PendingRequest pending : pendingRequests.values()) {
      pending.queued = false;
      enqueueRequest(pending);
    }
  }

  /**
   * Records that this node has applied the log up to {@code index}, and completes the read barriers
   * that waited for it.
   *
   * @param reportImmediately whether the leader is waiting to learn that this node has applied the
   *     entry
   */
  public void onEntryApplied(long index, boolean reportImmediately) {
    assert index >= appliedIndex : "applied index " + index + " is below " + appliedIndex;
    appliedIndex = index;
    appliedIndexReportDue |= reportImmediately;
    if (!pendingReads.isEmpty()) {
      List<PendingRequest> completedReads =
          pendingReads.stream().filter(pending -> pending.readIndex <= index).toList();
      pendingReads.removeIf(pending -> pending.readIndex <= index);
      completedReads.forEach(
          pending -> completeRequest(pending, new CommandResult.AppliedIndex(pending.readIndex)));
    }
  }

  public void receiveResponses(Message.ResponseBatch message) {
    if (message.bootNumber() != lease.getBootNumber() || message.term() != term) {
      return;
    }
    batchInFlight = false;
    for (Message.Response response : message.responses()) {
      PendingRequest pending = pendingRequests.get(response.requestNumber());
      if (pending == null) {
        continue;
      }
      if (response.result() instanceof CommandResult.AppliedIndex readResult
          && readResult.index() > appliedIndex) {
        pending.readIndex = readResult.index();
        pendingReads.add(pending);
      } else {
        completeRequest(pending, response.result());
      }
    }
  }

  /**
   * Queues the requests that may have been lost for resending, and fails those that have waited too
   * long for a quorum.
   */
  public void checkTimeouts() {
    long nowNanos = clock.nanoTime();
    batchInFlight &= nowNanos - lastSentNanos < BATCH_RESPONSE_TIMEOUT_NANOS;
    if (nowNanos - lastTimeoutCheckNanos < TIMEOUT_CHECK_INTERVAL_NANOS) {
      return;
    }
    lastTimeoutCheckNanos = nowNanos;
    for (PendingRequest pending : List.copyOf(pendingRequests.values())) {
      // A request may wait for a lock indefinitely. Only time in which no renewal was applied
      // counts toward its timeout.
      long stalledNanos = Math.min(nowNanos - pending.createdAtNanos, lease.getNanosSinceRenewal());
      if (stalledNanos
              > (pending.interrupted ? INTERRUPTED_QUORUM_TIMEOUT_NANOS : QUORUM_TIMEOUT_NANOS)
          && !pending.request.isCleanup()) {
        failRequest(pending);
      } else if (nowNanos - pending.sentAtNanos
          > Math.max(lease.getDurationNanos(), (nowNanos - pending.createdAtNanos) / 4)
              + RESEND_NANOS_PER_BYTE * pending.sizeInBytes) {
        enqueueRequest(pending);
      }
      if (stalledNanos > lease.getDurationNanos()) {
        // An unlimited lease is not renewed periodically, so a single node needs this renewal to
        // distinguish a long lock wait from a stalled log.
        lease.requestRenewal();
      }
    }
  }

  /** Fails every pending request, at shutdown. */
  public void failAllRequests() {
    List.copyOf(pendingRequests.values()).forEach(this::failRequest);
  }

  /**
   * Sends a message if requests, a renewal or a report of the applied index are due. Requests are
   * sent only while the lease is valid, so a request submitted without a quorum stays unsent and
   * can be failed with a known outcome.
   */
  public void flush() {
    if (leader == null) {
      return;
    }
    boolean leaseValid = lease.isValid();
    boolean renewalDue =
        lease.isRenewalDue()
            || nextRequestNumber - acknowledgedBelow >= MAX_UNACKNOWLEDGED_REQUESTS;
    if (!renewalDue
        && !appliedIndexReportDue
        && (batchInFlight || !leaseValid || sendQueue.isEmpty())) {
      return;
    }
    lastSentNanos = clock.nanoTime();
    batchInFlight = true;
    appliedIndexReportDue = false;
    Command.RenewLease renewal = renewalDue ? lease.createRenewal(createAcknowledgement()) : null;
    List<Message.RequestEnvelope> envelopes = leaseValid ? drainSendQueue() : List.of();
    transport.sendMessage(
        leader,
        new Message.RequestBatch(
            lease.getNode(),
            lease.getBootNumber(),
            term,
            appliedIndex,
            !leaseValid,
            renewal,
            envelopes));
  }

  private List<Message.RequestEnvelope> drainSendQueue() {
    List<Message.RequestEnvelope> envelopes = new ArrayList<>();
    for (long sizeInBytes = 0; sizeInBytes < Command.MAX_BATCH_BYTES && !sendQueue.isEmpty(); ) {
      PendingRequest pending = sendQueue.remove();
      if (pending.queued) {
        pending.queued = false;
        pending.everSent = true;
        pending.sentAtNanos = lastSentNanos;
        pending.sizeInBytes = pending.request.estimateSizeInBytes();
        sizeInBytes += pending.sizeInBytes;
        envelopes.add(
            new Message.RequestEnvelope(
                pending.requestNumber,
                pending.transactionId,
                pending.interrupted,
                pending.request));
      }
    }
    return envelopes;
  }

  /** Acknowledges every request so far that is no longer pending. This node never resends those. */
  private Command.Acknowledgement createAcknowledgement() {
    acknowledgedBelow = nextRequestNumber;
    return new Command.Acknowledgement(nextRequestNumber, List.copyOf(pendingRequests.keySet()));
  }

  private void enqueueRequest(PendingRequest pending) {
    if (!pending.queued && pendingRequests.containsKey(pending.requestNumber)) {
      pending.queued = true;
      sendQueue.add(pending);
    }
  }

  /**
   * Fails a request that has no response. A sent copy may still be in transit, and must not take
   * effect after the client's next request:
   *
   * <ol>
   *   <li>The lease is invalidated, so no further request is sent.
   *   <li>The next renewal acknowledges the failed request, which is no longer pending.
   *   <li>The leader ignores any copy that arrives after that renewal.
   *   <li>Sending resumes only when the renewal has been applied.
   * </ol>
   */
  private void failRequest(PendingRequest pending) {
    if (pending.everSent) {
      lease.invalidate();
    }
    boolean outcomeUnknown = pending.everSent && pending.request.isMutation();
    completeRequest(
        pending,
        CommandResult.reject(outcomeUnknown ? Reason.OUTCOME_UNKNOWN : Reason.UNAVAILABLE));
    while (!sendQueue.isEmpty() && !sendQueue.peek().queued) {
      sendQueue.remove();
    }
  }

  private void completeRequest(PendingRequest pending, CommandResult result) {
    pending.queued = false;
    if (pendingRequests.remove(pending.requestNumber) != null) {
      pending.callback.accept(result);
    }
  }
}
