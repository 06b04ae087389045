package io.seqgate.tests.cluster;

import static io.seqgate.tests.cluster.ClusterTestSupport.allocateAddress;
import static io.seqgate.tests.cluster.ClusterTestSupport.assertStartupRejected;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class PeerTlsIT {
  @Test
  void peerWithForeignCertificateIsRejected() throws IOException {
    String trustedPeers =
        "n1=" + allocateAddress() + ",n2=localhost:" + TempResources.allocatePort();
    String thirdPeer = "n3=" + allocateAddress();
    String peers = trustedPeers + "," + thirdPeer;
    Path clusterCertificates =
        generateCertificates(TempResources.createDirectory("ours"), trustedPeers);
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(clusterCertificates.resolve("n1.key"))))
        .isEqualTo("rw-------");

    // n3 trusts the cluster's certificate authority, but its own certificate is from a different
    // one.
    Path foreignCertificates =
        generateCertificates(TempResources.createDirectory("other"), thirdPeer);
    Files.copy(
        clusterCertificates.resolve("ca.crt"),
        foreignCertificates.resolve("ca.crt"),
        StandardCopyOption.REPLACE_EXISTING);

    try (SeqgateNode n1 =
            SeqgateNode.init("--node", "n1", "--peers", peers)
                .withFlags("--peer-tls", clusterCertificates);
        SeqgateNode n2 =
            SeqgateNode.init("--node", "n2", "--peers", peers)
                .withFlags("--peer-tls", clusterCertificates);
        SeqgateNode n3 =
            SeqgateNode.init("--node", "n3", "--peers", peers)
                .withFlags("--peer-tls", foreignCertificates)) {
      n1.launch();
      n3.launch();
      n2.start();
      Poller.waitUntil(
          "n3 is rejected by its peers", () -> n3.readOutput().contains("cannot be reached"));
      Poller.waitUntil("n1 has met n2", () -> n1.readOutput().contains("Waiting for n3:"));
      assertThat(n3.readOutput()).doesNotContain("The leader is now", "\tat ");
      assertThat(Files.readString(n1.getDirectory().resolve("identity")))
          .doesNotContainPattern("met=.*n3");
      n3.kill();

      assertStartupRejected(
          n3.withFlags("--peer-tls", clusterCertificates).launch().awaitExit(),
          "cannot read",
          "n3.crt");
      generateCertificates(clusterCertificates, peers);
      assertThat(callNextNonce(n3.start())).isOne();
      assertThat(callNextNonce(n2)).isEqualTo(2);
    }
  }

  @Test
  void serveWithNonLoopbackPeersRequiresTls() {
    // This is the node's own address, from a range reserved for documentation. Without the TLS
    // check, the node would only fail to bind it.
    String peers = "n1=192.0.2.1:7433";
    try (SeqgateNode node = SeqgateNode.init("--node", "n1", "--peers", peers)) {
      assertStartupRejected(
          node.launch().awaitExit(), "need mutual TLS", "seqgate cluster certificates");
    }
  }

  private static long callNextNonce(SeqgateNode node) {
    ClusterTestSupport.awaitAvailable(node);
    try (SqlConnection sql = node.connect()) {
      return sql.queryLong("SELECT next_nonce('over_tls')");
    }
  }

  private static Path generateCertificates(Path outputDirectory, String peers) {
    SeqgateNode.newCommand("cluster", "certificates", "--out", outputDirectory, "--peers", peers)
        .runAndGetOutput();
    return outputDirectory;
  }
}
