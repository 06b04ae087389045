package io.seqgate.tests.transactions;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;

class LocksIT {
  private final String name = "locks_" + UUID.randomUUID().toString().replace("-", "");
  private final String nextNonceSql = "SELECT next_nonce('" + name + "')";
  private final List<SqlConnection> sessions = new ArrayList<>();
  private final SqlConnection holder = openSession();
  private final SqlConnection waiter = openSession();
  private final SqlConnection observer = openSession();

  @AfterEach
  void closeSessions() {
    sessions.forEach(SqlConnection::close);
  }

  @ParameterizedTest
  @CsvSource({"COMMIT, 2", "ROLLBACK, 1", "ROLLBACK TO a, 1"})
  void waiterGetsNextValueAfterHolderFinishes(String endStatement, String expectedValue) {
    holder.execute("BEGIN; SAVEPOINT a; " + nextNonceSql);
    waiter.execute("BEGIN ISOLATION LEVEL SERIALIZABLE");
    CompletableFuture<String> pendingResult = startAndAwaitLockWait(waiter, nextNonceSql);
    holder.execute(endStatement);
    assertThat(pendingResult.join()).isEqualTo(expectedValue);
  }

  @Test
  void statementErrorReleasesCounterValueBeforeRollback() {
    lockCounter();
    CompletableFuture<String> pendingResult = startAndAwaitLockWait(waiter, nextNonceSql);
    assertThat(holder.expectFailure("SELECT 1 / 0").getSqlState()).isEqualTo("22012");
    assertThat(pendingResult.join()).isEqualTo("1");
  }

  @Test
  void connectionLossReleasesCounterValueAndRemovesWaiter() throws SQLException {
    lockCounter();
    SqlConnection abortedSession = openSession();
    int abortedPid = getProcessId(abortedSession);
    CompletableFuture<String> abortedResult = startAndAwaitLockWait(abortedSession, nextNonceSql);
    abortedSession.getConnection().abort(Runnable::run);
    assertThat(abortedResult.join()).startsWith("08");
    Poller.waitUntil("the session has ended", () -> queryActivity("pid", abortedPid).isEmpty());

    CompletableFuture<String> pendingResult = startAndAwaitLockWait(waiter, nextNonceSql);
    holder.getConnection().abort(Runnable::run);
    assertThat(pendingResult.join()).isEqualTo("1");
  }

  @Test
  void deadlockFailsTransactionThatCompletesCycle() {
    String secondCounterSql = nextNonceSql.replace(name, name + "_2");
    lockCounter();
    waiter.execute("BEGIN; " + secondCounterSql);
    CompletableFuture<String> pendingResult = startAndAwaitLockWait(waiter, nextNonceSql);
    assertThat(holder.expectFailure(secondCounterSql).getSqlState()).isEqualTo("40P01");
    assertThat(pendingResult.join()).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource({"lock_timeout, 55P03", "statement_timeout, 57014"})
  void timeoutEndsLockWaitWithoutAllocating(String setting, String expectedSqlState) {
    lockCounter();
    waiter.execute("SET " + setting + " = 50");
    assertThat(waiter.expectFailure(nextNonceSql).getSqlState()).isEqualTo(expectedSqlState);
    assertThat(waiter.expectFailure("CREATE SEQUENCE nonce." + name).getSqlState())
        .isEqualTo(expectedSqlState);
    holder.execute("COMMIT");
    waiter.execute("RESET " + setting);
    assertThat(waiter.queryLong(nextNonceSql)).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"SELECT pg_sleep(600)", "SELECT count(*) FROM generate_series(1, 1e15::int8)"})
  void statementTimeoutCancelsLongRunningQuery(String statement) {
    waiter.execute("SET statement_timeout = 50");
    assertThat(waiter.expectFailure(statement))
        .hasMessageContainingAll("57014", "statement timeout");
  }

  @Test
  void cancelRequestOrPgCancelBackendEndsLockWait() throws SQLException {
    lockCounter();
    CompletableFuture<String> pendingResult = startAndAwaitLockWait(waiter, nextNonceSql);
    waiter.getConnection().unwrap(PGConnection.class).cancelQuery();
    assertThat(pendingResult.join()).isEqualTo("57014");

    int waiterPid = getProcessId(waiter);
    pendingResult = startAndAwaitLockWait(waiter, nextNonceSql);
    assertThat(observer.queryString("SELECT pg_cancel_backend(?)", waiterPid)).isEqualTo("t");
    assertThat(pendingResult.join()).isEqualTo("57014");
    holder.execute("ROLLBACK");
    assertThat(waiter.queryLong(nextNonceSql)).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"idle_in_transaction_session_timeout, 25P03", "transaction_timeout, 25P04"})
  void transactionTimeoutsDisconnectLockHolder(String setting, String expectedSqlState) {
    lockCounter();
    holder.execute("SET " + setting + " = 50");
    assertThat(waiter.queryLong(nextNonceSql)).isEqualTo(1);
    assertThat(holder.expectFailure("COMMIT").getSqlState()).isIn(expectedSqlState, "08006");
  }

  @Test
  void pgTerminateBackendReleasesLock() {
    int holderPid = getProcessId(holder);
    lockCounter();
    CompletableFuture<String> pendingResult = startAndAwaitLockWait(waiter, nextNonceSql);
    assertThat(queryActivity("state", holderPid)).containsExactly("idle in transaction");
    assertThat(observer.queryString("SELECT pg_terminate_backend(?)", holderPid)).isEqualTo("t");
    assertThat(pendingResult.join()).isEqualTo("1");
    assertThat(holder.expectFailure("COMMIT").getSqlState()).isIn("57P01", "08006");
  }

  @ParameterizedTest
  @CsvSource({
    "ALTER SEQUENCE %s RESTART 50, COMMIT, 50",
    "ALTER SEQUENCE %s RESTART 50, ROLLBACK, 2",
    "DROP SEQUENCE %s, COMMIT, 42P01",
    "DROP SEQUENCE %s, ROLLBACK, 2"
  })
  void nextvalWaitsForUncommittedDdl(String change, String endStatement, String expectedResult) {
    String nextvalSql = "SELECT nextval('" + name + "')";
    holder.execute("CREATE SEQUENCE " + name);
    assertThat(waiter.queryLong(nextvalSql)).isEqualTo(1);
    holder.execute("BEGIN; " + change.replace("%s", name));
    CompletableFuture<String> pendingResult = startAndAwaitLockWait(waiter, nextvalSql);
    holder.execute(endStatement);
    assertThat(pendingResult.join()).isEqualTo(expectedResult);
  }

  @Test
  void nameAfterFailedCommitResolvesToCommittedSequence() {
    String nextvalSql = "SELECT nextval('" + name + "')";
    holder.execute("CREATE SCHEMA %1$s; CREATE SEQUENCE %1$s".formatted(name));
    holder.execute("BEGIN; DROP SEQUENCE %1$s; CREATE SEQUENCE %1$s START 500".formatted(name));
    holder.execute("CREATE SEQUENCE " + name + ".orphan");
    observer.execute("DROP SCHEMA " + name);
    assertThat(holder.queryLong(nextvalSql)).isEqualTo(500);
    assertThat(holder.expectFailure("COMMIT").getSqlState()).isEqualTo("40001");
    assertThat(holder.queryLong(nextvalSql)).isEqualTo(1);
  }

  @Test
  void auditLogRecordsOnlyCommittedChanges() {
    holder.execute("CREATE SEQUENCE " + name);
    holder.execute("BEGIN; SAVEPOINT a; DROP SEQUENCE " + name + "; ROLLBACK TO a");
    holder.execute("ALTER SEQUENCE " + name + " RESTART; COMMIT");
    Poller.waitUntil(
        "the log mentions the sequence", () -> SeqgateNode.getShared().readOutput().contains(name));
    assertThat(SeqgateNode.getShared().readOutput().lines().filter(line -> line.contains(name)))
        .singleElement()
        .asString()
        .contains("User postgres", "altered sequence public." + name);
  }

  @Test
  void manyWaitingDdlStatementsDoNotBlockLockHolder() {
    String createSql = "SELECT name FROM create_sequence('" + name + "', if_not_exists => true)";
    holder.execute("BEGIN; " + createSql);
    List<CompletableFuture<String>> pendingResults = new ArrayList<>();
    while (pendingResults.size() < 24) {
      pendingResults.add(startAndAwaitLockWait(openSession(), createSql));
    }
    holder.execute("ALTER SEQUENCE " + name + " INCREMENT 2; COMMIT");
    assertThat(pendingResults).map(CompletableFuture::join).containsOnly(name);
  }

  private void lockCounter() {
    holder.execute("BEGIN");
    assertThat(holder.queryLong(nextNonceSql)).isEqualTo(1);
  }

  /**
   * Starts {@code statement}, and returns once it is waiting for a lock. The future completes with
   * the statement's value or, if it fails, its SQLSTATE.
   */
  private CompletableFuture<String> startAndAwaitLockWait(SqlConnection session, String statement) {
    int processId = getProcessId(session);
    CompletableFuture<String> outcome =
        CompletableFuture.supplyAsync(
                () -> session.queryString(statement), Thread.ofVirtual()::start)
            .exceptionally(failure -> ((SqlConnection.Failure) failure.getCause()).getSqlState());
    Poller.waitUntil(
        "the statement waits for a lock",
        () -> queryActivity("wait_event_type", processId).contains("Lock"));
    return outcome;
  }

  private List<String> queryActivity(String column, int processId) {
    return observer.queryStrings(
        "SELECT " + column + " FROM pg_stat_activity WHERE pid = ?", processId);
  }

  private static int getProcessId(SqlConnection session) {
    return (int) session.queryLong("SELECT pg_backend_pid()");
  }

  private SqlConnection openSession() {
    SqlConnection session = SeqgateNode.getShared().connect();
    sessions.add(session);
    return session;
  }
}
