package io.seqgate.tests.protocol;

import static io.seqgate.tests.protocol.RawClient.SYNC;
import static io.seqgate.tests.protocol.RawClient.VERSION_3_0;
import static io.seqgate.tests.protocol.RawClient.encodeInt32;
import static io.seqgate.tests.protocol.RawClient.encodeParse;
import static io.seqgate.tests.protocol.RawClient.encodeParseBindExecute;
import static io.seqgate.tests.protocol.RawClient.encodeQuery;
import static io.seqgate.tests.protocol.RawClient.encodeStartup;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Exceeds the resource limits of a node with a small heap, and checks that another session is
 * unaffected.
 */
class LimitsIT {
  private static final int MAX_CONNECTIONS = 20;

  private static SeqgateNode server;
  private static SqlConnection observer;
  private static long lastValue;

  private RawClient client;

  @BeforeAll
  static void startWithSmallHeap() {
    server = SeqgateNode.init().withEnvironment("SEQGATE_JAVA_OPTS", "-Xmx128m");
    server
        .withFlags("--max-connections", MAX_CONNECTIONS, "--login-timeout", "2s", "--threads", 1)
        .start();
    Poller.waitUntil("the server accepts connections", () -> (observer = server.connect()) != null);
    observer.execute("CREATE SEQUENCE steady; CREATE SEQUENCE flood");
  }

  @AfterAll
  static void stopServer() {
    observer.close();
    server.close();
  }

  @BeforeEach
  void connectClient() throws IOException {
    client = RawClient.connectAndLogIn(server);
  }

  @AfterEach
  void assertObserverUnaffected() throws IOException {
    assertThat(observer.queryLong("SELECT nextval('steady')")).isEqualTo(++lastValue);
    client.close();
    Poller.waitUntil(
        "all other sessions have ended",
        () -> observer.queryLong("SELECT count(*) FROM pg_stat_activity") == 1);
    assertThat(server.readOutput()).doesNotContain("Exception", "ERROR");
  }

  static Stream<Named<String>> listOversizedStatements() {
    return Stream.of(
        Named.of("a long message", "SELECT '" + "x".repeat(5 << 20) + "'"),
        Named.of("deep brackets", "SELECT " + "(".repeat(100_000) + "1" + ")".repeat(100_000)),
        Named.of("a long sum", "SELECT 1" + "+1".repeat(1_000_000)),
        Named.of("a long list", "SELECT 1" + ",1".repeat(1_000_000)),
        Named.of("a long value", "SELECT lpad('', 1000000000, 'x')"),
        Named.of("a large array", "SELECT array_agg(n) FROM generate_series(1, 100000000) n"),
        Named.of("a large sort", "SELECT n FROM generate_series(1, 100000000) n ORDER BY -n"),
        Named.of(
            "a sort of wide rows",
            "SELECT lpad('', 100000, 'x') || n FROM generate_series(1, 100000) n ORDER BY 1"));
  }

  @ParameterizedTest
  @MethodSource("listOversizedStatements")
  void oversizedStatementIsRejectedAndConnectionStaysUsable(String sql) throws IOException {
    assertThat(client.sendQuery(sql)).matches("(T\\S+ )?E\\(5[34]...\\) Z\\(I\\)");
    assertThat(client.sendQuery("SELECT 1")).contains("D(1)");
  }

  @Test
  void preparedStatementCountIsLimited() throws IOException {
    String responses = "";
    for (int batch = 0; batch < 1000 && !responses.contains("E("); batch++) {
      String prefix = "s" + batch + "_";
      responses =
          client.sendWithSync(
              IntStream.range(0, 1000)
                  .mapToObj(i -> encodeParse(prefix + i, "SELECT 1"))
                  .collect(Collectors.joining()));
    }
    assertThat(responses).containsPattern("E\\(5[34]...\\) Z\\(I\\)$");
  }

  @Test
  void longQueryDoesNotBlockEventLoop() {
    try (SqlConnection busySession = server.connect()) {
      long processId = busySession.queryLong("SELECT pg_backend_pid()");
      String crossJoinSql =
          "SELECT count(*) FROM pg_proc a, pg_proc b, pg_proc c, pg_proc d, pg_proc e";
      CompletableFuture<String> sqlState =
          CompletableFuture.supplyAsync(
              () -> busySession.expectFailure(crossJoinSql).getSqlState(),
              Thread.ofVirtual()::start);
      String activeCountQuery =
          "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND pid = ?";
      Poller.waitUntil(
          "the query is running", () -> observer.queryLong(activeCountQuery, processId) == 1);

      assertThat(observer.queryLong("SELECT nextval('steady')")).isEqualTo(++lastValue);

      observer.execute("SELECT pg_cancel_backend(?)", (int) processId);
      assertThat(sqlState.join()).isEqualTo("57014");
    }
  }

  @Test
  void connectionAboveLimitIsRejected() throws IOException {
    List<RawClient> others = new ArrayList<>();
    try (RawClient extra = RawClient.connect(server)) {
      while (others.size() < MAX_CONNECTIONS - 2) {
        others.add(RawClient.connectAndLogIn(server));
      }
      assertThat(extra.sendAndReceive(encodeStartup(server, VERSION_3_0)))
          .isEqualTo("E(FATAL 53300) closed");
    } finally {
      for (RawClient other : others) {
        other.close();
      }
    }
  }

  @Test
  void clientWithoutValidStartupIsDisconnected() throws IOException {
    try (RawClient idleClient = RawClient.connect(server);
        RawClient oversizedClient = RawClient.connect(server)) {
      assertThat(oversizedClient.sendAndReceive(encodeInt32(1 << 20)))
          .isEqualTo("E(FATAL 08P01) closed");
      assertThat(idleClient.sendAndReceive()).isEqualTo("E(FATAL 57014) closed");
    }
  }

  @Test
  void queryPausesWhileClientDoesNotRead() throws IOException {
    client.sendMessages(encodeQuery("SELECT nextval('flood') FROM generate_series(1, 2000000000)"));
    AtomicLong pausedValue = new AtomicLong(-1);
    Poller.waitUntil(
        "allocation pauses",
        () -> {
          long currentValue = queryLastValue();
          return currentValue > 1 && pausedValue.getAndSet(currentValue) == currentValue;
        });
    assertThat(pausedValue.get()).isLessThan(10_000_000);

    assertThat(client.readMessage()).isEqualTo("T(nextval:20)");
    for (long value = 1; value <= pausedValue.get() + 1000; value++) {
      String row = client.readMessage();
      if (!row.equals("D(" + value + ")")) {
        throw new AssertionError("expected the row D(" + value + "), but received " + row);
      }
    }
  }

  private static long queryLastValue() {
    return observer.queryLong("SELECT last_value FROM flood");
  }

  @Test
  void disconnectAfterTerminateDuringQueryReleasesLocks() throws IOException {
    assertThat(client.sendQuery("BEGIN; SELECT next_nonce('terminated')")).contains("D(1)");
    client.sendMessages(encodeQuery("SELECT pg_sleep(3600)"), RawClient.encodeMessage('X', ""));
    client.close();

    assertThat(observer.queryLong("SELECT next_nonce('terminated')")).isOne();
  }

  @Test
  void disconnectDuringQueryReleasesLocks() throws IOException {
    assertThat(client.sendQuery("BEGIN; SELECT next_nonce('held')")).contains("D(1)");
    client.sendMessages(encodeParseBindExecute("SELECT pg_sleep(3600)"), SYNC.repeat(1000));
    client.close();

    assertThat(observer.queryLong("SELECT next_nonce('held')")).isOne();
  }
}
