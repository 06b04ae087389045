package io.seqgate.store.node;

import io.seqgate.store.api.Cluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The cluster of a {@link MemoryStore}: it has one node and rejects every membership change. */
public final class SingleNodeCluster implements Cluster {
  @Override
  public CompletableFuture<List<Member>> listMembers() {
    return CompletableFuture.completedFuture(List.of(new Member("n1", Role.LEADER, null, null, 0)));
  }

  @Override
  public CompletableFuture<Void> addMember(String node, String peerAddress) {
    return rejectChange();
  }

  @Override
  public CompletableFuture<Void> removeMember(String node, boolean force) {
    return rejectChange();
  }

  @Override
  public CompletableFuture<Void> transferLeadership(String node) {
    return rejectChange();
  }

  private static CompletableFuture<Void> rejectChange() {
    return CompletableFuture.failedFuture(new ChangeRejectedException("this store has one node"));
  }
}
