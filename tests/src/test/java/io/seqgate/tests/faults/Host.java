package io.seqgate.tests.faults;

import io.seqgate.tests.harness.ClassArchive;
import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.ProcessResult;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;

/**
 * A node with its own file system and wall clock. One thread starts and stops it; any thread may
 * connect to it, signal it or set its clock.
 */
final class Host implements AutoCloseable {
  /** A small interval, so that a short run has many checkpoints, new log segments and purges. */
  static final int CHECKPOINT_ENTRIES = 100;

  /** Options for fast startup, with a heap so small that a memory leak terminates the process. */
  private static final String JAVA_OPTIONS =
      "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xms64m -Xmx64m -XX:+AlwaysPreTouch";

  private final int number;
  private final int peerPort = TempResources.allocatePort();
  private final FaultyFileSystem fileSystem = new FaultyFileSystem();
  private final WallClock clock = new WallClock();
  private final SeqgateNode node = SeqgateNode.fromDirectory(fileSystem.getRoot().resolve("data"));
  private final LogCollector logs;
  private final HostsFile hostsFile;
  private final Security security;
  private volatile String ipAddress;
  private volatile String name;
  private volatile RunningProcess process;
  private volatile boolean shouldRun;
  private volatile boolean isJoining;
  private volatile RunningProcess pausedProcess;

  Host(int number, LogCollector logs, HostsFile hostsFile, Security security) {
    this.number = number;
    this.hostsFile = hostsFile;
    this.security = security;
    assignIpAddress();
    setName("n" + number);
    this.logs = logs;
    fileSystem.getEnvironment().forEach(node::withEnvironment);
    clock.getEnvironment().forEach(node::withEnvironment);
    node.withEnvironment("LD_PRELOAD", FaultyFileSystem.LIBRARY + " " + WallClock.LIBRARY)
        .withEnvironment(
            "SEQGATE_JAVA_OPTS",
            JAVA_OPTIONS
                + ClassArchive.JAVA_OPTIONS
                + " -XX:ErrorFile="
                + logs.getOutputDirectory()
                + "/crash-%p.log")
        .withWrapper("setpriv", "--clear-groups", "--regid", "" + getGroupId());
  }

  void init(Object... flags) {
    SeqgateNode.newCommand("init", "--data", node.getDirectory(), "--node", this)
        .withArguments(flags)
        .withEnvironment(fileSystem.getEnvironment())
        .runAndGetOutput();
  }

  /** Starts the node without waiting. */
  void launch(Object... extraFlags) {
    launchExpectingExit(extraFlags);
    forbidExit();
  }

  /** Starts the node in conditions under which it is expected to exit. */
  void launchExpectingExit(Object... extraFlags) {
    List<Object> flags = new ArrayList<>(List.of(extraFlags));
    flags.addAll(List.of("--checkpoint-entries", CHECKPOINT_ENTRIES, "--log-level", "debug"));
    flags.addAll(security.listServeFlags());
    process = node.withFlags(flags.toArray()).launch();
  }

  /** Returns whether the node listens for clients or has exited. */
  boolean hasFinishedStartup() {
    return !isAlive() || RunningProcess.acceptsConnections(node.getHost(), node.getPort());
  }

  /** Sends SIGKILL without waiting, so that several nodes can be killed simultaneously. */
  void killAsync() {
    allowExit();
    process.getHandle().destroyForcibly();
  }

  /** Allows the process to exit without that being reported as a violation. */
  void allowExit() {
    shouldRun = false;
  }

  void forbidExit() {
    shouldRun = true;
  }

  void assertNoUnexpectedExit() {
    RunningProcess currentProcess = process;
    if (currentProcess != null
        && !currentProcess.isAlive()
        && shouldRun
        && currentProcess.equals(process)) {
      throw new AssertionError(
          this + " exited unexpectedly: " + LogCollector.describeExit(currentProcess.awaitExit()));
    }
  }

  /** Sends SIGKILL unless the process has exited, saves its output, and returns its result. */
  ProcessResult kill() throws IOException {
    allowExit();
    node.kill();
    ProcessResult result = process.awaitExit();
    logs.saveOutput(this, result);
    return result;
  }

  boolean isAlive() {
    return process != null && process.isAlive();
  }

  /** Returns whether the node is a member, runs, and is not the target of a fault that stops it. */
  boolean isHealthyMember() {
    return shouldRun && isAlive() && !isJoining && !process.equals(pausedProcess);
  }

  void setJoining(boolean joining) {
    isJoining = joining;
  }

  RunningProcess getProcess() {
    return process;
  }

  /** Sends a signal. Has no effect if the process has exited, which it may do at any time. */
  void sendSignal(String name) {
    RunningProcess currentProcess = process;
    switch (name) {
      case "STOP" -> pausedProcess = currentProcess;
      case "CONT" -> pausedProcess = null;
      default -> {}
    }
    if (currentProcess.isAlive()) {
      Command.of("sh", "-c", "kill -s " + name + " " + currentProcess.getHandle().pid()).run();
    }
  }

  SqlConnection connect(int timeoutSeconds) {
    return node.connect(security.getJdbcParameters(), "socketTimeout=" + timeoutSeconds);
  }

  /**
   * Returns the first column of the first row of {@code statement}, or empty if the statement
   * failed.
   */
  Optional<String> tryQuery(int timeoutSeconds, String statement, Object... parameters) {
    try (SqlConnection sql = connect(timeoutSeconds)) {
      return sql.queryStrings(statement, parameters).stream().map(String::valueOf).findFirst();
    } catch (SqlConnection.Failure failure) {
      FailureClassifier.assertExpected(failure);
      return Optional.empty();
    }
  }

  /** Returns the resident set size, or 0 if the process is not running. */
  long getResidentBytes() {
    try {
      Path status = Path.of("/proc/" + process.getHandle().pid() + "/status");
      return Files.readAllLines(status).stream()
          .filter(line -> line.startsWith("VmRSS:"))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
          .sum();
    } catch (IOException _) {
      return 0;
    }
  }

  /** Returns whether this node has stored the number of {@code peer}'s most recent start. */
  boolean hasRecordedCurrentBoot(Host peer) throws IOException {
    Properties identity = new Properties();
    identity.load(new StringReader(Files.readString(peer.getDirectory().resolve("identity"))));
    return Files.readString(getDirectory().resolve("boot"))
        .contains(peer + "=" + identity.getProperty("boot") + ":");
  }

  /** Sets the name of the node that this host runs next. */
  void setName(String newName) {
    name = newName;
    security.issueCertificate(name, getPeerAddress());
  }

  /** Gives the host's name a new IP address, on which the node listens from its next start. */
  void assignIpAddress() {
    ipAddress = hostsFile.assignAddress(getHostName());
  }

  String getIpAddress() {
    return ipAddress;
  }

  private String getHostName() {
    return "host" + number + ".test";
  }

  /** Returns the time in which a connection to the peer port is accepted or refused. */
  long measurePeerRoundTripMillis() {
    long startNanos = System.nanoTime();
    RunningProcess.acceptsConnections(ipAddress, peerPort);
    return Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
  }

  Path getDirectory() {
    return node.getDirectory();
  }

  String getAddress() {
    return node.getAddress();
  }

  FaultyFileSystem getFileSystem() {
    return fileSystem;
  }

  WallClock getClock() {
    return clock;
  }

  int getGroupId() {
    return 50_000 + number;
  }

  int getPeerPort() {
    return peerPort;
  }

  String getPeerAddress() {
    return getHostName() + ":" + peerPort;
  }

  @Override
  public String toString() {
    return name;
  }

  @Override
  public void close() throws IOException {
    try (fileSystem) {
      if (process != null) {
        kill();
        logs.saveDataDirectory(this, fileSystem.getRoot());
      }
    }
  }
}
