package io.seqgate.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LocalClusterIT {
  @Test
  void clusterLocalRunsThreeNodesAndCleansUpOnExit() {
    List<Integer> ports =
        List.of(
            TempResources.allocatePort(),
            TempResources.allocatePort(),
            TempResources.allocatePort());
    List<Integer> peerPorts =
        List.of(
            TempResources.allocatePort(),
            TempResources.allocatePort(),
            TempResources.allocatePort());
    try (RunningProcess clusterProcess =
        SeqgateNode.newCommand(
                "cluster",
                "local",
                "--ports",
                joinPorts(ports),
                "--peer-ports",
                joinPorts(peerPorts))
            .start()) {
      Poller.waitUntil(
          "the cluster is ready",
          () -> !clusterProcess.isAlive() || clusterProcess.readOutput().contains("is ready"));
      String hosts = findInOutput(clusterProcess, "psql postgresql://(\\S+)/seqgate");
      String url = "jdbc:postgresql://" + hosts + "/seqgate?user=postgres";
      for (int i = 0; i < ports.size(); i++) {
        Endpoint node = Endpoint.of(ports.get(i), "seqgate");
        ClusterTestSupport.awaitAvailable(node);
        try (SqlConnection sql = node.connect()) {
          assertThat(sql.queryLong("SELECT next_nonce('tried')")).isEqualTo(i + 1);
        }
      }

      long firstNodePid = Long.parseLong(findInOutput(clusterProcess, "n1 is process (\\d+)"));
      ProcessHandle.of(firstNodePid).orElseThrow().destroyForcibly();
      Poller.waitUntil("n1 has exited", () -> clusterProcess.readOutput().contains("n1 | ended"));
      try (SqlConnection sql = SqlConnection.connect(url)) {
        assertThat(sql.queryLong("SELECT next_nonce('tried')")).isEqualTo(4);
      }
      Poller.waitUntil(
          "n1 has restarted", () -> clusterProcess.readOutput().contains("n1 | is back"));

      List<ProcessHandle> nodes = clusterProcess.getHandle().children().toList();
      clusterProcess.sendSignal("TERM");
      clusterProcess.awaitExit().assertSuccess();
      assertThat(nodes).hasSize(3).noneMatch(ProcessHandle::isAlive);
      assertThat(Path.of(findInOutput(clusterProcess, "deletes (\\S+)\\."))).doesNotExist();
    }
  }

  private static String joinPorts(List<Integer> ports) {
    return String.join(",", ports.stream().map(String::valueOf).toList());
  }

  private static String findInOutput(RunningProcess process, String pattern) {
    assertThat(process.readOutput()).containsPattern(pattern);
    Matcher matcher = Pattern.compile(pattern).matcher(process.readOutput());
    return matcher.results().findFirst().orElseThrow().group(1);
  }
}
