package io.seqgate.gateway.cluster;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.store.storage.Membership;
import io.seqgate.store.storage.PeerAddress;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** {@code seqgate cluster certificates}. It never replaces a file. */
@Command(
    name = "certificates",
    description = {
      "Make the certificates for mutual TLS between peers.",
      "Run it again with the same directory to add a node under the same authority."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class CertificatesCommand implements Callable<Integer> {
  private static final int MAX_DAYS = 3650;

  @Spec private CommandSpec command;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The output directory.")
  private Path outputDirectory;

  @Option(
      names = "--peers",
      required = true,
      paramLabel = "NAME=HOST:PORT,...",
      description = "The nodes, as given to init.")
  private String peers;

  @Option(
      names = "--days",
      paramLabel = "N",
      description = "How long the nodes' certificates last. Default: ${DEFAULT-VALUE}")
  private int days = MAX_DAYS;

  @Override
  public Integer call() throws IOException, GeneralSecurityException {
    Map<String, String> nodes = Membership.parsePeers(peers);
    if (days < 1 || days > MAX_DAYS) {
      throw new ParameterException(command.commandLine(), "--days must be 1 to " + MAX_DAYS);
    }
    if (nodes.keySet().stream().anyMatch(CertificateAuthority.NAME::equalsIgnoreCase)) {
      throw new CommandException("a node cannot be named ca: the authority's files have that name");
    }
    Files.createDirectories(outputDirectory);
    CertificateAuthority authority = CertificateAuthority.loadOrCreate(outputDirectory);
    PrintWriter out = command.commandLine().getOut();
    for (Map.Entry<String, String> node : nodes.entrySet()) {
      String host = PeerAddress.parse(node.getValue()).host();
      boolean created = authority.issueCertificate(node.getKey(), host, Duration.ofDays(days));
      out.printf(
          created ? "Made %1$s.crt and %1$s.key%n" : "Kept %1$s.crt and %1$s.key%n", node.getKey());
    }
    out.printf(
        "Give each node ca.crt and its own two files from %s, and start it with --peer-tls DIR.%n"
            + "Keep ca.key off the nodes: whoever has it can join the cluster.%n",
        outputDirectory);
    return ExitCode.OK;
  }
}
