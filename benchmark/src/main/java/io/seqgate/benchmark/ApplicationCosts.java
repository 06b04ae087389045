package io.seqgate.benchmark;

import static io.seqgate.benchmark.Numbers.formatRounded;

import io.seqgate.benchmark.Costs.Cost;
import io.seqgate.client.IdSource;
import io.seqgate.client.hibernate.SeqgateId;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import jakarta.persistence.SequenceGenerator;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/**
 * Measures what an application experiences, with a three-node cluster beside its own PostgreSQL.
 * Not thread-safe.
 */
final class ApplicationCosts {
  private static final int ROWS_PER_TRANSACTION = 1000;
  private static final int IDS_PER_STEP = 100_000;

  @Entity(name = "pooled")
  static class PooledEntity {
    @Id
    @GeneratedValue
    @SequenceGenerator(allocationSize = 50)
    Long id;
  }

  @Entity(name = "seqgate_entity")
  static class SeqgateEntity {
    @Id
    @SeqgateId("orders")
    Long id;
  }

  private final BenchmarkOptions options;
  private final TestCluster cluster;
  private final Endpoint database;

  private ApplicationCosts(BenchmarkOptions options, TestCluster cluster, Endpoint database) {
    this.options = options;
    this.cluster = cluster;
    this.database = database;
  }

  static List<Cost> measure(
      BenchmarkOptions options, Function<ApplicationCosts, List<Cost>> measurement) {
    try (TestCluster cluster = TestCluster.init(3);
        PostgresServer postgres = PostgresServer.start(options.findPostgresDirectory())) {
      cluster.listNodes().forEach(options::configure);
      cluster.start().awaitLeader().execute("CREATE SEQUENCE orders");
      return measurement.apply(new ApplicationCosts(options, cluster, postgres.createDatabase()));
    }
  }

  List<Cost> measureAllocation() {
    List<Cost> costs = new ArrayList<>(List.of(measureIdSource(), measureHibernate()));
    costs.addAll(measureBridge());
    return costs;
  }

  private Cost measureIdSource() {
    IdSource ids =
        IdSource.builder(() -> DriverManager.getConnection(cluster.getJdbcUrl()), "orders").build();
    Runnable step =
        () -> {
          for (int i = 0; i < IDS_PER_STEP; i++) {
            ids.next();
          }
        };
    Runnable onAllProcessors =
        () ->
            IntStream.range(0, BenchmarkOptions.PROCESSORS)
                .parallel()
                .forEach(thread -> step.run());
    double[] rates = measureRates(step, onAllProcessors);
    return new Cost(
        "ID source, IDs a second",
        "%s million on one thread, %s million on %d"
            .formatted(
                formatRounded(rates[0] * IDS_PER_STEP / 1e6),
                formatRounded(rates[1] * IDS_PER_STEP * BenchmarkOptions.PROCESSORS / 1e6),
                BenchmarkOptions.PROCESSORS),
        "over 10 million");
  }

  private Cost measureHibernate() {
    try (SessionFactory factory =
        new Configuration()
            .addAnnotatedClasses(PooledEntity.class, SeqgateEntity.class)
            .setProperty("jakarta.persistence.jdbc.url", database.getJdbcUrl())
            .setProperty("hibernate.hbm2ddl.auto", "create-only")
            .setProperty("hibernate.jdbc.batch_size", 50)
            .setProperty("seqgate.url", cluster.getJdbcUrl())
            .buildSessionFactory()) {
      double[] rates =
          measureRates(
              () -> persist(factory, SeqgateEntity::new),
              () -> persist(factory, PooledEntity::new));
      return new Cost(
          "Hibernate batch insert, rows a second",
          "%s with `@SeqgateId`, %s with a local pooled sequence"
              .formatted(
                  formatRounded(rates[0] * ROWS_PER_TRANSACTION),
                  formatRounded(rates[1] * ROWS_PER_TRANSACTION)),
          "no slower");
    }
  }

  private static void persist(SessionFactory factory, Supplier<Object> entity) {
    factory.inTransaction(
        session -> Stream.generate(entity).limit(ROWS_PER_TRANSACTION).forEach(session::persist));
  }

  private List<Cost> measureBridge() {
    database.execute(
        SeqgateNode.newCommand("bridge", "--url", cluster.awaitLeader().getUrl())
            .runAndGetOutput());
    try (SqlConnection sql = database.connect()) {
      sql.execute(
          """
          CREATE TABLE by_serial (id bigserial PRIMARY KEY);
          CREATE TABLE by_nextval (id bigint PRIMARY KEY DEFAULT seqgate.nextval('orders'));
          CREATE TABLE by_nonce (id bigint PRIMARY KEY DEFAULT next_nonce('invoices'))\
          """);
      double[] rates =
          measureRates(
              () -> sql.execute("INSERT INTO by_serial DEFAULT VALUES"),
              () -> sql.execute("INSERT INTO by_nextval DEFAULT VALUES"),
              () -> sql.execute("INSERT INTO by_nonce DEFAULT VALUES"));
      String comparison =
          " µs, against " + formatRounded(1e6 / rates[0]) + " µs with a local sequence";
      return List.of(
          new Cost(
              "one-row insert through `seqgate.nextval`",
              formatRounded(1e6 / rates[1]) + comparison,
              ""),
          new Cost(
              "one-row insert through `next_nonce`",
              formatRounded(1e6 / rates[2]) + comparison,
              ""));
    }
  }

  List<Cost> measureImport() {
    long count = Math.round(100_000 * options.scale);
    executeForEachSequence(count, "CREATE SEQUENCE s%1$s; SELECT nextval(''s%1$s'')");
    String first = timeImport();
    executeForEachSequence(count, "SELECT nextval(''s%1$s'')");
    return List.of(
        new Cost("importing " + formatRounded((double) count) + " sequences", first, "seconds"),
        new Cost("importing again, when every one has moved", timeImport(), ""));
  }

  private void executeForEachSequence(long count, String statement) {
    database.execute(
        """
        DO $$ BEGIN FOR i IN 1..%s LOOP
          EXECUTE format('%s', i);
          IF mod(i, 1000) = 0 THEN COMMIT; END IF;
        END LOOP; END $$\
        """
            .formatted(count, statement));
  }

  private String timeImport() {
    String target = cluster.awaitLeader().getUrl();
    long startNanos = System.nanoTime();
    SeqgateNode.newCommand("import", "--from", database.getUrl(), "--url", target)
        .withTimeout(Duration.ofMinutes(10))
        .runAndGetOutput();
    return formatRounded((System.nanoTime() - startNanos) / 1e9) + " s";
  }

  /** The median steps a second of each kind of work. They warm up, and then take turns. */
  private double[] measureRates(Runnable... steps) {
    Stream.of(steps).forEach(step -> measureRate(step, Math.max(1, options.warmUpSeconds / 6)));
    double[][] samples = new double[steps.length][options.runs];
    for (int run = 0; run < options.runs; run++) {
      for (int i = 0; i < steps.length; i++) {
        samples[i][run] = measureRate(steps[i], options.seconds);
      }
    }
    return Stream.of(samples)
        .mapToDouble(stepSamples -> Arrays.stream(stepSamples).sorted().toArray()[options.runs / 2])
        .toArray();
  }

  private static double measureRate(Runnable step, int seconds) {
    long startNanos = System.nanoTime();
    long stepCount = 0;
    while (System.nanoTime() - startNanos < TimeUnit.SECONDS.toNanos(seconds)) {
      step.run();
      stepCount++;
    }
    return stepCount * 1e9 / (System.nanoTime() - startNanos);
  }
}
