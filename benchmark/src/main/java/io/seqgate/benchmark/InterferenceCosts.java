package io.seqgate.benchmark;

import static io.seqgate.benchmark.HeadlineScenarios.NEXTVAL;
import static io.seqgate.benchmark.HeadlineScenarios.NO_GAP;
import static io.seqgate.benchmark.Numbers.formatRounded;

import io.seqgate.benchmark.Costs.Cost;
import io.seqgate.tests.harness.ConcurrentClients;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Measures how much other work on a node delays {@code nextval}. */
record InterferenceCosts(Costs costs) {
  private static final int HEAVY_QUERY_COUNT = 32;
  private static final int CALLS_PER_SECOND = 1000;
  private static final String ENDLESS_SERIES = " FROM generate_series(1, 1000000000000000) n";
  private static final List<String> HEAVY_QUERIES =
      List.of(
          "SELECT count(*), max(n % 7)" + ENDLESS_SERIES,
          "SELECT n" + ENDLESS_SERIES + " WHERE n < 0",
          "SELECT n" + ENDLESS_SERIES);

  Cost measureHeavyQueries() throws IOException, InterruptedException {
    List<RunningProcess> heavyClients = new ArrayList<>();
    try (SeqgateNode node = costs.startNode();
        SqlConnection observer = node.connect()) {
      Pgbench pgbench = costs.newPgbench(node);
      pgbench.measureRate(new LoadRun(NEXTVAL, 1, 1, costs.options().seconds));
      for (int i = 0; i < HEAVY_QUERY_COUNT; i++) {
        heavyClients.add(startQuery(node, HEAVY_QUERIES.get(i % HEAVY_QUERIES.size())));
      }
      Poller.waitUntil(
          "all heavy queries are running",
          () ->
              observer.queryLong("SELECT count(*) FROM pg_stat_activity WHERE state = 'active'")
                  == HEAVY_QUERY_COUNT + 1);
      // Latency counts from a call's scheduled time, so a stall counts for every call that it
      // delays.
      LoadRun run =
          new LoadRun(
              NEXTVAL.withFlag("--rate=" + CALLS_PER_SECOND), 8, 1, costs.options().seconds);
      pgbench.measureRate(run);
      List<Sample> samples = new ArrayList<>();
      while (samples.size() < costs.options().runs) {
        samples.add(pgbench.measure(run, CALLS_PER_SECOND));
      }
      for (RunningProcess client : heavyClients) {
        if (!client.isAlive()) {
          throw new IllegalStateException("a heavy query ended: " + client.readOutput());
        }
      }
      return new Cost(
          "`nextval`'s p99 beside " + HEAVY_QUERY_COUNT + " heavy queries",
          formatRounded(Sample.computeMedian(samples).p99Micros() / 1000) + " ms",
          "under 10 ms");
    } finally {
      heavyClients.forEach(RunningProcess::close);
    }
  }

  /** With {@code FETCH_COUNT}, psql reads rows as they arrive. It writes them to /dev/null. */
  private RunningProcess startQuery(SeqgateNode node, String sql) {
    return node.newClientCommand(
            costs.options().findPostgresDirectory().resolve("psql"),
            "-XAt",
            "--set=FETCH_COUNT=1000",
            "--output=/dev/null",
            "--command=" + sql)
        .start();
  }

  List<Cost> measureLargeTransaction() {
    List<Cost> results = new ArrayList<>();
    try (SeqgateNode node = costs.startNode()) {
      results.add(measureLargeTransaction("one node", node, List.of(node)));
    }
    try (TestCluster cluster = costs.startCluster()) {
      results.add(
          measureLargeTransaction("three nodes", cluster.awaitLeader(), cluster.listNodes()));
    }
    return results;
  }

  /** Reports the longest call of all runs, on any of {@code nodes}. */
  private Cost measureLargeTransaction(
      String topologyName, SeqgateNode leader, List<SeqgateNode> nodes) {
    long definitionCount = costs.scaleCount(50_000);
    costs.newPgbench(leader).measureRate(new LoadRun(NO_GAP, 64, 1, costs.options().seconds));
    List<Double> longestMillis =
        measureLongestCallMillis(
            nodes,
            List.of(NEXTVAL, NO_GAP),
            () ->
                IntStream.range(0, costs.options().runs)
                    .forEach(run ->
                        leader.execute(
                            "BEGIN; SELECT count(*) FROM generate_series(1, %d) g, create_sequence('s%d_' || g); COMMIT"
                                .formatted(definitionCount, run))));
    return new Cost(
        "longest call during a transaction of %s definitions, %s"
            .formatted(formatRounded((double) definitionCount), topologyName),
        "%s ms; %s ms at block size 1"
            .formatted(formatRounded(longestMillis.get(0)), formatRounded(longestMillis.get(1))),
        "under 200 ms");
  }

  /**
   * Runs each workload with one client on each of {@code nodes}, and returns each workload's
   * longest call from the start of {@code event} until shortly after it. No call may fail.
   */
  static List<Double> measureLongestCallMillis(
      List<SeqgateNode> nodes, List<Workload> workloads, Runnable event) {
    List<List<ConcurrentClients<Long>>> callers =
        workloads.stream()
            .map(load ->
                nodes.stream()
                    .map(node ->
                        ConcurrentClients.startClients(
                            node, 1, sql -> sql.queryLong(load.script())))
                    .toList())
            .toList();
    callers.stream().flatMap(List::stream).forEach(caller -> caller.awaitCalls(500));
    long eventNanos = System.nanoTime();
    event.run();
    callers.stream().flatMap(List::stream).forEach(caller -> caller.awaitCalls(100));
    // Stop all callers before reading their calls, whose processing would delay the others.
    callers.stream().flatMap(List::stream).forEach(ConcurrentClients::stopAndGetCalls);
    return callers.stream()
        .map(workloadCallers ->
            workloadCallers.stream()
                .flatMap(caller -> caller.stopAndGetCalls().stream())
                .filter(call -> call.endNanos() - eventNanos > 0)
                .mapToDouble(call -> (call.endNanos() - call.startNanos()) / 1e6)
                .max()
                .orElseThrow())
        .toList();
  }
}
