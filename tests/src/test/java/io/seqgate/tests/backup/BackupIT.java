package io.seqgate.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Backs up a store that contains every kind of object, under concurrent writes, and restores it.
 */
class BackupIT {
  private static final String ADMIN_CREDENTIALS = "password=admin";
  private static final String[] CLERK_CREDENTIALS = {"user=backup_clerk", "password=clerk"};
  private static final String SPECIAL_CHARACTER_NAME = "\"Shop's\".\"a\"\"b\\ é\n\"";

  private static SeqgateNode source;
  private static Path backupFile;

  /** Restored with {@code --skip 100}. Each test uses other sequences of it. */
  private static SeqgateNode skipped;

  @BeforeAll
  static void populateAndBackUp() {
    source = SeqgateNode.init().start();
    source.execute("CREATE SEQUENCE crashed");
    source.execute("SELECT nextval('crashed')");
    source.kill();
    source.start().execute("CREATE ROLE postgres SUPERUSER LOGIN PASSWORD 'admin'");
    try (SqlConnection sql = source.connect(ADMIN_CREDENTIALS)) {
      sql.execute(
          """
          CREATE ROLE backup_team; CREATE ROLE backup_clerk LOGIN PASSWORD 'clerk';
          GRANT backup_team TO backup_clerk;
          CREATE SCHEMA "Shop's"; CREATE SEQUENCE %s INCREMENT -5 START -10 CACHE 7;
          CREATE SEQUENCE orders; GRANT USAGE ON orders TO backup_team;
          COMMENT ON SEQUENCE orders IS 'it''s "quoted"';
          CREATE SEQUENCE invoices BLOCK SIZE 1; CREATE SEQUENCE tiny AS smallint MAXVALUE 9;
          ALTER DEFAULT PRIVILEGES GRANT SELECT ON SEQUENCES TO backup_team\
          """
              .formatted(SPECIAL_CHARACTER_NAME));
      sql.execute("ALTER SYSTEM SET seqgate.block_size = 77");
      sql.execute("SELECT nextval('orders'), next_nonce('n') FROM generate_series(1, 3)");
      sql.execute("SELECT nextval('invoices', 'key'), reserve('invoices', 3, 'range é')");
      // Creates enough counters to put several snapshot pages and JDBC fetches between "a" and
      // "z".
      sql.execute("SELECT next_nonce('m' || i) FROM generate_series(1, 2500) i");
      sql.execute("SELECT next_nonce('a'), next_nonce('z')");

      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> {
                while (!done.get()) {
                  sql.execute("SELECT next_nonce('a'), next_nonce('z')");
                }
              },
              Thread.ofVirtual()::start);
      backupFile = TempResources.createDirectory("backup").resolve("seqgate.jsonl");
      try {
        createBackupCommand(backupFile).runAndGetOutput();
      } finally {
        done.set(true);
      }
      writer.join();
    }
    skipped = restoreAndStart("--skip", 100);
  }

  @AfterAll
  static void stopServers() {
    source.close();
    skipped.close();
  }

  @Test
  void restoreExactContinuesFromBackupPosition() {
    try (SeqgateNode restored = restoreAndStart("--exact");
        SqlConnection sourceSql = source.connect(ADMIN_CREDENTIALS);
        SqlConnection restoredSql = restored.connect(ADMIN_CREDENTIALS);
        SqlConnection clerk = restored.connect(CLERK_CREDENTIALS)) {
      for (String query :
          List.of(
              "SELECT schema, name, increment, min_value, max_value, block_size, data_type,"
                  + " created_at FROM seqgate.sequences ORDER BY 1, 2",
              "SELECT * FROM seqgate.gaps",
              "SELECT * FROM seqgate.receipts",
              "SELECT obj_description('orders'::regclass, 'pg_class')",
              "SHOW seqgate.block_size")) {
        assertThat(restoredSql.queryRows(query))
            .as(query)
            .isNotEmpty()
            .isEqualTo(sourceSql.queryRows(query));
      }
      String incarnationQuery = "SELECT incarnation FROM seqgate.sequences WHERE name = 'invoices'";
      assertThat(restoredSql.queryLong(incarnationQuery))
          .isGreaterThan(sourceSql.queryLong(incarnationQuery));

      assertThat(clerk.queryLong("SELECT nextval('orders')")).isEqualTo(4);
      assertThat(clerk.expectFailure("SELECT nextval('invoices')").getSqlState())
          .isEqualTo("42501");
      assertThat(
              restoredSql.queryRow(
                  "SELECT nextval('invoices'), next_nonce('n'), next_nonce('new'), nextval(?)",
                  SPECIAL_CHARACTER_NAME))
          .containsExactly("5", "4", "1", "-10");
      assertKeysReturnOriginalValues(restoredSql);
      assertThat(restoredSql.queryLong("SELECT next_nonce('a')"))
          .as("counters that were always incremented in one transaction")
          .isEqualTo(restoredSql.queryLong("SELECT next_nonce('z')"));
    }
  }

  @Test
  void restoreWithSkipRecordsGapsAndStopsAtBound() {
    try (SqlConnection sql = skipped.connect(ADMIN_CREDENTIALS)) {
      assertThat(
              sql.queryRow(
                  "SELECT nextval('orders'), next_nonce('n'), nextval(?)", SPECIAL_CHARACTER_NAME))
          .containsExactly("104", "104", "-510");
      assertThat(sql.expectFailure("SELECT nextval('tiny')").getSqlState()).isEqualTo("2200H");
      assertThat(
              sql.queryRows(
                  "SELECT name, first_value, last_value FROM seqgate.gaps"
                      + " WHERE name IN ('orders', 'tiny') ORDER BY name"))
          .containsExactly(List.of("orders", "4", "103"), List.of("tiny", "1", "9"));
    }
  }

  @Test
  void keyReturnsOriginalValueAfterRestoreWithSkip() {
    try (SqlConnection sql = skipped.connect(ADMIN_CREDENTIALS)) {
      assertKeysReturnOriginalValues(sql);
      assertThat(sql.queryLong("SELECT nextval('invoices', 'new key')")).isEqualTo(105);
    }
  }

  @Test
  void counterNewerThanBackupDoesNotRestartAfterRestoreWithSkip() {
    try (SqlConnection sql = skipped.connect(ADMIN_CREDENTIALS)) {
      assertThat(sql.expectFailure("SELECT next_nonce('newer')"))
          .returns("55000", SqlConnection.Failure::getSqlState)
          .hasMessageContaining("SELECT advance_to('nonce.newer', N)");

      sql.execute("SELECT advance_to(?, 41)", "nonce.newer");

      assertThat(sql.queryLong("SELECT next_nonce('newer')")).isEqualTo(42);
    }
  }

  @Test
  void settingSequenceBackShrinksOrRemovesGap() {
    String gapQuery =
        "SELECT first_value || '..' || last_value FROM seqgate.gaps WHERE name = 'm1'";
    try (SqlConnection sql = skipped.connect(ADMIN_CREDENTIALS)) {
      assertThat(sql.queryStrings(gapQuery)).containsExactly("2..101");
      sql.execute("SELECT setval('nonce.m1', 50)");
      assertThat(sql.queryStrings(gapQuery)).containsExactly("2..50");
      sql.execute("BEGIN; ALTER SEQUENCE nonce.m1 RESTART WITH 5; ROLLBACK");
      sql.execute("ALTER SEQUENCE nonce.m1 RESTART WITH 30");
      assertThat(sql.queryStrings(gapQuery)).containsExactly("2..29");
      sql.execute("SELECT update_sequence('nonce.m1', current_value => 1)");
      assertThat(sql.queryStrings(gapQuery)).isEmpty();
    }
  }

  @Test
  void restoreRequiresSkipModeCompleteFileAndEmptyDirectory() throws IOException {
    Path dataDirectory = TempResources.createDirectory("restore").resolve("data");
    String content = Files.readString(backupFile);
    Path truncatedFile =
        TempResources.createFile("cut.jsonl", content.substring(0, content.length() - 200));

    assertThat(
            SeqgateNode.newCommand("restore", backupFile, "--data", dataDirectory).run().stderr())
        .contains("--skip", "--exact");
    assertThat(
            SeqgateNode.newCommand("restore", truncatedFile, "--data", dataDirectory, "--exact")
                .run()
                .stderr())
        .contains("cut off");
    assertThat(dataDirectory).doesNotExist();
    assertThat(
            SeqgateNode.newCommand(
                    "restore", backupFile, "--data", source.getDirectory(), "--exact")
                .run()
                .stderr())
        .contains("is already a Seqgate store");
  }

  @Test
  void backupWritesPrivateFileAndKeepsExistingFileOnFailure() throws IOException {
    Path existingFile = TempResources.createFile("earlier.jsonl", "earlier");
    String clerkUrl = "postgresql://backup_clerk:clerk@" + source.getAddress();

    ProcessResult outcome = SeqgateNode.newCommand("backup", existingFile, "--url", clerkUrl).run();

    assertThat(outcome.exitCode()).isEqualTo(1);
    assertThat(outcome.stderr()).contains("permission denied to take a backup");
    assertThat(existingFile).hasContent("earlier");
    assertThat(existingFile.getParent().toFile().list()).containsExactly("earlier.jsonl");
    assertThat(Files.getPosixFilePermissions(backupFile))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  @Tag("slow")
  void backupIgnoresTransactionTimeoutOfRole() {
    try (SqlConnection sql = source.connect(ADMIN_CREDENTIALS)) {
      sql.execute(
          "CREATE ROLE backup_operator SUPERUSER LOGIN PASSWORD 'x'; ALTER ROLE backup_operator SET"
              + " transaction_timeout = '100ms'");
    }

    // The pipe is full long before the sleep ends, so the transaction outlasts the timeout.
    String output =
        SeqgateNode.newCommand(
                "backup", "-", "--url", "postgresql://backup_operator:x@" + source.getAddress())
            .withWrapper(
                List.of("sh", "-c", "\"$@\" | { read -r header; sleep 1; tail -n 1; }", "sh"))
            .runAndGetOutput();

    assertThat(output).startsWith("{\"sha256\"");
  }

  @Test
  @Tag("interop")
  void backupInSqlFormatLoadsIntoPostgresql() {
    String script = createBackupCommand("-", "--format", "sql").runAndGetOutput();
    for (int majorVersion : List.of(15, 18)) {
      Endpoint database = PostgresServer.getShared(majorVersion).createDatabase();
      database.newPsqlCommand("-v", "ON_ERROR_STOP=1").withInput(script).runAndGetOutput();
      try (SqlConnection admin = database.connect();
          SqlConnection clerk = database.connect(CLERK_CREDENTIALS)) {
        assertThat(clerk.queryLong("SELECT nextval('orders')")).isEqualTo(4);
        assertThat(clerk.expectFailure("SELECT nextval('invoices')").getSqlState())
            .isEqualTo("42501");
        assertThat(
                admin.queryRow(
                    "SELECT next_nonce('n'), next_nonce('new'), nextval(?)",
                    SPECIAL_CHARACTER_NAME))
            .containsExactly("4", "1", "-10");
        assertThat(admin.queryString("SELECT obj_description('orders'::regclass)"))
            .isEqualTo("it's \"quoted\"");
        assertThat(admin.queryString("SELECT defaclacl FROM pg_default_acl"))
            .contains("backup_team=r/");

        // Loading the script a second time must not move a sequence backwards.
        database.newPsqlCommand().withInput(script).run();
        assertThat(clerk.queryLong("SELECT nextval('orders')")).isEqualTo(5);
      }
    }
  }

  private static void assertKeysReturnOriginalValues(SqlConnection sql) {
    assertThat(sql.queryLong("SELECT nextval('invoices', 'key')")).isOne();
    assertThat(sql.queryRow("SELECT * FROM reserve('invoices', 3, 'range é')"))
        .containsExactly("2", "4", "3");
  }

  /**
   * Creates a backup command that reads its password from a .pgpass file, and whose first host is
   * unreachable.
   */
  private static Command createBackupCommand(Object... arguments) {
    String url =
        "postgresql://postgres@127.0.0.1:"
            + TempResources.allocatePort()
            + ","
            + source.getAddress();
    return SeqgateNode.newCommand("backup", "--url", url)
        .withArguments(arguments)
        .withEnvironment(
            "PGPASSFILE",
            TempResources.createFile("pgpass", source.getAddress() + ":seqgate:postgres:admin\n"));
  }

  private static SeqgateNode restoreAndStart(Object... flags) {
    Path dataDirectory = TempResources.createDirectory("restore");
    SeqgateNode.newCommand("restore", backupFile, "--data", dataDirectory)
        .withArguments(flags)
        .runAndGetOutput();
    return SeqgateNode.fromDirectory(dataDirectory).start();
  }
}
