package io.seqgate.tests.faults;

import io.seqgate.tests.harness.RunningProcess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Checks that a connected majority serves: if the same processes of a majority run and can all
 * connect to each other for {@link #BOUND}, then within that time every node of some such majority
 * commits an allocation. One thread calls {@link #checkOnce}; any thread may wait.
 */
final class LivenessChecker {
  /** It covers the start of a JVM and the transfer of a snapshot on an overloaded machine. */
  static final Duration BOUND = Duration.ofSeconds(30);

  private final FaultTestCluster cluster;
  private final Network network;

  /** For each connected majority, the time since which none has served. */
  private Map<List<RunningProcess>, Long> outageStartNanos = Map.of();

  /** The start of the last check in which a majority served, or none was connected. */
  private volatile long satisfiedNanos = System.nanoTime();

  private volatile Duration longestOutage = Duration.ZERO;

  LivenessChecker(FaultTestCluster cluster, Network network) {
    this.cluster = cluster;
    this.network = network;
  }

  void checkOnce() {
    long startNanos = System.nanoTime();
    List<List<Host>> majorities = listConnectedMajorities();
    Map<List<RunningProcess>, Long> outages = new HashMap<>();
    for (List<Host> majority : majorities) {
      List<RunningProcess> processes = majority.stream().map(Host::getProcess).toList();
      long sinceNanos = outageStartNanos.getOrDefault(processes, startNanos);
      outages.put(processes, sinceNanos);
      Duration outage = Duration.ofNanos(startNanos - sinceNanos);
      if (outage.compareTo(BOUND) > 0) {
        throw new AssertionError(
            "%s have been a connected majority for %d s, and no majority has served"
                .formatted(majority, outage.toSeconds()));
      }
      if (outage.compareTo(longestOutage) > 0) {
        longestOutage = outage;
      }
    }
    Map<Host, Boolean> probes = new HashMap<>();
    boolean isSatisfied =
        majorities.isEmpty()
            || majorities.stream()
                .anyMatch(majority ->
                    majority.stream()
                        .allMatch(
                            host -> probes.computeIfAbsent(host, FaultTestCluster::isAvailable)));
    outageStartNanos = isSatisfied ? Map.of() : outages;
    if (isSatisfied) {
      satisfiedNanos = startNanos;
    }
  }

  /** Waits until a majority serves under the current faults, or until none is connected. */
  void awaitService() {
    long startNanos = System.nanoTime();
    cluster.waitUntil("a connected majority serves", () -> satisfiedNanos - startNanos > 0);
  }

  Duration getLongestOutage() {
    return longestOutage;
  }

  private List<List<Host>> listConnectedMajorities() {
    List<Host> hosts = cluster.listHosts();
    return IntStream.range(0, 1 << hosts.size())
        .filter(mask -> Integer.bitCount(mask) == hosts.size() / 2 + 1)
        .mapToObj(mask ->
            IntStream.range(0, hosts.size())
                .filter(i -> (mask >> i & 1) == 1)
                .mapToObj(hosts::get)
                .toList())
        .filter(this::isConnected)
        .toList();
  }

  private boolean isConnected(List<Host> group) {
    return group.stream()
        .allMatch(host ->
            host.isHealthyMember()
                && group.stream().allMatch(peer -> network.canConnect(host, peer)));
  }
}
