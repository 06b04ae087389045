package io.seqgate.tests.clients;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.ServerPair;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import io.seqgate.tests.harness.UnprivilegedUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests psql, pgbench, pg_dump and PgBouncer. */
@Tag("interop")
class ToolsIT {
  private static final String SETUP_SQL =
      """
      CREATE SCHEMA app;
      CREATE SEQUENCE orders;
      CREATE SEQUENCE app.invoices AS integer START 100 CACHE 1;
      CREATE SEQUENCE app."Ticket" AS smallint INCREMENT -2 CYCLE CACHE 1;
      COMMENT ON SEQUENCE app.invoices IS 'Invoice numbers';
      GRANT USAGE ON SEQUENCE app.invoices TO PUBLIC\
      """;

  private final ServerPair servers = ServerPair.withDefaultBlockSize().dropAllObjects();
  private final Endpoint postgres = servers.postgres();
  private final Endpoint seqgate = servers.seqgate();

  @BeforeEach
  void createSequences() {
    postgres.execute(SETUP_SQL);
    seqgate.execute(SETUP_SQL);
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void psqlScriptOutputMatchesPostgresql(int majorVersion) {
    String commands =
        """
        \\set ON_ERROR_ROLLBACK on
        \\set VERBOSITY sqlstate
        BEGIN;
        SELECT next_nonce('n') AS first \\gset
        SELECT next_nonce('n') / 0;
        SELECT :first, next_nonce('n');
        COMMIT;
        SELECT * FROM reserve('orders', 5) \\gdesc
        """;
    ProcessResult expected = createPsqlCommand(majorVersion, postgres).withInput(commands).run();
    ProcessResult actual = createPsqlCommand(majorVersion, seqgate).withInput(commands).run();
    assertThat(expected.stdout()).contains("first_value");
    assertThat(actual.stderr()).isEqualTo(expected.stderr());
    assertThat(actual.stdout()).isEqualTo(expected.stdout());
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void psqlTabCompletesSequenceNames(int majorVersion) {
    // script(1) provides the pseudo-terminal that tab completion requires.
    Command.of("script", "--quiet", "--return", "--command", "\"$CLIENT\" -X", "/dev/null")
        .withEnvironment(
            "CLIENT", ProgramLocator.findPostgresBinDirectory(majorVersion).resolve("psql"))
        .withEnvironment("PSQL_HISTORY", TempResources.createFile("history", ""))
        .withEnvironment(seqgate.getLibpqEnvironment())
        .withInput("ALTER SEQUENCE ord\t RESTART 77;\nALTER SEQUENCE app.inv\t RESTART 88;\n\\q\n")
        .runAndGetOutput();
    assertThat(queryRow(seqgate, "SELECT nextval('orders'), nextval('app.invoices')"))
        .containsExactly("77", "88");
  }

  @ParameterizedTest
  @ValueSource(strings = {"simple", "extended", "prepared"})
  void pgbenchRunsTransactionsAndReconnects(String mode) {
    String script =
        """
        BEGIN;
        SELECT nextval('orders') AS id \\gset
        SELECT next_nonce('n'), :id > 0;
        END;
        """;
    runPgbench(seqgate, script, "--protocol", mode);
    runPgbench(seqgate, script, "--protocol", mode, "--connect");
    assertThat(queryRow(seqgate, "SELECT nextval('orders'), next_nonce('n')"))
        .containsExactly("201", "201");
  }

  @ParameterizedTest
  @ValueSource(strings = {"extended", "prepared"})
  void pgbenchRunsPipelines(String mode) {
    String statements = "SELECT nextval('orders');\nSELECT nextval('app.invoices');\n".repeat(5);
    String script =
        "\\startpipeline\n" + statements + "\\syncpipeline\n" + statements + "\\endpipeline\n";
    runPgbench(seqgate, script, "--protocol", mode);
    assertThat(queryRow(seqgate, "SELECT nextval('orders'), nextval('app.invoices')"))
        .containsExactly("1001", "1100");
  }

  @Test
  void psqlRestoresDumpTwice() {
    postgres.execute(
        "CREATE UNLOGGED SEQUENCE app.scratch CACHE 20; COMMENT ON SCHEMA app IS 'Ours';"
            + " SELECT nextval('app.\"Ticket\"'), setval('app.invoices', 5000, false)");
    Path dump = TempResources.createFile("dump.sql", "");
    postgres
        .newClientCommand(
            ProgramLocator.findPostgresBinDirectory(18).resolve("pg_dump"),
            "--clean",
            "--if-exists",
            "-n",
            "app")
        .withArguments("--file", dump)
        .runAndGetOutput();

    seqgate.newPsqlCommand("-v", "ON_ERROR_STOP=1", "-f", dump).runAndGetOutput();
    ProcessResult secondRestore =
        seqgate.newPsqlCommand("-v", "ON_ERROR_STOP=1", "--single-transaction", "-f", dump).run();

    assertThat(secondRestore.assertSuccess().stderr()).isEmpty();
    String query =
        "SELECT * FROM pg_sequences WHERE schemaname = 'app' ORDER BY 2;"
            + " SELECT nextval('app.\"Ticket\"'), nextval('app.invoices'), nextval('app.scratch')";
    assertThat(seqgate.newPsqlCommand("-c", query).runAndGetOutput())
        .isEqualTo(postgres.newPsqlCommand("-c", query).runAndGetOutput());
  }

  @Test
  void pgbouncerSharesConnectionsInTransactionMode() throws IOException {
    Endpoint pool = Endpoint.of(TempResources.allocatePort(), "seqgate");
    Path directory = UnprivilegedUser.createDirectory("pgbouncer");
    Files.writeString(directory.resolve("users"), "\"postgres\" \"\"\n");
    Files.writeString(
        directory.resolve("pgbouncer.ini"),
        Snippet.findByClient("PgBouncer").getCodeFor(seqgate).replace("6432", "" + pool.getPort())
            + "auth_type = trust\nauth_file = users\nunix_socket_dir =\ndefault_pool_size = 2\n");
    Command pgbouncer =
        UnprivilegedUser.newCommand(ProgramLocator.findProgram("pgbouncer", "PGBOUNCER"));
    try (RunningProcess running =
        pgbouncer.withArguments("pgbouncer.ini").withWorkingDirectory(directory).start()) {
      running.awaitPort(pool.getHost(), pool.getPort());
      runPgbench(pool, "BEGIN;\nSELECT next_nonce('n');\nEND;\n");
      pool.newPsqlCommand("-c", "BEGIN", "-c", "SELECT next_nonce('n')").runAndGetOutput();
      String output =
          pool.newPsqlCommand(
                  "-At", "-c", "SELECT next_nonce('n'), current_setting('application_name')")
              .withEnvironment("PGAPPNAME", "it's billing")
              .withEnvironment("PGTZ", "Europe/Berlin")
              .runAndGetOutput();
      assertThat(output).isEqualTo("101|it's billing\n");
    }
  }

  /**
   * Runs 100 transactions on 4 connections. pgbench first tries to vacuum its own tables, and
   * ignores the failure.
   */
  private static void runPgbench(Endpoint server, String script, Object... flags) {
    String report =
        server
            .newClientCommand(ProgramLocator.findPostgresBinDirectory(18).resolve("pgbench"), flags)
            .withArguments(
                "--client",
                4,
                "--transactions",
                25,
                "--file",
                TempResources.createFile("load.sql", script))
            .runAndGetOutput();
    assertThat(report).contains("actually processed: 100/100");
  }

  private static Command createPsqlCommand(int majorVersion, Endpoint server) {
    return server.newClientCommand(
        ProgramLocator.findPostgresBinDirectory(majorVersion).resolve("psql"), "-X");
  }

  private static List<String> queryRow(Endpoint server, String query) {
    try (SqlConnection sql = server.connect()) {
      return sql.queryRow(query);
    }
  }
}
