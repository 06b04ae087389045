package io.seqgate.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;

/** Helpers that the cluster tests share. */
final class ClusterTestSupport {
  private ClusterTestSupport() {}

  static String allocateAddress() {
    return Endpoint.LOOPBACK + ":" + TempResources.allocatePort();
  }

  /**
   * Waits until the node executes queries. It accepts connections before it has connected to its
   * peers.
   */
  static void awaitAvailable(Endpoint node) {
    Poller.waitUntil(
        node.getAddress() + " serves",
        () -> {
          try (SqlConnection sql = node.connect()) {
            return sql.queryLong("SELECT 1") == 1;
          }
        });
  }

  static void assertStartupRejected(ProcessResult result, String... expectedMessages) {
    assertThat(result.stderr()).contains(expectedMessages).doesNotContain("\tat ");
    assertThat(result.exitCode()).isEqualTo(1);
  }
}
