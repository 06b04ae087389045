package io.seqgate.store.spi;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The store's source of time and timers, which a simulation replaces. Thread-safe. */
public interface Clock {
  Clock SYSTEM =
      new Clock() {
        @Override
        public long nanoTime() {
          return System.nanoTime();
        }

        @Override
        public long currentTimeMicros() {
          return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        }

        @Override
        public void schedule(long delayNanos, Runnable action) {
          CompletableFuture.delayedExecutor(delayNanos, TimeUnit.NANOSECONDS, Runnable::run)
              .execute(action);
        }
      };

  /** Returns a monotonic time in nanoseconds. Only the difference of two values is meaningful. */
  long nanoTime();

  /**
   * Returns the wall-clock time in microseconds since the epoch. It may jump, so it is used only
   * for timestamps.
   */
  long currentTimeMicros();

  /**
   * Runs the non-blocking {@code action} on an unspecified thread, after at least {@code
   * delayNanos}.
   */
  void schedule(long delayNanos, Runnable action);
}
