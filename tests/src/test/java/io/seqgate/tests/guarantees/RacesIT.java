package io.seqgate.tests.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.history.Allocation;
import io.seqgate.store.history.HistoryChecker;
import io.seqgate.tests.harness.ConcurrentClients;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Histories;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs other operations on a sequence while several clients allocate values from it. */
class RacesIT {
  private static final int ITERATION_COUNT = 150;

  private final Endpoint node = SeqgateNode.getShared();
  private final SqlConnection sql = node.connect();

  @BeforeEach
  void createSequence() {
    // Blocks are small, so that a prefetch is often in progress.
    sql.execute("CREATE SEQUENCE busy BLOCK SIZE 20");
  }

  @AfterEach
  void dropSequence() {
    sql.close();
    node.execute("DROP SEQUENCE IF EXISTS busy");
  }

  @Test
  void blockReleaseUnderLoadSkipsAndRepeatsNoValue() {
    ConcurrentClients<Long> nextvalClients = startNextvalClients();
    for (int i = 0; i < ITERATION_COUNT; i++) {
      sql.execute("ALTER SEQUENCE busy BLOCK SIZE " + (1 + i % 40));
      sql.execute("BEGIN; ALTER SEQUENCE busy INCREMENT 5; SELECT nextval('busy'); ROLLBACK");
    }
    assertGaplessAndOrdered(Histories.toAllocations(nextvalClients.stopAndGetCalls(), 1));
  }

  @Test
  void keyedAndRangeAllocationsInsideBlockStayOrdered() {
    AtomicLong attemptCount = new AtomicLong();
    ConcurrentClients<Long> nextvalClients = startNextvalClients();
    ConcurrentClients<Long> reserveClients =
        startClients(2, "SELECT first_value FROM reserve('busy', 7)");
    ConcurrentClients<Allocation> keyedClients =
        ConcurrentClients.startClients(
            node,
            3,
            session -> {
              // Each key is sent twice, often by two clients concurrently.
              String key = "key-" + attemptCount.getAndIncrement() / 2;
              long startNanos = System.nanoTime();
              long value = session.queryLong("SELECT nextval('busy', ?)", key);
              return new Allocation(startNanos, System.nanoTime(), key, 1, value);
            });
    keyedClients.awaitCalls(4 * ITERATION_COUNT);
    List<Allocation> history = Histories.toAllocations(reserveClients.stopAndGetCalls(), 7);
    keyedClients.stopAndGetCalls().forEach(call -> history.add(call.value()));
    history.addAll(Histories.toAllocations(nextvalClients.stopAndGetCalls(), 1));
    HistoryChecker.checkOneResultPerKey(history);
    assertGaplessAndOrdered(history);
  }

  @Test
  void advanceToInsideBlockNeverMovesBackwards() {
    ConcurrentClients<Long> nextvalClients = startNextvalClients();
    for (int i = 0; i < ITERATION_COUNT; i++) {
      long target = sql.queryLong("SELECT nextval('busy')") + i % 30;
      sql.execute("SELECT advance_to('busy', ?)", target);
      assertThat(sql.queryLong("SELECT nextval('busy')")).isGreaterThan(target);
    }
    assertUniqueAndOrdered(Histories.toAllocations(nextvalClients.stopAndGetCalls(), 1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT setval('busy', %d)",
        "SELECT * FROM update_sequence('busy', current_value => %d)",
        "ALTER SEQUENCE busy RESTART WITH %d"
      })
  void positionChangeIsVisibleImmediatelyAndFailsNoClient(String change) {
    ConcurrentClients<Long> nextvalClients = startNextvalClients();
    for (long minValue = 1_000_000;
        minValue <= 1_000_000L * ITERATION_COUNT;
        minValue += 1_000_000) {
      sql.execute(change.formatted(minValue));
      assertThat(sql.queryLong("SELECT nextval('busy')")).isGreaterThanOrEqualTo(minValue);
    }
    assertUniqueAndOrdered(Histories.toAllocations(nextvalClients.stopAndGetCalls(), 1));
  }

  @Test
  void nextvalAfterDropFailsForAllClients() {
    ConcurrentClients<Long> nextvalClients = startNextvalClients();
    sql.execute("DROP SEQUENCE busy");
    long droppedNanos = System.nanoTime();
    Poller.waitUntil("all clients have failed", () -> nextvalClients.listFailures().size() == 4);
    assertThat(nextvalClients.listFailures())
        .extracting(SqlConnection.Failure::getSqlState)
        .containsOnly("42P01");
    assertThat(nextvalClients.stopIgnoringFailures())
        .allMatch(call -> call.startNanos() - droppedNanos < 0);
  }

  @Test
  void counterWithAutocommitAndTransactionsIsGapless() {
    String nextNonceSql = "SELECT next_nonce('contended')";
    ConcurrentClients<Long> autocommitClients = startClients(3, nextNonceSql);
    ConcurrentClients<Long> committingClients =
        ConcurrentClients.startClients(
            node, 2, session -> queryInTransaction(session, nextNonceSql, "COMMIT"));
    ConcurrentClients<Long> rollbackClients =
        ConcurrentClients.startClients(
            node, 2, session -> queryInTransaction(session, nextNonceSql, "ROLLBACK"));
    List.of(autocommitClients, committingClients, rollbackClients)
        .forEach(clients -> clients.awaitCalls(ITERATION_COUNT));
    rollbackClients.stopAndGetCalls();
    List<Allocation> history = Histories.toAllocations(autocommitClients.stopAndGetCalls(), 1);
    history.addAll(Histories.toAllocations(committingClients.stopAndGetCalls(), 1));
    assertGaplessAndOrdered(history);
  }

  private static void assertUniqueAndOrdered(List<Allocation> history) {
    HistoryChecker.checkUnique(history);
    HistoryChecker.checkOrdered(history);
  }

  private static void assertGaplessAndOrdered(List<Allocation> history) {
    assertUniqueAndOrdered(history);
    HistoryChecker.checkGapless(history);
  }

  private static long queryInTransaction(SqlConnection session, String query, String endStatement) {
    session.execute("BEGIN");
    long value = session.queryLong(query);
    session.execute(endStatement);
    return value;
  }

  private ConcurrentClients<Long> startNextvalClients() {
    ConcurrentClients<Long> nextvalClients = startClients(4, "SELECT nextval('busy')");
    nextvalClients.awaitCalls(100);
    return nextvalClients;
  }

  private ConcurrentClients<Long> startClients(int count, String query) {
    return ConcurrentClients.startClients(node, count, session -> session.queryLong(query));
  }
}
