package io.seqgate.tests.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests psql's meta-commands, such as {@code \d}. */
@Tag("interop")
class DescribeIT {
  private static final String SETUP_SQL =
      """
      CREATE ROLE described_clerk CONNECTION LIMIT 3;
      CREATE SCHEMA app;
      CREATE SEQUENCE orders;
      CREATE SEQUENCE app.orders START 10 INCREMENT 5 CACHE 20;
      CREATE SEQUENCE app."Ticket/ü" AS smallint INCREMENT -1 CYCLE;
      COMMENT ON SCHEMA app IS 'The application';
      COMMENT ON SEQUENCE app.orders IS 'Order numbers';
      GRANT USAGE ON SCHEMA app TO described_clerk;
      GRANT USAGE, SELECT ON SEQUENCE app.orders TO described_clerk WITH GRANT OPTION;
      ALTER DEFAULT PRIVILEGES IN SCHEMA app GRANT USAGE ON SEQUENCES TO PUBLIC;
      """;

  private static Endpoint postgres;
  private static SeqgateNode seqgate;

  @BeforeAll
  static void startServers() {
    postgres = PostgresServer.getShared(18).createDatabase();
    seqgate = SeqgateNode.init("--block-size", 1).start();
    postgres.execute(SETUP_SQL);
    seqgate.execute(SETUP_SQL);
  }

  @AfterAll
  static void stopServer() {
    seqgate.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void describeSequencesMatchesPostgresql(int majorVersion) {
    String commands =
        """
        \\ds
        \\ds app.*
        \\ds *.ord*
        \\d
        \\d orders
        \\d app.*
        \\d+ app."Ticket/ü"
        \\dn+ app
        \\du described_*
        \\dp app.*
        \\ddp
        \\dt
        \\dv
        \\di
        \\dT
        \\dD
        \\df lpad
        """;
    assertThat(runPsql(majorVersion, seqgate, commands).stdout())
        .contains("Sequence \"app.orders\"")
        .isEqualTo(runPsql(majorVersion, postgres, commands).stdout());
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void describeListsSeqgateSpecificObjects(int majorVersion) {
    assertThat(runPsql(majorVersion, seqgate, "\\l").stdout())
        .containsPattern("seqgate +\\|.*UTF8");
    assertThat(runPsql(majorVersion, seqgate, "\\conninfo").stdout())
        .contains("" + seqgate.getPort());
    assertThat(runPsql(majorVersion, seqgate, "\\du postgres").stdout()).contains("Superuser");
    assertThat(runPsql(majorVersion, seqgate, "\\dn").stdout())
        .contains("app", "nonce", "public", "seqgate");
    assertThat(runPsql(majorVersion, seqgate, "\\ds+ app.*").stdout())
        .contains("permanent", "Order numbers");
    assertThat(runPsql(majorVersion, seqgate, "\\d seqgate.gaps").stdout()).contains("recorded_at");
    assertThat(runPsql(majorVersion, seqgate, "\\df").stdout())
        .contains("reserve", "OUT first_value bigint", "next_nonce", "create_sequence")
        .doesNotContain("lpad");
  }

  @ParameterizedTest
  @ValueSource(ints = {15, 18})
  void otherMetaCommandsSucceed(int majorVersion) {
    String commands =
        "conninfo,l+,da,dA,dAo,dAp,db+,dc,dC,dconfig,dd,dE,des,det,deu,dew,df+,dF,dg+,dl,dL,dm,do,dO,dP,drds,dRp,dRs,dtS+,dTS+,dvS+,dx,dX,dy,d"
            + " pg_class,d+ pg_sequences";
    ProcessResult outcome = runPsql(majorVersion, seqgate, "\\" + commands.replace(",", "\n\\"));
    assertThat(outcome.stderr()).doesNotContain("ERROR");
    assertThat(outcome.stdout()).contains("relname", "sequencename");
  }

  private static ProcessResult runPsql(int majorVersion, Endpoint server, String commands) {
    return server
        .newClientCommand(
            ProgramLocator.findPostgresBinDirectory(majorVersion).resolve("psql"), "-X")
        .withEnvironment("PGCLIENTENCODING", "UTF8")
        .withInput(commands)
        .run()
        .assertSuccess();
  }
}
