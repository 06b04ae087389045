package io.seqgate.store.transport;

import static io.seqgate.store.transport.PeerMessageCodec.ADMIN_REQUEST;
import static io.seqgate.store.transport.PeerMessageCodec.ADMIN_RESPONSE;
import static io.seqgate.store.transport.PeerMessageCodec.HANDSHAKE_REQUEST;
import static io.seqgate.store.transport.PeerMessageCodec.HANDSHAKE_RESPONSE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.seqgate.store.api.Cluster.Role;
import io.seqgate.store.storage.Boot;
import io.seqgate.store.transport.AdminResponse.MemberStatus;
import io.seqgate.store.transport.HandshakeResponse.Verdict;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins the peer messages. Version 1 is as commit 697a96d wrote it, with a vertical bar for each NUL
 * byte. Version 2 is in hexadecimal.
 */
class PeerMessageCompatibilityTest {
  private static final String VERSION_1_HANDSHAKE_REQUEST =
      "cluster-id|n1|directory-1|n2|directory-2|7|n1=h1:1,n2=h2:2";

  @ParameterizedTest
  @CsvSource({
    "1, seqgate.v1.Peer/Talk, seqgate.v1.Peer/Ask",
    "2, seqgate.v2.Peer/Talk, seqgate.v2.Peer/Ask"
  })
  void methodNamesAreUnchanged(int version, String streamMethod, String adminMethod) {
    assertThat(PeerProtocol.newStreamMethod(version).getFullMethodName()).isEqualTo(streamMethod);
    assertThat(PeerProtocol.newAdminMethod(version).getFullMethodName()).isEqualTo(adminMethod);
  }

  @Test
  void handshakeWithoutVersionFieldMeansVersion1() {
    HandshakeRequest request = HANDSHAKE_REQUEST.decode(toBytes(1, VERSION_1_HANDSHAKE_REQUEST), 1);
    HandshakeResponse response =
        HANDSHAKE_RESPONSE.decode(toBytes(1, "WELCOME|n2|directory-2|true|false"), 1);
    assertThat(request.maxFormatVersion()).isEqualTo(1);
    assertThat(response.maxFormatVersion()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "1;" + VERSION_1_HANDSHAKE_REQUEST + "|3",
        "2; 04 14636c75737465722d6964 046e31 166469726563746f72792d31 046e32"
            + " 166469726563746f72792d32 0e 04 046e31 0868313a31 046e32 0868323a32 06 00 00"
      })
  void handshakeRequestIsUnchanged(int version, String encoded) {
    HandshakeRequest request = decodeAndReencode(HANDSHAKE_REQUEST, version, encoded);
    assertThat(request.clusterId()).isEqualTo("cluster-id");
    assertThat(request.senderNode()).isEqualTo("n1");
    assertThat(request.senderDirectoryId()).isEqualTo("directory-1");
    assertThat(request.receiverNode()).isEqualTo("n2");
    assertThat(request.expectedReceiverDirectoryId()).isEqualTo("directory-2");
    assertThat(request.membersIndex()).isEqualTo(7);
    assertThat(request.members()).isEqualTo(Map.of("n1", "h1:1", "n2", "h2:2"));
    assertThat(request.maxFormatVersion()).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({
    "ACCEPTED, WELCOME, 00",
    "NODE_MISMATCH, OTHER_NODE, 02",
    "CLUSTER_MISMATCH, OTHER_CLUSTER, 04",
    "SENDER_REMOVED, REMOVED, 06",
    "SENDER_DIRECTORY_MISMATCH, SENDER_REPLACED, 08",
    "RECEIVER_DIRECTORY_MISMATCH, RECEIVER_REPLACED, 0a",
    "RECEIVER_NOT_ADDED, NOT_ADDED, 0c"
  })
  void handshakeResponseIsUnchanged(Verdict verdict, String version1Name, String version2Code) {
    for (HandshakeResponse response :
        List.of(
            decodeAndReencode(HANDSHAKE_RESPONSE, 1, version1Name + "|n2|directory-2|true|false|3"),
            decodeAndReencode(
                HANDSHAKE_RESPONSE,
                2,
                "04" + version2Code + "046e32 166469726563746f72792d32 02 00 06 00"))) {
      assertThat(response.verdict()).isEqualTo(verdict);
      assertThat(response.node()).isEqualTo("n2");
      assertThat(response.directoryId()).isEqualTo("directory-2");
      assertThat(response.serving()).isTrue();
      assertThat(response.bootstrapping()).isFalse();
      assertThat(response.maxFormatVersion()).isEqualTo(3);
    }
  }

  @Test
  void handshakeRequestWithBootsIsUnchanged() {
    HandshakeRequest request =
        decodeAndReencode(
            HANDSHAKE_REQUEST,
            2,
            "04 00 00 00 00 00 00 00 04 02 02 046964 02 02 04 06 02 08 0a 0c");
    assertThat(request.senderState().admitted()).isTrue();
    assertThat(request.senderState().finalClusterId()).isEqualTo("id");
    assertThat(
            List.of(request.senderState().history().getCurrent(), request.observedReceiverBoot()))
        .extracting(Boot::number, Boot::id, Boot::appliedIndex)
        .containsExactly(tuple(1L, 2L, 3L), tuple(4L, 5L, 6L));
  }

  @ParameterizedTest
  @CsvSource({"SENDER_REVERTED, 0e", "RECEIVER_REVERTED, 10", "SENDER_UNCONFIRMED, 12"})
  void handshakeResponseWithBootsIsUnchanged(Verdict verdict, String code) {
    HandshakeResponse response =
        decodeAndReencode(
            HANDSHAKE_RESPONSE, 2, "04" + code + "00 00 00 00 04 02 00 046964 02 02 04 06");
    assertThat(response.verdict()).isEqualTo(verdict);
    assertThat(response.state().finalClusterId()).isEqualTo("id");
  }

  @ParameterizedTest
  @CsvSource({
    "1, id|members, id|add|n4|h4:4, id|remove|n9",
    "2, 04 046964 00, 04 046964 02 046e34 0868343a34, 04 046964 04 046e39 00"
  })
  void adminRequestsAreUnchanged(int version, String list, String add, String remove) {
    ForwardedAdminRequest listRequest = decodeAndReencode(ADMIN_REQUEST, version, list);
    assertThat(listRequest.clusterId()).isEqualTo("id");
    assertThat(listRequest.request()).isInstanceOf(AdminRequest.ListMembers.class);

    var addMember =
        (AdminRequest.AddMember) decodeAndReencode(ADMIN_REQUEST, version, add).request();
    assertThat(addMember.node()).isEqualTo("n4");
    assertThat(addMember.peerAddress()).isEqualTo("h4:4");

    var removeMember =
        (AdminRequest.RemoveMember) decodeAndReencode(ADMIN_REQUEST, version, remove).request();
    assertThat(removeMember.node()).isEqualTo("n9");
  }

  @ParameterizedTest
  @CsvSource({
    "1, done, not leader, refused|n9 is not a member",
    "2, 04 00 00, 04 04, 04 02 246e39206973206e6f742061206d656d626572"
  })
  void adminOutcomesAreUnchanged(int version, String success, String notLeader, String rejected) {
    assertThat(decodeAndReencode(ADMIN_RESPONSE, version, success))
        .isEqualTo(new AdminResponse.Success(List.of()));
    assertThat(decodeAndReencode(ADMIN_RESPONSE, version, notLeader))
        .isEqualTo(new AdminResponse.NotLeader());
    assertThat(decodeAndReencode(ADMIN_RESPONSE, version, rejected))
        .isEqualTo(new AdminResponse.Rejected("n9 is not a member"));
  }

  @ParameterizedTest
  @CsvSource({
    "1, done|n2|LEADER||0|n1|FOLLOWER|h1:1|5|n3|LEARNER|h3:3|9",
    "2, 04 00 06 046e32 00 00 00 046e31 02 0868313a31 0a 046e33 04 0868333a33 12"
  })
  void memberListIsUnchanged(int version, String encoded) {
    var response = (AdminResponse.Success) decodeAndReencode(ADMIN_RESPONSE, version, encoded);
    assertThat(response.members())
        .extracting(
            MemberStatus::node, MemberStatus::role, MemberStatus::peerAddress, MemberStatus::lag)
        .containsExactly(
            tuple("n2", Role.LEADER, "", 0L),
            tuple("n1", Role.FOLLOWER, "h1:1", 5L),
            tuple("n3", Role.LEARNER, "h3:3", 9L));
  }

  /** Decodes a message, and asserts that encoding it gives the same bytes. */
  private static <T> T decodeAndReencode(PeerMessageCodec<T> codec, int version, String encoded) {
    byte[] bytes = toBytes(version, encoded);
    T message = codec.decode(bytes, version);
    assertThat(codec.encode(message, version)).isEqualTo(bytes);
    return message;
  }

  private static byte[] toBytes(int version, String encoded) {
    return version == 1
        ? encoded.replace('|', '\0').getBytes(UTF_8)
        : HexFormat.of().parseHex(encoded.replace(" ", ""));
  }
}
