package io.seqgate.tests.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.ProgramLocator;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;

class PackageIT {
  @Test
  void launcherRejectsOlderJava() throws IOException {
    Path javaHome = TempResources.createDirectory("java-21");
    Path java = Files.createDirectory(javaHome.resolve("bin")).resolve("java");
    Files.writeString(java, "#!/bin/sh\necho 'openjdk full version \"21.0.9+10\"' >&2\n");
    Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwx------"));

    ProcessResult result =
        SeqgateNode.newCommand("--version").withEnvironment("JAVA_HOME", javaHome).run();

    assertThat(result.exitCode()).isOne();
    assertThat(result.stderr()).contains("Java 25 or later is required", "version 21.0.9+10");
  }

  @Test
  void launcherRunsThroughSymlinkInPathWithSpaces() throws IOException {
    String javaHome = System.getProperty("java.home");
    String directoryName =
        SeqgateNode.newCommand("--version").runAndGetOutput().strip().replace(' ', '-');
    Path installDirectory =
        Files.createDirectory(TempResources.createDirectory("package").resolve("with some spaces"));
    Path archive = ProgramLocator.CHECKOUT.resolve("gateway/target/" + directoryName + ".tar.gz");
    Command.of("tar", "-xzf", archive, "-C", installDirectory).runAndGetOutput();
    assertThat(installDirectory.toFile().list()).containsExactly(directoryName);
    Path link =
        Files.createSymbolicLink(
            installDirectory.resolve("link"), Path.of(directoryName, "bin/seqgate"));
    Endpoint node = Endpoint.of(TempResources.allocatePort(), "seqgate");

    Command init = Command.of(link, "init", "--data", "my data");
    assertThat(
            init.withWorkingDirectory(installDirectory)
                .withEnvironment("JAVA_HOME", javaHome)
                .run()
                .assertSuccess()
                .stderr())
        .isEmpty();
    Path deploy = installDirectory.resolve(directoryName).resolve("deploy");
    assertThat(deploy.toFile().list()).contains("Dockerfile", "alerts.yaml", "seqgate.service");
    // The packaged configuration must be valid, but the test must not use its data directory or
    // ports.
    Command serve =
        Command.of(link, "serve", "--config", deploy.resolve("seqgate.yaml"), "--data", "my data")
            .withArguments(
                "--listen",
                node.getAddress(),
                "--http",
                "127.0.0.1:" + TempResources.allocatePort());
    try (RunningProcess process =
        serve
            .withWorkingDirectory(installDirectory)
            .withEnvironment("JAVA_HOME", javaHome)
            .start()) {
      process.awaitPort(node.getHost(), node.getPort());
      try (SqlConnection sql = node.connect()) {
        sql.execute("CREATE SEQUENCE orders");
        assertThat(sql.queryLong("SELECT nextval('orders')")).isOne();
        assertThat(sql.queryRow("SELECT * FROM reserve('orders', 50)"))
            .containsExactly("2", "51", "50");
      }
      process.sendSignal("TERM");
      ProcessResult result = process.awaitExit().assertSuccess();

      assertThat(result.stdout()).hasLineCount(1);
      assertThat(result.stderr().lines()).allMatch(line -> line.contains(" INFO "));
    }
  }
}
