package io.seqgate.tests.faults;

import io.seqgate.store.history.HistoryChecker;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Saves the output of each process, and extracts the replicas' state digests from it. Thread-safe.
 */
final class LogCollector {
  private static final Pattern DIGEST =
      Pattern.compile("Checkpoint at entry (\\d+) has digest (-?\\d+)");
  private static final Pattern SNAPSHOT = Pattern.compile("from the leader's snapshot");

  private record LogPosition(int raftLogNumber, long index) {}

  private final Path outputDirectory;
  private final Map<LogPosition, Map<String, String>> digestsByIndex = new HashMap<>();
  private int raftLogNumber;
  private int processCount;
  private long snapshotCount;

  LogCollector(Path outputDirectory) {
    this.outputDirectory = outputDirectory;
  }

  Path getOutputDirectory() {
    return outputDirectory;
  }

  /** Returns the exit code and the last lines of standard error. */
  static String describeExit(ProcessResult result) {
    List<String> lines = result.stderr().lines().toList();
    List<String> lastLines = lines.subList(Math.max(0, lines.size() - 5), lines.size());
    return "exit code " + result.exitCode() + "\n" + String.join("\n", lastLines);
  }

  synchronized void saveOutput(Host host, ProcessResult result) throws IOException {
    String processName = "%04d-%s".formatted(++processCount, host);
    Files.writeString(
        outputDirectory.resolve(processName + ".log"), result.stdout() + result.stderr());
    snapshotCount += SNAPSHOT.matcher(result.stderr()).results().count();
    DIGEST
        .matcher(result.stderr())
        .results()
        .forEach(line ->
            digestsByIndex
                .computeIfAbsent(
                    new LogPosition(raftLogNumber, Long.parseLong(line.group(1))),
                    _ -> new HashMap<>())
                .put(processName + " at entry " + line.group(1), line.group(2)));
  }

  /** Call after a restore, whose store numbers its log entries from the start again. */
  synchronized void startNewRaftLog() {
    raftLogNumber++;
  }

  /** Copies a host's data before its file system is unmounted. */
  void saveDataDirectory(Host host, Path directory) {
    Command.of("cp", "-r", directory, outputDirectory.resolve(host.toString())).runAndGetOutput();
  }

  synchronized long getInstalledSnapshotCount() {
    return snapshotCount;
  }

  /**
   * Asserts that the replicas' digests match, and returns the number of log indexes at which two or
   * more digests were compared.
   */
  synchronized long assertDigestsMatch() {
    digestsByIndex.values().forEach(HistoryChecker::checkReplicasEqual);
    return digestsByIndex.values().stream().filter(digests -> digests.size() > 1).count();
  }
}
