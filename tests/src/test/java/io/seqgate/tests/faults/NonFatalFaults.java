package io.seqgate.tests.faults;

import java.io.IOException;
import java.time.Instant;
import java.util.List;

/** Faults that every process must survive. */
final class NonFatalFaults {
  private static final List<Long> JUMP_SECONDS = List.of(60L, 3600L, 30 * 86_400L, 400 * 86_400L);
  private static final List<Integer> ROUND_TRIP_MILLIS = List.of(50, 150, 300);

  private NonFatalFaults() {}

  static void pauseProcess(FaultContext context, Host host) throws InterruptedException {
    if (host.isAlive()) {
      context.reportFault(host);
      host.sendSignal("STOP");
      context.holdFault();
      host.sendSignal("CONT");
    }
  }

  /**
   * Shifts a node's wall clock. The fault is recorded only after the node reports the shifted time.
   * Restoring the clock is a second jump.
   */
  static void jumpClock(FaultContext context) throws IOException, InterruptedException {
    Host host = context.pickLeaderOrAnyHost();
    // A clock that is set back would reject the peers' certificates as not yet valid.
    boolean jumpsForward = context.random().nextBoolean() || context.options().secure;
    long offsetSeconds = context.pickRandom(JUMP_SECONDS) * (jumpsForward ? 1 : -1);
    host.getClock().setOffset(offsetSeconds);
    context
        .cluster()
        .waitUntil(
            host + "'s clock jumps", () -> !host.isAlive() || hasClockOffset(host, offsetSeconds));
    if (host.isAlive()) {
      context.reportFault("%s by %+d s".formatted(host, offsetSeconds));
      context.sleepForFaultDuration();
    }
    host.getClock().setOffset(0);
  }

  private static boolean hasClockOffset(Host host, long offsetSeconds) {
    return host.tryQuery(1, "SELECT extract(epoch FROM now())::bigint")
        .map(now -> Long.parseLong(now) - Instant.now().getEpochSecond())
        .filter(observedOffset -> Math.abs(observedOffset - offsetSeconds) < 10)
        .isPresent();
  }

  /** Partitions the leader from its peers. Its clients can still reach it. */
  static void isolateLeader(FaultContext context) throws InterruptedException {
    Host leader = context.pickLeader();
    partitionHosts(context, List.of(leader), context.listOtherHosts(leader));
  }

  static void partitionInHalves(FaultContext context) throws InterruptedException {
    List<Host> hosts = context.shuffleTargets();
    int half = hosts.size() / 2;
    partitionHosts(context, hosts.subList(0, half), hosts.subList(half, hosts.size()));
  }

  /** Partitions the cluster into two halves, except for one node that can reach both. */
  static void partitionWithBridgeNode(FaultContext context) throws InterruptedException {
    List<Host> hosts = context.shuffleTargets();
    int half = hosts.size() / 2;
    partitionHosts(context, hosts.subList(0, half), hosts.subList(half + 1, hosts.size()));
  }

  private static void partitionHosts(
      FaultContext context, List<Host> firstGroup, List<Host> secondGroup)
      throws InterruptedException {
    context.network().partitionHosts(firstGroup, secondGroup);
    holdPartition(context, firstGroup + " from " + secondGroup);
  }

  /** Holds a partition at least until the kernel has dropped a packet, and heals it. */
  private static void holdPartition(FaultContext context, String description)
      throws InterruptedException {
    holdPartition(context, description, true);
  }

  private static void holdPartition(
      FaultContext context, String description, boolean expectsService)
      throws InterruptedException {
    context.reportFault(description);
    Network network = context.network();
    long droppedCount = network.countDroppedPackets();
    if (expectsService) {
      context.holdFault();
    } else {
      context.sleepForFaultDuration();
    }
    context
        .cluster()
        .waitUntil(
            "the partition drops a packet", () -> network.countDroppedPackets() > droppedCount);
    network.healPartitions();
  }

  static void partitionOneWay(FaultContext context) throws InterruptedException {
    Host host = context.pickLeaderOrAnyHost();
    boolean outgoing = context.random().nextBoolean();
    List<Host> senders = outgoing ? List.of(host) : context.listOtherHosts(host);
    List<Host> receivers = outgoing ? context.listOtherHosts(host) : List.of(host);
    context.network().blockConnections(senders, receivers);
    // A leader that accepts no connections stays in office, and its followers cannot forward to it.
    holdPartition(context, senders + " to " + receivers, outgoing);
  }

  /**
   * Delays all packets between peers, until a majority serves with leases from after the change.
   */
  static void delayPeers(FaultContext context) throws Exception {
    int roundTripMillis = context.pickRandom(ROUND_TRIP_MILLIS);
    try (var _ = context.network().delayPackets(context.targets(), roundTripMillis)) {
      Thread.sleep(2000);
      long measuredMillis = context.pickAnyHost().measurePeerRoundTripMillis();
      if (measuredMillis < roundTripMillis - 2) {
        throw new AssertionError(
            "a delay of %d ms measured only %d ms".formatted(roundTripMillis, measuredMillis));
      }
      context.reportFault("by %d ms, measured as %d ms".formatted(roundTripMillis, measuredMillis));
      context.liveness().awaitService();
    }
  }

  static void transferLeadership(FaultContext context) {
    Host successor = context.pickFollower();
    if (FaultTestCluster.tryExecute(
        context.pickAnyHost(), "SELECT seqgate.transfer_leader('" + successor + "')")) {
      context.reportFault("to " + successor);
    }
  }
}
