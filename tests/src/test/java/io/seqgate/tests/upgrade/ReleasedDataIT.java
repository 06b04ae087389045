package io.seqgate.tests.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** Opens the directories and the backup that the released commit wrote. */
class ReleasedDataIT {
  private static final Path FIXTURES = ProgramLocator.getResource("format-version-1");

  private static final String ALLOCATE_FROM_EACH =
      """
      SELECT nextval('orders'), nextval('unordered'), nextval('invoices'),
        nextval('shop."Tickets é"'), next_nonce('receipts')\
      """;

  private static final String LIST_GAPS =
      "SELECT name, first_value, last_value, reason FROM seqgate.gaps ORDER BY name";

  @Test
  void stoppedDirectoryContinuesWithoutSkipping() throws IOException {
    try (SeqgateNode node = SeqgateNode.fromDirectory(extractDirectory("stopped")).start()) {
      try (SqlConnection sql = node.connect()) {
        assertDefinitions(sql);
        assertKeysReturnOriginalValues(sql);
        assertThat(sql.queryRows(LIST_GAPS))
            .containsExactly(List.of("unordered", "4", "50", "block closed"));
        assertThat(sql.queryRow(ALLOCATE_FROM_EACH)).containsExactly("8", "51", "6", "-53", "3");
      }

      // This start reads records of both format versions.
      try (SqlConnection sql = node.restart().connect()) {
        assertDefinitions(sql);
        assertKeysReturnOriginalValues(sql);
        assertThat(sql.queryRow(ALLOCATE_FROM_EACH)).containsExactly("9", "101", "7", "-56", "4");
      }
    }
  }

  @Test
  void copyOfReleasedFormatWrittenOverAdoptedDirectoryIsRejected() {
    try (SeqgateNode node = SeqgateNode.fromDirectory(extractDirectory("stopped")).start()) {
      node.execute(ALLOCATE_FROM_EACH);
      node.kill();

      Command.of("cp", "-a", extractDirectory("stopped") + "/.", node.getDirectory())
          .runAndGetOutput();

      assertThat(node.launchAndAwaitRejection().stderr()).contains("is a copy");
    }
  }

  @Test
  void killedDirectoryReplaysLogAndRecordsGaps() throws IOException {
    try (SeqgateNode node = SeqgateNode.fromDirectory(extractDirectory("killed")).start();
        SqlConnection sql = node.connect()) {
      assertDefinitions(sql);
      assertKeysReturnOriginalValues(sql);
      assertThat(sql.queryRow(ALLOCATE_FROM_EACH)).containsExactly("101", "51", "6", "-53", "3");
      assertThat(sql.queryRows(LIST_GAPS))
          .containsExactly(
              List.of("orders", "8", "100", "leader lost"),
              List.of("unordered", "4", "50", "node lost"));
    }
  }

  @Test
  void backupRestoresDefinitionsAndPositions() throws IOException {
    Path directory = TempResources.createDirectory("restored").resolve("data");
    SeqgateNode.newCommand(
            "restore", FIXTURES.resolve("backup.jsonl"), "--exact", "--data", directory)
        .runAndGetOutput();

    try (SeqgateNode node = SeqgateNode.fromDirectory(directory).start();
        SqlConnection sql = node.connect()) {
      assertDefinitions(sql);
      assertThat(sql.queryRow(ALLOCATE_FROM_EACH)).containsExactly("8", "51", "6", "-53", "3");
    }
  }

  @Test
  void directoryOfNewerFormatIsRejectedByVersion() throws IOException {
    Path directory = extractDirectory("stopped");
    Path identity = directory.resolve("identity");
    int newerVersion = FormatVersion.LATEST + 1;
    String body = "format=" + newerVersion + "\n";
    CRC32C checksum = new CRC32C();
    checksum.update(body.getBytes(UTF_8));
    Files.writeString(identity, body + "checksum=" + Long.toHexString(checksum.getValue()) + "\n");

    ProcessResult outcome = SeqgateNode.fromDirectory(directory).launch().awaitExit();

    assertThat(outcome.exitCode()).isOne();
    assertThat(outcome.stderr()).contains("format version " + newerVersion, "newer release");
  }

  private static Path extractDirectory(String fixtureName) {
    Path parent = TempResources.createDirectory(fixtureName);
    Command.of("tar", "-xzf", FIXTURES.resolve(fixtureName + ".tar.gz"), "-C", parent)
        .runAndGetOutput();
    return parent.resolve("data");
  }

  private static void assertDefinitions(SqlConnection sql) throws IOException {
    List<String> lines =
        Stream.of(Files.readString(FIXTURES.resolve("definitions.sql")).split(";\n"))
            .flatMap(query -> sql.queryRows(query).stream())
            .map(row -> row.stream().map(cell -> Objects.toString(cell, "")).collect(joining("|")))
            .toList();
    assertThat(lines).isEqualTo(Files.readAllLines(FIXTURES.resolve("definitions.txt")));
  }

  private static void assertKeysReturnOriginalValues(SqlConnection sql) {
    assertThat(sql.queryLong("SELECT nextval('invoices', 'order-1')")).isOne();
    assertThat(sql.queryRow("SELECT * FROM reserve('invoices', 4, 'order-2')"))
        .containsExactly("2", "5", "4");
  }
}
