package io.seqgate.tests.faults;

import io.seqgate.store.storage.DurableFiles;
import io.seqgate.tests.faults.PowerLossSimulator.Survivors;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.SqlConnection;
import java.io.IOException;
import java.util.List;

/**
 * Faults that terminate processes. Each restarts the node with the same command, without repairing
 * its data.
 */
final class ProcessFaults {
  /** Enough log entries that the other nodes purge the next entry that a stopped node needs. */
  private static final int ENTRIES_TO_FALL_BEHIND = 6 * Host.CHECKPOINT_ENTRIES;

  private ProcessFaults() {}

  static void killAndRestart(FaultContext context, List<Host> hosts) throws Exception {
    context.reportFault(hosts);
    killSimultaneously(hosts);
    context.holdFault();
    hosts.forEach(Host::launch);
  }

  static void killSimultaneously(List<Host> hosts) throws IOException {
    hosts.forEach(Host::killAsync);
    for (Host host : hosts) {
      host.kill();
    }
  }

  static void stopCleanly(FaultContext context) throws IOException {
    Host host = context.pickLeaderOrAnyHost();
    context.reportFault(host);
    stopHost(context, host);
    host.launch();
  }

  static void stopHost(FaultContext context, Host host) throws IOException {
    host.allowExit();
    host.sendSignal("TERM");
    context.cluster().waitUntil(host + " stops on SIGTERM", () -> !host.isAlive());
    ProcessResult result = host.kill();
    assertResult(result.exitCode() == 0, host + " did not stop cleanly", result);
  }

  /**
   * A crash leaves unsynced writes in the page cache. The next startup reads them and may depend on
   * them, so power is lost during that startup.
   */
  static void losePowerWhileStarting(FaultContext context) throws Exception {
    Host host = context.pickAnyHost();
    host.kill();
    host.launch();
    long targetSyncCount = host.getFileSystem().getSyncCount() + 1 + context.random().nextInt(12);
    context
        .cluster()
        .waitUntil(
            host + " syncs as it starts",
            () -> host.getFileSystem().getSyncCount() >= targetSyncCount);
    losePower(context, List.of(host));
  }

  static void losePower(FaultContext context, List<Host> hosts) throws Exception {
    context.reportFault(cutPower(context, hosts));
    hosts.forEach(Host::launch);
  }

  /** Stops {@code hosts} by a power loss, and returns its description. */
  static String cutPower(FaultContext context, List<Host> hosts) throws Exception {
    Survivors survivors = context.pickRandom(context.options().survivors);
    // Power is lost while syncs are blocked. Any write that a node acknowledges in that period was
    // acknowledged before it was durable, and the history check detects its loss.
    for (Host host : hosts) {
      host.getFileSystem().blockSyncs();
    }
    Thread.sleep(context.random().nextInt(400));
    killSimultaneously(hosts);
    for (Host host : hosts) {
      host.getFileSystem().simulatePowerLoss(survivors, context.random());
    }
    return hosts + ", unsynced writes that survive: " + survivors;
  }

  /**
   * Fills a node's disk. The node runs until it needs a new page, and must then halt. In half of
   * the cases it is also restarted while the disk is still full.
   */
  static void fillDisk(FaultContext context, Host host) throws IOException {
    context.reportFault(host);
    host.allowExit();
    awaitExitWhileFull(context, host);
    ProcessResult haltResult = host.kill();
    assertResult(
        haltResult.exitCode() == DurableFiles.IO_ERROR_EXIT_STATUS,
        host + " did not halt on a full disk",
        haltResult);
    if (context.random().nextBoolean()) {
      host.launchExpectingExit();
      awaitExitWhileFull(context, host);
      ProcessResult restartResult = host.kill();
      assertResult(
          restartResult.stderr().contains("No space left"),
          host + " did not report the full disk",
          restartResult);
    }
    host.getFileSystem().freeSpace();
    host.launch();
  }

  private static void awaitExitWhileFull(FaultContext context, Host host) {
    context
        .cluster()
        .waitUntil(
            host + " halts on a full disk",
            () -> {
              host.getFileSystem().fillDisk();
              return !host.isAlive();
            });
  }

  /**
   * Fails one sync; later syncs would succeed. Linux may discard the dirty pages after a failed
   * sync, so a node that continued would have missing data in its files. This fault discards the
   * unsynced data too.
   */
  static void failNextSync(FaultContext context, Host host) throws IOException {
    context.reportFault(host);
    host.allowExit();
    // A node retries the periodic write of its boot file, so that one may use up a failure.
    context
        .cluster()
        .waitUntil(
            host + " halts after a failed sync",
            () -> {
              host.getFileSystem().failNextSync();
              return !host.isAlive();
            });
    host.getFileSystem().cancelSyncFailure();
    ProcessResult haltResult = host.kill();
    assertResult(
        haltResult.exitCode() == DurableFiles.IO_ERROR_EXIT_STATUS,
        host + " did not halt on a failed sync",
        haltResult);
    host.getFileSystem().simulatePowerLoss(Survivors.NONE, context.random());
    host.launch();
  }

  static void forceSnapshotInstall(FaultContext context) throws IOException {
    Host host = context.pickFollower();
    context.reportFault(host);
    host.kill();
    int[] entryCount = {0};
    context
        .cluster()
        .waitUntil(
            "the other nodes commit entries without " + host,
            () -> {
              try (SqlConnection sql =
                  context
                      .pickRandom(context.listOtherHosts(host))
                      .connect(FailoverClient.TIMEOUT_SECONDS)) {
                for (; entryCount[0] < ENTRIES_TO_FALL_BEHIND; entryCount[0]++) {
                  sql.execute("SELECT nextval('probe')");
                }
              }
              return true;
            });
    host.launch();
  }

  private static void assertResult(boolean condition, String message, ProcessResult result) {
    if (!condition) {
      throw new AssertionError(message + ": " + LogCollector.describeExit(result));
    }
  }
}
