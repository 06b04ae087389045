package io.seqgate.tests.bridge;

import static io.seqgate.tests.bridge.BridgeDeployment.getCluster;
import static io.seqgate.tests.bridge.BridgeDeployment.getSharedDatabase;
import static java.util.concurrent.CompletableFuture.runAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.client.IdSource;
import io.seqgate.client.IdSourceException;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the bridge and {@link IdSource} under concurrency, leader failure, and an unresponsive
 * server.
 */
@Tag("interop")
class BridgeFailoverIT {
  private static final int WRITER_COUNT = 6;

  private final String name = BridgeDeployment.generateName();

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void concurrentInsertsWithRandomRollbacksLeaveNoGap(int majorVersion) {
    Endpoint database = createTable(getSharedDatabase(majorVersion));
    AtomicInteger committedCount = new AtomicInteger();

    startWriters(
            seed -> {
              Random random = new Random(seed);
              try (SqlConnection app = database.connect()) {
                for (int i = 0; i < 50; i++) {
                  committedCount.addAndGet(runRandomTransaction(app, random));
                }
              }
            })
        .join();

    assertThat(queryIds(database))
        .hasSizeGreaterThan(100)
        .isEqualTo(LongStream.rangeClosed(1, committedCount.get()).boxed().toList());
  }

  @Test
  void leaderFailureIssuesNoValueTwice() {
    SeqgateNode leader = getCluster().awaitLeader();
    SeqgateNode follower = getCluster().listFollowers().getFirst();
    // Half of the writers are connected to the leader, and half to a follower that forwards to it.
    List<String> leaderFirst = List.of(leader.getAddress(), follower.getAddress());
    List<Endpoint> databases =
        List.of(
            createTable(
                BridgeDeployment.createDatabase(
                    15, BridgeDeployment.generateInstallScript(leaderFirst, ""))),
            createTable(
                BridgeDeployment.createDatabase(
                    18,
                    BridgeDeployment.generateInstallScript(List.of(follower.getAddress()), ""))));
    String url =
        "jdbc:postgresql://"
            + String.join(",", leaderFirst)
            + "/seqgate?user=postgres&password=admin";
    IdSource source =
        IdSource.builder(
                () -> DriverManager.getConnection(url),
                BridgeDeployment.createSequence("INCREMENT 3"))
            .rangeSize(20)
            .build();
    Queue<Long> sourceIds = new ConcurrentLinkedQueue<>();
    AtomicInteger committedCount = new AtomicInteger();
    AtomicBoolean stopped = new AtomicBoolean();

    CompletableFuture<Void> writers =
        startWriters(seed -> {
          Random random = new Random(seed);
          try (SqlConnection app = databases.get(seed % 2).connect()) {
            while (!stopped.get()) {
              sourceIds.add(source.next());
              try {
                committedCount.addAndGet(runRandomTransaction(app, random));
              } catch (SqlConnection.Failure _) {
                app.execute("ROLLBACK");
              }
            }
          }
        });
    try {
      Poller.waitUntil("rows are written", () -> committedCount.get() > 100 || writers.isDone());
      leader.kill();
      int countBeforeKill = committedCount.get();
      Poller.waitUntil(
          "rows are written again",
          () -> committedCount.get() > countBeforeKill + 100 || writers.isDone());
    } finally {
      stopped.set(true);
      getCluster().start();
    }
    writers.join();

    List<Long> ids = databases.stream().flatMap(database -> queryIds(database).stream()).toList();
    assertThat(ids).doesNotHaveDuplicates().hasSize(committedCount.get());
    assertThat(sourceIds).doesNotHaveDuplicates().allMatch(id -> id % 3 == 1);
  }

  @Test
  void commitFailsIfCounterValueWasReleased() {
    SeqgateNode follower = getCluster().listFollowers().getFirst();
    String script =
        BridgeDeployment.generateInstallScript(
            List.of(follower.getAddress()), "?options=-c%20lock_timeout=200");
    Endpoint database = createTable(BridgeDeployment.createDatabase(18, script));
    String insert = "INSERT INTO " + name + " DEFAULT VALUES RETURNING id";
    try (SqlConnection holder = database.connect();
        SqlConnection other = database.connect()) {
      holder.execute("BEGIN");
      assertThat(holder.queryLong(insert)).isEqualTo(1);
      assertThat(other.expectFailure(insert).getSqlState()).isEqualTo("55P03");

      getCluster().awaitLeader().kill();
      getCluster().start();
      Poller.waitUntil("the number is issued again", () -> other.queryLong(insert) == 1);
      // The EXCEPTION block swallows the first error, so PostgreSQL goes on to commit.
      holder.execute(
          "DO $$ BEGIN PERFORM next_nonce('%s'); EXCEPTION WHEN OTHERS THEN END $$"
              .formatted(name));

      assertThat(holder.expectFailure("COMMIT").getSqlState()).isEqualTo("40001");
    }
    assertThat(queryIds(database)).containsExactly(1L);
  }

  @Test
  void unresponsiveServerCausesDescriptiveError() throws IOException {
    try (ServerSocket unresponsive = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String address = Endpoint.LOOPBACK + ":" + unresponsive.getLocalPort();
      String script = BridgeDeployment.generateInstallScript(List.of(address), "");
      String insert = "INSERT INTO " + name + " DEFAULT VALUES";
      IdSource source =
          IdSource.builder(
                  () -> DriverManager.getConnection("jdbc:postgresql://" + address + "/"), "s")
              .timeout(Duration.ofMillis(500))
              .build();

      try (SqlConnection app = createTable(BridgeDeployment.createDatabase(18, script)).connect()) {
        // In PostgreSQL 18, postgres_fdw ignores connect_timeout.
        app.execute("SET statement_timeout = 500");
        assertThat(app.expectFailure(insert)).hasMessageContainingAll("57014", "next_nonce");
      }
      try (SqlConnection app = createTable(BridgeDeployment.createDatabase(15, script)).connect()) {
        assertThat(app.expectFailure(insert))
            .hasMessageContainingAll("08001", "could not connect to server \"seqgate\"", "timeout");
      }
      assertThatThrownBy(source::next)
          .isInstanceOf(IdSourceException.class)
          .hasMessage("no ID from Seqgate's sequence s: no response within 500 ms");
    }
  }

  /** Creates a table without a unique index, which would hide a duplicate number. */
  private Endpoint createTable(Endpoint database) {
    database.execute("CREATE TABLE %1$s (id int DEFAULT next_nonce('%1$s'))".formatted(name));
    return database;
  }

  private List<Long> queryIds(Endpoint database) {
    try (SqlConnection app = database.connect()) {
      return app.queryLongs("SELECT id FROM " + name + " ORDER BY id");
    }
  }

  /**
   * Runs one transaction that commits two, one or none of its rows. Returns the number of committed
   * rows.
   */
  private int runRandomTransaction(SqlConnection app, Random random) {
    String insert = "INSERT INTO " + name + " DEFAULT VALUES";
    boolean keepsSecond = random.nextBoolean();
    boolean commits = random.nextInt(3) > 0;
    app.execute("BEGIN; " + insert + "; SAVEPOINT s; " + insert);
    app.execute(keepsSecond ? "RELEASE s" : "ROLLBACK TO s");
    app.execute(commits ? "COMMIT" : "ROLLBACK");
    return !commits ? 0 : keepsSecond ? 2 : 1;
  }

  private static CompletableFuture<Void> startWriters(IntConsumer task) {
    return CompletableFuture.allOf(
        IntStream.range(0, WRITER_COUNT)
            .mapToObj(seed -> runAsync(() -> task.accept(seed), Thread.ofVirtual()::start))
            .toArray(CompletableFuture<?>[]::new));
  }
}
