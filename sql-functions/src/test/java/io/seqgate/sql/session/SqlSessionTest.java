package io.seqgate.sql.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.pgwire.backend.Credential;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests what a script cannot: startup, the extended protocol, batching, limits and waiting. */
class SqlSessionTest {
  private static final String ENDLESS_QUERY =
      "SELECT count(*) FROM generate_series(1, 9223372036854775807) n WHERE n < 0";

  private final TestServer server = new TestServer(new SessionLimits(3, 2, 2, 1000, 2));
  private final TestConnection client = server.connect("admin");
  private final TestConnection other = server.connect("admin");

  @BeforeEach
  void createSequence() {
    client.query("CREATE SEQUENCE s BLOCK SIZE 1");
  }

  @AfterEach
  void stop() {
    server.close();
  }

  @Test
  void resetRestoresStartupSettings() {
    TestConnection tuned =
        server.connect("app", "app", Map.of("client_encoding", "'utf-8'", "lock_timeout", "9000"));
    assertThat(tuned.start())
        .hasSize(15)
        .contains("STATUS client_encoding=UTF8", "STATUS server_version=18.0 (Seqgate 1.2.3)");
    assertThat(tuned.query("SET lock_timeout = 1; RESET ALL; SHOW lock_timeout")).contains("9s");
  }

  @Test
  void startupRejectsUnknownDatabaseAndSettings() {
    assertFails(server.connect("app", "test", Map.of()).start(), "3D000");
    assertFails(server.connect("app", "app", Map.of("x", "1")).start(), "42704");
    assertFails(server.connect("pg_x", "seqgate", Map.of()).start(), "28000");
  }

  @Test
  void loginWithInvalidStoredSettingSucceedsWithWarning() {
    client.query("CREATE USER app; ALTER ROLE app SET timezone = 'UTC'");
    Transaction change = server.getStore().newTransaction();
    CatalogEntry role =
        change.lockName(new EntryName(EntryName.ROLES_PARENT_ID, "app")).join().orElseThrow();
    role.attributes().entrySet().stream()
        .filter(attribute -> attribute.getValue().equals("UTC"))
        .forEach(zone -> change.updateEntry(role.withAttribute(zone.getKey(), "Nowhere")));
    change.commit().join();

    TestConnection app = server.connect("app", "app", Map.of());
    assertThat(app.start()).singleElement().asString().startsWith("WARNING 22023");
    assertThat(app.query("SHOW timezone")).contains("UTC");
  }

  @Test
  void credentialHasVerifierOnlyForLoginRoleWithValidPassword() {
    assertThat(server.lookUpCredential("anyone")).isInstanceOf(Credential.Trust.class);
    client.query(
        "CREATE USER admin SUPERUSER PASSWORD 'secret'; CREATE ROLE team PASSWORD 'x';"
            + " CREATE USER old PASSWORD 'x' VALID UNTIL '2001-01-01'; CREATE USER bare");
    assertThat(((Credential.Password) server.lookUpCredential("admin")).verifier())
        .startsWith("SCRAM-SHA-256$4096:")
        .doesNotContain("secret");
    assertThat(List.of("team", "old", "bare"))
        .allSatisfy(user ->
            assertThat(server.lookUpCredential(user)).isEqualTo(server.lookUpCredential("nobody")));
    assertThat(server.lookUpCredential("nobody")).isInstanceOf(Credential.Unknown.class);
  }

  @Test
  void statementOnTableIsRejectedAtParse() {
    for (String sql :
        List.of(
            "INSERT INTO t VALUES ($1)",
            "UPDATE t SET a = $1",
            "DELETE FROM t WHERE a = $1",
            "EXPLAIN SELECT $1")) {
      assertFails(client.parse("", sql), "0A000");
      client.sync();
    }
  }

  @Test
  void missingSequenceFailsAsSoonAsNameIsKnown() {
    assertFails(client.parse("", "SELECT nextval('absent')"), "42P01");
    client.parse("", "SELECT nextval($1)");
    assertThat(client.sendRequest(s -> s.describeStatement("")))
        .containsExactly("PARAMETERS [regclass]", "COLUMNS [nextval]");
    assertFails(client.bind("", "", "absent"), "42P01");
    client.parse("", "SELECT nextval($1::text)");
    assertThat(client.bind("", "", "absent")).isEmpty();
    assertFails(client.execute("", 0), "42P01");
  }

  @Test
  void executeWithRowLimitAllocatesOnlySentRows() {
    parseAndBind("SELECT nextval('s') FROM generate_series(1, 3)");
    assertThat(client.execute("", 2)).containsExactly("1", "2", "SUSPENDED");
    assertThat(queryValue("SELECT nextval('s')")).isEqualTo("3");
    assertThat(client.execute("", 2)).containsExactly("4", "TAG SELECT 1");
    assertThat(client.execute("", 2)).containsExactly("TAG SELECT 0");
  }

  @Test
  void secondExecuteOfCommandFailsAndRollsBackImplicitTransaction() {
    parseAndBind("CREATE SEQUENCE t");
    assertThat(client.execute("", 0)).containsExactly("TAG CREATE SEQUENCE");
    assertFails(client.execute("", 0), "55000");
    client.sync();
    assertFails(client.query("SELECT nextval('t')"), "42P01");
  }

  @Test
  void portalSurvivesStatementCloseButNotSavepointRollback() {
    client.parse("next", "SELECT nextval('s')");
    client.query("BEGIN");
    client.bind("early", "next");
    client.query("SAVEPOINT a");
    client.bind("late", "next");
    client.sendRequest(s -> s.closeStatement("next"));
    client.query("ROLLBACK TO a");
    assertThat(client.execute("early", 0)).containsExactly("1", "TAG SELECT 1");
    assertFails(client.execute("late", 0), "34000");
  }

  @Test
  void failedTransactionAcceptsOnlyCommitOrRollback() {
    client.parse("next", "SELECT nextval('s')");
    client.query("BEGIN; SELECT 1 / 0");
    assertFails(client.bind("", "next"), "25P02");
    assertFails(client.sendRequest(s -> s.describeStatement("next")), "25P02");
    assertFails(client.parse("", "SELEC"), "42601");
    assertThat(client.query(";")).containsExactly("EMPTY");
    parseAndBind("COMMIT");
    assertThat(client.execute("", 1)).containsExactly("TAG ROLLBACK");
  }

  @Test
  void preparedNextvalFailsAfterRevoke() {
    client.query(
        "CREATE USER admin SUPERUSER PASSWORD 'x'; CREATE USER app; GRANT USAGE ON s TO app");
    TestConnection app = server.connect("app");
    app.parse("next", "SELECT nextval('s')");
    app.bind("", "next");
    assertThat(app.execute("", 0)).containsExactly("1", "TAG SELECT 1");
    app.bind("", "next");
    client.query("REVOKE USAGE ON s FROM app");
    assertFails(app.execute("", 0), "42501");
  }

  @Test
  void certainAllocationsShareOneCommit() {
    long before = getRevision();
    assertThat(client.query("SELECT nextval('s') FROM generate_series(1, 500)"))
        .contains("1", "500");
    assertThat(getRevision()).isEqualTo(before + 1);

    client.parse("", "SELECT nextval('s')");
    for (int remainingCount = 2; remainingCount >= 0; remainingCount--) {
      client.queuedRepeatCount = remainingCount;
      client.bind("", "");
      assertThat(client.execute("", 0)).contains(Integer.toString(503 - remainingCount));
    }
    assertThat(getRevision()).isEqualTo(before + 2);
    assertThat(queryValue("SELECT nextval('s')")).isEqualTo("504");
  }

  @Test
  void nextNonceCommitsImmediatelyOnlyIfSyncIsNext() {
    parseAndBind("SELECT next_nonce('n')");
    assertThat(client.execute("", 0)).contains("1");
    assertThat(queryValue("SELECT count(*) FROM next_nonce")).isEqualTo("0");
    client.runOnEventLoop(SqlSession::abortTransaction);
    client.sync();

    client.syncNext = true;
    client.bind("", "");
    assertThat(client.execute("", 0)).contains("1");
    assertThat(queryValue("SELECT curr_val FROM next_nonce")).isEqualTo("1");
  }

  @Test
  void backpressureSuspendsRowsUntilResumeOrCancel() {
    client.backpressured = true;
    CompletableFuture<List<String>> rows =
        client.startRequest(s -> s.query("SELECT generate_series(1, 5)"));
    assertThat(rows).isNotDone();
    client.backpressured = false;
    client.runOnEventLoop(SqlSession::resume);
    assertThat(rows.join()).endsWith("5", "TAG SELECT 5");

    client.backpressured = true;
    rows = client.startRequest(s -> s.query("SELECT generate_series(1, 5)"));
    client.runOnEventLoop(SqlSession::cancel);
    assertFails(rows.join(), "57014");
  }

  @Test
  void cancelOfIdleSessionDoesNotAffectNextQuery() {
    client.runOnEventLoop(SqlSession::cancel);
    assertThat(client.query("SELECT pg_sleep(0.001), nextval('s')")).contains("'' | 1");
  }

  @Test
  void cancelInterruptsWorkerThatAwaitsFuture() {
    CompletableFuture<List<String>> sleep =
        client.startRequest(s -> s.query("SELECT pg_sleep(600)"));
    client.runOnEventLoop(SqlSession::cancel);
    assertFails(sleep.join(), "57014");
  }

  @Test
  void workersThatWaitForLockDoNotBlockItsHolder() {
    client.query("BEGIN; ALTER SEQUENCE s INCREMENT 2");
    List<CompletableFuture<List<String>>> waiters =
        Stream.generate(() -> server.connect("admin"))
            .limit(200)
            .map(waiter -> waiter.startRequest(s -> s.query("ALTER SEQUENCE s INCREMENT 3")))
            .toList();

    assertThat(client.query("ALTER SEQUENCE s INCREMENT 4")).contains("TAG ALTER SEQUENCE");
    assertThat(waiters).noneMatch(CompletableFuture::isDone);

    client.query("COMMIT");
    waiters.forEach(waiter -> assertThat(waiter.join()).contains("TAG ALTER SEQUENCE"));
  }

  @Test
  void endlessQueriesDoNotStarveAnotherWorker() {
    for (int i = 0; i < 100; i++) {
      var _ = server.connect("admin").startRequest(session -> session.query(ENDLESS_QUERY));
    }
    try {
      assertThat(client.query("SELECT count(*) FROM generate_series(1, 3)")).contains("3");
    } finally {
      client.query(
          "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()");
    }
  }

  @Test
  void cancelBackendSucceedsWhileAllWorkersAreBusy() {
    Map<String, CompletableFuture<List<String>>> resultsByProcessId = new HashMap<>();
    for (int i = 0; i < 32; i++) {
      TestConnection connection = server.connect("admin");
      String processId = connection.query("SELECT pg_backend_pid()").get(1);
      resultsByProcessId.put(processId, connection.startRequest(s -> s.query(ENDLESS_QUERY)));
    }

    resultsByProcessId.forEach((processId, result) -> {
      assertThat(client.query("SELECT pg_cancel_backend(" + processId + ")")).contains("t");
      assertFails(result.join(), "57014");
    });
  }

  @Test
  void longStatementsArePlannedAgainOnWorker() {
    String array = "ARRAY[1" + ", 1".repeat(999) + "]";
    client.parse("", "SELECT nextval('s'), cardinality(" + array + ")");
    client.sync();
    server.connect("admin").query("CREATE SEQUENCE other");
    client.bind("", "");
    assertThat(client.execute("", 0)).contains("1 | 1000");

    client.query("PREPARE p(int[]) AS SELECT cardinality($1)");

    assertThat(client.query("EXECUTE p(" + array + "); EXECUTE p('{1}')")).contains("1000", "1");
  }

  @Test
  void simpleQueryDropsUnnamedPortal() {
    client.query("BEGIN");
    client.query("SELECT 1");

    assertFails(client.execute("", 0), "34000");
  }

  @Test
  void inlinePlanThatMovesToWorkerAllocatesEachValueOnce() {
    assertThat(
            client.query(
                "SELECT nextval('s'), length(repeat('x', n * 500)), nextval('s') FROM"
                    + " generate_series(1, 4) n"))
        .containsSequence("1 | 500 | 2", "3 | 1000 | 4", "5 | 1500 | 6", "7 | 2000 | 8");
  }

  @Test
  void queryWithManyStatementsDoesNotOverflowStack() {
    assertThat(client.query("SET jit = off;".repeat(5000))).hasSize(5000).containsOnly("TAG SET");
  }

  @Test
  void exceedingSessionLimitsFails() {
    assertFails(client.parse("long", "SELECT 1" + " ".repeat(1000)), "54000");
    List.of("a", "b", "c").forEach(name -> assertThat(client.parse(name, "SELECT 1")).isEmpty());
    assertFails(client.parse("d", "SELECT 1"), "54000");
    List.of("a", "b").forEach(name -> assertThat(client.bind(name, "a")).isEmpty());
    assertFails(client.bind("c", "a"), "54000");
    assertThat(client.query("BEGIN; SAVEPOINT a; SAVEPOINT a")).endsWith("TAG SAVEPOINT");
    assertFails(client.query("SAVEPOINT a"), "54000");
  }

  @Test
  void oldestCurrvalIsEvictedBeyondLimit() {
    client.query("CREATE SEQUENCE t; CREATE SEQUENCE u; SELECT nextval('s'); SELECT nextval('t')");
    assertThat(client.query("SELECT nextval('u'), currval('t')")).contains("1 | 1");
    assertFails(client.query("SELECT currval('s')"), "55000");
  }

  @Test
  void resolvingSequenceNamesDoesNotEvictCurrval() {
    client.query("CREATE SEQUENCE t; CREATE SEQUENCE u; SELECT nextval('s')");
    client.query("SELECT 't'::regclass, 'u'::regclass; SELECT nextval('t')");
    assertThat(client.query("SELECT currval('s')")).contains("1");
  }

  @Test
  void rolledBackCounterIsRemovedFromNameCache() {
    client.query("BEGIN; SELECT next_nonce('fresh'); SELECT 'nonce.fresh'::regclass; ROLLBACK");
    assertFails(client.query("SELECT 'nonce.fresh'::regclass"), "42P01");
  }

  @Test
  void patternWithoutPrefixFindsCommittedAndUncommittedSequences() {
    client.query("CREATE SEQUENCE éa_id; CREATE SEQUENCE b_id; CREATE SEQUENCE b_no");
    client.query("BEGIN; CREATE SEQUENCE c_id; CREATE SEQUENCE c_no");
    String names =
        "SELECT string_agg(sequencename, ',' ORDER BY sequencename) FROM pg_sequences WHERE ";
    assertThat(client.query(names + "sequencename LIKE '%id'")).contains("b_id,c_id,éa_id");
    assertThat(client.query(names + "sequencename ~ 'id' AND sequencename ~ 'é'"))
        .contains("éa_id");
    assertThat(client.query(names + "sequencename ~ 'c' OR sequencename ~ 'no'"))
        .contains("b_no,c_id,c_no");
  }

  private void parseAndBind(String sql) {
    assertThat(client.parse("", sql)).isEmpty();
    assertThat(client.bind("", "")).isEmpty();
  }

  private String queryValue(String sql) {
    return other.query(sql).get(1);
  }

  private long getRevision() {
    return Long.parseLong(queryValue("SELECT revision FROM seqgate.sequences WHERE name = 's'"));
  }

  private static void assertFails(List<String> responses, String state) {
    assertThat(responses).anyMatch(line -> line.startsWith("ERROR " + state));
  }
}
