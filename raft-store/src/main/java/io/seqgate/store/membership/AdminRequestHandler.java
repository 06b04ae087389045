package io.seqgate.store.membership;

import io.seqgate.store.api.Cluster.ChangeRejectedException;
import io.seqgate.store.api.Cluster.Role;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.ratis.LocalRaftGroup;
import io.seqgate.store.ratis.RatisConfig;
import io.seqgate.store.ratis.RatisLog;
import io.seqgate.store.storage.Boot;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.transport.AdminRequest;
import io.seqgate.store.transport.AdminResponse;
import io.seqgate.store.transport.AdminResponse.MemberStatus;
import io.seqgate.store.transport.PeerTransport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Executes administration requests on the leader, whether they are local or forwarded. Thread-safe.
 * Calls block, and only one membership change runs at a time.
 */
public final class AdminRequestHandler {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  private final DataDirectory directory;
  private final RatisLog log;
  private final ReentrantLock changeLock = new ReentrantLock();

  public AdminRequestHandler(DataDirectory directory, RatisLog log) {
    this.directory = directory;
    this.log = log;
  }

  public AdminResponse handleRequest(AdminRequest request) {
    LocalRaftGroup group = log.getGroup();
    if (group == null || !group.isLeader()) {
      return new AdminResponse.NotLeader();
    }
    return switch (request) {
      case AdminRequest.ListMembers _ -> new AdminResponse.Success(listMembers(group));
      case AdminRequest.AddMember(String node, String address) ->
          runChange(transport -> addMember(group, transport, node, address));
      case AdminRequest.RemoveMember(String node, boolean force) ->
          runChange(_ -> removeMember(group, node, force));
    };
  }

  private AdminResponse runChange(Consumer<PeerTransport> change) {
    PeerTransport transport = log.getTransport();
    if (transport == null) {
      return new AdminResponse.Rejected(
          "this single-node store has no peer address: restart it with --peer-address HOST:PORT");
    }
    if (!changeLock.tryLock()) {
      return new AdminResponse.Rejected(
          "another membership change is in progress: wait until it has finished");
    }
    try {
      change.accept(transport);
      return new AdminResponse.Success(List.of());
    } catch (ChangeRejectedException | StoreException e) {
      return new AdminResponse.Rejected(String.valueOf(e.getMessage()));
    } finally {
      changeLock.unlock();
    }
  }

  private List<MemberStatus> listMembers(LocalRaftGroup group) {
    NodeIdentity self = directory.getIdentity();
    List<MemberStatus> members = new ArrayList<>();
    members.add(new MemberStatus(self.node(), Role.LEADER, self.address(), 0));
    long commitIndex = group.getCommitIndex();
    for (LocalRaftGroup.Follower follower : group.listFollowers()) {
      Role role = follower.voter() ? Role.FOLLOWER : Role.LEARNER;
      String address =
          self.membership().getAllVoters().getOrDefault(follower.node(), follower.address());
      long lag = Math.max(0, commitIndex - follower.matchIndex());
      members.add(new MemberStatus(follower.node(), role, address, lag));
    }
    return members;
  }

  private void addMember(
      LocalRaftGroup group, PeerTransport transport, String node, String address) {
    NodeIdentity self = directory.getIdentity();
    Map<String, String> members = new TreeMap<>(self.membership().current());
    if (members.containsKey(node)) {
      throw new ChangeRejectedException(node + " is already a member");
    }
    if (self.wasRemoved(node)) {
      throw new ChangeRejectedException(
          node + " was removed, and a node name is never used again: choose another");
    }
    if (members.containsValue(address)) {
      throw new ChangeRejectedException(
          address + " is the address of a member: remove that member first");
    }
    members.put(node, address);
    try {
      transport.invite(node, address);
      if (!waitUntil(() -> transport.isConnected(node), RatisConfig.LEARNER_TIMEOUT)) {
        throw new ChangeRejectedException(
            ("%s at %s %s. To be added, the node must be running on a directory from \"seqgate init"
                    + " --node %s --join %s\".")
                .formatted(node, address, transport.describeFailure(node), node, address));
      }
      // The invitation blocks later raises of the format version, but one that was already
      // proposed may have been applied during the handshake.
      transport.requireClusterFormatVersion(node);
      CompletableFuture<?> change = group.changeMembers(members);
      // Ratis checks for an unresponsive learner only when the leader is idle, and lease renewals
      // keep it from ever being idle.
      while (!waitUntil(change::isDone, Duration.ofSeconds(1))) {
        if (!waitUntil(
            () -> change.isDone() || transport.isConnected(node), RatisConfig.LEARNER_TIMEOUT)) {
          awaitChange(group.stepDown(), members);
          throw new ChangeRejectedException(
              node + " stopped responding while it was catching up, and was not added");
        }
      }
      awaitChange(change, members);
    } finally {
      if (!directory.getIdentity().membership().getAllVoters().containsKey(node)) {
        transport.disconnect(node);
      }
    }
  }

  private void removeMember(LocalRaftGroup group, String node, boolean force) {
    Map<String, String> members = new TreeMap<>(directory.getIdentity().membership().current());
    if (members.remove(node) == null) {
      throw new ChangeRejectedException(node + " is not a member");
    }
    if (node.equals(directory.getIdentity().node())) {
      throw new ChangeRejectedException(node + " has just become the leader: try again");
    }
    if (!waitUntil(
        () -> countResponsiveMembers(group, node) > members.size() / 2, Duration.ofSeconds(1))) {
      throw new ChangeRejectedException(
          "without %s, too few members respond to form a majority: start or remove the others first"
              .formatted(node));
    }
    if (!force) {
      requireNoOutdatedMember(group, node);
    }
    awaitChange(group.changeMembers(members), members);
  }

  /**
   * A member votes only for candidates that it knows. Suppose that n3 is down while n4 replaces n1.
   * If n2 then fails and n3 returns, n3 and n4 are a majority that cannot elect a leader. Removing
   * an outdated member itself is always allowed, since it is a step towards having none.
   */
  private void requireNoOutdatedMember(LocalRaftGroup group, String removedNode) {
    if (!waitUntil(() -> listOutdatedMembers(group).isEmpty(), Duration.ofSeconds(1))) {
      List<String> outdated = listOutdatedMembers(group);
      if (!outdated.isEmpty() && !outdated.contains(removedNode)) {
        throw new ChangeRejectedException(
            ("%1$s missed the last membership change, so without %2$s a majority that includes it"
                    + " might elect no leader: start or remove %1$s first, or force the removal")
                .formatted(String.join(", ", outdated), removedNode));
      }
    }
  }

  /** Returns the members that are not known to have the current configuration. */
  private List<String> listOutdatedMembers(LocalRaftGroup group) {
    long configurationIndex = directory.getIdentity().membership().index();
    return group.listFollowers().stream()
        .filter(follower -> {
          // A new leader has no match index for a member that is down.
          Boot boot = directory.getBootFile().getPeerBoot(follower.node());
          long knownIndex =
              Math.max(follower.matchIndex(), boot == null ? -1 : boot.appliedIndex());
          // Every initial member has the configuration of index 0 from init.
          return configurationIndex > 0 && knownIndex < configurationIndex;
        })
        .map(LocalRaftGroup.Follower::node)
        .sorted()
        .toList();
  }

  /** Counts the leader and its responsive followers, except {@code excludedNode}. */
  private static long countResponsiveMembers(LocalRaftGroup group, String excludedNode) {
    return 1
        + group.listFollowers().stream()
            .filter(
                follower -> !follower.node().equals(excludedNode) && group.isResponsive(follower))
            .count();
  }

  /**
   * Waits until {@code change} is applied. Ratis completes it on commit, but the next request reads
   * the members from the identity file, which is updated on apply.
   */
  private void awaitChange(CompletableFuture<?> change, Map<String, String> expectedMembers) {
    try {
      change.join();
    } catch (CompletionException e) {
      throw new ChangeRejectedException(
          "the change was interrupted (%s): see \"seqgate cluster status\", and try again if needed"
              .formatted(StoreException.getRootCauseMessage(e)));
    }
    waitUntil(
        () -> directory.getIdentity().membership().getAllVoters().equals(expectedMembers),
        Duration.ofSeconds(1));
  }

  /** Polls {@code condition}, and returns false if it does not hold within {@code timeout}. */
  static boolean waitUntil(BooleanSupplier condition, Duration timeout) {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadlineNanos > 0) {
        return false;
      }
      LockSupport.parkNanos(POLL_INTERVAL.toNanos());
    }
    return true;
  }
}
