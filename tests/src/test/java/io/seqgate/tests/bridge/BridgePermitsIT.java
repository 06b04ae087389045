package io.seqgate.tests.bridge;

import static io.seqgate.tests.bridge.BridgeDeployment.generateName;
import static io.seqgate.tests.bridge.BridgeDeployment.getInstallScript;
import static io.seqgate.tests.bridge.BridgeDeployment.withUser;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that only the owner of a bridge, who is no superuser, can change its permits. */
@Tag("interop")
@ParameterizedClass(name = "PostgreSQL {0}")
@ValueSource(ints = {15, 18})
class BridgePermitsIT {
  private static final String DEFAULT_PRIVILEGES =
      """
      ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO tenant WITH GRANT OPTION;
      ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC;
      ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO tenant;
      ALTER DEFAULT PRIVILEGES GRANT ALL ON SCHEMAS TO tenant;
      """;

  private static final List<String> WRITES =
      List.of(
          "INSERT INTO seqgate.permits VALUES (current_user::text::regrole, '*')",
          "UPDATE seqgate.permits SET role = current_user::text::regrole",
          "MERGE INTO seqgate.permits USING (SELECT) s ON true WHEN MATCHED THEN UPDATE SET name ="
              + " 'x'",
          "CREATE TEMPORARY VIEW v AS TABLE seqgate.permits; INSERT INTO v VALUES ('tenant', '*')",
          "DELETE FROM seqgate.permits",
          "TRUNCATE seqgate.permits",
          "ALTER TABLE seqgate.permits DISABLE TRIGGER USER",
          createTrigger("permits", "suppress_redundant_updates_trigger"),
          createTrigger("draw_nextval", "suppress_redundant_updates_trigger"),
          createTrigger("draw_nonce", "suppress_redundant_updates_trigger"),
          "CREATE FUNCTION seqgate.nextval(text) RETURNS bigint RETURN 1");

  private final int majorVersion;
  private final String name = generateName();

  BridgePermitsIT(int majorVersion) {
    this.majorVersion = majorVersion;
  }

  @Test
  void defaultPrivilegesGiveNoPermit() {
    Endpoint database =
        BridgeDeployment.createDatabase(majorVersion, DEFAULT_PRIVILEGES + getInstallScript());

    assertCannotAllocate("tenant", database);
    dumpDatabase("tenant", database);
  }

  @Test
  void writeAllDataWithBypassedRowSecurityAndTriggersGivesNoPermit() {
    Endpoint database = BridgeDeployment.createDatabase(majorVersion, getInstallScript());
    withUser("postgres", database)
        .execute(
            ("CREATE USER %1$s BYPASSRLS IN ROLE pg_read_all_data, pg_write_all_data;"
                    + " ALTER ROLE %1$s SET session_replication_role = replica")
                .formatted(name));

    assertCannotAllocate(name, database);
  }

  @Test
  void reinstallRevokesWriteAccessAndDropsObjectsOfOtherRoles() {
    Endpoint database = BridgeDeployment.createDatabase(majorVersion, getInstallScript());
    withUser("db_owner", database)
        .execute(
            "DROP FUNCTION IF EXISTS seqgate.require_owner CASCADE;"
                + " GRANT ALL ON SCHEMA seqgate TO tenant;"
                + " GRANT ALL ON ALL TABLES IN SCHEMA seqgate TO tenant WITH GRANT OPTION");
    withUser("tenant", database)
        .execute(
            """
            GRANT ALL ON seqgate.permits TO PUBLIC;
            CREATE FUNCTION seqgate.nextval(text) RETURNS bigint RETURN 1;
            CREATE FUNCTION public.take_permit() RETURNS trigger LANGUAGE plpgsql
              AS 'BEGIN NEW.role := ''tenant''; RETURN NEW; END';
            """
                + createTrigger("permits", "public.take_permit"));

    ProcessResult result = BridgeDeployment.runScript("db_owner", database, getInstallScript());

    assertThat(result.assertSuccess().stderr())
        .contains(
            "dropping trigger t ON seqgate.permits", "dropping routine seqgate.nextval(text)");
    assertCannotAllocate("tenant", database);
  }

  @Test
  void ownerChangesAndDumpsPermits() {
    Endpoint database = BridgeDeployment.createDatabase(majorVersion, getInstallScript());
    try (SqlConnection owner = withUser("db_owner", database).connect()) {
      owner.execute("INSERT INTO seqgate.permits VALUES ('tenant', 'old')");
      owner.execute("UPDATE seqgate.permits SET name = 'new' WHERE name = 'old'");
      owner.execute("DELETE FROM seqgate.permits WHERE name = '*'");
    }

    assertThat(dumpDatabase("db_owner", database)).contains("FROM stdin;\ntenant\tnew\n\\.");
  }

  private void assertCannotAllocate(String role, Endpoint database) {
    try (SqlConnection sql = withUser(role, database).connect();
        SqlConnection app = database.connect()) {
      for (String statement : WRITES) {
        assertThat(sql.expectFailure(statement).getSqlState()).as(statement).isEqualTo("42501");
      }
      assertThat(sql.expectFailure("SELECT next_nonce(?)", name).getSqlState()).isEqualTo("42501");
      assertThat(
              sql.expectFailure(
                  "UPDATE seqgate.draw_nonce SET n = 1 WHERE name = ? RETURNING value", name))
          .hasMessageFindingMatch("permission denied|user mapping not found");
      assertThat(app.queryLong("SELECT next_nonce(?)", name)).isEqualTo(1);
    }
  }

  private static String createTrigger(String table, String function) {
    return "CREATE TRIGGER t BEFORE INSERT OR UPDATE ON seqgate.%s FOR EACH ROW EXECUTE FUNCTION %s()"
        .formatted(table, function);
  }

  private String dumpDatabase(String role, Endpoint database) {
    return withUser(role, database)
        .newClientCommand(ProgramLocator.findPostgresBinDirectory(majorVersion).resolve("pg_dump"))
        .runAndGetOutput();
  }
}
