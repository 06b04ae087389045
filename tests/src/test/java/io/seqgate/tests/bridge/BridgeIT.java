package io.seqgate.tests.bridge;

import static io.seqgate.tests.bridge.BridgeDeployment.createSequence;
import static io.seqgate.tests.bridge.BridgeDeployment.generateName;
import static io.seqgate.tests.bridge.BridgeDeployment.getSharedDatabase;
import static io.seqgate.tests.bridge.BridgeDeployment.runScript;
import static io.seqgate.tests.bridge.BridgeDeployment.withUser;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests column defaults that use the bridge, in a PostgreSQL database that is used without a
 * superuser.
 */
@Tag("interop")
@ParameterizedClass(name = "PostgreSQL {0}")
@ValueSource(ints = {15, 18})
class BridgeIT {
  private final int majorVersion;
  private final String name = generateName();

  BridgeIT(int majorVersion) {
    this.majorVersion = majorVersion;
  }

  @Test
  void rolledBackAndRejectedInsertsLeaveNoGap() {
    try (SqlConnection app = getSharedDatabase(majorVersion).connect()) {
      app.execute(
          "CREATE TABLE %1$s (id int DEFAULT next_nonce('%1$s'), data text CHECK (data <> 'bad'))"
              .formatted(name));
      String insert = "INSERT INTO " + name + " (data) VALUES ('good')";

      app.execute(insert);
      app.execute("BEGIN; " + insert + "; ROLLBACK");
      app.execute(insert);
      assertThat(app.expectFailure(insert.replace("good", "bad")).getSqlState()).isEqualTo("23514");
      app.execute("BEGIN; %1$s; SAVEPOINT s; %1$s; ROLLBACK TO s; %1$s; COMMIT".formatted(insert));

      assertThat(app.queryLongs("SELECT id FROM " + name + " ORDER BY id"))
          .containsExactly(1L, 2L, 3L, 4L);
    }
  }

  @Test
  void rollbackDoesNotUndoNextvalOrReserve() {
    String sequence = createSequence("INCREMENT 10");
    try (SqlConnection app = getSharedDatabase(majorVersion).connect()) {
      app.execute(
          "CREATE TABLE %s (id bigint DEFAULT seqgate.nextval('%s'))".formatted(name, sequence));
      String insert = "INSERT INTO " + name + " DEFAULT VALUES RETURNING id";

      assertThat(app.queryLong(insert)).isEqualTo(1);
      app.execute("BEGIN ISOLATION LEVEL SERIALIZABLE; " + insert + "; ROLLBACK");
      assertThat(app.queryLong("SELECT seqgate.reserve(?, 5)", sequence)).isEqualTo(21);
      assertThat(app.queryLong("SELECT seqgate.nextval(?::name)", sequence)).isEqualTo(71);
      assertThat(app.expectFailure("SELECT seqgate.reserve(?, 0)", sequence).getSqlState())
          .isEqualTo("22023");
      assertThat(app.expectFailure("SELECT seqgate.nextval('missing')").getSqlState())
          .isEqualTo("42P01");
      assertThat(app.queryLong(insert)).isEqualTo(81);
    }
  }

  @Test
  void namesWithSpecialCharactersArePassedVerbatim() {
    String specialName = name + " o'ne\\ \"tw$$o\"; é";
    String quotedName = '"' + specialName.replace("\"", "\"\"") + '"';
    try (SqlConnection app = getSharedDatabase(majorVersion).connect();
        SqlConnection admin = BridgeDeployment.connectAsAdmin()) {
      admin.execute("CREATE SEQUENCE " + quotedName + " START 7");

      assertThat(app.queryLong("SELECT seqgate.nextval(?)", quotedName)).isEqualTo(7);
      assertThat(app.queryLong("SELECT next_nonce(?)", specialName)).isEqualTo(1);
      assertThat(admin.queryLong("SELECT curr_val FROM next_nonce WHERE seq = ?", specialName))
          .isEqualTo(1);
    }
  }

  @Test
  void localNextvalNeverResolvesToBridge() {
    String sequence = createSequence("START 500");
    try (SqlConnection app = getSharedDatabase(majorVersion).connect();
        SqlConnection seqgateRoleSession =
            withUser("seqgate", getSharedDatabase(majorVersion)).connect()) {
      app.execute("CREATE SEQUENCE " + sequence);
      assertThat(app.queryLong("SELECT nextval('" + sequence + "')")).isEqualTo(1);

      app.execute("SET search_path = seqgate, public, pg_catalog");
      for (SqlConnection session : List.of(app, seqgateRoleSession)) {
        assertThat(session.expectFailure("SELECT nextval('" + sequence + "')").getSqlState())
            .isEqualTo("42725");
        assertThat(session.expectFailure("SELECT nextval(?::text)", sequence).getSqlState())
            .isEqualTo("42725");
        assertThat(session.queryLong("SELECT nextval(?::regclass)", sequence)).isLessThan(500);
        session.execute("CREATE TEMPORARY TABLE t (id serial)");
        assertThat(session.queryLong("INSERT INTO t DEFAULT VALUES RETURNING id")).isEqualTo(1);
      }
      assertThat(seqgateRoleSession.queryLong("SELECT seqgate.nextval('" + sequence + "')"))
          .isEqualTo(500);
    }
  }

  @Test
  void roleAllocatesOnlyFromPermittedNames() {
    String allowed = createSequence("");
    String other = createSequence("");
    try (SqlConnection owner = withUser("db_owner", getSharedDatabase(majorVersion)).connect();
        SqlConnection tenant = withUser("tenant", getSharedDatabase(majorVersion)).connect()) {
      assertThat(tenant.expectFailure("SELECT seqgate.nextval(?)", allowed).getSqlState())
          .isEqualTo("42501");
      owner.execute(
          "INSERT INTO seqgate.permits VALUES ('tenant', ?), ('tenant', ?)", allowed, name + "/*");

      assertThat(tenant.queryLong("SELECT seqgate.nextval(?)", allowed)).isEqualTo(1);
      assertThat(tenant.queryLong("SELECT next_nonce(?)", name + "/invoices")).isEqualTo(1);
      for (String statement :
          List.of(
              "SELECT seqgate.nextval('" + other + "')",
              "SELECT seqgate.reserve('" + other + "', 2)",
              "SELECT next_nonce('" + name + "')",
              "INSERT INTO seqgate.permits VALUES ('tenant', '*')",
              "UPDATE seqgate.draw_nonce SET n = 1 WHERE name = 'x'")) {
        assertThat(tenant.expectFailure(statement).getSqlState()).as(statement).isEqualTo("42501");
      }
      assertThat(tenant.queryString("SELECT umoptions FROM pg_user_mappings")).isNull();
      assertThat(owner.queryLong("SELECT seqgate.nextval(?)", other)).isEqualTo(1);
    }
  }

  @Test
  void cancelledCounterWaitAllocatesNothing() {
    try (SqlConnection holder = getSharedDatabase(majorVersion).connect();
        SqlConnection waiter = getSharedDatabase(majorVersion).connect()) {
      holder.execute("BEGIN");
      holder.execute("SELECT next_nonce(?)", name);

      waiter.execute("SET statement_timeout = 300");
      assertThat(waiter.expectFailure("SELECT next_nonce(?)", name).getSqlState())
          .isEqualTo("57014");

      waiter.execute("RESET statement_timeout");
      holder.execute("COMMIT");
      assertThat(waiter.queryLong("SELECT next_nonce(?)", name)).isEqualTo(2);
    }
  }

  @Test
  void connectionLossReleasesCounterValue() {
    try (SqlConnection app = getSharedDatabase(majorVersion).connect();
        SqlConnection terminated = getSharedDatabase(majorVersion).connect()) {
      terminated.execute("BEGIN");
      long pid = terminated.queryLong("SELECT pg_backend_pid(), next_nonce(?)", name);
      app.execute("SELECT pg_terminate_backend(?::int)", pid);

      assertThat(app.queryLong("SELECT next_nonce(?)", name)).isEqualTo(1);
    }
  }

  @Test
  void unsupportedStatementsOnForeignTableAreRejected() {
    try (SqlConnection owner = withUser("db_owner", getSharedDatabase(majorVersion)).connect()) {
      for (String statement :
          List.of(
              "SELECT * FROM seqgate.draw_nonce WHERE name = '%s'",
              "UPDATE seqgate.draw_nonce SET n = 2 WHERE name = '%s' RETURNING value",
              "UPDATE seqgate.draw_nonce SET n = 1 WHERE name >= '%s' RETURNING value",
              "UPDATE seqgate.draw_nonce SET n = 1 WHERE name = '%s'",
              "INSERT INTO seqgate.draw_nonce VALUES ('%s', 1, 1)",
              "DELETE FROM seqgate.draw_nonce WHERE name = '%s'",
              "BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT next_nonce('%s')")) {
        assertThat(owner.expectFailure(statement.formatted(name)).getSqlState())
            .as(statement)
            .isEqualTo("0A000");
      }
      owner.execute("ROLLBACK");
      assertThat(owner.queryLong("SELECT next_nonce(?)", name)).isEqualTo(1);
    }
  }

  @Test
  void installScriptCanBeRerunAndRemoved() {
    String unreachableAddress = Endpoint.LOOPBACK + ":" + TempResources.allocatePort();
    Endpoint database =
        BridgeDeployment.createDatabase(
            majorVersion, BridgeDeployment.generateInstallScript(List.of(unreachableAddress), ""));
    String removalScript = SeqgateNode.newCommand("bridge", "--remove").runAndGetOutput();
    try (SqlConnection app = database.connect()) {
      app.execute("CREATE TABLE t (id int DEFAULT next_nonce('" + name + "'))");
      String insert = "INSERT INTO t DEFAULT VALUES RETURNING id";
      assertThat(app.expectFailure(insert)).hasMessageContainingAll("08001", "server \"seqgate\"");

      assertThat(runScript("postgres", database, BridgeDeployment.getInstallScript()).stderr())
          .contains("belongs to db_owner");
      runScript("db_owner", database, BridgeDeployment.getInstallScript()).assertSuccess();
      assertThat(app.queryLong(insert)).isEqualTo(1);

      assertThat(runScript("db_owner", database, removalScript).stderr())
          .contains("default value for column id");
      assertThat(app.queryLong(insert)).isEqualTo(2);
      app.execute("DROP TABLE t");
      runScript("db_owner", database, removalScript).assertSuccess();
      runScript("db_owner", database, removalScript).assertSuccess();
      assertThat(app.queryRow("SELECT to_regnamespace('seqgate'), to_regproc('next_nonce')"))
          .containsOnlyNulls();
      assertThat(app.queryRows("SELECT * FROM pg_foreign_server")).isEmpty();
    }
  }

  @Test
  void installScriptRejectsDatabaseWithOwnCounters() {
    Endpoint database = PostgresServer.getShared(majorVersion).createReferenceDatabase();

    assertThat(runScript("postgres", database, BridgeDeployment.getInstallScript()).stderr())
        .contains("of its own");
  }
}
