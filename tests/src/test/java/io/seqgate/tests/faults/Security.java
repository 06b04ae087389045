package io.seqgate.tests.faults;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The certificates and the password of a run with {@code --secure}; otherwise it does nothing. */
final class Security {
  private static final String PASSWORD = "soak";

  /** The name of the certificate that every node presents to clients. */
  private static final String SERVER = "server";

  private final boolean enabled;
  private final Path directory = TempResources.createDirectory("certificates");
  private final Path rootFile = directory.resolve("ca.crt");

  Security(boolean enabled) {
    this.enabled = enabled;
    issueCertificate(SERVER, Endpoint.LOOPBACK + ":1");
  }

  /** Issues the certificate of node {@code name}, and replaces any that it has. */
  void issueCertificate(String name, String address) {
    if (enabled) {
      TempResources.deleteRecursively(directory.resolve(name + ".crt"));
      TempResources.deleteRecursively(directory.resolve(name + ".key"));
      SeqgateNode.newCommand(
              "cluster", "certificates", "--out", directory, "--peers", name + "=" + address)
          .runAndGetOutput();
    }
  }

  void requirePassword(FaultTestCluster cluster) {
    if (enabled) {
      cluster.executeWithRetry(
          "CREATE USER %s SUPERUSER PASSWORD '%s'".formatted(Endpoint.DEFAULT_USER, PASSWORD));
    }
  }

  List<String> listServeFlags() {
    return enabled
        ? List.of(
            "--peer-tls=" + directory,
            "--tls-cert=" + directory.resolve(SERVER + ".crt"),
            "--tls-key=" + directory.resolve(SERVER + ".key"))
        : List.of();
  }

  String getJdbcParameters() {
    return enabled
        ? "sslmode=verify-full&sslrootcert=" + rootFile + "&password=" + PASSWORD
        : "sslmode=disable";
  }

  Map<String, String> getCommandEnvironment() {
    return enabled
        ? Map.of("PGSSLMODE", "verify-full", "PGSSLROOTCERT", "" + rootFile, "PGPASSWORD", PASSWORD)
        : Map.of();
  }
}
