package io.seqgate.store.transport;

import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.Tag;
import java.util.List;

/** The response to an {@link AdminRequest}. */
public sealed interface AdminResponse {
  /** The request was executed. {@code members} is empty unless the request lists them. */
  @Tag(0)
  record Success(List<MemberStatus> members) implements AdminResponse {}

  /** The leader rejected the request, with a message for the operator. */
  @Tag(1)
  record Rejected(String message) implements AdminResponse {}

  /** The receiver is not the leader and did nothing, so the request can be retried. */
  @Tag(2)
  record NotLeader() implements AdminResponse {}

  /**
   * The leader's view of one node.
   *
   * @param peerAddress empty for a single-node store that does not listen for peers
   * @param lag the number of committed entries that the node is not known to have
   */
  record MemberStatus(String node, Cluster.Role role, String peerAddress, long lag) {}
}
