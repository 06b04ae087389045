package io.seqgate.sql.session;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A timeout that is cheap to set and clear repeatedly. Clearing it leaves the scheduled task in
 * place; when that task runs, it compares the clock with the current deadline and reschedules
 * itself if necessary. Confined to the event loop.
 */
final class DeadlineTimer {
  private final ScheduledExecutorService eventLoop;
  private @Nullable Runnable action;
  private long deadlineNanos;
  private @Nullable ScheduledFuture<?> scheduledTask;
  private long scheduledNanos;

  DeadlineTimer(ScheduledExecutorService eventLoop) {
    this.eventLoop = eventLoop;
  }

  boolean isSet() {
    return action != null;
  }

  void set(long timeoutMillis, Runnable onTimeout) {
    action = onTimeout;
    deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    if (scheduledTask == null || deadlineNanos - scheduledNanos < 0) {
      scheduleTask();
    }
  }

  void clear() {
    action = null;
  }

  /**
   * Clears the timeout and cancels the scheduled task, which would otherwise keep a closed session
   * in memory.
   */
  void stop() {
    clear();
    cancelTask();
  }

  private void scheduleTask() {
    cancelTask();
    scheduledNanos = deadlineNanos;
    scheduledTask =
        eventLoop.schedule(
            this::onTaskDue, deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
  }

  private void cancelTask() {
    if (scheduledTask != null) {
      scheduledTask.cancel(false);
      scheduledTask = null;
    }
  }

  private void onTaskDue() {
    scheduledTask = null;
    Runnable dueAction = action;
    if (dueAction != null && deadlineNanos - System.nanoTime() > 0) {
      scheduleTask();
    } else if (dueAction != null) {
      clear();
      dueAction.run();
    }
  }
}
