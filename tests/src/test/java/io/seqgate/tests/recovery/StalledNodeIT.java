package io.seqgate.tests.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A node that was paused, or that needs a snapshot, serves again. */
@Tag("slow")
class StalledNodeIT {
  @Test
  void pausedSingleNodeSkipsNoValue() throws InterruptedException {
    try (SeqgateNode node = SeqgateNode.init().start();
        SqlConnection sql = node.connect()) {
      sql.execute("CREATE SEQUENCE orders BLOCK SIZE 1000");
      sql.execute("SELECT nextval('orders')"); // The creating transaction would reserve no block.
      node.pause();
      Thread.sleep(Duration.ofSeconds(2));
      node.resume();
      // Ratis's pause monitor needs up to half a second to react.
      Thread.sleep(Duration.ofSeconds(1));

      assertThat(sql.queryRow("SELECT next_nonce('n'), nextval('orders')"))
          .containsExactly("1", "2");
      assertThat(sql.queryRows("SELECT * FROM seqgate.gaps")).isEmpty();
    }
  }

  @Test
  void majorityServesAfterSnapshotFailsOnSenderAndOnReceiver() throws IOException {
    try (TestCluster cluster = TestCluster.init(3, "--block-size", 1)) {
      cluster
          .listNodes()
          .forEach(node -> node.withFlags("--checkpoint-entries", 50, "--lease", "1s"));
      SeqgateNode leader = cluster.start().awaitLeader();
      List<SeqgateNode> followers = cluster.listFollowers();
      SeqgateNode lagging = followers.getFirst();
      lagging.kill();
      try (SqlConnection sql = leader.connect()) {
        for (int i = 0; i < 300; i++) {
          sql.execute("SELECT next_nonce('n')");
        }
      }
      followers.getLast().kill();

      Path exportBlocker = blockDirectory(leader, "out");
      lagging.start();
      Poller.waitUntil(
          "the export has failed", () -> leader.readOutput().contains("annot export a snapshot"));
      assertThat(leader.readOutput()).doesNotContain("Halting");

      blockDirectory(lagging, "in");
      Files.delete(exportBlocker);
      ProcessResult halted = lagging.getProcess().awaitExit();
      assertThat(halted.stderr()).contains("cannot write the leader's snapshot");
      assertThat(halted.exitCode()).isEqualTo(74);

      lagging.start();
      Poller.waitUntil(
          "the snapshot is installed",
          () -> lagging.readOutput().contains("from the leader's snapshot"));
      try (SqlConnection sql = lagging.connect()) {
        assertThat(sql.queryLong("SELECT next_nonce('n')")).isEqualTo(301);
      }
    }
  }

  /** Puts a file where the node needs a directory, so that its writes there fail. */
  private static Path blockDirectory(SeqgateNode node, String name) throws IOException {
    return Files.createFile(
        Files.createDirectories(node.getDirectory().resolve("transfers")).resolve(name));
  }
}
