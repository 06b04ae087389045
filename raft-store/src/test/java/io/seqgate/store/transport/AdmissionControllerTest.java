package io.seqgate.store.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.InitOptions;
import io.seqgate.store.RaftStore;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.TestDirectories;
import io.seqgate.store.transport.HandshakeResponse.Verdict;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Orders the handshakes, kills and directory changes of three nodes, on real directories. */
class AdmissionControllerTest {
  private static final List<String> NAMES = List.of("n1", "n2", "n3");
  private static final String PEERS = "n1=localhost:1,n2=localhost:2,n3=localhost:3";

  @TempDir Path root;

  /** By directory name. */
  private final Map<String, HandshakeNode> nodes = new TreeMap<>();

  @BeforeEach
  void startNewNodes() throws IOException {
    for (String name : NAMES) {
      wipe(name);
    }
  }

  @AfterEach
  void killNodes() throws IOException {
    for (HandshakeNode node : nodes.values()) {
      node.close();
    }
  }

  @Test
  void clusterFormsOnlyWithAllMembersAndRestartsWithMajority() throws IOException {
    String derivedId = nodes.get("n1").getClusterId();
    exchangeHandshakes("n1", "n2");
    assertThat(nodes.values()).noneMatch(HandshakeNode::isAdmitted);

    String clusterId = formCluster();
    assertThat(clusterId).isNotEqualTo(derivedId);

    assertThat(restart("n1").isAdmitted()).isFalse();
    restart("n2");
    exchangeHandshakes("n1", "n2");
    assertThat(List.of(nodes.get("n1"), nodes.get("n2"))).allMatch(HandshakeNode::isAdmitted);

    startNewNodes();
    assertThat(formCluster()).isNotEqualTo(clusterId);
  }

  static IntStream listSeeds() {
    return IntStream.range(0, 12);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void majoritySufficesOnceAnyMemberIsAdmittedDespiteKills(int seed) throws IOException {
    String first = formUntilFirstAdmission(new Random(seed));
    String second = NAMES.get((NAMES.indexOf(first) + 1 + seed % 2) % 3);
    restart(first);
    restart(second);

    exchangeHandshakes(first, second);

    assertThat(nodes.get(first).isAdmitted()).isTrue();
    assertThat(nodes.get(second).isAdmitted()).isTrue();
    assertThat(formCluster()).isEqualTo(nodes.get(first).getClusterId());
  }

  /** The survivor may have been killed before it learned that the cluster had formed. */
  @ParameterizedTest
  @MethodSource("listSeeds")
  void wipedMajorityNeverFormsSecondCluster(int seed) throws IOException {
    formUntilFirstAdmission(new Random(seed));
    wipe("n1");
    wipe("n2");
    restart("n3");

    exchangeHandshakes("n1", "n2");
    assertThat(nodes.values()).noneMatch(HandshakeNode::isAdmitted);
    exchangeHandshakes("n1", "n2", "n3");

    assertThat(nodes.values()).noneMatch(HandshakeNode::isAdmitted);
    assertRejectedDurably("n1", "knows another data directory");
    assertRejectedDurably("n2", "knows another data directory");
    assertThat(nodes.get("n3").isRejected()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void memberRevertedToEarlierBootIsRejectedWhoeverConnects(boolean revertedSends)
      throws IOException {
    formCluster();
    takeSnapshot("n1", "snapshot");
    restart("n1");
    exchangeHandshakes("n1", "n2");
    HandshakeNode peer = restart("n2");

    HandshakeNode reverted = restart("snapshot");
    assertThat(revertedSends ? reverted.performHandshake(peer) : peer.performHandshake(reverted))
        .isEqualTo(revertedSends ? Verdict.SENDER_REVERTED : Verdict.RECEIVER_REVERTED);

    assertRejectedDurably("snapshot", "reverted or cloned");
    assertThat(peer.isRejected()).isFalse();
  }

  @Test
  void memberRevertedWithinItsRunIsRejectedByPeerThatAppliedNothing() throws IOException {
    formCluster();
    takeSnapshot("n1", "snapshot");
    nodes.get("n1").directory().getBootFile().saveProgress(100);
    nodes.get("n1").performHandshake(nodes.get("n2"));
    nodes.get("n2").directory().getBootFile().saveProgress(-1);
    restart("n2");

    restart("snapshot").performHandshake(nodes.get("n2"));

    assertRejectedDurably("snapshot", "reverted or cloned");
  }

  @Test
  void admittedMemberIsRejectedWhenPeerThatKnowsReturns() throws IOException {
    formCluster();
    takeSnapshot("n1", "snapshot");
    restart("n1");
    exchangeHandshakes("n1", "n2");
    restart("snapshot");
    exchangeHandshakes("snapshot", "n3");
    assertThat(nodes.get("snapshot").isAdmitted()).isTrue();

    nodes.get("n2").performHandshake(nodes.get("snapshot"));

    assertRejectedDurably("snapshot", "reverted or cloned");
  }

  @Test
  void memberThatCrashedBeforeMeetingPeersIsAccepted() throws IOException {
    formCluster();
    nodes.get("n1").directory().getBootFile().saveProgress(100);
    exchangeHandshakes("n1", "n2");
    for (int crashCount = 0; crashCount < 3; crashCount++) {
      restart("n1");
    }

    exchangeHandshakes("n1", "n2", "n3");

    assertThat(nodes.values()).allMatch(HandshakeNode::isAdmitted);
  }

  @Test
  void overtakenRequestOfKnownRunIsAccepted() throws IOException {
    formCluster();
    HandshakeRequest overtaken = HandshakeRequest.of(nodes.get("n1").directory(), "n2");
    nodes.get("n1").directory().getBootFile().saveProgress(100);
    exchangeHandshakes("n1", "n2");

    assertThat(overtaken.evaluate(nodes.get("n2").directory())).isEqualTo(Verdict.ACCEPTED);
  }

  @Test
  void requestDelayedUntilClusterHasFormedIsAccepted() throws IOException {
    exchangeHandshakes("n1", "n2");
    HandshakeRequest delayed = HandshakeRequest.of(nodes.get("n2").directory(), "n1");
    formCluster();

    assertThat(delayed.evaluate(nodes.get("n1").directory())).isEqualTo(Verdict.ACCEPTED);
  }

  @Test
  void cloneThatStartsFirstOnAnotherAddressDoesNotDisplaceOriginal() throws IOException {
    formCluster();
    takeSnapshot("n1", "clone");
    HandshakeNode clone = restart("clone");
    assertThat(clone.performHandshake(nodes.get("n2"))).isEqualTo(Verdict.SENDER_UNCONFIRMED);
    assertThat(clone.isAdmitted()).isFalse();

    restart("n1");
    exchangeHandshakes("n1", "n2");
    clone.performHandshake(nodes.get("n2"));

    assertThat(nodes.get("n1").isAdmitted()).isTrue();
    assertRejectedDurably("clone", "reverted or cloned");
  }

  @Test
  void memberIsRejectedAsForeignOnlyByMajority() throws IOException {
    formCluster();
    takeSnapshot("n1", "foreign");
    startNewNodes();
    formCluster();
    HandshakeNode foreign = restart("foreign");

    foreign.performHandshake(nodes.get("n2"));
    restart("n2").performHandshake(foreign);
    assertThat(nodes.values()).noneMatch(HandshakeNode::isRejected);
    foreign.performHandshake(nodes.get("n3"));

    assertRejectedDurably("foreign", "belongs to another cluster");
  }

  /** Takes random steps, which include kills and lost responses, and returns the admitted node. */
  private String formUntilFirstAdmission(Random random) throws IOException {
    while (true) {
      int index = random.nextInt(3);
      String name = NAMES.get(index);
      HandshakeNode node = nodes.get(name);
      HandshakeNode peer = nodes.get(NAMES.get((index + 1 + random.nextInt(2)) % 3));
      switch (random.nextInt(12)) {
        case 0 -> restart(name);
        case 1, 2 -> node.sendRequest(peer);
        case 3, 4, 5 -> node.saveAdmission();
        default -> node.performHandshake(peer);
      }
      assertThat(nodes.values()).noneMatch(HandshakeNode::isRejected);
      if (node.directory().getIdentity().admitted()) {
        return name;
      }
    }
  }

  /** Returns the cluster id. */
  private String formCluster() throws IOException {
    exchangeHandshakes("n1", "n2", "n3");
    String clusterId = nodes.get("n1").getClusterId();
    assertThat(NAMES.stream().map(nodes::get))
        .allMatch(node -> node.isAdmitted() && node.getClusterId().equals(clusterId));
    return clusterId;
  }

  private void exchangeHandshakes(String... names) throws IOException {
    for (int round = 0; round < 3; round++) {
      for (String sender : names) {
        for (String receiver : names) {
          if (!sender.equals(receiver)) {
            nodes.get(sender).performHandshake(nodes.get(receiver));
          }
        }
        nodes.get(sender).saveAdmission();
      }
    }
  }

  private HandshakeNode restart(String name) throws IOException {
    HandshakeNode previous = nodes.remove(name);
    if (previous != null) {
      previous.close();
    }
    nodes.put(name, HandshakeNode.start(root.resolve(name)));
    return nodes.get(name);
  }

  private void wipe(String name) throws IOException {
    DurableFiles.deleteRecursively(root.resolve(name));
    RaftStore.init(root.resolve(name), new InitOptions(name, PEERS, null, 0));
    restart(name);
  }

  private void takeSnapshot(String name, String snapshotName) throws IOException {
    Path snapshot = Files.createDirectory(root.resolve(snapshotName));
    for (String file : List.of("identity", "boot")) {
      Files.copy(root.resolve(name).resolve(file), snapshot.resolve(file));
    }
    TestDirectories.simulateBlockLevelCopy(snapshot);
  }

  private void assertRejectedDurably(String name, String expectedReason) {
    assertThat(nodes.get(name).controller().getRejection()).isDone();
    assertThatThrownBy(() -> restart(name)).hasMessageContainingAll("is rejected", expectedReason);
  }
}
