package io.seqgate.tests.faults;

import io.seqgate.tests.faults.DirectorySnapshot.Method;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Operator mistakes and disk corruption. Only these faults explain that a node refuses to start.
 * Each arranges the case in which a node that did start would issue values again.
 */
final class StorageFaults {
  private StorageFaults() {}

  /**
   * Reverts a directory to its state before the last start. In a cluster, the reverted node then
   * meets only nodes that lack the commits since then, and has a majority with them.
   */
  static void revertDirectory(FaultContext context, Method method) throws Exception {
    FaultTestCluster cluster = context.cluster();
    Host host = context.pickLeaderOrAnyHost();
    context.reportFault(host + " by " + method);
    long snapshotNanos = System.nanoTime();
    stopOrKill(context, host);
    DirectorySnapshot snapshot = new DirectorySnapshot(host);
    host.launch();
    cluster.awaitAllAvailable();

    List<Host> others = new ArrayList<>(cluster.listHosts());
    others.remove(host);
    others.forEach(other ->
        cluster.waitUntil(other + " has met " + host, () -> other.hasRecordedCurrentBoot(host)));
    Collections.shuffle(others, context.random());
    List<Host> laggingHosts = others.subList(0, others.size() / 2);
    List<Host> currentHosts = others.subList(others.size() / 2, others.size());
    context.network().partitionHosts(laggingHosts, currentHosts);
    context.network().partitionHosts(laggingHosts, List.of(host));
    cluster.awaitAvailable(List.of(host));
    context.sleepForFaultDuration();
    stopOrKill(context, host);
    context.network().healPartitions();
    context.network().partitionHosts(currentHosts, laggingHosts);
    context.network().partitionHosts(currentHosts, List.of(host));

    snapshot.revertDirectory(method);
    host.launchExpectingExit();
    requireRefusal(context, host);
    context.network().healPartitions();
    if (others.isEmpty()) {
      context.operator().restoreFromDirectory(host, snapshotNanos);
    } else {
      context.operator().replaceNodes(List.of(host));
    }
  }

  /** Starts a copy of a node on other addresses beside the original, which must keep serving. */
  static void cloneNode(FaultContext context) throws IOException {
    Host original = context.pickLeaderOrAnyHost();
    context.reportFault(original);
    stopOrKill(context, original);
    Host clone = context.cluster().addClone(original);
    Command.of("cp", "-a", original.getDirectory(), clone.getDirectory()).runAndGetOutput();
    clone.launchExpectingExit("--peer-address", clone.getPeerAddress());
    original.launch();
    requireRefusal(context, clone);
    context.cluster().removeHost(clone);
    context.operator().recordRecovery("delete the copy");
  }

  /**
   * Deletes the directories of {@code wipeCount} nodes and initializes them again. They run for a
   * while without the other nodes, unless those are the majority.
   */
  static void wipeNodes(FaultContext context, int wipeCount) throws Exception {
    FaultTestCluster cluster = context.cluster();
    List<Host> wipedHosts = context.shuffleTargets().subList(0, wipeCount);
    List<Host> survivors = new ArrayList<>(cluster.listHosts());
    survivors.removeAll(wipedHosts);
    boolean losesMajority = wipeCount > survivors.size();
    context.reportFault(wipedHosts);
    long backupNanos = losesMajority ? context.operator().takeBackup() : 0;
    context.sleepForFaultDuration();
    ProcessFaults.killSimultaneously(losesMajority ? cluster.listHosts() : wipedHosts);
    for (Host host : wipedHosts) {
      TempResources.deleteRecursively(host.getDirectory());
      host.getFileSystem().markAllSynced();
      // After an init of every node nothing remains of the old store, so nothing could refuse.
      if (!survivors.isEmpty()) {
        host.init("--peers", cluster.formatPeers());
      }
      host.launchExpectingExit();
    }
    if (losesMajority && !survivors.isEmpty()) {
      wipedHosts.forEach(
          host -> cluster.waitUntil(host + " listens or exits", host::hasFinishedStartup));
      context.sleepForFaultDuration();
      survivors.forEach(Host::launch);
    }
    for (Host host : wipedHosts) {
      requireRefusal(context, host);
    }
    if (survivors.isEmpty()) {
      context.operator().restoreLatestBackup();
    } else if (losesMajority) {
      context.operator().restoreFromDirectory(context.pickRandom(survivors), backupNanos);
    } else {
      context.operator().replaceNodes(wipedHosts);
    }
  }

  /**
   * Corrupts one node's directory during a power loss of that node or of all. The node may refuse
   * to start; if it serves, the history shows whether it lost anything.
   */
  static void corruptDuringPowerLoss(FaultContext context, Corruption corruption) throws Exception {
    Host host = context.pickLeaderOrAnyHost();
    boolean isOnlyNode = context.cluster().listHosts().size() == 1;
    if (isOnlyNode) {
      context.operator().takeBackup();
    }
    List<Host> hosts = context.random().nextBoolean() ? List.of(host) : context.targets();
    String powerLoss = ProcessFaults.cutPower(context, hosts);
    String location = corruption.corruptDirectory(host.getDirectory(), context.random());
    host.getFileSystem().markAllSynced();
    context.reportFault("%s: %s; power loss of %s".formatted(host, location, powerLoss));
    hosts.stream().filter(other -> !other.equals(host)).forEach(Host::launch);
    host.launchExpectingExit();
    if (!awaitRefusalOrService(context, host)) {
      host.forbidExit();
    } else if (isOnlyNode) {
      context.operator().restoreFromDirectory(host, Restore.UNKNOWN_BACKUP_NANOS);
    } else {
      context.operator().replaceNodes(List.of(host));
    }
  }

  private static void stopOrKill(FaultContext context, Host host) throws IOException {
    if (context.random().nextBoolean()) {
      ProcessFaults.stopHost(context, host);
    } else {
      host.kill();
    }
  }

  private static void requireRefusal(FaultContext context, Host host) throws IOException {
    if (!awaitRefusalOrService(context, host)) {
      throw new AssertionError(host + " serves from a directory that it must refuse");
    }
  }

  /** Returns whether the node refused to start. Any other exit is a violation. */
  private static boolean awaitRefusalOrService(FaultContext context, Host host) throws IOException {
    context
        .cluster()
        .waitUntil(
            host + " refuses or serves",
            () -> !host.isAlive() || FaultTestCluster.isAvailable(host));
    if (host.isAlive()) {
      return false;
    }
    context.operator().recordRefusal(context.fault(), host, host.kill());
    return true;
  }
}
