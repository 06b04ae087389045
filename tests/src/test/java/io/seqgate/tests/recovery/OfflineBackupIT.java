package io.seqgate.tests.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code seqgate backup --data}. {@code StoppedStoreTest} covers each kind of damage. */
class OfflineBackupIT {
  private static final String LIST_GAPS =
      "SELECT name, first_value, last_value, reason FROM seqgate.gaps ORDER BY name";

  private final Path backupFile = TempResources.createDirectory("backup").resolve("seqgate.jsonl");

  @Test
  void backupOfKilledNodeRestoresExactlyAndChangesNothing() throws IOException {
    try (SeqgateNode node = SeqgateNode.init().start()) {
      node.execute("CREATE SEQUENCE orders BLOCK SIZE 100; CREATE SEQUENCE invoices BLOCK SIZE 1");
      node.execute("SELECT nextval('orders'), nextval('invoices', 'a'), nextval('invoices', 'b')");
      assertFails(runBackup(node.getDirectory()), 1, "is in use");
      assertThat(backupFile).doesNotExist();
      node.kill();
      Map<Path, String> filesBefore = describeFiles(node.getDirectory());

      ProcessResult result = runBackup(node.getDirectory()).assertSuccess();

      assertThat(result.stderr()).contains("Restore with --exact").doesNotContain("Warning");
      assertThat(describeFiles(node.getDirectory())).isEqualTo(filesBefore);
    }
    try (SeqgateNode restored = restoreAndStart("--exact");
        SqlConnection sql = restored.connect()) {
      assertThat(sql.queryRow("SELECT nextval('invoices', 'a'), nextval('invoices')"))
          .containsExactly("1", "3");
      long nextOrder = sql.queryLong("SELECT nextval('orders')");
      assertThat(sql.queryRows(LIST_GAPS))
          .containsExactly(List.of("orders", "2", Long.toString(nextOrder - 1), "leader lost"));
    }
  }

  @Test
  void backupOfInitialFormatWritesSqlToStandardOutput() {
    ProcessResult result =
        SeqgateNode.newCommand("backup", "-", "--format", "sql", "--data", extractKilledDirectory())
            .run()
            .assertSuccess();

    assertThat(result.stdout())
        .contains("setval('public.orders', 100, true)", "setval('public.invoices', 5, true)")
        .endsWith("COMMIT;\n");
    assertThat(result.stderr()).contains("whether it is an old copy", "this backup lacks");
  }

  @Test
  @Tag("slow")
  void backupWithInvalidArgumentsWritesNothing() {
    Path directory = extractKilledDirectory();
    Path innerFile = directory.resolve("seqgate.jsonl");

    assertFails(
        SeqgateNode.newCommand("backup", innerFile, "--data", directory).run(), 1, "is inside");
    assertFails(runBackup(directory, "--url", "postgresql://127.0.0.1:1"), 2, "not both");
    assertFails(runBackup(directory.resolve("typo")), 1, "is not a Seqgate store");
    assertThat(innerFile).doesNotExist();
    assertThat(backupFile.getParent()).isEmptyDirectory();
  }

  @Test
  @Tag("slow")
  void backupOfCorruptTablesAndPurgedLogExitsWithFailure() throws IOException {
    try (SeqgateNode node = SeqgateNode.init().withFlags("--checkpoint-entries", 50).start();
        SqlConnection sql = node.connect()) {
      for (int i = 0; i < 500; i++) {
        sql.execute("SELECT next_nonce('a'), next_nonce('b')");
      }
      node.stop();
      Files.delete(node.getDirectory().resolve("tables.mdb"));

      assertFails(runBackup(node.getDirectory()), 1, "any position may be wrong");
      assertFails(runBackup(node.getDirectory()), 1, "may be a better backup");
    }
    assertFails(runRestore(newDataPath(), "--skip=10"), 1, "--accept-unverified");
    try (SeqgateNode restored = restoreAndStart("--skip=10", "--accept-unverified");
        SqlConnection sql = restored.connect()) {
      assertThat(sql.queryLong("SELECT next_nonce('a')")).isEqualTo(511);
    }
  }

  @Test
  @Tag("slow")
  void backupOfOnlySurvivingMemberNeedsNoQuorum() {
    try (TestCluster cluster = TestCluster.init(3, "--block-size", 1).start()) {
      SeqgateNode survivor = cluster.listFollowers().getFirst();
      survivor.execute("CREATE SEQUENCE invoices");
      survivor.execute("SELECT nextval('invoices') FROM generate_series(1, 172)");
      survivor.execute("SELECT * FROM seqgate.gaps"); // Waits until the member has caught up.
      cluster.listNodes().forEach(SeqgateNode::kill);

      assertThat(runBackup(survivor.getDirectory()).assertSuccess().stderr())
          .contains("may lag", "Restore with --skip; --exact is not safe");
    }
    assertFails(runRestore(newDataPath(), "--exact"), 1, "--exact is not safe");
    try (SeqgateNode restored = restoreAndStart("--skip=1000");
        SqlConnection sql = restored.connect()) {
      assertThat(sql.queryLong("SELECT nextval('invoices')")).isEqualTo(1173);
    }
  }

  private ProcessResult runBackup(Path directory, Object... flags) {
    return SeqgateNode.newCommand("backup", backupFile, "--data", directory)
        .withArguments(flags)
        .run();
  }

  private ProcessResult runRestore(Path directory, Object... flags) {
    return SeqgateNode.newCommand("restore", backupFile, "--data", directory)
        .withArguments(flags)
        .run();
  }

  private SeqgateNode restoreAndStart(Object... flags) {
    Path directory = newDataPath();
    runRestore(directory, flags).assertSuccess();
    return SeqgateNode.fromDirectory(directory).start();
  }

  private static Path newDataPath() {
    return TempResources.createDirectory("restored").resolve("data");
  }

  private static void assertFails(ProcessResult result, int exitCode, String message) {
    assertThat(result.stderr()).contains(message);
    assertThat(result.exitCode()).isEqualTo(exitCode);
  }

  private static Path extractKilledDirectory() {
    Path parent = TempResources.createDirectory("killed");
    Path archive = ProgramLocator.getResource("format-version-1").resolve("killed.tar.gz");
    Command.of("tar", "-xzf", archive, "-C", parent).runAndGetOutput();
    return parent.resolve("data");
  }

  /** Returns the inode, change time and content hash of every file and directory. */
  private static Map<Path, String> describeFiles(Path root) throws IOException {
    Map<Path, String> descriptions = new TreeMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.toList()) {
        int hash = Files.isDirectory(file) ? 0 : Arrays.hashCode(Files.readAllBytes(file));
        descriptions.put(
            file, Files.readAttributes(file, "unix:ino,ctime,lastModifiedTime") + " " + hash);
      }
    }
    return descriptions;
  }
}
