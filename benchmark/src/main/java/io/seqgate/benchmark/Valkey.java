package io.seqgate.benchmark;

import static io.seqgate.tests.harness.Endpoint.LOOPBACK;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.TempResources;
import java.util.List;

/** A Valkey server without persistence, driven by valkey-benchmark (Valkey 9.1 or later). */
final class Valkey implements LoadGenerator, AutoCloseable {
  private final BenchmarkOptions options;
  private final int port = TempResources.allocatePort();
  private final RunningProcess server;

  Valkey(BenchmarkOptions options) {
    this.options = options;
    server =
        Command.of(
                options.findValkeyDirectory().resolve("valkey-server"),
                "--bind",
                LOOPBACK,
                "--port",
                port)
            .withArguments("--save", "", "--appendonly", "no")
            .withWorkingDirectory(TempResources.createDirectory("valkey"))
            .start()
            .awaitPort(LOOPBACK, port);
  }

  @Override
  public double measureRate(LoadRun run) {
    return parseColumns(buildCommand(run).runAndGetOutput()).get(0);
  }

  @Override
  public Sample measure(LoadRun run, double expectedRate) throws InterruptedException {
    try (RunningProcess running = buildCommand(run).start()) {
      ResourceUsage.CpuUsage busy =
          ResourceUsage.sampleCpuUsage(List.of(server), running.getHandle(), run.seconds());
      List<Double> columns = parseColumns(running.awaitExit().assertSuccess().stdout());
      double rate = columns.get(0);
      return new Sample(rate, columns.get(3) * 1000, columns.get(5) * 1000, busy);
    }
  }

  @Override
  public void close() {
    server.close();
  }

  private Command buildCommand(LoadRun run) {
    return Command.of(
            options.findValkeyDirectory().resolve("valkey-benchmark"), "-h", LOOPBACK, "-p", port)
        .withArguments(
            "-c",
            run.clientCount(),
            "--duration",
            run.seconds(),
            "-t",
            run.workload().script(),
            "--csv")
        // Without the flag it runs on its main thread, which is faster than one worker.
        .withArguments(
            run.threadCount() > 1 ? new Object[] {"--threads", run.threadCount()} : new Object[0]);
  }

  /**
   * Returns the rate, then the latencies in milliseconds: mean, minimum, p50, p95, p99, maximum.
   */
  private static List<Double> parseColumns(String csv) {
    return Numbers.findAll(csv, "\"([\\d.]+)\"");
  }
}
