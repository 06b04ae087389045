package io.seqgate.benchmark;

import static io.seqgate.benchmark.Numbers.formatRounded;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ConcurrentClients;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;

/**
 * Measures resource use, start-up time and behaviour at scale. Each measurement starts its own
 * servers.
 */
record Costs(BenchmarkOptions options, List<ScenarioResult> results) {
  /** The values of {@code --costs}, each with the rows whose results it needs. */
  enum Kind {
    START,
    WARM_UP(1, 8),
    MEMORY(1, 8),
    CONNECTIONS,
    SEQUENCES(1),
    KEYS,
    DISK,
    FAILOVER,
    HEAVY_QUERIES,
    LARGE_TRANSACTION,
    APPLICATIONS,
    IMPORT;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    final List<Integer> scenarioNumbers;

    Kind(Integer... scenarioNumbers) {
      this.scenarioNumbers = List.of(scenarioNumbers);
    }
  }

  record Cost(String description, String measured, String target) {}

  private static final String SMALL_HEAP = "-Xmx512m";
  private static final int IDLE_CONNECTIONS = 10_000;
  private static final int BATCH_SIZE = 1000;

  List<Cost> measure(Kind kind) throws IOException, InterruptedException {
    return switch (kind) {
      case START -> List.of(measureStartup());
      case WARM_UP -> List.of(measureWarmUp(1), measureWarmUp(8));
      case MEMORY -> List.of(findPeakMemory());
      case CONNECTIONS -> List.of(measureIdleConnections());
      case SEQUENCES -> measureManySequences();
      case KEYS -> List.of(measureManyKeys());
      case DISK -> List.of(measureDiskUse());
      case FAILOVER -> measureFailoverPauses();
      case HEAVY_QUERIES -> List.of(new InterferenceCosts(this).measureHeavyQueries());
      case LARGE_TRANSACTION -> new InterferenceCosts(this).measureLargeTransaction();
      case APPLICATIONS -> ApplicationCosts.measure(options, ApplicationCosts::measureAllocation);
      case IMPORT -> ApplicationCosts.measure(options, ApplicationCosts::measureImport);
    };
  }

  private Cost measureStartup() {
    try (SeqgateNode node = startNode()) {
      return new Cost(
          "start to first `nextval`",
          formatRounded(measureRestartSeconds(node)) + " s",
          "under 2 s");
    }
  }

  private Cost measureWarmUp(int scenarioNumber) {
    ScenarioResult warm = findResult(scenarioNumber);
    try (SeqgateNode node = startNode()) {
      List<Double> rates =
          newPgbench(node).measureRateEachSecond(warm.seqgateRun().withSeconds(11));
      long slowSeconds = rates.stream().takeWhile(rate -> rate < warm.seqgate().rate() / 2).count();
      String measured =
          slowSeconds < rates.size()
              ? "in second " + (slowSeconds + 1)
              : "not in " + slowSeconds + " s";
      return new Cost("row " + scenarioNumber + " reaches half its speed", measured, "within 10 s");
    }
  }

  private Cost findPeakMemory() {
    double peakMegabytes =
        results.stream()
            .filter(result -> result.scenario().topology() == Topology.NODE)
            .mapToDouble(ScenarioResult::residentMegabytes)
            .max()
            .orElseThrow(() -> new IllegalStateException("no row was measured"));
    return new Cost(
        "resident memory, most of any one-node row",
        formatMegabytes(peakMegabytes),
        "under 250 MB");
  }

  private Cost measureIdleConnections() throws IOException {
    List<SqlConnection> connections = new ArrayList<>();
    try (SeqgateNode node = startNode()) {
      newPgbench(node).measureRate(new LoadRun(HeadlineScenarios.NEXTVAL, 64, 1, options.seconds));
      double before = ResourceUsage.readResidentMegabytes(node.getProcess());
      while (connections.size() < IDLE_CONNECTIONS) {
        SqlConnection sql = node.connect("sslmode=disable");
        connections.add(sql);
        sql.execute(HeadlineScenarios.NEXTVAL.script());
      }
      double added = ResourceUsage.readResidentMegabytes(node.getProcess()) - before;
      return new Cost("10,000 idle connections add", formatMegabytes(added), "under 100 MB");
    } finally {
      connections.forEach(SqlConnection::close);
    }
  }

  private List<Cost> measureManySequences() throws IOException {
    long count = scaleCount(1_000_000);
    String create = "SELECT count(*) FROM generate_series(?, ?) g, create_sequence('s' || g)";
    try (SeqgateNode node = startNode(SMALL_HEAP);
        SeqgateNode empty = startNode(SMALL_HEAP)) {
      double elapsedSeconds = timeSeconds(() -> executeInBatches(node, 2, create, count));
      String created = formatRounded(elapsedSeconds) + " s, " + describeFootprint(node);
      LoadRun hot = findResult(1).seqgateRun();
      LoadRun warmUp = hot.withSeconds(Math.max(1, options.warmUpSeconds / 4));
      newPgbench(node).measureRate(warmUp);
      newPgbench(empty).measureRate(warmUp);
      double throughputRatio =
          measureMedian(
              () -> newPgbench(node).measureRate(hot) / newPgbench(empty).measureRate(hot));
      Command describe =
          node.newClientCommand(
              options.findPostgresDirectory().resolve("psql"), "-Xc", "\\d s" + count);
      double lookupSeconds = measureMedian(() -> timeSeconds(describe::runAndGetOutput));
      return List.of(
          new Cost(
              "creating " + formatRounded((double) count) + " sequences", created, "a 512 MB heap"),
          new Cost(
              "… then row 1, against an empty store",
              formatRounded(100 * throughputRatio) + "%",
              "no slower"),
          new Cost(
              "… psql's start and `\\d name`",
              formatRounded(lookupSeconds * 1000) + " ms",
              "milliseconds"),
          new Cost(
              "… start to first `nextval`",
              formatRounded(measureRestartSeconds(node)) + " s",
              "under 5 s"));
    }
  }

  private Cost measureManyKeys() throws IOException {
    long count = scaleCount(10_000_000);
    String allocate =
        "SELECT count(nextval('invoices', 'order-' || g)) FROM generate_series(?, ?) g";
    try (SeqgateNode node = startNode(SMALL_HEAP)) {
      double elapsedSeconds = timeSeconds(() -> executeInBatches(node, 512, allocate, count));
      String measured = formatRounded(elapsedSeconds) + " s, " + describeFootprint(node);
      return new Cost(
          "allocating with " + formatRounded((double) count) + " keys", measured, "a 512 MB heap");
    }
  }

  private Cost measureDiskUse() throws IOException {
    Workload keyed =
        Workload.of("\\set key random(1, 1000000000000000)\nSELECT nextval('invoices', :key)");
    int seconds = 3 * options.seconds;
    List<String> sizes = new ArrayList<>();
    try (SeqgateNode node = startNode()) {
      node.execute("ALTER SYSTEM SET seqgate.key_retention = '2s'");
      for (int i = 0; i < 5; i++) {
        newPgbench(node).measureRate(new LoadRun(keyed, 64, 1, seconds));
        sizes.add(formatRounded(ResourceUsage.readDiskMegabytes(node.getDirectory())));
      }
    }
    String description = "disk after each " + seconds + " s of new keys, kept for 2 s";
    return new Cost(description, String.join(", ", sizes) + " MB", "bounded");
  }

  private List<Cost> measureFailoverPauses() {
    try (TestCluster cluster = startCluster()) {
      newPgbench(cluster.listFollowers().get(0))
          .measureRate(new LoadRun(HeadlineScenarios.NO_GAP, 64, 1, options.seconds));
      Consumer<SeqgateNode> transferLeadership =
          leader ->
              leader.execute(
                  "SELECT seqgate.transfer_leader('%s')"
                      .formatted(cluster.getNodeName(cluster.listFollowers().get(0))));
      double planned = measureMedian(() -> measureLongestCallMillis(cluster, transferLeadership));
      double killed = measureMedian(() -> measureLongestCallMillis(cluster, SeqgateNode::kill));
      return List.of(
          new Cost(
              "longest call across a leadership transfer",
              formatRounded(planned) + " ms",
              "under 200 ms"),
          new Cost(
              "longest call when the leader is killed",
              formatRounded(killed) + " ms",
              "under 1 s"));
    }
  }

  /**
   * Returns the longest call on either follower while {@code event} affects the leader. No call may
   * fail.
   */
  private static double measureLongestCallMillis(TestCluster cluster, Consumer<SeqgateNode> event) {
    SeqgateNode leader = cluster.start().awaitLeader();
    return InterferenceCosts.measureLongestCallMillis(
            cluster.listFollowers(),
            List.of(HeadlineScenarios.NEXTVAL, HeadlineScenarios.NO_GAP),
            () -> event.accept(leader))
        .stream()
        .max(Double::compare)
        .orElseThrow();
  }

  /**
   * Runs {@code statement} for each batch of the numbers from 1 to {@code count}. The statement
   * takes a batch's bounds, and returns the number of items that it processed.
   */
  private static void executeInBatches(
      SeqgateNode node, int clients, String statement, long count) {
    AtomicLong claimedCount = new AtomicLong();
    ConcurrentClients<Long> callers =
        ConcurrentClients.startClients(
            node,
            clients,
            sql -> {
              long first = claimedCount.getAndAdd(BATCH_SIZE) + 1;
              long last = Math.min(count, first + BATCH_SIZE - 1);
              return first > count ? null : sql.queryLong(statement, first, last);
            });
    long processedCount =
        callers.awaitTermination().stream().mapToLong(ConcurrentClients.Call::value).sum();
    if (processedCount != count) {
      throw new IllegalStateException(statement + " did " + processedCount + " of " + count);
    }
  }

  private double measureRestartSeconds(SeqgateNode node) {
    return measureMedian(() -> {
      node.stop();
      return timeSeconds(() -> node.start().execute(HeadlineScenarios.NEXTVAL.script()));
    });
  }

  SeqgateNode startNode(String... javaOptions) {
    SeqgateNode node = options.configure(SeqgateNode.init(), javaOptions).start();
    node.execute(HeadlineScenarios.SEQGATE_SEQUENCES);
    return node;
  }

  TestCluster startCluster() {
    TestCluster cluster = TestCluster.init(3);
    cluster.listNodes().forEach(options::configure);
    cluster.start().awaitLeader().execute(HeadlineScenarios.SEQGATE_SEQUENCES);
    return cluster;
  }

  Pgbench newPgbench(SeqgateNode node) {
    return new Pgbench(options, node.getLibpqEnvironment(), List.of(node.getProcess()));
  }

  private ScenarioResult findResult(int scenarioNumber) {
    return results.stream()
        .filter(result -> result.scenario().number() == scenarioNumber)
        .findAny()
        .orElseThrow(() ->
            new IllegalStateException("a cost needs row " + scenarioNumber + ", which failed"));
  }

  long scaleCount(long count) {
    return Math.round(count * options.scale);
  }

  double measureMedian(DoubleSupplier run) {
    return Sample.computeMedian(
        DoubleStream.generate(run).limit(options.runs).boxed().toList(), x -> x);
  }

  private static double timeSeconds(Runnable work) {
    long startNanos = System.nanoTime();
    work.run();
    return (System.nanoTime() - startNanos) / 1e9;
  }

  private static String describeFootprint(SeqgateNode node) throws IOException {
    return formatMegabytes(ResourceUsage.readResidentMegabytes(node.getProcess()))
        + " resident, "
        + formatMegabytes(ResourceUsage.readDiskMegabytes(node.getDirectory()))
        + " on disk";
  }

  private static String formatMegabytes(double megabytes) {
    return formatRounded(megabytes) + " MB";
  }
}
