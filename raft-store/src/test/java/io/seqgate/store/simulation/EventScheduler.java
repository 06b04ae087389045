package io.seqgate.store.simulation;

import static java.util.Comparator.comparingLong;

import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** The simulation's global time, its event queue, and its only source of randomness. */
final class EventScheduler {
  static final long MILLISECOND = 1_000_000;
  static final long SECOND = 1000 * MILLISECOND;

  final SplittableRandom random;

  private record Event(long atNanos, long eventNumber, Runnable action) {}

  private final Queue<Event> events =
      new PriorityQueue<>(comparingLong(Event::atNanos).thenComparingLong(Event::eventNumber));
  private long nowNanos;
  private long eventNumber;
  private Throwable failure;

  EventScheduler(long seed) {
    random = new SplittableRandom(seed);
  }

  long getNowNanos() {
    return nowNanos;
  }

  void schedule(long delayNanos, Runnable action) {
    events.add(new Event(nowNanos + delayNanos, eventNumber++, action));
  }

  /** Returns a random delay of up to {@code maxNanos}, skewed toward short delays. */
  long nextDelay(long maxNanos) {
    return 1 + (long) (maxNanos * Math.pow(random.nextDouble(), 4));
  }

  boolean nextBoolean(double probability) {
    return random.nextDouble() < probability;
  }

  /**
   * Fails the run after the current event. It is for failures that a future would otherwise hide.
   */
  void recordFailure(Throwable cause) {
    failure = failure == null ? cause : failure;
  }

  <T> T await(CompletableFuture<T> future) {
    runUntil("the future completes", 30 * SECOND, future::isDone);
    return future.join();
  }

  void runFor(long durationNanos) {
    long endNanos = nowNanos + durationNanos;
    runUntil("the duration has elapsed", durationNanos + SECOND, () -> nowNanos >= endNanos);
  }

  void runUntil(String description, long timeoutNanos, BooleanSupplier condition) {
    long deadlineNanos = nowNanos + timeoutNanos;
    while (!condition.getAsBoolean()) {
      Event event = events.remove();
      nowNanos = Math.max(nowNanos + 1, event.atNanos());
      event.action().run();
      if (failure != null) {
        throw new AssertionError(failure.toString(), failure);
      }
      if (nowNanos > deadlineNanos) {
        throw new AssertionError(
            "timed out after " + timeoutNanos + " ns waiting until " + description);
      }
    }
  }
}
