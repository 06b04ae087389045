package io.seqgate.tests.faults;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.stream.Collectors.joining;

import io.seqgate.store.history.HistoryChecker.ValueRange;
import io.seqgate.tests.harness.SqlConnection;
import java.io.IOException;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * One fault test run. It has a thread for each client, one for the faults that terminate processes,
 * and one for the other faults; the calling thread monitors them. The run stops early at the first
 * violation that is detected while it is in progress.
 */
final class FaultTestRun {
  /** In a shorter run, memory and disk usage do not reach a steady state. */
  private static final int MIN_MINUTES_FOR_LEAK_CHECK = 15;

  private interface Task {
    void run() throws Exception;
  }

  private final Soak options;
  private final Random seedGenerator;
  private final LogCollector logs;
  private final Network network = new Network();
  private final FaultTestCluster cluster;
  private final LivenessChecker liveness;
  private final Operator operator;
  private final Workload workload = new Workload();
  private final ResourceUsageTracker resourceUsage = new ResourceUsageTracker();
  private final List<String> violations = new CopyOnWriteArrayList<>();
  private final Map<Fault, Integer> faultCounts = new ConcurrentSkipListMap<>();

  /**
   * An exclusive fault holds the write lock, because it sets up its own partitions, and the
   * runbook's commands assume that the other nodes run.
   */
  private final ReadWriteLock faultLock = new ReentrantReadWriteLock(true);

  private long startNanos;
  private volatile boolean faultsFinished;

  /**
   * A host that is not terminated after the first third of a long run, because restarts would hide
   * its resource leaks.
   */
  private volatile Host longLivedHost;

  FaultTestRun(Soak options, Path outputDirectory) throws IOException {
    this.options = options;
    seedGenerator = new Random(options.seed);
    logs = new LogCollector(outputDirectory);
    cluster = new FaultTestCluster(logs, new Security(options.secure));
    liveness = new LivenessChecker(cluster, network);
    operator = new Operator(cluster, workload, logs, this::printLine);
  }

  /** Returns the violations. */
  List<String> run() throws IOException, InterruptedException {
    Map<String, List<ValueRange>> gaps = new HashMap<>();
    try (cluster) {
      cluster.bootstrap(options.nodes);
      workload.createSequences(cluster);
      startNanos = System.nanoTime();
      printLine("seed %d, %d nodes".formatted(options.seed, options.nodes));
      List<Thread> clients = startClients();
      clients.add(startThread(this::checkLiveness));
      monitorFaults(List.of(startFaults(true), startFaults(false)));
      if (violations.isEmpty()) {
        runRecordingViolation(cluster::awaitAllAvailable);
      } else {
        network.healPartitions();
        cluster.listHosts().forEach(host -> host.sendSignal("CONT"));
      }
      // Keep allocating after the last fault: only later values can show that the fault lost
      // state.
      Thread.sleep(1000);
      faultsFinished = true;
      for (Thread client : clients) {
        client.join();
      }
      if (violations.isEmpty()) {
        try (FailoverClient client = new FailoverClient(cluster, 0, seedGenerator)) {
          runRecordingViolation(() -> gaps.putAll(workload.resolvePendingCalls(cluster, client)));
        }
      }
      printProgress();
    }
    runRecordingViolation(this::summarizeAndCheckReplicas);
    violations.addAll(workload.checkGuarantees(gaps));
    return violations;
  }

  private void checkLiveness() throws InterruptedException {
    while (!faultsFinished) {
      liveness.checkOnce();
      Thread.sleep(200);
    }
  }

  private List<Thread> startClients() {
    List<Thread> clients = new ArrayList<>();
    for (int hostIndex = 0; hostIndex < Math.max(2, options.nodes); hostIndex++) {
      for (Consumer<FailoverClient> job : workload.listPerNodeJobs()) {
        clients.add(startClient(job, hostIndex));
      }
    }
    for (Consumer<FailoverClient> job : workload.listSingletonJobs()) {
      clients.add(startClient(job, clients.size()));
    }
    return clients;
  }

  private Thread startClient(Consumer<FailoverClient> job, int hostIndex) {
    FailoverClient client =
        new FailoverClient(cluster, hostIndex, new Random(seedGenerator.nextLong()));
    return startThread(() -> {
      try (client) {
        while (!faultsFinished) {
          try {
            if (client.connect()) {
              job.accept(client);
            }
          } catch (SqlConnection.Failure failure) {
            FailureClassifier.assertExpected(failure);
          }
          Thread.sleep(client.getRandom().nextInt(2 * options.thinkMillis + 1));
        }
      }
    });
  }

  /**
   * Starts a thread that injects faults in shuffled cycles, so that each occurs once before any
   * repeats.
   */
  private Thread startFaults(boolean terminatesProcesses) {
    Random random = new Random(seedGenerator.nextLong());
    List<Fault> faults = new ArrayList<>(options.listApplicableFaults());
    faults.removeIf(fault -> fault.terminatesProcesses() != terminatesProcesses);
    return startThread(() -> {
      for (int injectedCount = 0;
          injectedCount < faults.size() || (!faults.isEmpty() && shouldContinue());
          injectedCount++) {
        if (!violations.isEmpty()) {
          return;
        }
        if (injectedCount % faults.size() == 0) {
          Collections.shuffle(faults, random);
        }
        Thread.sleep(300 + random.nextInt(1000));
        Fault fault = faults.get(injectedCount % faults.size());
        Lock lock = fault.isExclusive() ? faultLock.writeLock() : faultLock.readLock();
        lock.lockInterruptibly();
        try {
          injectFault(fault, new Random(random.nextLong()));
        } finally {
          lock.unlock();
        }
      }
    });
  }

  private boolean shouldContinue() {
    return hasPendingProcessFaults()
        || countInjectedFaults() < options.minFaultCount
        || System.nanoTime() - startNanos < MINUTES.toNanos(options.minutes);
  }

  private boolean hasPendingProcessFaults() {
    return options.listApplicableFaults().stream()
        .anyMatch(fault -> fault.terminatesProcesses() && !faultCounts.containsKey(fault));
  }

  private void injectFault(Fault fault, Random random) throws Exception {
    List<Host> targets = new ArrayList<>(cluster.listHosts());
    if (fault.terminatesProcesses()) {
      if (longLivedHost == null && shouldChooseLongLivedHost()) {
        longLivedHost = targets.getFirst();
        printLine(longLivedHost + " is exempt from termination for the rest of the run");
      }
      if (targets.remove(longLivedHost) && fault.losesMajority()) {
        return;
      }
    }
    if (fault.isExclusive()) {
      cluster.awaitAllAvailable();
    }
    Consumer<String> reporter =
        details -> {
          faultCounts.merge(fault, 1, Integer::sum);
          printLine(fault + " " + details);
        };
    fault.inject(
        new FaultContext(
            fault, options, cluster, network, operator, liveness, targets, random, reporter));
    if (fault.terminatesProcesses()) {
      cluster.awaitAllAvailable();
    } else {
      cluster.awaitAnyAvailable();
    }
  }

  private boolean shouldChooseLongLivedHost() {
    return options.nodes > 1
        && !hasPendingProcessFaults()
        && options.minutes >= MIN_MINUTES_FOR_LEAK_CHECK
        && 3 * (System.nanoTime() - startNanos) > MINUTES.toNanos(options.minutes);
  }

  private void monitorFaults(List<Thread> faultThreads) throws InterruptedException {
    for (int seconds = 1; faultThreads.stream().anyMatch(Thread::isAlive); seconds++) {
      Thread.sleep(1000);
      if (!violations.isEmpty()) {
        faultThreads.forEach(Thread::interrupt);
      }
      if (longLivedHost != null) {
        resourceUsage.addSample(longLivedHost);
      }
      if (seconds % 60 == 0) {
        printProgress();
      }
    }
  }

  private void printProgress() {
    printLine(
        "== %d faults, %,d calls, %,d values, %d violations; MB in memory/on disk: %s"
            .formatted(
                countInjectedFaults(),
                sumMetric(recorder -> recorder.callCount.sum()),
                sumMetric(recorder -> recorder.valueCount.sum()),
                violations.size(),
                cluster.listHosts().stream()
                    .map(FaultTestRun::formatUsage)
                    .collect(joining(", "))));
  }

  private int countInjectedFaults() {
    return faultCounts.values().stream().mapToInt(count -> count).sum();
  }

  private static String formatUsage(Host host) {
    return "%s %.0f/%.1f"
        .formatted(host, host.getResidentBytes() / 1e6, host.getFileSystem().getUsedBytes() / 1e6);
  }

  private long sumMetric(ToLongFunction<HistoryRecorder> metric) {
    return workload.listRecorders().stream().mapToLong(metric).sum();
  }

  private void summarizeAndCheckReplicas() {
    printLine("faults: " + faultCounts);
    printLine(operator.formatCounts());
    printLine(
        "%,d packets dropped; a connected majority did not serve for at most %.1f s"
            .formatted(
                network.countDroppedPackets(), liveness.getLongestOutage().toMillis() / 1e3));
    for (HistoryRecorder recorder : workload.listRecorders()) {
      printLine(
          "%-8s %,9d calls, %,12d values, %,6d unknown outcomes"
              .formatted(
                  recorder.sequenceName,
                  recorder.callCount.sum(),
                  recorder.valueCount.sum(),
                  recorder.unknownOutcomeCount.sum()));
    }
    long checkpointCount = logs.assertDigestsMatch();
    long snapshotCount = logs.getInstalledSnapshotCount();
    printLine(
        "replicas agree at %d checkpoints; %d snapshots installed"
            .formatted(checkpointCount, snapshotCount));
    if ((options.nodes > 1 && checkpointCount == 0)
        || (faultCounts.containsKey(Fault.SNAPSHOT) && snapshotCount == 0)) {
      throw new AssertionError(
          "the run was incomplete: %d checkpoints compared, %d snapshots installed"
              .formatted(checkpointCount, snapshotCount));
    }
    if (!resourceUsage.isEmpty()) {
      printLine(longLivedHost + ": " + resourceUsage.assertNoGrowth());
    }
  }

  private Thread startThread(Task task) {
    Thread thread = new Thread(() -> runRecordingViolation(task));
    thread.start();
    return thread;
  }

  private void runRecordingViolation(Task task) {
    try {
      task.run();
    } catch (Exception | AssertionError e) {
      // The first violation interrupts the fault threads, so later failures are only its side
      // effects.
      if (violations.isEmpty()) {
        violations.add(e instanceof AssertionError ? e.getMessage() : e.toString());
        printLine("violation: " + e);
      }
    }
  }

  /** Prints a line with the time of day in UTC, which matches the nodes' logs. */
  private void printLine(String line) {
    long seconds = NANOSECONDS.toSeconds(System.nanoTime() - startNanos);
    System.out.printf("%1$tT.%1$tL %2$5d s  %3$s%n", LocalTime.now(ZoneOffset.UTC), seconds, line);
  }
}
