package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.MemoryAccount;
import io.seqgate.sql.error.SqlException;
import io.seqgate.store.api.Transaction;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Interrupts a running or waiting statement on a cancel request or a timeout.
 *
 * <p>The event loop may raise an interrupt while a worker thread is starting to wait. The event
 * loop writes {@code reason} and then reads {@code interruptibleFuture}; the worker writes {@code
 * interruptibleFuture} and then reads {@code reason}. Both fields are volatile, so at least one
 * thread sees the other's write and fails the future. The same argument applies to a request to the
 * store, with the transaction's pending request in place of {@code interruptibleFuture}.
 *
 * <p>The other fields are confined to the thread that runs the session's statement.
 */
final class InterruptController {
  private final ScheduledExecutorService eventLoop;
  private final Transaction transaction;
  private final MemoryAccount memory;
  private volatile @Nullable SqlException reason;
  private volatile @Nullable CompletableFuture<?> interruptibleFuture;
  private boolean suppressed;
  private @Nullable CompletableFuture<?> watchedRequest;

  InterruptController(
      ScheduledExecutorService eventLoop, Transaction transaction, MemoryAccount memory) {
    this.memory = memory;
    this.eventLoop = eventLoop;
    this.transaction = transaction;
  }

  void raiseInterrupt(SqlException error) {
    reason = error;
    transaction.interrupt();
    CompletableFuture<?> future = interruptibleFuture;
    if (future != null) {
      future.completeExceptionally(error);
    }
  }

  @Nullable SqlException getReason() {
    return reason;
  }

  void throwIfInterrupted() {
    SqlException error = reason;
    if (error != null && !suppressed) {
      throw error;
    }
  }

  /**
   * The event loop raises an interrupt for this too, but the statement must not grow until then.
   */
  void throwIfMemoryRevoked() {
    if (!suppressed && memory.isRevoked()) {
      throw SessionMemory.newRevocationError(memory);
    }
  }

  /**
   * Makes {@link #throwIfInterrupted} ignore interrupts for the rest of this request. Only the
   * store then decides whether an interrupt fails it.
   */
  void suppressInterrupts() {
    suppressed = true;
  }

  /** Resets the state at the end of a request, so that an interrupt cannot affect the next one. */
  void clear() {
    suppressed = false;
    if (reason != null) {
      reason = null;
    }
    if (interruptibleFuture != null) {
      interruptibleFuture = null;
    }
    watchedRequest = null;
  }

  /**
   * Makes an interrupt or the lock timeout call {@link Transaction#interrupt} while {@code request}
   * is pending. The store then completes the request with its true outcome.
   */
  <T extends @Nullable Object> CompletableFuture<T> watchRequest(
      CompletableFuture<T> request, int lockTimeoutMillis) {
    if (request.isDone()) {
      return request;
    }
    watchedRequest = request;
    if (reason != null) {
      transaction.interrupt();
    } else if (lockTimeoutMillis > 0) {
      Runnable onLockTimeout =
          () -> {
            if (!request.isDone()) {
              transaction.interrupt();
            }
          };
      ScheduledFuture<?> timer =
          eventLoop.schedule(onLockTimeout, lockTimeoutMillis, TimeUnit.MILLISECONDS);
      var _ = request.whenComplete((_, _) -> timer.cancel(false));
    }
    return request;
  }

  /**
   * Returns a future that completes like {@code future}, but fails as soon as the statement is
   * interrupted. A watched request is returned unchanged: the transaction accepts no other request
   * until it completes, and the store ends it on an interrupt.
   */
  @SuppressWarnings("ReferenceEquality") // Futures are compared by identity.
  <T extends @Nullable Object> CompletableFuture<T> makeInterruptible(CompletableFuture<T> future) {
    if (future.isDone() || future == watchedRequest) {
      return future;
    }
    // Fail only a copy, because other sessions may be waiting for the same future.
    CompletableFuture<T> copy = future.copy();
    interruptibleFuture = copy;
    SqlException error = reason;
    if (error != null) {
      copy.completeExceptionally(error);
    }
    return copy;
  }
}
