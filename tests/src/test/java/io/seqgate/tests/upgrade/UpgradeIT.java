package io.seqgate.tests.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.tests.cluster.BackgroundLoad;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs the released commit together with this build. */
@Tag("interop")
class UpgradeIT {
  private static final int CHECKPOINT_ENTRIES = 100;
  private static final Path CURRENT = SeqgateNode.LAUNCHER;

  private static Path released;

  @BeforeAll
  static void buildReleasedCommit() {
    released = ReleasedBuild.build();
  }

  @Test
  void rollingUpgradeUnderLoadRepeatsAndLosesNoValue() {
    try (TestCluster cluster = TestCluster.initWith(released, 3)) {
      cluster
          .listNodes()
          .forEach(node -> node.withFlags("--checkpoint-entries", CHECKPOINT_ENTRIES));
      SeqgateNode third = cluster.start().awaitLeader();
      SeqgateNode first = cluster.listFollowers().getFirst();
      SeqgateNode second = cluster.listFollowers().getLast();
      String clusterLine = readIdentityLine(first, "cluster=");
      try (BackgroundLoad traffic = new BackgroundLoad(cluster.listNodes())) {
        // A released leader replicates and sends a snapshot to an upgraded follower.
        restartBehindLog(cluster, traffic, first, CURRENT);

        // An upgraded leader does the same for a released follower. Each transfer is requested
        // through a node of another release than the leader's.
        transferLeader(cluster, first, first);
        restartBehindLog(cluster, traffic, second, released);
        transferLeader(cluster, second, third);

        // While a released node is a member, an upgraded one can be rolled back. Neither its own
        // boot file nor a peer that saw its earlier run rejects its second upgrade.
        restart(cluster, traffic, second, CURRENT);
        restart(cluster, traffic, first, released);
        restart(cluster, traffic, first, CURRENT);
        transferLeader(cluster, second, first);
        traffic.awaitProgress(cluster.listNodes(), CHECKPOINT_ENTRIES);
        assertThat(cluster.listNodes())
            .allMatch(node -> hasFormatVersion(node, FormatVersion.INITIAL));

        restart(cluster, traffic, third, CURRENT);
        Poller.waitUntil(
            "every node has the latest format version",
            () ->
                cluster.listNodes().stream()
                    .allMatch(node -> hasFormatVersion(node, FormatVersion.LATEST)));
        // A leader that has just sent a snapshot keeps the log after it, and this one has sent
        // none.
        transferLeader(cluster, third, third);
        restartBehindLog(cluster, traffic, cluster.listFollowers().getFirst(), CURRENT);

        traffic.stopAndVerify(first);
        assertThat(cluster.listNodes())
            .allMatch(node -> readIdentityLine(node, "cluster=").equals(clusterLine));
      }
    }
  }

  @Test
  void releasedBuildRejectsUpgradedDirectoryByVersion() {
    try (SeqgateNode node = SeqgateNode.initWith(released).start()) {
      node.execute("CREATE SEQUENCE orders; SELECT nextval('orders')");
      node.setLauncher(CURRENT).restart().execute("SELECT nextval('orders')");
      Poller.waitUntil(
          "the format version rises", () -> hasFormatVersion(node, FormatVersion.LATEST));
      node.kill();

      ProcessResult outcome = node.setLauncher(released).launch().awaitExit();

      assertThat(outcome.exitCode()).isOne();
      assertThat(outcome.stderr()).contains("has format " + FormatVersion.LATEST, "newer version");
    }
  }

  @Test
  void upgradedStoreRejectsReleasedNodeByVersion() {
    String joiningAddress = Endpoint.LOOPBACK + ":" + TempResources.allocatePort();
    String peerAddress = Endpoint.LOOPBACK + ":" + TempResources.allocatePort();
    try (SeqgateNode leader = SeqgateNode.init().withFlags("--peer-address", peerAddress).start();
        SeqgateNode joining =
            SeqgateNode.initWith(released, "--node", "n2", "--join", joiningAddress);
        SqlConnection sql = leader.connect()) {
      joining.start();
      Poller.waitUntil(
          "the format version rises", () -> hasFormatVersion(leader, FormatVersion.LATEST));

      assertThat(sql.expectFailure("SELECT seqgate.add_node('n2', ?)", joiningAddress))
          .hasMessageContainingAll("n2", "format version");
      assertThat(sql.queryStrings("SELECT node FROM seqgate.nodes")).containsExactly("n1");
    }
  }

  @Test
  void backupCommandOfEachReleaseReadsNodeOfOther() {
    try (SeqgateNode node = SeqgateNode.initWith(released).start()) {
      node.execute("CREATE SEQUENCE orders; SELECT setval('orders', 41)");
      assertBackupRestores(CURRENT, node);
      ProcessResult withoutKeys =
          SeqgateNode.newCommand("backup", "-", "--url", node.getUrl()).run().assertSuccess();
      assertThat(withoutKeys.stdout()).contains("\"version\":1");
      assertThat(withoutKeys.stderr()).contains("cannot export keys");

      assertBackupRestores(released, node.setLauncher(CURRENT).restart());
      node.execute("SELECT nextval('orders', 'key')");
      ProcessResult rejected =
          SeqgateNode.newCommandWith(released, "backup", "-", "--url", node.getUrl()).run();
      assertThat(rejected.exitCode()).isOne();
      assertThat(rejected.stderr()).contains("the node is newer than this command");
    }
  }

  @Test
  void releasedBridgeWorksAfterUpgradeAndIsReplacedInPlace() {
    Endpoint database = PostgresServer.getShared(18).createDatabase();
    try (SeqgateNode node = SeqgateNode.initWith(released).start()) {
      node.execute("CREATE SEQUENCE orders");
      database.execute(
          SeqgateNode.newCommandWith(released, "bridge", "--url", node.getUrl()).runAndGetOutput());
      database.execute(
          "CREATE TABLE invoices (id bigint DEFAULT seqgate.nextval('orders'),"
              + " number bigint DEFAULT next_nonce('invoices'))");
      assertThat(insertInvoice(database)).containsExactly("1", "1");

      node.setLauncher(CURRENT).restart();
      assertThat(insertInvoice(database)).containsExactly("2", "2");

      database.execute(SeqgateNode.newCommand("bridge", "--url", node.getUrl()).runAndGetOutput());
      assertThat(insertInvoice(database)).containsExactly("3", "3");
    }
  }

  private static void restart(
      TestCluster cluster, BackgroundLoad traffic, SeqgateNode node, Path launcher) {
    traffic.terminateNode(node, () -> node.stop().assertSuccess());
    node.setLauncher(launcher).start();
    traffic.awaitProgress(cluster.listNodes());
  }

  /** Kills a follower, and starts it once the leader has purged the log entries that it lacks. */
  private static void restartBehindLog(
      TestCluster cluster, BackgroundLoad traffic, SeqgateNode node, Path launcher) {
    traffic.terminateNode(node, node::kill);
    List<SeqgateNode> running = cluster.listNodes().stream().filter(SeqgateNode::isAlive).toList();
    traffic.awaitProgress(running, 5 * CHECKPOINT_ENTRIES);
    node.setLauncher(launcher).start();
    traffic.awaitProgress(cluster.listNodes());
    assertThat(node.readOutput()).contains("from the leader's snapshot");
  }

  private static void transferLeader(
      TestCluster cluster, SeqgateNode contactedNode, SeqgateNode newLeader) {
    contactedNode.execute(
        "SELECT seqgate.transfer_leader('%s')".formatted(cluster.getNodeName(newLeader)));
    assertThat(cluster.awaitLeader()).isSameAs(newLeader);
  }

  private static boolean hasFormatVersion(SeqgateNode node, int version) {
    return readIdentityLine(node, "format=").equals("format=" + version);
  }

  private static String readIdentityLine(SeqgateNode node, String prefix) {
    try {
      return Files.readAllLines(node.getDirectory().resolve("identity")).stream()
          .filter(line -> line.startsWith(prefix))
          .findAny()
          .orElseThrow();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void assertBackupRestores(Path backupLauncher, SeqgateNode node) {
    Path file = TempResources.createDirectory("backup").resolve("seqgate.jsonl");
    Path directory = file.resolveSibling("data");
    SeqgateNode.newCommandWith(backupLauncher, "backup", file, "--url", node.getUrl())
        .runAndGetOutput();
    SeqgateNode.newCommand("restore", file, "--exact", "--data", directory).runAndGetOutput();
    try (SeqgateNode restored = SeqgateNode.fromDirectory(directory).start();
        SqlConnection sql = restored.connect()) {
      assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(42);
    }
  }

  private static List<String> insertInvoice(Endpoint database) {
    try (SqlConnection sql = database.connect()) {
      return sql.queryRow("INSERT INTO invoices DEFAULT VALUES RETURNING id, number");
    }
  }
}
