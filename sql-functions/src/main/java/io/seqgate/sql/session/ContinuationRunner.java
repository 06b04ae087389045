package io.seqgate.sql.session;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs one request as a chain of continuations. This is the only way in which a session waits on
 * the event loop.
 *
 * <p>Each continuation registers at most one successor, and the request is complete when one
 * registers none. A successor runs directly after its predecessor unless it waits for a future; in
 * that case it is submitted to the event loop when the future completes. Confined to the event
 * loop.
 */
final class ContinuationRunner {
  /** Receives exactly one call of {@link #onCompleted} or {@link #onFailed} for each request. */
  interface Listener {
    void onSuspended();

    void onCompleted();

    void onFailed(Throwable failure);
  }

  private final Executor eventLoop;
  private final Listener listener;
  private @Nullable Runnable nextContinuation;
  private @Nullable CompletableFuture<?> awaitedFuture;

  ContinuationRunner(Executor eventLoop, Listener listener) {
    this.eventLoop = eventLoop;
    this.listener = listener;
  }

  /**
   * Returns the value of {@code future}, or throws the exception that it failed with. Blocks if it
   * is incomplete.
   */
  static <T extends @Nullable Object> T getResult(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException wrapper) {
      switch (future.exceptionNow()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        default -> throw wrapper;
      }
    }
  }

  void run(Runnable first) {
    try {
      for (Runnable continuation = first;
          continuation != null;
          continuation = awaitedFuture == null ? nextContinuation : null) {
        nextContinuation = null;
        continuation.run();
      }
    } catch (RuntimeException | Error failure) {
      awaitedFuture = null;
      nextContinuation = null;
      listener.onFailed(failure);
      return;
    }
    CompletableFuture<?> future = awaitedFuture;
    Runnable successor = nextContinuation;
    if (future == null || successor == null) {
      listener.onCompleted();
    } else {
      awaitedFuture = null;
      listener.onSuspended();
      var _ = future.whenComplete((_, _) -> eventLoop.execute(() -> run(successor)));
    }
  }

  /**
   * Runs {@code continuation} after the current one has returned, so that a query with many
   * statements does not grow the stack.
   */
  void continueWith(Runnable continuation) {
    nextContinuation = continuation;
  }

  /**
   * Runs {@code continuation} once {@code future} has succeeded. If the future fails, so does the
   * request.
   */
  void continueOnSuccess(CompletableFuture<?> future, Runnable continuation) {
    if (future.isDone()) {
      getResult(future);
      nextContinuation = continuation;
    } else {
      yieldUntil(future, () -> continueOnSuccess(future, continuation));
    }
  }

  /**
   * Yields the event loop to other connections, and runs {@code continuation} once {@code future}
   * has completed, normally or exceptionally.
   */
  void yieldUntil(CompletableFuture<?> future, Runnable continuation) {
    awaitedFuture = future;
    nextContinuation = continuation;
  }
}
