package io.seqgate.tests.cluster;

import static io.seqgate.tests.cluster.ClusterTestSupport.allocateAddress;
import static io.seqgate.tests.cluster.ClusterTestSupport.awaitAvailable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.storage.TestDirectories;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A majority that runs serves, and a node that does not serve says why. */
@Tag("slow")
class LivenessIT {
  @Test
  void followerReturningOnAnotherIpAddressServes() throws IOException {
    Path hosts = TempResources.createFile("hosts", formatHosts("127.0.0.1"));
    String options = SeqgateNode.getJavaOptions() + " -Djdk.net.hosts.file=" + hosts;
    String peers =
        "n1=%s,n2=%s,n3=moving-host:%d"
            .formatted(allocateAddress(), allocateAddress(), TempResources.allocatePort());
    try (SeqgateNode n1 = SeqgateNode.init("--node", "n1", "--peers", peers);
        SeqgateNode n2 = SeqgateNode.init("--node", "n2", "--peers", peers);
        SeqgateNode n3 = SeqgateNode.init("--node", "n3", "--peers", peers);
        SeqgateNode moved = SeqgateNode.fromDirectory(n3.getDirectory().resolveSibling("moved"))) {
      List.of(n1, n2, n3)
          .forEach(node -> node.withEnvironment("SEQGATE_JAVA_OPTS", options).launch());
      List.of(n1, n2, n3).forEach(ClusterTestSupport::awaitAvailable);
      n1.execute("CREATE SEQUENCE orders");
      n1.execute("SELECT seqgate.transfer_leader('n1')");

      // The paused process keeps its sockets open and never responds, as if packets were dropped.
      n3.pause();
      Command.of("cp", "-a", n3.getDirectory(), moved.getDirectory()).runAndGetOutput();
      TestDirectories.simulateBlockLevelCopy(moved.getDirectory());
      Files.writeString(hosts, formatHosts("127.0.0.2"));
      awaitAvailable(moved.withEnvironment("SEQGATE_JAVA_OPTS", options).start());

      try (SqlConnection sql = moved.connect()) {
        assertThat(sql.queryLong("SELECT nextval('orders')")).isOne();
      }
    }
  }

  @Test
  void removalThatCouldStrandMajorityNeedsForceAndOutageIsExplained() {
    String address = allocateAddress();
    try (TestCluster cluster = TestCluster.init(3)) {
      // With n3 down, a short pause of a busy machine would otherwise interrupt the changes.
      cluster.listNodes().forEach(node -> node.withFlags("--lease", "2s"));
      cluster.start().listNodes().forEach(ClusterTestSupport::awaitAvailable);
      SeqgateNode n2 = cluster.getNode("n2");
      SeqgateNode n4 = SeqgateNode.init("--node", "n4", "--join", address).start();
      cluster.addNode("n4", n4);
      cluster.getNode("n3").stop();
      n2.execute("SELECT seqgate.add_node('n4', '%s')".formatted(address));

      n2.execute("SELECT seqgate.transfer_leader('n2')");

      Command remove = SeqgateNode.newCommand("cluster", "remove", "n1", "--url", n2.getUrl());
      assertThat(remove.run().stderr()).contains("n3 missed the last membership change", "force");
      remove.withArguments("--force").runAndGetOutput();

      n2.kill();
      Poller.waitUntil(
          "n4 logs its outage", () -> n4.readOutput().contains("is not serving: no leader"));
      assertThatThrownBy(() -> n4.execute("SELECT 1"))
          .hasMessageContainingAll("no leader is elected", "n2 at 127.0.0.1", "cannot be reached");
    }
  }

  private static String formatHosts(String movingHostAddress) {
    return "127.0.0.1 localhost\n" + movingHostAddress + " moving-host\n";
  }
}
