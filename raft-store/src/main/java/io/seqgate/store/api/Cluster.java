package io.seqgate.store.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Lists and changes the members of the cluster, through any node. A change that cannot be made
 * fails its future with a {@link ChangeRejectedException}.
 */
public interface Cluster {
  CompletableFuture<List<Member>> listMembers();

  /** Adds a running node as a learner, and promotes it to a voter once it has caught up. */
  CompletableFuture<Void> addMember(String node, String peerAddress);

  /**
   * Removes a node, running or not.
   *
   * @param force whether to proceed although a remaining member has missed a membership change
   */
  CompletableFuture<Void> removeMember(String node, boolean force);

  /**
   * Transfers leadership to {@code node}. The leader releases its blocks first, so no value is
   * skipped.
   */
  CompletableFuture<Void> transferLeadership(String node);

  enum Role {
    @Tag(0)
    LEADER,
    @Tag(1)
    FOLLOWER,
    @Tag(2)
    LEARNER
  }

  /**
   * One node, as the leader sees it.
   *
   * @param lag the number of committed log entries that the node is not known to have
   */
  record Member(
      String node,
      Role role,
      @OptionalField @Nullable String peerAddress,
      @OptionalField @Nullable String clientAddress,
      long lag) {}

  /** A rejected membership or leadership change. The message gives the cause and the remedy. */
  final class ChangeRejectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public ChangeRejectedException(String message) {
      super(message);
    }
  }
}
