package io.seqgate.store.transaction;

import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.block.OpenBlocks;
import io.seqgate.store.forwarding.AllocationRouter;
import io.seqgate.store.forwarding.RequestForwarder;
import io.seqgate.store.lease.Lease;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.statemachine.CommandResult;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes one client's requests, one at a time, from its thread to the node's serial executor.
 * {@link #interrupt} and {@link #getActiveRequest} are thread-safe.
 */
public final class RequestChannel {
  private final Context context;
  private volatile boolean interrupted;
  private volatile @Nullable Request<?> activeRequest;

  /** Confined to the serial executor. */
  private RequestForwarder.@Nullable PendingRequest pendingRequest;

  /** The dependencies that all channels of a node share. */
  public record Context(
      Executor serialExecutor,
      Lease lease,
      OpenBlocks openBlocks,
      RequestForwarder forwarder,
      AllocationRouter allocationRouter,
      BooleanSupplier stopping,
      Supplier<@Nullable String> outageReason,
      AtomicLong lastTransactionId,
      LongAdder issuedValueCount) {}

  public RequestChannel(Context context) {
    this.context = context;
  }

  /**
   * The fast path: takes values from an open block, or returns null. The lease is checked after the
   * client's request was received and before a value is taken. So the lease was valid at an instant
   * during the request, and no other leader can have issued later values before the request began.
   */
  @Nullable Range takeFromBlock(long sequenceId, long minCount, long maxCount) {
    return context.lease().isValid()
        ? context.openBlocks().takeRange(sequenceId, minCount, maxCount)
        : null;
  }

  /** Returns the request that has no response yet, or null. */
  @Nullable Request<?> getActiveRequest() {
    return activeRequest;
  }

  /** Adds {@code count} to the node's metric of issued values, and returns {@code values}. */
  <T> T countIssuedValues(long count, T values) {
    context.issuedValueCount().add(count);
    return values;
  }

  long newTransactionId() {
    return context.lastTransactionId().incrementAndGet();
  }

  /** Clears an interrupt that arrived too late for the previous operation. */
  void beginOperation() {
    interrupted = false;
  }

  void interrupt() {
    interrupted = true;
    context.serialExecutor().execute(this::forwardInterrupt);
  }

  /**
   * Sends {@code request}, and returns a future of its mapped result, which fails if the request is
   * rejected.
   *
   * @param resultMapper runs on the serial executor, where an exception halts the node
   */
  public <R extends CommandResult, T extends @Nullable Object> CompletableFuture<T> sendRequest(
      long transactionId, Request<R> request, Function<R, T> resultMapper) {
    activeRequest = request;
    CompletableFuture<T> future = new CompletableFuture<>();
    context
        .serialExecutor()
        .execute(() ->
            startRequest(
                transactionId, request, result -> completeFuture(result, resultMapper, future)));
    return future;
  }

  /** Sends a request whose result is ignored. */
  void sendOneWay(long transactionId, Request<?> request) {
    context
        .serialExecutor()
        .execute(() -> context.forwarder().submitRequest(transactionId, request, _ -> {}));
  }

  private void startRequest(
      long transactionId, Request<?> request, Consumer<CommandResult> callback) {
    if (context.stopping().getAsBoolean()) {
      callback.accept(CommandResult.reject(Reason.UNAVAILABLE));
      return;
    }
    pendingRequest =
        request instanceof Request.Allocate allocation
            ? context.allocationRouter().allocate(transactionId, allocation.command(), callback)
            : context.forwarder().submitRequest(transactionId, request, callback);
    forwardInterrupt();
  }

  private void forwardInterrupt() {
    if (interrupted && pendingRequest != null) {
      context.forwarder().interruptRequest(pendingRequest);
    }
  }

  @SuppressWarnings("unchecked") // The leader responds to a Request<R> with an R or a rejection.
  private <R extends CommandResult, T extends @Nullable Object> void completeFuture(
      CommandResult result, Function<R, T> resultMapper, CompletableFuture<T> future) {
    activeRequest = null;
    if (result instanceof CommandResult.Rejected rejection) {
      future.completeExceptionally(
          rejection.toException().withOutageReason(context.outageReason().get()));
    } else {
      future.complete(resultMapper.apply((R) result));
    }
  }
}
