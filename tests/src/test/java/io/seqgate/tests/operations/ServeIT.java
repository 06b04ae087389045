package io.seqgate.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ServeIT {
  private static void assertCommandFails(
      Command command, int expectedExitCode, String... expectedMessages) {
    ProcessResult result = command.run();
    assertThat(result.exitCode()).isEqualTo(expectedExitCode);
    assertThat(result.stdout()).isEmpty();
    assertThat(result.stderr()).contains(expectedMessages).doesNotContain("Exception", "\tat ");
  }

  @Test
  void serveCreatesDefaultStoreAndCleanStopLeavesNoGap() throws IOException {
    Path home = TempResources.createDirectory("home");
    Endpoint node = Endpoint.of(TempResources.allocatePort(), "seqgate");
    Command serve =
        SeqgateNode.newCommand("serve", "--listen", node.getAddress())
            .withEnvironment("XDG_DATA_HOME", home);

    for (long expected = 1; expected <= 2; expected++) {
      try (RunningProcess running = serve.start().awaitPort(node.getHost(), node.getPort());
          SqlConnection sql = node.connect()) {
        sql.execute("CREATE SEQUENCE IF NOT EXISTS orders");
        assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(expected);

        running.sendSignal("TERM");
        ProcessResult result = running.awaitExit().assertSuccess();

        assertThat(result.stdout())
            .matches("Seqgate \\S+ is ready: psql -h 127.0.0.1 -p " + node.getPort() + "\n");
        assertThat(result.stderr()).doesNotContain("WARN", "ERROR");
        assertThat(sql.expectFailure("SELECT 1").getSqlState()).isEqualTo("57P01");
      }
    }
    assertThat(Files.getPosixFilePermissions(home.resolve("seqgate")))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  @Test
  void serveWithUninitializedDirectoryFails() {
    Path missingDirectory = TempResources.createDirectory("typo").resolve("data");

    assertCommandFails(
        SeqgateNode.newCommand("serve").withEnvironment("SEQGATE_DATA", missingDirectory),
        1,
        missingDirectory.toString(),
        "init");
    assertThat(missingDirectory).doesNotExist();
  }

  @Test
  void serveWithSettingsFileThatLacksDataFails() {
    Path home = TempResources.createDirectory("home");
    Path file = TempResources.createFile("seqgate.yaml", "");
    Command serve =
        SeqgateNode.newCommand("serve", "--listen", "127.0.0.1:0", "--config", file)
            .withEnvironment("XDG_DATA_HOME", home);

    assertCommandFails(serve, 1, file.toString(), "data: DIR");
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void serveWithPortOrDirectoryInUseFailsWithoutAffectingOwner() {
    SeqgateNode running = SeqgateNode.getShared();
    String freeAddress = "127.0.0.1:" + TempResources.allocatePort();

    assertCommandFails(
        SeqgateNode.newCommand("serve", "--listen", running.getAddress()),
        1,
        running.getAddress(),
        "in use");
    assertCommandFails(
        SeqgateNode.newCommand("serve", "--data", running.getDirectory(), "--listen", freeAddress),
        1,
        "in use");
    assertCommandFails(
        SeqgateNode.newCommand("init", "--data", running.getDirectory()),
        1,
        running.getDirectory().toString());
    running.execute("CREATE SEQUENCE undisturbed; SELECT nextval('undisturbed')");
  }

  @Test
  void serveWithCorruptLogFailsWithoutModifyingIt() throws IOException {
    SeqgateNode node = SeqgateNode.init("--block-size", 1).start();
    node.execute("CREATE SEQUENCE orders; SELECT nextval('orders')");
    node.kill();
    Path segment;
    try (Stream<Path> files = Files.walk(node.getDirectory())) {
      segment =
          files
              .filter(file -> file.getFileName().toString().startsWith("log_"))
              .findAny()
              .orElseThrow();
    }
    byte[] validBytes = Files.readAllBytes(segment);
    byte[] corruptBytes = validBytes.clone();
    corruptBytes[20] ^= 1;
    Files.write(segment, corruptBytes);

    assertCommandFails(
        SeqgateNode.newCommand(
            "serve", "--data", node.getDirectory(), "--listen", node.getAddress()),
        1,
        segment.toString());

    assertThat(segment).hasBinaryContent(corruptBytes);
    Files.write(segment, validBytes);
    try (node;
        SqlConnection sql = node.start().connect()) {
      assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(2);
    }
  }

  @Test
  void setFirstPasswordAsOrdinaryRoleFails() {
    try (SqlConnection sql = SeqgateNode.getShared().connect()) {
      sql.execute("BEGIN; CREATE ROLE eager LOGIN; SET ROLE eager");

      assertThat(sql.expectFailure("ALTER ROLE eager PASSWORD 'x'").getSqlState())
          .isEqualTo("55000");
    }
  }

  @Test
  void idleSessionTimeoutTerminatesSession() {
    try (SqlConnection idle = SeqgateNode.getShared().connect();
        SqlConnection watcher = SeqgateNode.getShared().connect()) {
      long pid = idle.queryLong("SELECT pg_backend_pid()");
      idle.execute("SET idle_session_timeout = 50");

      Poller.waitUntil(
          "the session has ended",
          () -> watcher.queryRows("SELECT 1 FROM pg_stat_activity WHERE pid = ?", pid).isEmpty());

      assertThat(idle.expectFailure("SELECT 1").getSqlState()).isEqualTo("57P05");
    }
  }

  @Test
  void statusWithoutPrivilegeHidesSequenceUsage() {
    try (SeqgateNode node = SeqgateNode.init().start()) {
      node.execute(
          """
          CREATE SEQUENCE spent MAXVALUE 2; SELECT setval('spent', 2);
          CREATE USER admin SUPERUSER PASSWORD 'admin'; CREATE USER clerk PASSWORD 'clerk'\
          """);
      Command status =
          SeqgateNode.newCommand(
              "status", "--url", "postgresql://clerk:clerk@" + node.getAddress());

      assertThat(status.runAndGetOutput()).containsPattern("public.spent +bigint +- +default +-\n");
      assertThat(status.withArguments("--json").runAndGetOutput())
          .contains("\"percent_used\" : null");
    }
  }

  @Test
  void serveWithUnsafeOrInvalidOptionsFails() {
    String wildcardAddress = "0.0.0.0:" + TempResources.allocatePort();
    Path file = TempResources.createFile("seqgate.yaml", "threads: 2\nlisen: x\n");

    assertCommandFails(
        SeqgateNode.newCommand("serve", "--listen", wildcardAddress), 1, "needs TLS");
    assertCommandFails(
        SeqgateNode.newCommand("serve", "--listen", wildcardAddress, "--recover-access"),
        1,
        "loopback");
    assertCommandFails(SeqgateNode.newCommand("serve", "--config", file), 1, "line 2", "\"lisen\"");
    assertCommandFails(SeqgateNode.newCommand("serve", "--listen", "7432"), 2, "HOST:PORT");
    assertCommandFails(SeqgateNode.newCommand("serf"), 2, "serve");
  }

  @Test
  void recoverAccessAllowsPasswordResetOnLoopback() {
    try (SeqgateNode node = SeqgateNode.init("--block-size", 1).start()) {
      node.execute("CREATE ROLE admin SUPERUSER LOGIN PASSWORD 'forgotten'");
      assertThatThrownBy(() -> node.connect("user=admin", "password=new"))
          .hasMessageContaining("password");

      node.withFlags("--recover-access").restart().execute("ALTER ROLE admin PASSWORD 'new'");
      assertThat(node.readOutput()).contains("WARN");

      try (SqlConnection sql = node.withFlags().restart().connect("user=admin", "password=new")) {
        assertThat(sql.queryString("SHOW seqgate.block_size")).isEqualTo("1");
      }
      assertThatThrownBy(() -> node.connect()).hasMessageContaining("password");
    }
  }
}
