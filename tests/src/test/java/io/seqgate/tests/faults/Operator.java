package io.seqgate.tests.faults;

import static java.util.stream.Collectors.joining;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.Runbook;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Recovers from refusals by running the commands of the {@link Runbook}, and counts both. Confined
 * to the thread that injects storage faults, until that thread has ended.
 */
final class Operator {
  /** Far more than any sequence of the workload issues between a backup and its restore. */
  private static final long SKIP = 1_000_000_000;

  /** The name of the only node of a restored store. */
  private static final String RESTORED_NAME = "n1";

  private static final Pattern RECOVERY_COMMAND =
      Pattern.compile("seqgate (backup|restore|cluster remove) ");

  private final FaultTestCluster cluster;
  private final Workload workload;
  private final LogCollector logs;
  private final Consumer<String> printer;
  private final Path workingDirectory = TempResources.createDirectory("operator");
  private final Map<Fault, Integer> refusalCounts = new TreeMap<>();
  private final Map<String, Integer> recoveryCounts = new TreeMap<>();
  private long latestBackupNanos;

  Operator(
      FaultTestCluster cluster, Workload workload, LogCollector logs, Consumer<String> printer) {
    this.cluster = cluster;
    this.workload = workload;
    this.logs = logs;
    this.printer = printer;
  }

  /** Asserts that {@code exit} is a refusal that names a way to recover, and counts it. */
  void recordRefusal(Fault fault, Host host, ProcessResult exit) {
    if (exit.exitCode() != 1 || !RECOVERY_COMMAND.matcher(exit.stderr()).find()) {
      throw new AssertionError(
          host + " exited without recovery commands: " + LogCollector.describeExit(exit));
    }
    refusalCounts.merge(fault, 1, Integer::sum);
    printer.accept("  " + host + " refused");
  }

  void recordRecovery(String method) {
    recoveryCounts.merge(method, 1, Integer::sum);
    printer.accept("  recovered: " + method);
  }

  String formatCounts() {
    return "refusals: " + refusalCounts + "; recoveries: " + recoveryCounts;
  }

  /** Takes a backup, and returns a time before which it and every node have all commits. */
  long takeBackup() {
    latestBackupNanos = System.nanoTime();
    newCommand(Runbook.TAKE_BACKUP, cluster.listHosts().getFirst()).runAndGetOutput();
    cluster.awaitAllAvailable();
    return latestBackupNanos;
  }

  /** Replaces a minority of refused nodes with new ones on the same hosts. */
  void replaceNodes(List<Host> refusedHosts) {
    for (Host host : refusedHosts) {
      cluster.awaitAvailable(listRunningHosts());
      changeMembership(newCommand(Runbook.REMOVE_NODE, host), () -> cluster.countVoters(host) == 0);
      setDirectoryAside(host);
      addNode(host);
      recordRecovery("replace the node");
    }
  }

  /**
   * Rebuilds the store from the directory of {@code source}, in the way that {@code backup --data}
   * advises.
   *
   * @param backupNanos the directory has every call that returned before this time
   */
  void restoreFromDirectory(Host source, long backupNanos) throws IOException {
    ProcessFaults.killSimultaneously(listRunningHosts());
    String rescuedFile =
        TempResources.createDirectory("rescued").resolve("backup.jsonl").toString();
    ProcessResult result =
        newCommand(Runbook.READ_DIRECTORY, source).withEnvironment("BACKUP", rescuedFile).run();
    if (result.exitCode() != 0) {
      // Only corruption explains an unreadable directory.
      if (backupNanos != Restore.UNKNOWN_BACKUP_NANOS) {
        result.assertSuccess();
      }
      restoreLatestBackup();
    } else if (result.stderr().contains("Restore with --exact")) {
      setDirectoryAside(source);
      newCommand(Runbook.MOVE_STORE, source)
          .withEnvironment("DATA", getAsideDirectory(source))
          .withEnvironment("NEW_DATA", source.getDirectory())
          .runAndGetOutput();
      startRestoredStore(source);
      recordRecovery("restore the directory exactly");
    } else {
      restoreWithSkip(source, rescuedFile, backupNanos);
      recordRecovery("restore the directory with a skip");
    }
  }

  /** Rebuilds the store from the last {@link #takeBackup}. No node may be running. */
  void restoreLatestBackup() {
    restoreWithSkip(cluster.listHosts().getFirst(), "latest.jsonl", latestBackupNanos);
    recordRecovery("restore the latest backup with a skip");
  }

  private void restoreWithSkip(Host host, String backupFile, long backupNanos) {
    cluster.listHosts().forEach(this::setDirectoryAside);
    newCommand(Runbook.RESTORE_WITH_SKIP, host)
        .withEnvironment("BACKUP", backupFile)
        .runAndGetOutput();
    workload.onRestore(new Restore(backupNanos, System.nanoTime()));
    startRestoredStore(host);
    cluster.waitUntil(
        "the restored gaps are read",
        () -> {
          try (SqlConnection sql = host.connect(FailoverClient.TIMEOUT_SECONDS)) {
            workload.readRestoredGaps(sql);
          }
          return true;
        });
  }

  private void startRestoredStore(Host first) {
    List<Host> others = cluster.listHosts().stream().filter(host -> !host.equals(first)).toList();
    logs.startNewRaftLog();
    first.setName(RESTORED_NAME);
    if (others.isEmpty()) {
      first.launch();
    } else {
      first.launch("--peer-address", first.getPeerAddress());
    }
    cluster.awaitAvailable(List.of(first));
    others.forEach(this::addNode);
  }

  private void addNode(Host host) {
    host.setName(cluster.generateNodeName());
    newCommand(Runbook.INIT_NEW_NODE, host).runAndGetOutput();
    Command add = newCommand(Runbook.ADD_NODE, host);
    host.setJoining(true);
    host.launch();
    cluster.waitUntil(host + " listens", host::hasFinishedStartup);
    changeMembership(add, () -> cluster.countVoters(host) == 1);
    host.setJoining(false);
    cluster.awaitAvailable(List.of(host));
  }

  /** An election can interrupt the command, which then says to check the members and try again. */
  private void changeMembership(Command command, BooleanSupplier hasTakenEffect) {
    cluster.waitUntil(
        "the runbook changes the membership",
        () -> {
          ProcessResult result = command.run();
          if (result.exitCode() != 0) {
            printer.accept("  " + result.stderr().strip());
          }
          return result.exitCode() == 0 || hasTakenEffect.getAsBoolean();
        });
  }

  private void setDirectoryAside(Host host) {
    TempResources.deleteRecursively(getAsideDirectory(host));
    newCommand(Runbook.SET_DIRECTORY_ASIDE, host).runAndGetOutput();
  }

  private static Path getAsideDirectory(Host host) {
    return Path.of(host.getDirectory() + ".old");
  }

  /** Returns a step to run on {@code host}, whose file system tracks the syncs of the step. */
  private Command newCommand(Runbook step, Host host) {
    String addresses = listRunningHosts().stream().map(Host::getAddress).collect(joining(","));
    return step.newCommand(workingDirectory)
        .withEnvironment(host.getFileSystem().getEnvironment())
        .withEnvironment(cluster.getSecurity().getCommandEnvironment())
        .withEnvironment("SEQGATE_URL", "postgresql://postgres@" + addresses)
        .withEnvironment("DATA", host.getDirectory())
        .withEnvironment("BACKUP", "latest.jsonl")
        .withEnvironment("SKIP", SKIP)
        .withEnvironment("OLD_NAME", host)
        .withEnvironment("NEW_NAME", host)
        .withEnvironment("PEER_ADDRESS", host.getPeerAddress());
  }

  private List<Host> listRunningHosts() {
    return cluster.listHosts().stream().filter(Host::isAlive).toList();
  }
}
