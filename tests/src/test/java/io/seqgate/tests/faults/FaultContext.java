package io.seqgate.tests.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/**
 * The context in which one fault is injected.
 *
 * @param targets the hosts that the fault may affect
 * @param random a generator for this fault alone, so that its use does not change later faults
 * @param reporter receives one description of the injected fault; a fault that reports none is not
 *     counted
 */
record FaultContext(
    Fault fault,
    Soak options,
    FaultTestCluster cluster,
    Network network,
    Operator operator,
    LivenessChecker liveness,
    List<Host> targets,
    Random random,
    Consumer<String> reporter) {

  void reportFault(Object description) {
    reporter.accept(description.toString());
  }

  <T> T pickRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  Host pickAnyHost() {
    return pickRandom(targets);
  }

  /** Returns the leader, or a random target if the leader is unknown or not a target. */
  Host pickLeader() {
    Host fallback = pickAnyHost();
    return cluster.findLeader().filter(targets::contains).orElse(fallback);
  }

  Host pickLeaderOrAnyHost() {
    return random.nextBoolean() ? pickLeader() : pickAnyHost();
  }

  /** Returns the largest random set of hosts whose loss leaves a majority. */
  List<Host> pickMinority() {
    return shuffleTargets().subList(0, cluster.listHosts().size() / 2);
  }

  Host pickFollower() {
    return pickRandom(listOtherHosts(pickLeader()));
  }

  List<Host> listOtherHosts(Host host) {
    return targets.stream().filter(other -> !other.equals(host)).toList();
  }

  List<Host> shuffleTargets() {
    List<Host> hosts = new ArrayList<>(targets);
    Collections.shuffle(hosts, random);
    return hosts;
  }

  /**
   * Keeps a fault in place. In half of the cases that lasts until the remaining majority serves, so
   * that removing the fault cannot hide an outage that would never have ended.
   */
  void holdFault() throws InterruptedException {
    sleepForFaultDuration();
    if (random.nextBoolean()) {
      liveness.awaitService();
    }
  }

  /**
   * Sleeps for the duration of a fault, which ranges from a fraction of a lease to several election
   * timeouts. Occasionally it exceeds the time for which a call waits for a quorum.
   */
  void sleepForFaultDuration() throws InterruptedException {
    Thread.sleep(random.nextInt(50) == 0 ? 12_000 : 100 + random.nextInt(1900));
  }
}
