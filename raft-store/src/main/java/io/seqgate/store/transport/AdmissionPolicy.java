package io.seqgate.store.transport;

import io.seqgate.store.storage.NodeIdentity;
import java.util.Collection;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides whether enough peers have accepted a starting node. */
final class AdmissionPolicy {
  private AdmissionPolicy() {}

  /**
   * Returns how many peers must accept a directory that has been admitted before: the most that a
   * bare majority can always provide. A reverted node is therefore admitted only if none of that
   * many peers has seen its later state. If n1 and n2 commit while n3 is down, and then n2 is
   * reverted and n1 is lost, n3 cannot tell this from a restart.
   */
  static int countRequiredAcceptances(int memberCount) {
    return memberCount == 1 ? 0 : Math.max(1, (memberCount - 1) / 2);
  }

  /**
   * Returns the id of the cluster that an initial member may join for the first time, or null if it
   * must wait.
   *
   * <p>A cluster forms only once:
   *
   * <ol>
   *   <li>The first member to be admitted has seen every other report the same final id. So each
   *       has durably recorded the directory id of every member.
   *   <li>A recorded directory id is never replaced, so a member never reports another final id.
   *   <li>A wiped member has a new directory id, and therefore another final id. It can be admitted
   *       only if all members report that one, which requires that all were wiped.
   * </ol>
   *
   * <p>Forming has no coordinator and no state but those records, so it resumes after any crash.
   *
   * @param acceptances the latest response of each peer that has accepted this node
   */
  static @Nullable String selectClusterId(
      NodeIdentity self, Collection<HandshakeResponse> acceptances) {
    int memberCount = self.membership().current().size();
    String finalId = self.computeFinalClusterId();
    Predicate<HandshakeResponse> hasFinalId = response -> reportsClusterId(response, finalId);
    if (!finalId.isEmpty()
        && (acceptances.stream().filter(hasFinalId).count() == memberCount - 1
            || acceptances.stream()
                .anyMatch(hasFinalId.and(HandshakeResponse::isFromFormedCluster)))) {
      return finalId;
    }
    // The first release forms a cluster with a bare majority, and keeps the id that init derived.
    // A member that starts later may be a replacement for one that has voted. That one was admitted
    // by a majority, which recorded its directory id. Any majority that excludes this node contains
    // one of those peers, which rejects the new id.
    Predicate<HandshakeResponse> keepsDerivedId =
        response -> response.state() == null || reportsClusterId(response, self.clusterId());
    boolean acceptedByAll =
        acceptances.size() == memberCount - 1 && acceptances.stream().anyMatch(keepsDerivedId);
    boolean acceptedByMajority =
        acceptances.stream()
                .filter(keepsDerivedId.and(HandshakeResponse::isFromFormedCluster))
                .count()
            > memberCount / 2;
    return acceptedByAll || acceptedByMajority ? self.clusterId() : null;
  }

  private static boolean reportsClusterId(HandshakeResponse response, String clusterId) {
    DirectoryState state = response.state();
    return state != null && state.finalClusterId().equals(clusterId);
  }
}
