package io.seqgate.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.ratis.workaround.SegmentMirror;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ConcurrentClients;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TestCluster;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Without Seqgate's workaround, a Ratis follower with a full disk acknowledges entries that it did
 * not write.
 */
@Tag("interop")
class FullDiskIT {
  /**
   * A file size limit that the mirror of a log segment reaches when the segment is about half full.
   */
  private static final String FILE_SIZE_LIMIT = "--fsize=" + (SegmentMirror.OFFSET + 600_000);

  private static final String LARGE_ENTRY =
      "COMMENT ON SEQUENCE padding IS '" + "x".repeat(50_000) + "'";

  @Test
  void followerWithFullDiskHaltsWithoutDuplicateValues() {
    try (TestCluster cluster = TestCluster.init(3)) {
      SeqgateNode leader = cluster.getNode("n1");
      SeqgateNode fullFollower = cluster.getNode("n2");
      SeqgateNode stoppedFollower = cluster.getNode("n3");
      cluster.start().listNodes().forEach(ClusterTestSupport::awaitAvailable);
      leader.execute("CREATE SEQUENCE invoices BLOCK SIZE 1; CREATE SEQUENCE padding");
      leader.execute("SELECT seqgate.transfer_leader('n1')");
      stoppedFollower.kill();
      Command.of("prlimit", "--pid", fullFollower.getProcess().getHandle().pid(), FILE_SIZE_LIMIT)
          .runAndGetOutput();

      // With n3 stopped, every commit needs the follower that has the file size limit.
      ConcurrentClients<Long> clients =
          ConcurrentClients.startClients(
              leader,
              1,
              sql -> {
                sql.execute(LARGE_ENTRY);
                return sql.queryLong("SELECT nextval('invoices')");
              });
      ProcessResult haltResult = fullFollower.getProcess().awaitExit();
      assertThat(haltResult.exitCode()).isEqualTo(74);
      assertThat(haltResult.stderr()).contains("cannot write the log", "free space");
      leader.kill();
      long issuedCount = clients.stopIgnoringFailures().size();
      assertThat(issuedCount).isPositive();

      List.of(fullFollower, stoppedFollower).forEach(SeqgateNode::launch);
      ClusterTestSupport.awaitAvailable(stoppedFollower);
      try (SqlConnection sql = stoppedFollower.connect()) {
        assertThat(sql.queryLong("SELECT nextval('invoices')"))
            .isBetween(issuedCount + 1, issuedCount + 2);
      }
    }
  }
}
