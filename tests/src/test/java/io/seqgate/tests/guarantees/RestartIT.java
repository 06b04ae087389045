package io.seqgate.tests.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.history.Allocation;
import io.seqgate.store.history.HistoryChecker;
import io.seqgate.store.history.HistoryChecker.ValueRange;
import io.seqgate.tests.harness.ConcurrentClients;
import io.seqgate.tests.harness.Histories;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Kills a node several times under every kind of workload. Each test checks one property of the
 * recorded histories.
 */
class RestartIT {
  private static final int CRASH_COUNT = 3;
  private static final int CLIENT_COUNT = 6;
  private static final int BLOCK_SIZE = 100;

  private static final AtomicLong keyCount = new AtomicLong();
  private static final Map<Long, Long> valuesByKey = new ConcurrentHashMap<>();
  private static final Map<String, List<Allocation>> histories = new HashMap<>();
  private static final Map<String, Function<SqlConnection, Long>> WORKLOADS =
      Map.of(
          "orders", sql -> sql.queryLong("SELECT nextval('orders')"),
          "tickets", sql -> sql.queryLong("SELECT nextval('tickets')"),
          "invoices", sql -> sql.queryLong("SELECT nextval('invoices')"),
          "nonces", sql -> sql.queryLong("SELECT next_nonce('nonces')"),
          "keyed", RestartIT::allocateWithNewKey);

  private static final Path TEMP_DIRECTORY = TempResources.createDirectory("temporary");
  private static SeqgateNode node;

  @BeforeAll
  static void crashUnderLoad() {
    String options = SeqgateNode.getJavaOptions() + " -Djava.io.tmpdir=" + TEMP_DIRECTORY;
    node = SeqgateNode.init().withEnvironment("SEQGATE_JAVA_OPTS", options).start();
    node.execute(
        """
        CREATE SEQUENCE orders;
        CREATE SEQUENCE tickets BLOCK SIZE %d;
        CREATE SEQUENCE invoices BLOCK SIZE 1;
        CREATE SEQUENCE keyed BLOCK SIZE 1\
        """
            .formatted(BLOCK_SIZE));
    WORKLOADS.keySet().forEach(name -> histories.put(name, new ArrayList<>()));
    for (int round = 0; round <= CRASH_COUNT; round++) {
      Map<String, ConcurrentClients<Long>> clients = new HashMap<>();
      WORKLOADS.forEach((name, workload) ->
          clients.put(name, ConcurrentClients.startClients(node, CLIENT_COUNT, workload)));
      clients.values().forEach(runningClients -> runningClients.awaitCalls(200));
      if (round < CRASH_COUNT) {
        node.kill();
        clients.forEach(RestartIT::recordCrash);
        node.start();
      } else {
        clients.forEach((name, runningClients) ->
            histories
                .get(name)
                .addAll(Histories.toAllocations(runningClients.stopAndGetCalls(), 1)));
      }
    }
  }

  private static void recordCrash(String name, ConcurrentClients<Long> clients) {
    List<Allocation> history = histories.get(name);
    history.addAll(Histories.toAllocations(clients.stopIgnoringFailures(), 1));
    clients.listFailures().forEach(_ -> history.add(new Allocation(0, 0, null, 1, null)));
  }

  @AfterAll
  static void stopNode() {
    node.close();
  }

  @Test
  void valuesAcrossCrashesAreUniqueAndOrdered() {
    histories.values().forEach(HistoryChecker::checkUnique);
    histories.values().forEach(HistoryChecker::checkOrdered);
  }

  @Test
  void crashAtBlockSizeOneLosesOnlyInFlightValues() {
    HistoryChecker.checkGapless(histories.get("invoices"));
    HistoryChecker.checkGapless(histories.get("nonces"));
    assertThat(listGaps("invoices")).isEmpty();
  }

  @Test
  void crashSkipsFewerThanTwoBlocks() {
    assertThat(listGaps("tickets"))
        .hasSizeBetween(1, CRASH_COUNT)
        .allMatch(gap -> gap.last() - gap.first() + 1 < 2 * BLOCK_SIZE);
  }

  @Test
  void crashRecordsEverySkippedValueAsGap() {
    HistoryChecker.checkAccountedFor(histories.get("orders"), listGaps("orders"));
    HistoryChecker.checkAccountedFor(histories.get("tickets"), listGaps("tickets"));
  }

  @Test
  void retryWithKeyAfterCrashReturnsSameValueWithoutGap() {
    Map<Long, Long> retried = new HashMap<>();
    try (SqlConnection sql = node.connect()) {
      LongStream.rangeClosed(1, keyCount.get())
          .forEach(key -> retried.put(key, allocateWithKey(sql, key)));
    }
    assertThat(retried).containsAllEntriesOf(valuesByKey);
    assertThat(retried.values().stream().sorted().toList())
        .isEqualTo(LongStream.rangeClosed(1, keyCount.get()).boxed().toList());
  }

  @Test
  void crashLeavesNoTemporaryFiles() {
    assertThat(TEMP_DIRECTORY).isEmptyDirectory();
  }

  @Test
  void cleanShutdownSkipsNoValue() {
    node.execute("CREATE SEQUENCE calm");
    ConcurrentClients<Long> clients =
        ConcurrentClients.startClients(
            node, CLIENT_COUNT, sql -> sql.queryLong("SELECT nextval('calm')"));
    clients.awaitCalls(1700);
    int allocatedCount = clients.stopAndGetCalls().size();
    node.restart();
    try (SqlConnection sql = node.connect()) {
      assertThat(sql.queryLong("SELECT nextval('calm')")).isEqualTo(allocatedCount + 1);
    }
    assertThat(listGaps("calm")).isEmpty();
  }

  private static long allocateWithNewKey(SqlConnection sql) {
    long key = keyCount.incrementAndGet();
    long value = allocateWithKey(sql, key);
    valuesByKey.put(key, value);
    return value;
  }

  private static long allocateWithKey(SqlConnection sql, long key) {
    return sql.queryLong("SELECT nextval('keyed', ?)", "order-" + key);
  }

  private static List<ValueRange> listGaps(String name) {
    try (SqlConnection sql = node.connect()) {
      return Histories.readGaps(name, sql);
    }
  }
}
