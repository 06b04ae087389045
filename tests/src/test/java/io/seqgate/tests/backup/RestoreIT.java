package io.seqgate.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Restores a backup from standard input, with the options of {@code seqgate restore}. */
class RestoreIT {
  private static final Object[] PATTERN_FLAGS = {
    "--skip", "invoices=0", "--skip", 20, "--skip", "nonce.\"Y=\"*=5"
  };

  private static String backup;

  private final Path dataDirectory = TempResources.createDirectory("restore").resolve("data");

  @BeforeAll
  static void populateAndBackUp() {
    try (SeqgateNode source = SeqgateNode.init().start()) {
      source.execute(
          """
          CREATE SEQUENCE invoices BLOCK SIZE 1; CREATE SEQUENCE down INCREMENT -2;
          CREATE SEQUENCE tiny MAXVALUE 9; CREATE SEQUENCE wheel START 8 MAXVALUE 12 CYCLE;
          SELECT nextval('invoices', 'order-1'), next_nonce('Y=2027')\
          """);
      backup = takeBackup(source);
    }
  }

  @Test
  void dryRunShowsNextValuesAndCreatesNothing() {
    String output =
        newRestoreCommand(backup, PATTERN_FLAGS).withArguments("--dry-run").runAndGetOutput();

    assertThat(output.replaceAll(" +", " ").lines())
        .containsExactly(
            "name skipped next_value",
            "public.down 20 -41",
            "public.invoices 0 2",
            "public.tiny 9 exhausted",
            "public.wheel 20 4",
            "nonce.\"Y=2027\" 5 7");
    assertThat(dataDirectory).doesNotExist();
  }

  @Test
  void restoreRejectsBadInputOrSkipBeforeCreatingDirectory() {
    assertRejected(
        newRestoreCommand(backup.substring(0, backup.indexOf("{\"sha256")), "--exact"),
        "standard input is cut off");
    assertRejected(
        newRestoreCommand(backup.replace("order-1", "order-2"), "--exact"),
        "checksum does not match");
    assertRejected(newRestoreCommand(backup, "--skip", "public.*=5"), "covers nonce.\"Y=2027\"");
    assertRejected(newRestoreCommand(backup, "--skip", 5, "--skip", "orders=9"), "'orders=9'");
  }

  @Test
  @Tag("slow")
  void positionsKeysAndCounterSettingSurviveSecondRestore() {
    ProcessResult outcome = newRestoreCommand(backup, PATTERN_FLAGS).run().assertSuccess();
    assertThat(outcome.stderr()).contains("public.tiny is exhausted", "public.wheel has cycled");
    String secondBackup;
    try (SeqgateNode first = SeqgateNode.fromDirectory(dataDirectory).start()) {
      first.execute("SELECT advance_to('invoices', 7)");
      secondBackup = takeBackup(first);
    }

    newRestoreCommand(secondBackup, "--exact").runAndGetOutput();

    try (SeqgateNode second = SeqgateNode.fromDirectory(dataDirectory).start();
        SqlConnection sql = second.connect()) {
      assertThat(
              sql.queryRow(
                  "SELECT nextval('invoices', 'order-1'), nextval('invoices'), nextval('down'),"
                      + " nextval('wheel'), next_nonce('Y=2027')"))
          .containsExactly("1", "8", "-41", "4", "7");
      assertThat(sql.expectFailure("SELECT next_nonce('newer')").getSqlState()).isEqualTo("55000");

      sql.execute("ALTER SYSTEM SET seqgate.auto_create_counters = on");
      assertThat(sql.queryLong("SELECT next_nonce('newer')")).isOne();

      sql.execute("ALTER SYSTEM SET seqgate.key_retention = '1ms'");
      Poller.waitUntil(
          "the restored key expires",
          () -> sql.queryRows("SELECT * FROM seqgate.receipts").isEmpty());
    }
  }

  @Test
  @Tag("interop")
  void bridgeRejectsCounterNewerThanBackup() {
    newRestoreCommand(backup, "--skip", 20).runAndGetOutput();
    Endpoint database = PostgresServer.getShared(18).createDatabase();
    try (SeqgateNode node = SeqgateNode.fromDirectory(dataDirectory).start();
        SqlConnection application = database.connect()) {
      database.execute(SeqgateNode.newCommand("bridge", "--url", node.getUrl()).runAndGetOutput());

      assertThat(application.expectFailure("SELECT next_nonce('newer')"))
          .returns("55000", SqlConnection.Failure::getSqlState)
          .hasMessageContaining("SELECT advance_to('nonce.newer', N)");

      node.execute("SELECT advance_to('nonce.newer', 41)");
      assertThat(application.queryLong("SELECT next_nonce('newer')")).isEqualTo(42);
    }
  }

  private void assertRejected(Command restore, String expectedMessage) {
    ProcessResult outcome = restore.run();

    assertThat(outcome.exitCode()).isOne();
    assertThat(outcome.stderr()).contains(expectedMessage);
    assertThat(dataDirectory).doesNotExist();
  }

  private Command newRestoreCommand(String input, Object... flags) {
    return SeqgateNode.newCommand("restore", "-", "--data", dataDirectory)
        .withArguments(flags)
        .withInput(input);
  }

  private static String takeBackup(SeqgateNode node) {
    return SeqgateNode.newCommand("backup", "-", "--url", node.getUrl()).runAndGetOutput();
  }
}
