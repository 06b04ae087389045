package io.seqgate.store.node;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Runs tasks one at a time in submission order, so that state confined to it needs no lock.
 * Thread-safe; {@link #execute} never blocks.
 *
 * <p>A thread that submits a task while the executor is idle runs the task itself, which saves a
 * single request two thread wake-ups. That thread also runs the tasks that arrive meanwhile, but
 * only up to a budget, because it may be an event loop with other connections to serve. The
 * remaining tasks go to the overflow executor. A task submitted by a running task runs after it,
 * never inside it.
 */
public final class SerialExecutor implements Executor {
  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();

  /** True while one thread has the exclusive right to run tasks. */
  private final AtomicBoolean running = new AtomicBoolean();

  private final Config config;
  private final Runnable flushAction;

  /**
   * The executor's limit and dependencies, which a simulation replaces.
   *
   * @param taskBudget the most tasks that one call of {@link #execute} runs, and the most that run
   *     between two flushes
   * @param overflowExecutor runs the tasks that exceed the budget
   * @param failureHandler receives the exception of a failed task. No task runs afterwards, because
   *     the shared state may be inconsistent.
   */
  public record Config(
      int taskBudget, Executor overflowExecutor, Consumer<Throwable> failureHandler) {
    private static final int DEFAULT_TASK_BUDGET = 256;
    private static final long IDLE_TIMEOUT_SECONDS = 10;

    /** Returns a configuration whose overflow thread starts on demand and exits when it is idle. */
    static Config withOverflowThread(Consumer<Throwable> failureHandler) {
      Executor overflowExecutor =
          new ThreadPoolExecutor(
              0,
              1,
              IDLE_TIMEOUT_SECONDS,
              TimeUnit.SECONDS,
              new LinkedBlockingQueue<>(),
              Thread.ofPlatform().name("seqgate-serial-executor").daemon().factory());
      return new Config(DEFAULT_TASK_BUDGET, overflowExecutor, failureHandler);
    }
  }

  /**
   * Creates an idle executor.
   *
   * @param flushAction runs like a task whenever the queue becomes empty or the budget is spent, so
   *     that a backlog cannot postpone lease renewals and log entries indefinitely
   */
  SerialExecutor(Config config, Runnable flushAction) {
    this.config = config;
    this.flushAction = flushAction;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
    if (running.compareAndSet(false, true)) {
      runTasks();
    }
  }

  /**
   * Runs tasks up to the budget. The calling thread has set {@link #running}.
   *
   * <p>No task is left behind. A submitter adds its task and then tries to set {@code running};
   * this method clears {@code running} and then checks the queue. So if the submitter's attempt
   * fails, the check that follows sees its task.
   */
  private void runTasks() {
    int remainingBudget = config.taskBudget();
    try {
      while (remainingBudget > 0) {
        for (Runnable task;
            remainingBudget > 0 && (task = tasks.poll()) != null;
            remainingBudget--) {
          task.run();
        }
        flushAction.run();
        running.set(false);
        if (tasks.isEmpty() || !running.compareAndSet(false, true)) {
          return;
        }
      }
      // The flag stays set, so submitters only enqueue until the overflow executor has caught up.
      config.overflowExecutor().execute(this::runTasks);
    } catch (RuntimeException | Error failure) {
      config.failureHandler().accept(failure);
    }
  }
}
