package io.seqgate.tests.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ViewsIT {
  private static SeqgateNode server;

  private final SqlConnection sql = server.connect();

  @BeforeAll
  static void startServer() {
    server = SeqgateNode.init().start();
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @AfterEach
  void closeConnection() {
    sql.close();
  }

  @Test
  void sequencesViewShowsReservedValueAndPgSequencesShowsIssuedValue() {
    sql.execute("CREATE SEQUENCE marks");
    String sequenceQuery =
        "SELECT current_value, initial_value, max_value, block_size FROM seqgate.sequences WHERE"
            + " name = 'marks'";
    assertThat(sql.queryRow(sequenceQuery)).containsExactly("0", "0", null, null);
    sql.execute("SELECT nextval('marks')");
    assertThat(sql.queryRow(sequenceQuery)).containsExactly("1000", "0", null, null);
    assertThat(
            sql.queryRow(
                "SELECT last_value, cache_size FROM pg_sequences WHERE sequencename = 'marks'"))
        .containsExactly("1", "1000");
    assertThat(sql.queryLong("SELECT last_value FROM marks")).isEqualTo(1);
    assertThat(sql.queryLong("SELECT pg_sequence_last_value('marks')")).isEqualTo(1);
  }

  @Test
  void uncommittedPositionIsVisibleOnlyToItsTransaction() {
    sql.execute("CREATE SEQUENCE own");
    sql.execute(
        "BEGIN; ALTER SEQUENCE own RESTART 50; SELECT nextval('own'); SELECT next_nonce('own')");
    String positionQuery =
        "SELECT last_value FROM pg_sequences WHERE (schemaname, sequencename) = ('public', 'own')";
    String counterQuery = "SELECT curr_val FROM next_nonce WHERE seq = 'own'";
    assertThat(sql.queryLong(positionQuery)).isEqualTo(50);
    assertThat(sql.queryLongs(counterQuery)).containsExactly(1L);
    try (SqlConnection other = server.connect()) {
      assertThat(other.queryString(positionQuery)).isNull();
      assertThat(other.queryLongs(counterQuery)).isEmpty();
    }
  }

  @Test
  void multiPageListingIsCompleteAndMatchesLookups() {
    sql.execute("CREATE SCHEMA many");
    sql.execute("SELECT count(create_sequence('many.s' || n)) FROM generate_series(1, 2500) n");
    sql.execute("SELECT nextval('many.s999')");
    String queryPrefix = "SELECT sequencename FROM pg_sequences WHERE schemaname = 'many' AND ";
    assertThat(sql.queryStrings(queryPrefix + "last_value IS NULL")).hasSize(2499).isSorted();
    for (String predicate :
        List.of("= 's25'", "IN ('s1', 's2', '')", "LIKE 's24%'", "~ '^(s25)$'", "~ '^s250?$'")) {
      assertThat(sql.queryStrings(queryPrefix + "sequencename " + predicate))
          .isNotEmpty()
          .isEqualTo(sql.queryStrings(queryPrefix + "(sequencename || '') " + predicate));
    }
    assertThat(sql.queryStrings(queryPrefix + "sequencename = repeat('s', 600)")).isEmpty();
    assertThat(sql.queryStrings(queryPrefix + "sequencename LIKE repeat('s', 600) || '%'"))
        .isEmpty();
  }

  @Test
  void viewsWithoutPrivilegeHidePositionsAndKeys() {
    sql.execute("CREATE ROLE tenant; CREATE SEQUENCE theirs");
    sql.execute(
        "SELECT nextval('theirs', 'order-1'), nextval('theirs', 'order-10'), next_nonce('theirs')");
    String valueQuery =
        "SELECT current_value FROM seqgate.sequences WHERE schema = 'public' AND name = 'theirs'";
    String keysQuery = "SELECT key FROM seqgate.receipts WHERE name = 'theirs'";
    assertThat(sql.queryStrings(keysQuery + " AND key = 'order-1'")).containsExactly("order-1");

    sql.execute("SET ROLE tenant");
    assertThat(sql.queryString(valueQuery)).isNull();
    assertThat(sql.queryString("SELECT max(last_value) FROM pg_sequences")).isNull();
    assertThat(sql.queryStrings(keysQuery)).isEmpty();
    assertThat(sql.queryRows("SELECT * FROM next_nonce")).isEmpty();
    assertThat(sql.queryRows("SELECT * FROM information_schema.sequences")).isEmpty();
    for (String relation : List.of("theirs", "pg_authid", "pg_shadow")) {
      assertThat(sql.expectFailure("SELECT * FROM " + relation).getSqlState()).isEqualTo("42501");
    }

    server.execute("GRANT USAGE ON SEQUENCE theirs TO tenant");
    assertThat(sql.queryString(valueQuery)).isNotNull();
    assertThat(sql.queryStrings(keysQuery)).isEmpty();
    server.execute("GRANT SELECT ON SEQUENCE theirs TO tenant");
    assertThat(sql.queryStrings(keysQuery)).containsExactly("order-1", "order-10");
  }

  @Test
  void pgStatActivityShowsLockHolderAndWaiter() {
    try (SqlConnection holder = server.connect();
        SqlConnection waiter = server.connect()) {
      long holderPid = holder.queryLong("SELECT pg_backend_pid()");
      holder.execute("BEGIN; SELECT next_nonce('held')");
      CompletableFuture<Long> pendingValue =
          CompletableFuture.supplyAsync(
              () -> waiter.queryLong("SELECT next_nonce('held')"), Thread.ofVirtual()::start);
      String waitersQuery =
          "SELECT wait_event_type, pg_blocking_pids(pid)::text FROM pg_stat_activity WHERE"
              + " lock_wanted = 'nonce.held'";
      Poller.waitUntil(
          "a session waits for the counter's lock", () -> !sql.queryRows(waitersQuery).isEmpty());
      assertThat(sql.queryRow(waitersQuery)).containsExactly("Lock", "{" + holderPid + "}");
      assertThat(
              sql.queryLongs(
                  "SELECT pid FROM pg_stat_activity WHERE 'nonce.held' = ANY (locks_held)"))
          .containsExactly(holderPid);
      holder.execute("COMMIT");
      assertThat(pendingValue.join()).isEqualTo(2);
    }
  }

  /** A column whose values have the wrong Java class fails only when it is read. */
  @Test
  void selectAllColumnsSucceedsForEveryRelation() {
    sql.execute(
        """
        CREATE ROLE reader VALID UNTIL '2099-01-01'; CREATE ROLE readers; GRANT readers TO reader;
        ALTER ROLE reader SET lock_timeout = '1s'; COMMENT ON ROLE reader IS 'Reads';
        ALTER DEFAULT PRIVILEGES GRANT USAGE ON SEQUENCES TO reader;
        CREATE SEQUENCE read; COMMENT ON SEQUENCE read IS 'Is read'; SELECT nextval('read', 'key')\
        """);
    sql.execute("PREPARE listed (int) AS SELECT $1");
    sql.execute("BEGIN; SELECT next_nonce('read')");
    List<String> relations =
        sql.queryStrings("SELECT oid::regclass FROM pg_class WHERE relkind IN ('r', 'v')");
    assertThat(relations.stream().filter(name -> !sql.queryRows("SELECT * FROM " + name).isEmpty()))
        .contains("pg_proc", "pg_locks", "pg_default_acl", "pg_auth_members", "seqgate.nodes")
        .doesNotContain("pg_index");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lpad('', 2000000000)",
        "replace(repeat('a', 100000), 'a', repeat('b', 100000))",
        "format('%999999999s', 1)",
        "string_agg(repeat('a', 1000000), '') FROM generate_series(1, 1000)",
        "array_agg(n) FROM generate_series(1, 100000000) n",
        "strpos(repeat('a', 4000000), repeat('a', 100000) || 'b')",
        "regexp_replace(repeat('a', 100000), 'a(.*b)?', '', 'g')"
      })
  void oversizedValueOrSearchIsRejected(String query) {
    assertThat(sql.expectFailure("SELECT " + query).getSqlState()).isEqualTo("54000");
  }
}
