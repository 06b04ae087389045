package io.seqgate.benchmark;

import java.io.IOException;
import java.util.Comparator;

/** One of the two systems of a scenario, warmed up and ready to be measured. */
record SystemUnderTest(LoadGenerator generator, LoadRun run, double expectedRate) {
  /** Lengthens runs with many clients: a run includes connecting, which is slow on PostgreSQL. */
  private static final int CONNECTS_PER_SECOND = 125;

  /**
   * Warms up with each load generator thread count, and keeps the fastest. On shared processors the
   * count can halve either system's throughput, so no single count is fair to both.
   */
  static SystemUnderTest warmUp(
      Deployment deployment, Workload workload, int clientCount, BenchmarkOptions options) {
    LoadGenerator generator = deployment.newGenerator(workload);
    int seconds = options.seconds + clientCount / CONNECTS_PER_SECOND;
    return options.threads.stream()
        .map(threadCount ->
            new LoadRun(workload, clientCount, Math.min(threadCount, clientCount), seconds))
        .distinct()
        .map(run ->
            new SystemUnderTest(
                generator,
                run,
                generator.measureRate(run.withSeconds(Math.max(1, run.seconds() / 2)))))
        .max(Comparator.comparingDouble(SystemUnderTest::expectedRate))
        .orElseThrow();
  }

  Sample measure() throws IOException, InterruptedException {
    return generator.measure(run, expectedRate);
  }
}
