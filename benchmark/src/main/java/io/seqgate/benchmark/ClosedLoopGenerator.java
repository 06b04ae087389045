package io.seqgate.benchmark;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * A closed-loop load generator for clients other than pgbench. Each client has a thread, and sends
 * its next request as soon as it has a response.
 *
 * @param servers the processes whose CPU time is measured
 */
record ClosedLoopGenerator(Function<String, Client> clientFactory, List<RunningProcess> servers)
    implements LoadGenerator {
  private record Client(Runnable call, Runnable close) {}

  /** Uses one connection for each client. pgjdbc prepares a statement after five executions. */
  static ClosedLoopGenerator forJdbc(Endpoint server, List<RunningProcess> servers) {
    return new ClosedLoopGenerator(
        script -> {
          SqlConnection sql = server.connect();
          return new Client(() -> sql.queryLong(script), sql::close);
        },
        servers);
  }

  /** Starts a psql process for each call. */
  static ClosedLoopGenerator forPsql(Path psql, Endpoint server, List<RunningProcess> servers) {
    return new ClosedLoopGenerator(
        script -> {
          Command command =
              server.newClientCommand(
                  psql,
                  "-XAt",
                  "--set=ON_ERROR_STOP=1",
                  "-f",
                  TempResources.createFile("load.sql", script));
          return new Client(command::runAndGetOutput, () -> {});
        },
        servers);
  }

  @Override
  public double measureRate(LoadRun run) {
    return computeRate(awaitClients(startClients(run)), run);
  }

  @Override
  public Sample measure(LoadRun run, double expectedRate) throws InterruptedException {
    List<CompletableFuture<Histogram>> running = startClients(run);
    ResourceUsage.CpuUsage busy =
        ResourceUsage.sampleCpuUsage(servers, ProcessHandle.current(), run.seconds());
    Histogram nanos = awaitClients(running);
    double rate = computeRate(nanos, run);
    return new Sample(
        rate, nanos.getValueAtPercentile(50) / 1e3, nanos.getValueAtPercentile(99) / 1e3, busy);
  }

  private List<CompletableFuture<Histogram>> startClients(LoadRun run) {
    List<Client> connected =
        Stream.generate(() -> clientFactory.apply(run.workload().script()))
            .limit(run.clientCount())
            .toList();
    long endNanos = System.nanoTime() + run.seconds() * 1_000_000_000L;
    return connected.stream()
        .map(client ->
            CompletableFuture.supplyAsync(
                () -> callUntil(client, endNanos), Thread.ofPlatform()::start))
        .toList();
  }

  private static Histogram callUntil(Client client, long endNanos) {
    Histogram nanos = new Histogram(3);
    try {
      for (long before = System.nanoTime(); before - endNanos < 0; ) {
        client.call().run();
        long after = System.nanoTime();
        nanos.recordValue(after - before);
        before = after;
      }
    } finally {
      client.close().run();
    }
    return nanos;
  }

  private static Histogram awaitClients(List<CompletableFuture<Histogram>> running) {
    Histogram all = new Histogram(3);
    running.forEach(client -> all.add(client.join()));
    return all;
  }

  /** Derives the rate from the mean latency, because each client's last call outlasts the run. */
  private static double computeRate(Histogram nanos, LoadRun run) {
    return run.clientCount() * 1e9 / nanos.getMean();
  }
}
