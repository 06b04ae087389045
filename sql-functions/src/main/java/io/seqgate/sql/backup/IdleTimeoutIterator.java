package io.seqgate.sql.backup;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Releases a backup's snapshot once its client stops reading, because the database file grows for
 * as long as a snapshot is open. One worker at a time reads; the lock excludes the timer.
 */
final class IdleTimeoutIterator<T> implements Iterator<T>, AutoCloseable {
  /** The snapshot is released after this many consecutive checks that find no read. */
  static final int MAX_IDLE_CHECKS = 10;

  private final Iterator<T> delegate;
  private final Runnable releaseAction;
  private final Duration timeout;
  private final ReentrantLock lock = new ReentrantLock();
  private final Future<?> periodicCheck;
  private int idleCheckCount;

  /** {@code releaseAction} must be idempotent. It never runs during a read of {@code delegate}. */
  IdleTimeoutIterator(
      Iterator<T> delegate,
      Runnable releaseAction,
      Duration timeout,
      ScheduledExecutorService scheduler) {
    this.delegate = delegate;
    this.releaseAction = releaseAction;
    this.timeout = timeout;
    long intervalNanos = timeout.toNanos() / MAX_IDLE_CHECKS;
    periodicCheck =
        scheduler.scheduleWithFixedDelay(
            this::checkIdle, intervalNanos, intervalNanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public boolean hasNext() {
    return readUnlessExpired(delegate::hasNext);
  }

  @Override
  public T next() {
    return readUnlessExpired(delegate::next);
  }

  @Override
  public void close() {
    periodicCheck.cancel(false);
    lock.lock();
    try {
      releaseAction.run();
    } finally {
      lock.unlock();
    }
  }

  /** A read that waits for the store holds the lock, and does not count as idle. */
  void checkIdle() {
    if (lock.tryLock()) {
      try {
        if (idleCheckCount < MAX_IDLE_CHECKS && ++idleCheckCount == MAX_IDLE_CHECKS) {
          releaseAction.run();
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private <R> R readUnlessExpired(Supplier<R> read) {
    lock.lock();
    try {
      if (idleCheckCount == MAX_IDLE_CHECKS) {
        throw new SqlException(
                SqlState.QUERY_CANCELED,
                "canceling the backup because nothing was read for " + timeout.toSeconds() + " s")
            .withDetail("The node's database file grows while a backup is open.")
            .withHint("Write the backup to a file, and process it from there.");
      }
      idleCheckCount = 0;
      return read.get();
    } finally {
      lock.unlock();
    }
  }
}
