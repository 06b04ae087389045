package io.seqgate.sql.session;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Runs one session's tasks on the {@link WorkerPool}, one at a time.
 *
 * <p>A task computes only while it holds a permit. It releases the permit whenever it waits, so
 * statements that wait for a lock cannot keep the lock's holder from running. It also releases it
 * after each time slice, and once its request has computed for long, it competes only with other
 * long requests. So a short statement, such as a monitoring query, never queues behind long ones.
 */
final class SessionWorker implements Executor {
  private static final long TIME_SLICE_NANOS = 5_000_000;
  private static final long MAX_SHORT_REQUEST_NANOS = 10_000_000;

  private final WorkerPool pool;
  private final InterruptController interrupts;
  private final SessionMemory memory;

  /** How long the current request has computed, or null if it has had no task. */
  private @Nullable AtomicLong requestNanos;

  /**
   * The permit of the running task. A task publishes its result before it releases its permit, so
   * the next task may already have replaced this by then.
   */
  private @Nullable Permit currentPermit;

  SessionWorker(WorkerPool pool, InterruptController interrupts, SessionMemory memory) {
    this.memory = memory;
    this.pool = pool;
    this.interrupts = interrupts;
  }

  @Override
  public void execute(Runnable task) {
    memory.update();
    if (requestNanos == null) {
      requestNanos = new AtomicLong();
    }
    Permit permit = new Permit(requestNanos);
    currentPermit = permit;
    pool.threads.execute(() -> {
      permit.acquire();
      try {
        task.run();
      } finally {
        permit.release();
      }
    });
  }

  /** Blocks until {@code future} completes. Only the running task may call this. */
  <T extends @Nullable Object> T await(CompletableFuture<T> future) {
    memory.update();
    Permit permit = requireNonNull(currentPermit);
    permit.release();
    try {
      return ContinuationRunner.getResult(future);
    } finally {
      permit.acquire();
    }
  }

  /** Lets waiting tasks run if the time slice is over. Only the running task may call this. */
  void yieldIfTimeSliceEnded() {
    Permit permit = requireNonNull(currentPermit);
    if (System.nanoTime() - permit.acquiredAtNanos > TIME_SLICE_NANOS) {
      permit.release();
      permit.acquire();
    }
  }

  void onRequestEnd() {
    requestNanos = null;
  }

  /** Confined to the thread of one task. */
  private final class Permit {
    private final AtomicLong computedNanos;

    /** Null if an interrupt ended the wait. The task then runs only until it notices that. */
    private @Nullable PermitQueue source;

    private long acquiredAtNanos;

    Permit(AtomicLong computedNanos) {
      this.computedNanos = computedNanos;
    }

    void acquire() {
      PermitQueue queue =
          computedNanos.get() < MAX_SHORT_REQUEST_NANOS ? pool.shortPermits : pool.longPermits;
      CompletableFuture<@Nullable Void> grant = queue.acquire();
      if (!grant.isDone()) {
        interrupts.makeInterruptible(grant).exceptionally(_ -> null).join();
      }
      source = grant.cancel(false) ? null : queue;
      acquiredAtNanos = System.nanoTime();
    }

    void release() {
      computedNanos.addAndGet(System.nanoTime() - acquiredAtNanos);
      if (source != null) {
        source.release();
      }
    }
  }
}
