package io.seqgate.store.ratis;

import io.seqgate.store.storage.Membership;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RaftPeerProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.util.ProtoUtils;
import org.jspecify.annotations.Nullable;

/** Converts between {@link Membership} and Ratis's configuration types. */
final class RaftConfigurations {
  private RaftConfigurations() {}

  static List<RaftPeer> toRaftPeers(Map<String, String> addresses) {
    return addresses.entrySet().stream()
        .map(peer -> RaftPeer.newBuilder().setId(peer.getKey()).setAddress(peer.getValue()).build())
        .toList();
  }

  /** Returns null if no configuration entry has been committed yet. */
  static @Nullable LogEntryProto toLogEntry(Membership members) {
    if (members.index() < 0) {
      return null;
    }
    RaftConfigurationProto.Builder configuration =
        RaftConfigurationProto.newBuilder()
            .addAllPeers(ProtoUtils.toRaftPeerProtos(toRaftPeers(members.current())))
            .addAllOldPeers(ProtoUtils.toRaftPeerProtos(toRaftPeers(members.previous())));
    return LogEntryProto.newBuilder()
        .setIndex(members.index())
        .setConfigurationEntry(configuration)
        .build();
  }

  /**
   * Converts {@code configuration}, preferring the addresses in {@code known}: the configuration
   * entries that a single-node store wrote before it had a peer address contain an empty address.
   */
  static Membership toMembership(
      long index, RaftConfigurationProto configuration, Membership known) {
    return new Membership(
        index,
        toAddresses(configuration.getPeersList(), known),
        toAddresses(configuration.getOldPeersList(), known));
  }

  private static Map<String, String> toAddresses(List<RaftPeerProto> peers, Membership known) {
    Map<String, String> addresses = new TreeMap<>();
    for (RaftPeerProto peer : peers) {
      String node = peer.getId().toStringUtf8();
      addresses.put(node, known.getAllVoters().getOrDefault(node, peer.getAddress()));
    }
    return addresses;
  }
}
