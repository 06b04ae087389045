package io.seqgate.store.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.storage.Membership;
import io.seqgate.store.storage.NodeIdentity;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdmissionPolicyTest {
  @ParameterizedTest
  @CsvSource({"1, 0", "2, 1", "3, 1", "4, 1", "5, 2", "7, 3"})
  void requiredAcceptancesIntersectEveryMajority(int memberCount, int expectedCount) {
    assertThat(AdmissionPolicy.countRequiredAcceptances(memberCount)).isEqualTo(expectedCount);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      textBlock =
          """
          # case,                                        members, unformed, formed, admitted
          an initial member alone,                             3, 0, 0, false
          two initial members of three,                        3, 1, 0, false
          three initial members of three,                      3, 2, 0, true
          three initial members of five,                       5, 2, 0, false
          a wiped node and one peer that never knew it,        3, 0, 1, false
          a late member that both others accept,               3, 0, 2, true
          a wiped node and two of five that never knew it,     5, 1, 1, false
          a late member that three of five accept,             5, 0, 3, true
          """)
  void selectClusterIdAmongPeersOfFirstReleaseKeepsDerivedId(
      String name, int memberCount, int unformedCount, int formedCount, boolean admitted) {
    Map<String, String> members =
        IntStream.rangeClosed(1, memberCount)
            .boxed()
            .collect(Collectors.toMap(i -> "n" + i, i -> "host:" + i));
    NodeIdentity self =
        new NodeIdentity(
            "derived",
            "n1",
            "d1",
            "host:1",
            0,
            1,
            false,
            new Membership(-1, members, Map.of()),
            Map.of());
    List<HandshakeResponse> acceptances =
        new ArrayList<>(Collections.nCopies(unformedCount, newVersion1Acceptance(false)));
    acceptances.addAll(Collections.nCopies(formedCount, newVersion1Acceptance(true)));

    assertThat(AdmissionPolicy.selectClusterId(self, acceptances))
        .as(name)
        .isEqualTo(admitted ? "derived" : null);
  }

  private static HandshakeResponse newVersion1Acceptance(boolean formed) {
    return new HandshakeResponse(
        HandshakeResponse.Verdict.ACCEPTED, "peer", "directory", formed, !formed, 1, null);
  }
}
