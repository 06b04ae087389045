package io.seqgate.tests.cluster;

import static io.seqgate.tests.cluster.ClusterTestSupport.allocateAddress;
import static io.seqgate.tests.cluster.ClusterTestSupport.assertStartupRejected;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class MembershipIT {
  @Test
  void addNodesAndRemoveInitialMemberLeavesNoGaps() {
    String secondAddress = allocateAddress();
    String thirdAddress = allocateAddress();
    try (SeqgateNode n1 = SeqgateNode.init().start();
        SeqgateNode n2 = SeqgateNode.init("--node", "n2", "--join", secondAddress);
        SeqgateNode n3 = SeqgateNode.init("--node", "n3", "--join", thirdAddress)) {
      n1.execute("CREATE SEQUENCE orders; SELECT reserve('orders', 41)");
      assertThat(newClusterCommand(n1, "add", "n2", secondAddress).run().stderr())
          .contains("--peer-address");
      n2.launch();
      n3.launch();
      n1.withFlags("--peer-address", allocateAddress()).restart();

      try (BackgroundLoad traffic = new BackgroundLoad(List.of(n1))) {
        assertThat(newClusterCommand(n1, "add", "n2", secondAddress).runAndGetOutput())
            .contains("n2 has caught up");
        traffic.addClients(n2);
        traffic.awaitProgress(List.of(n1, n2));
        newClusterCommand(n2, "add", "n3", thirdAddress).runAndGetOutput();
        traffic.addClients(n3);
        traffic.awaitProgress(List.of(n1, n2, n3));
        assertThat(newClusterCommand(n3, "status").runAndGetOutput())
            .containsPattern("n1 +leader +" + n1.getAddress())
            .containsPattern("n3 +follower +" + n3.getAddress() + " +" + thirdAddress);

        traffic.terminateNode(
            n1,
            () -> {
              newClusterCommand(n3, "remove", "n1").runAndGetOutput();
              assertThat(n1.getProcess().awaitExit().stderr()).contains("removed from the cluster");
            });
        traffic.awaitProgress(List.of(n2, n3));
        assertThat(traffic.stopAndVerify(n2)).as("gaps").isEmpty();
      }
      assertThat(newClusterCommand(n2, "transfer-leader", "n3").runAndGetOutput())
          .contains("n3 leads");
      try (SqlConnection sql = n3.connect()) {
        assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(42);
        assertThat(sql.queryStrings("SELECT node FROM seqgate.nodes")).containsExactly("n2", "n3");
      }
      assertThat(n3.readOutput())
          .contains("The members are now n2, n3", "The leader is now n3 (this node)");
      assertStartupRejected(n1.launch().awaitExit(), "removed from the cluster");
    }
  }

  @Test
  void wipedNodeIsRejectedAndReplacedUnderNewName() {
    try (TestCluster cluster = TestCluster.init(3).start();
        BackgroundLoad traffic = new BackgroundLoad(cluster.listNodes());
        SqlConnection sql = cluster.getNode("n1").connect()) {
      SeqgateNode lostNode = cluster.getNode("n3");
      List<SeqgateNode> survivors = List.of(cluster.getNode("n1"), cluster.getNode("n2"));
      List<List<String>> members = sql.queryRows("SELECT node, peer_address FROM seqgate.nodes");
      String peers =
          members.stream().map(row -> String.join("=", row)).collect(Collectors.joining(","));
      String address = members.get(2).get(1);
      traffic.terminateNode(lostNode, lostNode::close);

      try (SeqgateNode wiped = SeqgateNode.init("--node", "n3", "--peers", peers)) {
        assertStartupRejected(
            wiped.launch().awaitExit(),
            "knows another data directory",
            "seqgate cluster remove n3");
      }
      try (SeqgateNode foreign =
          SeqgateNode.init("--node", "n9", "--peers", peers + ",n9=" + allocateAddress())) {
        assertStartupRejected(foreign.launch().awaitExit(), "belongs to another cluster");
      }
      traffic.awaitProgress(survivors);

      assertThat(sql.expectFailure("SELECT seqgate.transfer_leader('n3')"))
          .hasMessageContaining("did not take over");
      assertThat(sql.expectFailure("SELECT seqgate.remove_node('n2')"))
          .hasMessageContaining("majority");
      assertThat(sql.expectFailure("SELECT seqgate.remove_node('n7')"))
          .hasMessageContaining("n1, n2, n3");
      assertThat(getAddNodeError(sql, "n3", allocateAddress())).contains("already a member");
      assertThat(getAddNodeError(sql, "n4", address)).contains("address of a member");
      assertThat(getAddNodeError(sql, "n4", "nowhere")).contains("HOST:PORT");
      sql.execute("SELECT seqgate.remove_node('n3')");
      assertThat(getAddNodeError(sql, "n3", address)).contains("never used again");

      SeqgateNode replacement = SeqgateNode.init("--node", "n4", "--join", address).start();
      cluster.addNode("n4", replacement);
      sql.execute("SELECT seqgate.add_node('n4', ?)", address);
      traffic.addClients(replacement);

      // The replacement must be a voter: without its vote there would be no majority.
      traffic.terminateNode(survivors.get(1), survivors.get(1)::kill);
      traffic.awaitProgress(List.of(survivors.get(0), replacement));

      traffic.stopAndVerify(replacement);
    }
  }

  private static String getAddNodeError(SqlConnection sql, String node, String address) {
    return sql.expectFailure("SELECT seqgate.add_node(?, ?)", node, address).getMessage();
  }

  private static Command newClusterCommand(
      SeqgateNode node, String subcommand, Object... arguments) {
    return SeqgateNode.newCommand("cluster", subcommand, "--url", node.getUrl())
        .withArguments(arguments);
  }
}
