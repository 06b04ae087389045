package io.seqgate.pgwire;

import io.netty.channel.SelectStrategy;
import io.netty.util.IntSupplier;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Keeps a busy event loop awake between requests, because waking a thread on an idle processor
 * takes longer than serving a request. While work keeps arriving within {@link #WINDOW_NANOS}, the
 * loop polls for it and yields to other runnable threads. After one window without work it blocks
 * without polling, until work is frequent again. Confined to the event loop.
 */
final class BusyPollStrategy implements SelectStrategy {
  /** Long enough for a client's round trip on a local network, or for a sync on a fast disk. */
  static final long WINDOW_NANOS = 250_000;

  private final BooleanSupplier hasPendingTasks;
  private final LongSupplier clock;
  private long lastCallNanos;
  private boolean blocked = true;

  BusyPollStrategy(BooleanSupplier hasPendingTasks, LongSupplier clock) {
    this.hasPendingTasks = hasPendingTasks;
    this.clock = clock;
    this.lastCallNanos = clock.getAsLong() - WINDOW_NANOS;
  }

  @Override
  @SuppressWarnings("ThreadPriorityCheck") // The yield affects only performance.
  public int calculateStrategy(IntSupplier readySockets, boolean hasTasks) throws Exception {
    long nowNanos = clock.getAsLong();
    boolean isWorkFrequent = !blocked || nowNanos - lastCallNanos < WINDOW_NANOS;
    lastCallNanos = nowNanos;
    blocked = false;
    if (hasTasks) {
      return readySockets.get();
    }
    while (isWorkFrequent && clock.getAsLong() - nowNanos < WINDOW_NANOS) {
      int readyCount = readySockets.get();
      if (readyCount > 0 || hasPendingTasks.getAsBoolean()) {
        return readyCount;
      }
      Thread.yield();
    }
    blocked = true;
    return SELECT;
  }
}
