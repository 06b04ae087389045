package io.seqgate.store.node;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.seqgate.store.forwarding.AllocationRouter;
import io.seqgate.store.forwarding.RequestForwarder;
import io.seqgate.store.lease.Lease;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.statemachine.CommandResult;
import java.util.concurrent.CompletableFuture;

/**
 * Stops a node without skipping values of ordered sequences: rejects new requests, releases the
 * node's blocks, waits for pending requests, and transfers leadership. Confined to the node's
 * serial executor.
 */
final class GracefulShutdown {
  /** The time allowed for requests that wait for a lock or a quorum. */
  private static final long REQUEST_TIMEOUT_NANOS = SECONDS.toNanos(2);

  /**
   * The time allowed in total while the log makes progress, since releasing many blocks is slow.
   */
  private static final long TOTAL_TIMEOUT_NANOS = SECONDS.toNanos(20);

  private static final int MAX_TRANSFER_ATTEMPTS = 3;

  private final RequestForwarder forwarder;
  private final AllocationRouter allocationRouter;
  private final Lease lease;
  private final Clock clock;
  private final CompletableFuture<Void> completion = new CompletableFuture<>();

  private boolean started;
  private boolean transferRequested;
  private long startedAtNanos;

  GracefulShutdown(
      RequestForwarder forwarder, AllocationRouter allocationRouter, Lease lease, Clock clock) {
    this.forwarder = forwarder;
    this.allocationRouter = allocationRouter;
    this.lease = lease;
    this.clock = clock;
  }

  CompletableFuture<Void> getCompletion() {
    return completion;
  }

  boolean isStarted() {
    return started;
  }

  void start() {
    if (!started) {
      started = true;
      startedAtNanos = clock.nanoTime();
      allocationRouter.releaseAllBlocks();
    }
  }

  /** Takes the next step, if its condition holds or its timeout has elapsed. */
  void advance() {
    if (!started || completion.isDone()) {
      return;
    }
    long elapsedNanos = clock.nanoTime() - startedAtNanos;
    if (elapsedNanos > TOTAL_TIMEOUT_NANOS
        || (elapsedNanos > REQUEST_TIMEOUT_NANOS && !lease.isValid())) {
      complete();
    } else if (!transferRequested && (forwarder.isIdle() || elapsedNanos > REQUEST_TIMEOUT_NANOS)) {
      transferRequested = true;
      transferLeadership(MAX_TRANSFER_ATTEMPTS);
    }
  }

  /**
   * Requests a transfer to any other node. If there is none, the request is rejected, but only
   * after the leader's blocks have been released.
   */
  private void transferLeadership(int remainingAttempts) {
    long term = forwarder.getTerm();
    forwarder.submitRequest(
        Message.RequestEnvelope.NO_TRANSACTION,
        new Request.TransferLeadership(null, term),
        result -> {
          // Another node that is stopping may have transferred leadership to this node meanwhile.
          if (result instanceof CommandResult.Rejected
              && forwarder.getTerm() != term
              && remainingAttempts > 1) {
            transferLeadership(remainingAttempts - 1);
          } else {
            complete();
          }
        });
  }

  private void complete() {
    lease.invalidate();
    forwarder.failAllRequests();
    completion.complete(null);
  }
}
