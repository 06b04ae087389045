package io.seqgate.sql.session;

import java.lang.management.ManagementFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import jdk.management.VirtualThreadSchedulerMXBean;

/**
 * The threads and permits that all {@link SessionWorker}s share. Thread-safe.
 *
 * <p>A task runs on a pooled platform thread if one is free, and otherwise on a new virtual thread,
 * so any number of statements can wait. The pool exists for speed: LMDB's bindings map native
 * memory for each thread that reads, which takes half as long as a catalog lookup.
 */
final class WorkerPool {
  private static final int PROCESSOR_COUNT = Runtime.getRuntime().availableProcessors();
  private static final int SHORT_PERMIT_COUNT = 2 * Math.max(2, PROCESSOR_COUNT);

  /** Long requests leave half of the processors to the event loops and the store. */
  private static final int LONG_PERMIT_COUNT = Math.max(1, PROCESSOR_COUNT / 2);

  private static final int MAX_PLATFORM_THREADS = 16 * SHORT_PERMIT_COUNT;

  final PermitQueue shortPermits = new PermitQueue(SHORT_PERMIT_COUNT);
  final PermitQueue longPermits = new PermitQueue(LONG_PERMIT_COUNT);

  private final ExecutorService virtualThreads =
      Executors.newThreadPerTaskExecutor(
          Thread.ofVirtual().name("sql-virtual-worker-", 0).factory());

  final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MAX_PLATFORM_THREADS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          Thread.ofPlatform().name("sql-worker-", 0).daemon().factory(),
          (task, _) -> virtualThreads.execute(task));

  WorkerPool() {
    // The JDK does not preempt virtual threads, so each that holds a permit needs its own carrier
    // thread, with some left for others.
    var scheduler = ManagementFactory.getPlatformMXBean(VirtualThreadSchedulerMXBean.class);
    int carrierCount = SHORT_PERMIT_COUNT + LONG_PERMIT_COUNT + PROCESSOR_COUNT;
    scheduler.setParallelism(Math.max(scheduler.getParallelism(), carrierCount));
  }

  /** Rejects new tasks, without waiting for the running ones. */
  void shutdown() {
    threads.shutdown();
    virtualThreads.shutdown();
  }
}
