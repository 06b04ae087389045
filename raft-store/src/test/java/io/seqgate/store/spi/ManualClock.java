package io.seqgate.store.spi;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;

/** A clock that moves only when a test advances it. For use by one thread. */
public final class ManualClock implements Clock {
  private record Timer(long dueNanos, Runnable action) {}

  private final List<Timer> timers = new ArrayList<>();

  /** Starts just before the overflow, so that comparing two times directly gives wrong results. */
  private long nowNanos = Long.MAX_VALUE - MILLISECONDS.toNanos(100);

  /** Advances the time by {@code millis} and runs the timers that become due. */
  public void advanceMillis(long millis) {
    nowNanos += MILLISECONDS.toNanos(millis);
    List<Timer> dueTimers =
        timers.stream().filter(timer -> nowNanos - timer.dueNanos() >= 0).toList();
    timers.removeAll(dueTimers);
    dueTimers.forEach(timer -> timer.action().run());
  }

  @Override
  public long nanoTime() {
    return nowNanos;
  }

  @Override
  public long currentTimeMicros() {
    return 1_800_000_000_000_000L;
  }

  @Override
  public void schedule(long delayNanos, Runnable action) {
    timers.add(new Timer(nowNanos + delayNanos, action));
  }
}
