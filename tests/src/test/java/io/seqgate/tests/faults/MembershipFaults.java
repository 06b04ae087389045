package io.seqgate.tests.faults;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.regex.Pattern;

/** Faults that change the members of a cluster, or their addresses. */
final class MembershipFaults {
  /** It stretches each step of a change, so that a kill hits the step. */
  private static final int ROUND_TRIP_MILLIS = 100;

  /**
   * A step of adding one node and removing another. Each pattern matches the line that Ratis logs
   * on the new node when it appends that step's configuration; its arguments are the names of the
   * new and the old node.
   */
  enum Step {
    CATCH_UP("The leader is now"),
    ADD_JOINT("cur=.*\\b%s\\|.*old=peers"),
    ADD_FINAL("cur=.*\\b%s\\|.*old=null"),
    REMOVE_JOINT("cur=(?=.*\\b%s\\|)(?!.*\\b%s\\|.*old=).*old=peers"),
    REMOVE_FINAL("cur=(?=.*\\b%s\\|)(?!.*\\b%s\\|).*old=null");

    private final String pattern;

    Step(String pattern) {
      this.pattern = pattern;
    }
  }

  private MembershipFaults() {}

  /** Adds a new node and then removes an old one, as an operator would. */
  static void replaceNode(FaultContext context) throws IOException {
    Host oldHost = context.pickLeaderOrAnyHost();
    context.reportFault(oldHost);
    FaultTestCluster cluster = context.cluster();
    Host newHost = cluster.startJoiningHost();
    cluster.addMember(newHost);
    cluster.removeMember(oldHost);
    cluster.removeHost(oldHost);
  }

  /** Replaces a node, and at {@code step} kills the leader, the new node or the old one. */
  static void killDuringReplacement(FaultContext context, Step step) throws Exception {
    FaultTestCluster cluster = context.cluster();
    Host oldHost = context.pickLeaderOrAnyHost();
    Host leader = context.pickLeader();
    Host newHost = cluster.startJoiningHost();
    Host victim = context.pickRandom(List.of(leader, newHost, oldHost));
    Pattern line = Pattern.compile(step.pattern.formatted(newHost, oldHost));
    boolean isRemoval = step.compareTo(Step.REMOVE_JOINT) >= 0;
    if (isRemoval) {
      cluster.addMember(newHost);
    }
    FutureTask<Void> change =
        new FutureTask<>(
            isRemoval ? () -> cluster.removeMember(oldHost) : () -> cluster.addMember(newHost),
            null);
    try (var _ = context.network().delayPackets(cluster.listHosts(), ROUND_TRIP_MILLIS)) {
      Thread.ofPlatform().daemon().start(change);
      cluster.waitUntil(
          newHost + " reaches " + step,
          () -> line.matcher(newHost.getProcess().readOutput()).find());
      victim.kill();
    }
    context.reportFault("%s, while %s replaces %s".formatted(victim, newHost, oldHost));
    if (isRemoval && victim.equals(oldHost)) {
      victim.launchExpectingExit();
    } else {
      victim.launch();
    }
    change.get();
    if (!isRemoval) {
      cluster.removeMember(oldHost);
    }
    cluster.removeHost(oldHost);
  }

  /**
   * Restarts a node under the same host name on a new IP address, and drops the packets to the old
   * one. Enough other nodes are down that the majority needs it.
   */
  static void changeAddress(FaultContext context) throws IOException {
    List<Host> hosts = context.shuffleTargets();
    Host movedHost = hosts.getFirst();
    List<Host> stoppedHosts = hosts.subList(1, 1 + context.options().nodes / 2);
    // The address goes first, so that the peers receive no reset when the process ends.
    context.network().retireAddress(movedHost.getIpAddress());
    movedHost.kill();
    movedHost.assignIpAddress();
    context.reportFault(
        "%s to %s, while %s are down".formatted(movedHost, movedHost.getIpAddress(), stoppedHosts));
    ProcessFaults.killSimultaneously(stoppedHosts);
    movedHost.launch();
    context.liveness().awaitService();
    stoppedHosts.forEach(Host::launch);
  }
}
