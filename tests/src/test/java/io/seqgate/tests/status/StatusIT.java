package io.seqgate.tests.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

class StatusIT {
  @Test
  void statusListsNodesAndSequencesByUsage() throws IOException {
    try (SeqgateNode node = SeqgateNode.init().start()) {
      node.execute(
          """
          CREATE SEQUENCE roomy; CREATE SEQUENCE "hälf\033" MAXVALUE 10;
          CREATE SEQUENCE tickets AS smallint MAXVALUE 100 BLOCK SIZE 1;
          SELECT setval('"hälf\033"', 5), setval('tickets', 100)\
          """);

      String table =
          SeqgateNode.newCommand("status", "--url", node.getUrl(), "--limit", 2).runAndGetOutput();
      JsonNode json =
          new ObjectMapper()
              .readTree(
                  SeqgateNode.newCommand("status", "--json")
                      .withEnvironment("SEQGATE_URL", node.getUrl())
                      .runAndGetOutput());

      assertThat(table)
          .containsPattern("leader +" + node.getAddress())
          .endsWith(
              """
              SEQUENCE        TYPE      RESERVED TO  BLOCK SIZE    USED
              public.tickets  smallint          100           1  100.0%  [####################]
              public."hälf?"  bigint              5     default   50.0%  [##########..........]
              and 1 more; raise --limit to see them
              """);
      assertThat(json.at("/nodes/0/client_address").asString()).isEqualTo(node.getAddress());
      assertThat(json.at("/sequence_count").asLong()).isEqualTo(3);
      assertThat(json.at("/sequences/1/name").asString()).isEqualTo("hälf\033");
      assertThat(json.at("/sequences/1/percent_used").asDouble()).isEqualTo(50);
    }
  }

  @Test
  void statusWithUnreachableNodeReportsAddressWithoutPassword() {
    String address = "127.0.0.1:" + TempResources.allocatePort();

    ProcessResult result =
        SeqgateNode.newCommand("status", "--url", "postgresql://u:hunter2@" + address).run();

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.stderr())
        .startsWith("seqgate: cannot connect to " + address)
        .hasLineCount(1)
        .doesNotContain("hunter2");
    assertThat(SeqgateNode.newCommand("status", "postgresql://u:hunter2@" + address).run().stderr())
        .contains("Unmatched argument")
        .doesNotContain("hunter2");
  }
}
