package io.seqgate.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Injects each fault in turn into one shared three-node cluster, with clients on every node. */
@Tag("slow")
class FailoverIT {
  private static final int CHECKPOINT_ENTRIES = 100;

  private static TestCluster cluster;
  private SeqgateNode leader;
  private List<SeqgateNode> followers;

  @BeforeAll
  static void initCluster() {
    cluster = TestCluster.init(3);
    cluster.listNodes().forEach(node -> node.withFlags("--checkpoint-entries", CHECKPOINT_ENTRIES));
  }

  @AfterAll
  static void closeCluster() {
    cluster.close();
  }

  @BeforeEach
  void restartStoppedNodes() {
    cluster.start();
    cluster.listNodes().forEach(ClusterTestSupport::awaitAvailable);
    leader = cluster.awaitLeader();
    followers = cluster.listNodes().stream().filter(node -> !node.equals(leader)).toList();
  }

  @Test
  void killLeaderCausesNoErrorsOnFollowers() {
    try (BackgroundLoad traffic = new BackgroundLoad(cluster.listNodes())) {
      traffic.terminateNode(leader, leader::kill);
      traffic.awaitProgress(followers);
      leader.start();
      traffic.awaitProgress(cluster.listNodes());
      assertThat(traffic.stopAndVerify(leader)).as("gaps").isNotEmpty();
    }
  }

  @Test
  void resumePausedNodeServesNoStaleValues() {
    try (BackgroundLoad traffic = new BackgroundLoad(cluster.listNodes())) {
      for (SeqgateNode paused : List.of(leader, followers.get(0), followers.get(1))) {
        paused.pause();
        try {
          traffic.awaitProgress(
              cluster.listNodes().stream().filter(node -> !node.equals(paused)).toList());
        } finally {
          paused.resume();
        }
        traffic.awaitProgress(cluster.listNodes());
      }
      traffic.stopAndVerify(leader);
    }
  }

  @Test
  void followerBehindPurgedLogInstallsSnapshotAndCanLead() {
    SeqgateNode laggingNode = followers.get(0);
    try (BackgroundLoad traffic = new BackgroundLoad(cluster.listNodes())) {
      traffic.terminateNode(laggingNode, laggingNode::kill);
      traffic.awaitProgress(List.of(leader, followers.get(1)), 5 * CHECKPOINT_ENTRIES);
      laggingNode.start();
      traffic.awaitProgress(cluster.listNodes());
      assertThat(laggingNode.readOutput()).contains("from the leader's snapshot");

      // The installed snapshot and the log that follows it must survive a crash.
      traffic.terminateNode(laggingNode, laggingNode::kill);
      laggingNode.start();
      traffic.awaitProgress(cluster.listNodes());
      transferLeader(laggingNode);
      traffic.awaitProgress(cluster.listNodes());
      traffic.stopAndVerify(laggingNode);
    }
  }

  @Test
  void leadershipTransferAndRollingRestartLeaveNoGaps() {
    try (BackgroundLoad traffic = new BackgroundLoad(cluster.listNodes())) {
      for (SeqgateNode node : cluster.listNodes()) {
        transferLeader(node);
        traffic.awaitProgress(cluster.listNodes());
        traffic.terminateNode(node, () -> node.stop().assertSuccess());
        node.start();
        traffic.awaitProgress(cluster.listNodes());
      }
      assertThat(traffic.stopAndVerify(leader)).as("gaps").isEmpty();
    }
  }

  @Test
  void nextvalWithoutQuorumFailsUntilQuorumReturns() {
    try (SqlConnection sql = leader.connect()) {
      sql.execute("CREATE SEQUENCE quorum BLOCK SIZE 1");
      assertThat(sql.queryLong("SELECT nextval('quorum', 'first')")).isEqualTo(1);
      followers.forEach(SeqgateNode::kill);

      assertThat(sql.expectFailure("SELECT nextval('quorum', 'second')").getSqlState())
          .isIn("57P03", "40003");

      followers.get(0).start();
      Poller.waitUntil(
          "service returns", () -> sql.queryLong("SELECT nextval('quorum', 'first')") == 1);
      assertThat(sql.queryLong("SELECT nextval('quorum', 'second')")).isEqualTo(2);
      assertThat(sql.queryLong("SELECT nextval('quorum')")).isEqualTo(3);
    }
  }

  @Test
  void changeOnAnyNodeIsImmediatelyVisibleOnAllNodes() {
    List<SqlConnection> sessions = cluster.listNodes().stream().map(SeqgateNode::connect).toList();
    for (int iteration = 0; iteration < 30; iteration++) {
      SqlConnection writer = sessions.get(iteration % 3);
      writer.execute("CREATE SEQUENCE changing " + (iteration % 2 == 0 ? "NO ORDER" : ""));
      sessions.forEach(sql -> assertThat(sql.queryLong("SELECT nextval('changing')")).isPositive());
      writer.execute("SELECT setval('changing', 1000000000)");
      for (SqlConnection sql : sessions) {
        assertThat(sql.queryLong("SELECT nextval('changing')")).isGreaterThan(1_000_000_000);
      }
      writer.execute("DROP SEQUENCE changing");
      for (SqlConnection sql : sessions) {
        assertThat(sql.expectFailure("SELECT nextval('changing')").getSqlState())
            .isEqualTo("42P01");
      }
    }
    sessions.forEach(SqlConnection::close);
  }

  @Test
  void nextvalWithNoOrderUsesSeparateBlockPerNode() {
    leader.execute("CREATE SEQUENCE events NO ORDER BLOCK SIZE 100");
    try (SqlConnection first = followers.get(0).connect();
        SqlConnection second = followers.get(1).connect()) {
      long firstValue = first.queryLong("SELECT nextval('events')");
      assertThat(second.queryLong("SELECT nextval('events')"))
          .isGreaterThanOrEqualTo(firstValue + 100);
      assertThat(first.queryLong("SELECT nextval('events')")).isEqualTo(firstValue + 1);
    }
  }

  @Test
  void commitAfterLeaderLossFailsWithoutEffect() {
    try (SqlConnection sql = followers.get(0).connect()) {
      assertThat(sql.queryLong("SELECT next_nonce('held')")).isEqualTo(1);
      sql.execute("BEGIN");
      assertThat(sql.queryLong("SELECT next_nonce('held')")).isEqualTo(2);
      leader.kill();
      assertThat(sql.expectFailure("COMMIT").getSqlState()).isEqualTo("40001");
      assertThat(sql.queryLong("SELECT next_nonce('held')")).isEqualTo(2);
    }
  }

  private void transferLeader(SeqgateNode newLeader) {
    try (SqlConnection sql = newLeader.connect()) {
      sql.execute("SELECT seqgate.transfer_leader(?)", cluster.getNodeName(newLeader));
      assertThat(sql.queryStrings("SELECT node FROM seqgate.nodes WHERE role = 'leader'"))
          .containsExactly(cluster.getNodeName(newLeader));
    }
  }
}
