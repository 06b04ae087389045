package io.seqgate.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.storage.TestDirectories;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Members whose directories were reverted, cloned or wiped in ways that only peers can detect. */
@Tag("slow")
class ReplacedDirectoryIT {
  private TestCluster cluster;
  private SeqgateNode leader;
  private SeqgateNode follower;
  private SeqgateNode otherFollower;

  @BeforeEach
  void startCluster() {
    cluster = TestCluster.init(3, "--block-size", 1).start();
    cluster.listNodes().forEach(ClusterTestSupport::awaitAvailable);
    leader = cluster.awaitLeader();
    follower = cluster.listFollowers().getFirst();
    otherFollower = cluster.listFollowers().getLast();
    leader.execute("CREATE SEQUENCE orders");
  }

  @AfterEach
  void killCluster() {
    cluster.close();
  }

  @Test
  void revertedFollowerIsRejectedByLaggingPeerAfterLeaderIsLost() {
    Path snapshot = takeSnapshot(follower);
    follower.restart();
    String name = cluster.getNodeName(follower);
    // The lagging peer can reject only a node that it has met since the snapshot.
    Poller.waitUntil(
        "the followers have met",
        () -> {
          otherFollower.execute("SELECT seqgate.transfer_leader('%s')".formatted(name));
          return true;
        });
    otherFollower.kill();
    assertThat(allocateValue(leader)).isOne();
    leader.kill();
    follower.kill();
    TempResources.deleteRecursively(follower.getDirectory());
    Command.of("mv", snapshot, follower.getDirectory()).runAndGetOutput();

    otherFollower.start();
    assertThat(follower.launchAndAwaitRejection().stderr())
        .contains("reverted or cloned", "\n  seqgate cluster remove " + name + "\n");
    awaitOutput(otherFollower, "Rejected " + name);

    otherFollower.kill();
    assertThat(follower.launchAndAwaitRejection().stderr()).contains("reverted or cloned");
    List.of(leader, otherFollower).forEach(SeqgateNode::launch);
    ClusterTestSupport.awaitAvailable(otherFollower);
    assertThat(allocateValue(otherFollower)).isEqualTo(2);
  }

  @Test
  void cloneOnAnotherAddressIsRejectedAndOriginalKeepsServing() throws IOException {
    Path snapshot = takeSnapshot(follower);
    TestDirectories.changeListenAddress(snapshot, ClusterTestSupport.allocateAddress());

    try (SeqgateNode clone = SeqgateNode.fromDirectory(snapshot)) {
      clone.launch();
      Poller.waitUntil("the clone exits", () -> allocateValue(follower) > 0 && !clone.isAlive());
      ClusterTestSupport.assertStartupRejected(
          clone.getProcess().awaitExit(), "reverted or cloned", "delete this directory");
    }

    String expectedWarning = "Rejected " + cluster.getNodeName(follower);
    assertThat(leader.readOutput() + otherFollower.readOutput()).contains(expectedWarning);
    long previousValue = allocateValue(leader);
    assertThat(allocateValue(follower)).isEqualTo(previousValue + 1);
  }

  @Test
  void twoWipedMembersWaitForSurvivorAndAreRejected() {
    String peers;
    try (SqlConnection sql = leader.connect()) {
      peers =
          sql.queryRows("SELECT node, peer_address FROM seqgate.nodes").stream()
              .map(row -> String.join("=", row))
              .collect(Collectors.joining(","));
    }
    cluster.listNodes().forEach(SeqgateNode::kill);

    try (SeqgateNode n1 = SeqgateNode.init("--node", "n1", "--peers", peers, "--block-size", 1);
        SeqgateNode n2 = SeqgateNode.init("--node", "n2", "--peers", peers, "--block-size", 1)) {
      List<SeqgateNode> wipedNodes = List.of(n1, n2);
      wipedNodes.forEach(SeqgateNode::launch);
      for (SeqgateNode wiped : wipedNodes) {
        Poller.waitUntil(
            "the wiped members have met",
            () -> wiped.readOutput().matches("(?s).*(Waiting for n3:|The leader is now).*"));
        assertThat(wiped.readOutput()).doesNotContain("The leader is now");
      }

      SeqgateNode survivor = cluster.getNode("n3").start();
      for (SeqgateNode wiped : wipedNodes) {
        ClusterTestSupport.assertStartupRejected(
            wiped.getProcess().awaitExit(), "knows another data directory", "SURVIVOR_DIR");
      }
      assertThat(survivor.readOutput()).contains("Rejected n1", "Rejected n2");

      survivor.stop().assertSuccess();
      assertThat(n1.launchAndAwaitRejection().stderr()).contains("knows another data directory");
    }
  }

  /** Returns the equivalent of a block-level snapshot of a running node's disk. */
  private static Path takeSnapshot(SeqgateNode node) {
    Path snapshot = TempResources.createDirectory("snapshot").resolve("data");
    node.pause();
    Command.of("cp", "-a", node.getDirectory(), snapshot).runAndGetOutput();
    node.resume();
    TestDirectories.simulateBlockLevelCopy(snapshot);
    return snapshot;
  }

  private static void awaitOutput(SeqgateNode node, String expectedText) {
    Poller.waitUntil(expectedText, () -> node.readOutput().contains(expectedText));
  }

  private static long allocateValue(SeqgateNode node) {
    try (SqlConnection sql = node.connect()) {
      return sql.queryLong("SELECT nextval('orders')");
    }
  }
}
