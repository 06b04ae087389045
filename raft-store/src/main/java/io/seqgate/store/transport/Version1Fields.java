package io.seqgate.store.transport;

import io.seqgate.store.api.Cluster.Role;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.storage.Membership;
import io.seqgate.store.transport.AdminRequest.AddMember;
import io.seqgate.store.transport.AdminRequest.ListMembers;
import io.seqgate.store.transport.AdminRequest.RemoveMember;
import io.seqgate.store.transport.AdminResponse.MemberStatus;
import io.seqgate.store.transport.AdminResponse.NotLeader;
import io.seqgate.store.transport.AdminResponse.Rejected;
import io.seqgate.store.transport.AdminResponse.Success;
import io.seqgate.store.transport.HandshakeResponse.Verdict;
import java.util.List;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * Converts peer messages to and from the text fields of format version 1. This format is frozen.
 *
 * <p>Both handshake messages end with the node's highest format version. A node that supports only
 * version 1 does not send this field, and ignores it when it receives it.
 */
final class Version1Fields {
  private static final int FIELDS_PER_MEMBER = 4;

  private Version1Fields() {}

  static List<String> toFields(HandshakeRequest request) {
    return List.of(
        request.clusterId(),
        request.senderNode(),
        request.senderDirectoryId(),
        request.receiverNode(),
        request.expectedReceiverDirectoryId(),
        String.valueOf(request.membersIndex()),
        Membership.formatPairs(request.members()),
        String.valueOf(request.maxFormatVersion()));
  }

  static List<String> toFields(HandshakeResponse response) {
    return List.of(
        response.verdict().version1Name,
        response.node(),
        response.directoryId(),
        String.valueOf(response.serving()),
        String.valueOf(response.bootstrapping()),
        String.valueOf(response.maxFormatVersion()));
  }

  static List<String> toFields(ForwardedAdminRequest forwarded) {
    String clusterId = forwarded.clusterId();
    return switch (forwarded.request()) {
      case ListMembers _ -> List.of(clusterId, "members");
      case AddMember(String node, String address) -> List.of(clusterId, "add", node, address);
      // The first release ignores the last field, and forces every removal.
      case RemoveMember(String node, boolean force) ->
          force ? List.of(clusterId, "remove", node, "force") : List.of(clusterId, "remove", node);
    };
  }

  static List<String> toFields(AdminResponse response) {
    return switch (response) {
      case Success(List<MemberStatus> members) ->
          Stream.concat(Stream.of("done"), members.stream().flatMap(Version1Fields::toMemberFields))
              .toList();
      case Rejected(String message) -> List.of("refused", message);
      case NotLeader _ -> List.of("not leader");
    };
  }

  static HandshakeRequest toHandshakeRequest(List<String> fields) {
    return new HandshakeRequest(
        fields.get(0),
        fields.get(1),
        fields.get(2),
        fields.get(3),
        fields.get(4),
        Long.parseLong(fields.get(5)),
        Membership.parsePairs(fields.get(6)),
        parseMaxFormatVersion(fields, 7),
        null,
        null);
  }

  static HandshakeResponse toHandshakeResponse(List<String> fields) {
    return new HandshakeResponse(
        toVerdict(fields.get(0)),
        fields.get(1),
        fields.get(2),
        Boolean.parseBoolean(fields.get(3)),
        Boolean.parseBoolean(fields.get(4)),
        parseMaxFormatVersion(fields, 5),
        null);
  }

  private static Stream<String> toMemberFields(MemberStatus member) {
    return Stream.of(
        member.node(), member.role().name(), member.peerAddress(), String.valueOf(member.lag()));
  }

  private static MemberStatus toMemberStatus(List<String> fields) {
    return new MemberStatus(
        fields.get(0), Role.valueOf(fields.get(1)), fields.get(2), Long.parseLong(fields.get(3)));
  }

  private static Verdict toVerdict(String name) {
    return Stream.of(Verdict.values())
        .filter(verdict -> verdict.version1Name.equals(name))
        .findAny()
        .orElseThrow(() -> new IllegalArgumentException("unknown verdict: " + name));
  }

  private static int parseMaxFormatVersion(List<String> fields, int index) {
    return index < fields.size() ? Integer.parseInt(fields.get(index)) : FormatVersion.INITIAL;
  }

  static ForwardedAdminRequest toAdminRequest(List<String> fields) {
    AdminRequest request =
        switch (fields.get(1)) {
          case "members" -> new ListMembers();
          case "add" -> new AddMember(fields.get(2), fields.get(3));
          case "remove" -> new RemoveMember(fields.get(2), fields.size() > 3);
          default -> throw new IllegalArgumentException("unknown request type: " + fields.get(1));
        };
    return new ForwardedAdminRequest(fields.get(0), request);
  }

  static AdminResponse toAdminResponse(List<String> fields) {
    return switch (fields.get(0)) {
      case "done" ->
          new Success(
              fields.stream()
                  .skip(1)
                  .gather(Gatherers.windowFixed(FIELDS_PER_MEMBER))
                  .map(Version1Fields::toMemberStatus)
                  .toList());
      case "refused" -> new Rejected(fields.get(1));
      case "not leader" -> new NotLeader();
      default -> throw new IllegalArgumentException("unknown response type: " + fields.get(0));
    };
  }
}
