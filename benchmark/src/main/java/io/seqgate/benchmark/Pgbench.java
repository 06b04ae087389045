package io.seqgate.benchmark;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.TempResources;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/**
 * Runs pgbench against one server.
 *
 * @param environment libpq's connection variables
 * @param servers the processes whose CPU time is measured
 */
record Pgbench(
    BenchmarkOptions options, Map<String, String> environment, List<RunningProcess> servers)
    implements LoadGenerator {
  /** Logging every transaction would slow pgbench down, and more so for the faster system. */
  private static final double LATENCIES_PER_SECOND = 2000;

  /**
   * If a response has arrived before pgbench polls for it, pgbench does not read the clock again,
   * and logs a latency of 0. A meta-command forces it to read the clock.
   */
  private static final String READ_CLOCK_COMMAND = "\n\\set done 1\n";

  @Override
  public Sample measure(LoadRun run, double expectedRate) throws IOException, InterruptedException {
    Path logs = TempResources.createDirectory("pgbench");
    Command command =
        buildCommand(run)
            .withArguments("--log", "--log-prefix", logs.resolve("log"))
            .withArguments("--sampling-rate", Math.min(1, LATENCIES_PER_SECOND / expectedRate));
    try (RunningProcess running = command.start()) {
      ResourceUsage.CpuUsage busy =
          ResourceUsage.sampleCpuUsage(servers, running.getHandle(), run.seconds());
      double rate = parseRate(running.awaitExit());
      if (rate == 0) {
        throw new IllegalStateException("connecting took the whole run; raise --seconds");
      }
      Histogram micros = new Histogram(3);
      for (File log : logs.toFile().listFiles()) {
        Files.readAllLines(log.toPath())
            .forEach(line -> micros.recordValue(Long.parseLong(line.split(" ", -1)[2])));
      }
      return new Sample(
          rate, micros.getValueAtPercentile(50), micros.getValueAtPercentile(99), busy);
    }
  }

  @Override
  public double measureRate(LoadRun run) {
    return parseRate(buildCommand(run).run());
  }

  /** Returns the rate in each second of a run. */
  List<Double> measureRateEachSecond(LoadRun run) {
    ProcessResult outcome =
        requireNoFailures(buildCommand(run).withArguments("--progress=1").run());
    return Numbers.findAll(outcome.stderr(), "progress: .*, ([\\d.]+) tps");
  }

  private Command buildCommand(LoadRun run) {
    return Command.of(
            options.findPostgresDirectory().resolve("pgbench"),
            "--no-vacuum",
            "--protocol=prepared")
        .withArguments("--client", run.clientCount(), "--jobs", run.threadCount())
        .withArguments(
            "--time",
            run.seconds(),
            "--file",
            TempResources.createFile("load.sql", run.workload().script() + READ_CLOCK_COMMAND))
        .withArguments(run.workload().flags().toArray())
        .withEnvironment(environment)
        .withTimeout(Duration.ofSeconds(run.seconds() + 60L));
  }

  private static double parseRate(ProcessResult outcome) {
    // The run's time includes connecting, so a cold server may process nothing in a short warm-up.
    if (outcome.assertSuccess().stdout().contains("actually processed: 0\n")) {
      return 0;
    }
    return Numbers.find(requireNoFailures(outcome).stdout(), "tps = ([\\d.]+)");
  }

  /**
   * Throws if any transaction failed. pgbench counts serialization failures and deadlocks, but
   * still exits with 0.
   */
  private static ProcessResult requireNoFailures(ProcessResult outcome) {
    if (Numbers.find(outcome.assertSuccess().stdout(), "number of failed transactions: (\\d+)")
        > 0) {
      throw new IllegalStateException("transactions failed:\n" + outcome.stdout());
    }
    return outcome;
  }
}
