package io.seqgate.tests.bridge;

import static io.seqgate.tests.bridge.BridgeDeployment.withUser;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests {@code seqgate import} from a real PostgreSQL server. Each test has its own schema. */
@Tag("interop")
class ImportIT {
  private static final String OPTIONS_QUERY =
      "SELECT sequencename, data_type::text, start_value, min_value, max_value, increment_by, cycle"
          + " FROM pg_sequences WHERE schemaname = ?";

  private final String schema = BridgeDeployment.generateName();

  @Test
  void importedSequencesContinueFromSourcePosition() {
    Endpoint source = PostgresServer.getShared(18).createDatabase();
    try (SqlConnection sql = connectInNewSchema(source);
        SqlConnection seqgate = BridgeDeployment.connectAsAdmin()) {
      sql.execute(
          """
          CREATE TABLE t (a serial, b smallint GENERATED ALWAYS AS IDENTITY (START 10));
          INSERT INTO t SELECT FROM generate_series(1, 3);
          CREATE SEQUENCE fresh START 5;
          CREATE SEQUENCE restarted; ALTER SEQUENCE restarted RESTART 900;
          CREATE SEQUENCE down AS integer INCREMENT -7; SELECT nextval('down');
          CREATE SEQUENCE wheel MAXVALUE 3 CYCLE; SELECT setval('wheel', 3);
          CREATE SEQUENCE cached CACHE 20; SELECT nextval('cached');
          CREATE SEQUENCE widest MINVALUE -9223372036854775808;
          CREATE SEQUENCE "O'dd ""\\name; é?"; CREATE TEMPORARY SEQUENCE passing;
          DISCARD SEQUENCES\
          """);

      assertThat(runImport(source, "--dry-run").assertSuccess().stdout())
          .containsPattern("create +" + schema + ".restarted +899\n")
          .contains("would create 9,");
      assertThat(seqgate.queryRows(OPTIONS_QUERY, schema)).isEmpty();
      assertThat(runImport(source).assertSuccess().stdout()).contains("Created 9,");

      List<List<String>> sourceRows = sql.queryRows(OPTIONS_QUERY, schema);
      assertThat(seqgate.queryRows(OPTIONS_QUERY, schema))
          .containsExactlyInAnyOrderElementsOf(sourceRows);
      for (List<String> sourceRow : sourceRows) {
        String nextvalSql = "SELECT nextval(? || '.' || quote_ident(?))";
        assertThat(seqgate.queryLong(nextvalSql, schema, sourceRow.getFirst()))
            .as(sourceRow.getFirst())
            .isEqualTo(sql.queryLong(nextvalSql, schema, sourceRow.getFirst()));
      }
      assertThat(
              seqgate.queryRows(
                  "SELECT name, block_size FROM seqgate.sequences"
                      + " WHERE schema = ? AND block_size IS NOT NULL",
                  schema))
          .containsExactly(List.of("cached", "20"));
    }
  }

  @Test
  void repeatedImportOnlyMovesForward() {
    Endpoint source = PostgresServer.getShared(15).createDatabase();
    try (SqlConnection sql = connectInNewSchema(source);
        SqlConnection seqgate = BridgeDeployment.connectAsAdmin()) {
      sql.execute("CREATE SEQUENCE behind; CREATE SEQUENCE ahead; CREATE SEQUENCE left_out");
      sql.execute("CREATE SEQUENCE down INCREMENT -2; CREATE SEQUENCE tiny MAXVALUE 5");
      runImport(source, "--exclude", "*.left*").assertSuccess();
      seqgate.execute("SET search_path = " + schema);
      // This reserves a block that extends past the source sequence's new position.
      seqgate.execute("SELECT nextval('behind'), setval('ahead', 5000)");
      sql.execute("SELECT setval('behind', 40), setval('ahead', 40), setval('down', -41)");

      assertThat(runImport(source, "--margin", 10).stderr())
          .contains("would use up " + schema + ".tiny");
      assertThat(
              runImport(source, "--margin", 10, "--exclude", "*.left*", "--exclude", "*.tiny")
                  .stdout())
          .contains("Created 0, advanced 2 and kept 1.");

      assertThat(seqgate.queryRow("SELECT nextval('behind'), nextval('ahead'), nextval('down')"))
          .containsExactly("51", "5001", "-63");
      assertThat(seqgate.expectFailure("SELECT nextval('left_out')").getSqlState())
          .isEqualTo("42P01");
    }
  }

  @Test
  void largeImportRespectsConnectionLimitAndLogsNoMoves() {
    Endpoint source = PostgresServer.getShared(18).createDatabase();
    try (SqlConnection sql = connectInNewSchema(source);
        SqlConnection seqgate = BridgeDeployment.connectAsAdmin()) {
      // Every third sequence is unused, so each batch uses both ways of reading a position.
      sql.execute(
          """
          DO $$ BEGIN FOR i IN 1..600 LOOP
            EXECUTE format('CREATE SEQUENCE s%1$s; SELECT setval(''s%1$s'', %1$s, mod(%1$s, 3) > 0)', i);
          END LOOP; END $$\
          """);
      seqgate.execute("CREATE USER %1$s PASSWORD 'admin' CONNECTION LIMIT 2".formatted(schema));
      seqgate.execute("CREATE SCHEMA AUTHORIZATION " + schema);
      SeqgateNode node = BridgeDeployment.getCluster().listFollowers().getFirst();
      String url = "postgresql://" + schema + ":admin@" + node.getAddress();
      Command command = SeqgateNode.newCommand("import", "--from", source.getUrl(), "--url", url);

      assertThat(command.runAndGetOutput()).contains("Created 600,");
      assertThat(node.readOutput()).doesNotContain("moved sequence " + schema + ".");
      assertThat(command.withArguments("--margin", 1000).runAndGetOutput())
          .contains("advanced 600 ");

      String nextvalSql = "SELECT nextval(? || '.s' || i) - i FROM generate_series(1, 600) i";
      assertThat(seqgate.queryLongs(nextvalSql, schema))
          .isEqualTo(
              LongStream.rangeClosed(1, 600).mapToObj(i -> i % 3 > 0 ? 1001L : 1000L).toList());
    }
  }

  @Test
  void importRejectsStandbyAndUsesOneSourceConnection() {
    try (PostgresServer primary =
            PostgresServer.start(ProgramLocator.findPostgresBinDirectory(18));
        SqlConnection sql = connectInNewSchema(primary)) {
      sql.execute("CREATE USER reader CONNECTION LIMIT 1 IN ROLE pg_read_all_data");
      IntStream.range(0, 200).forEach(i -> sql.execute("CREATE SEQUENCE s" + i));
      assertThat(runImport(withUser("reader", primary), "--dry-run").stdout())
          .contains("would create 200,");

      try (PostgresServer standby = primary.startStandby("lagging")) {
        assertThat(runImport(standby, "--dry-run").stderr()).contains("is a standby");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void cutoverScriptSwitchesColumnsUnlessSourceAdvanced(int majorVersion) {
    Endpoint source = withUser("postgres", BridgeDeployment.getSharedDatabase(majorVersion));
    try (SqlConnection sql = connectInNewSchema(source)) {
      sql.execute(
          """
          CREATE SEQUENCE "it's";
          CREATE TABLE "T t" (a serial, "B" int GENERATED ALWAYS AS IDENTITY,
                              c text DEFAULT 'INV-' || nextval('"it''s"')) PARTITION BY RANGE (a);
          CREATE TABLE part PARTITION OF "T t" DEFAULT\
          """);
      String insert = "INSERT INTO \"T t\" DEFAULT VALUES RETURNING *";
      sql.execute(insert);
      String staleScript =
          runImport(source, "--include", schema + ".*", "--print-alter").assertSuccess().stdout();
      sql.execute(insert);
      assertThat(runScript(source, staleScript).stderr())
          .contains("has moved past 1 since the import");

      String script =
          runImport(source, "--include", schema + ".*", "--print-alter", "--margin", 100).stdout();
      assertThat(sql.queryRow(insert)).containsExactly("3", "3", "INV-3");
      runScript(source, script).assertSuccess();

      assertThat(sql.queryRow(insert)).containsExactly("103", "103", "INV-103");
      assertThat(sql.queryLong("INSERT INTO part (\"B\") VALUES (0) RETURNING a")).isEqualTo(104);
    }
  }

  @Test
  void importOfUnreadableSequenceFails() {
    BridgeDeployment.getSharedDatabase(18);
    Endpoint source = PostgresServer.getShared(18).createDatabase();
    source.execute("CREATE SEQUENCE " + schema + "; SELECT setval('" + schema + "', 99)");

    ProcessResult outcome = runImport(withUser("app", source));

    assertThat(outcome.exitCode()).isEqualTo(1);
    assertThat(outcome.stderr()).contains("permission denied for sequence " + schema);
  }

  private SqlConnection connectInNewSchema(Endpoint source) {
    SqlConnection sql = source.connect();
    sql.execute("CREATE SCHEMA " + schema + "; SET search_path = " + schema);
    return sql;
  }

  private static ProcessResult runImport(Endpoint source, Object... flags) {
    String targetUrl = BridgeDeployment.getCluster().listFollowers().getFirst().getUrl();
    return SeqgateNode.newCommand("import", "--from", source.getUrl(), "--url", targetUrl)
        .withArguments(flags)
        .withEnvironment("PGPASSWORD", "admin")
        .run();
  }

  private static ProcessResult runScript(Endpoint database, String script) {
    return database.newPsqlCommand("-v", "ON_ERROR_STOP=1").withInput(script).run();
  }
}
