package io.seqgate.store.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The node that owns a data directory, and the peers that it knows.
 *
 * @param clusterId empty while the node waits to be added to a cluster. Until an initial member is
 *     admitted, it is derived from the options of {@code init}; see {@link #computeFinalClusterId}
 * @param directoryId random, so it distinguishes a recreated directory that has the same node name
 * @param address the peer address, or empty for a single-node store that does not listen for peers
 * @param blockSize the initial block size of a new store, or 0 for the default
 * @param bootNumber increases with each start
 * @param admitted whether the other members have admitted this directory to the cluster
 * @param peerDirectoryIds by node name, the directory id from the first handshake, or {@link
 *     #REMOVED}
 */
public record NodeIdentity(
    String clusterId,
    String node,
    String directoryId,
    String address,
    long blockSize,
    long bootNumber,
    boolean admitted,
    Membership membership,
    Map<String, String> peerDirectoryIds) {
  public static final String REMOVED = "removed";

  public NodeIdentity withNextBootNumber(long nowMillis) {
    return copyWith(copy -> copy.bootNumber = Math.max(bootNumber + 1, nowMillis));
  }

  public NodeIdentity withAdmission(String finalClusterId) {
    return copyWith(copy -> {
      copy.clusterId = finalClusterId;
      copy.admitted = true;
    });
  }

  /** Changes the peer address. Valid only if this node is the only member. */
  public NodeIdentity withAddress(String newAddress) {
    return copyWith(copy -> {
      copy.address = newAddress;
      copy.membership = new Membership(membership.index(), Map.of(node, newAddress), Map.of());
    });
  }

  /** Records the directory id of {@code peer}, unless one is already recorded. */
  public NodeIdentity withPeerDirectoryId(String peer, String peerDirectoryId) {
    return copyWith(copy -> copy.peerDirectoryIds.putIfAbsent(peer, peerDirectoryId));
  }

  /** Replaces the membership, and marks each former member as {@link #REMOVED}. */
  public NodeIdentity withMembership(Membership newMembership) {
    return copyWith(copy -> {
      copy.membership = newMembership;
      for (String peer : membership.getAllVoters().keySet()) {
        if (!newMembership.getAllVoters().containsKey(peer)) {
          copy.peerDirectoryIds.put(peer, REMOVED);
        }
      }
    });
  }

  public boolean isSoleVoter() {
    return membership.getAllVoters().keySet().equals(Set.of(node));
  }

  public boolean wasRemoved(String peer) {
    return REMOVED.equals(peerDirectoryIds.get(peer));
  }

  /**
   * Returns the id that this node's cluster has, or will have once it forms: a hash of the random
   * directory ids of all initial members. It is empty until all of those are recorded, and never
   * changes afterwards, because a recorded directory id is never replaced.
   */
  public String computeFinalClusterId() {
    if (admitted || clusterId.isEmpty()) {
      return clusterId;
    }
    Map<String, String> directoryIds = new TreeMap<>(peerDirectoryIds);
    directoryIds.put(node, directoryId);
    directoryIds.keySet().retainAll(membership.current().keySet());
    return directoryIds.size() < membership.current().size()
        ? ""
        : UUID.nameUUIDFromBytes(Membership.formatPairs(directoryIds).getBytes(UTF_8)).toString();
  }

  private NodeIdentity copyWith(Consumer<MutableCopy> change) {
    MutableCopy copy = new MutableCopy(this);
    change.accept(copy);
    return new NodeIdentity(
        copy.clusterId,
        node,
        directoryId,
        copy.address,
        blockSize,
        copy.bootNumber,
        copy.admitted,
        copy.membership,
        copy.peerDirectoryIds);
  }

  /** The components that change after {@code init}. */
  private static final class MutableCopy {
    String clusterId;
    String address;
    long bootNumber;
    boolean admitted;
    Membership membership;
    final Map<String, String> peerDirectoryIds;

    MutableCopy(NodeIdentity source) {
      clusterId = source.clusterId;
      address = source.address;
      bootNumber = source.bootNumber;
      admitted = source.admitted;
      membership = source.membership;
      peerDirectoryIds = new TreeMap<>(source.peerDirectoryIds);
    }
  }
}
