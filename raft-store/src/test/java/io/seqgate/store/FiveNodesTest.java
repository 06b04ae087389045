package io.seqgate.store;

import static io.seqgate.store.TestStores.allocateValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.seqgate.store.api.Cluster;
import io.seqgate.store.storage.Checkpoint;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs five nodes on real Ratis, gRPC and LMDB in one process, so their digests can be compared.
 */
class FiveNodesTest {
  private static final List<String> NODE_NAMES = List.of("n1", "n2", "n3", "n4", "n5");
  private static final int CHECKPOINT_ENTRIES = 50;

  @TempDir Path root;
  private final Map<String, RaftStore> nodes = new TreeMap<>();

  @AfterEach
  void closeNodes() {
    nodes.values().stream()
        .map(node -> new Thread(node::close))
        .peek(Thread::start)
        .toList()
        .forEach(FiveNodesTest::joinThread);
  }

  @Test
  void replicasConvergeThroughLogAndSnapshot() throws IOException {
    String peers = TestStores.newPeerListOnFreePorts(NODE_NAMES);
    NODE_NAMES.forEach(
        name -> RaftStore.init(root.resolve(name), new InitOptions(name, peers, null, 0)));

    NODE_NAMES.forEach(this::startNode);
    nodes.values().forEach(node -> node.getStore().ensureReady().join());
    List.of("n4", "n5").forEach(name -> nodes.remove(name).close());
    TestStores.createSequence(
        nodes.get("n1"), "invoices", Map.of("comment", "x".repeat(2_000_000)));
    startNode("n4");
    assertThat(allocateValues(nodes.get("n4"), "invoices", 10)).isEqualTo(10);
    nodes.remove("n4").close();
    assertThat(allocateValues(nodes.get("n2"), "invoices", 600)).isEqualTo(610);

    startNode("n4");
    startNode("n5");
    assertThat(allocateValues(nodes.get("n4"), "invoices", 1)).isEqualTo(611);
    assertThat(allocateValues(nodes.get("n5"), "invoices", 1)).isEqualTo(612);
    assertThat(root.resolve("n5/transfers/out"))
        .as("snapshot directory, created by an install")
        .exists();

    nodes.get("n1").getCluster().transferLeadership("n5").join();
    assertThat(nodes.get("n2").getCluster().listMembers().join())
        .filteredOn(member -> member.role() == Cluster.Role.LEADER)
        .extracting(Cluster.Member::node)
        .containsExactly("n5");
    allocateValues(nodes.get("n3"), "invoices", CHECKPOINT_ENTRIES);

    List<Checkpoint> checkpoints =
        await()
            .atMost(Duration.ofMinutes(1))
            .until(
                () -> nodes.values().stream().map(RaftStore::getCheckpoint).toList(),
                all -> all.stream().map(Checkpoint::index).distinct().count() == 1);
    assertThat(checkpoints)
        .extracting(Checkpoint::digest)
        .containsOnly(checkpoints.getFirst().digest());
  }

  private void startNode(String name) {
    nodes.put(name, TestStores.open(root.resolve(name), CHECKPOINT_ENTRIES));
  }

  private static void joinThread(Thread thread) {
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
