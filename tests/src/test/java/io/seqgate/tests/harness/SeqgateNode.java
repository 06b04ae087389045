package io.seqgate.tests.harness;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A Seqgate node that runs through {@code bin/seqgate}. It keeps its data directory and port across
 * restarts. One thread controls it; any thread may connect to it.
 */
public final class SeqgateNode implements Endpoint, AutoCloseable {
  /** The launcher of the build under test. */
  public static final Path LAUNCHER = ProgramLocator.CHECKOUT.resolve("bin/seqgate");

  private static SeqgateNode sharedNode;

  private final Path directory;
  private final int port = TempResources.allocatePort();
  private final Map<String, String> environment = new HashMap<>();
  private Path launcher = LAUNCHER;
  private String host = LOOPBACK;
  private Object[] flags = {};
  private List<String> wrapper = List.of();
  private RunningProcess process;

  private SeqgateNode(Path directory) {
    this.directory = directory;
  }

  /** Returns a command that runs {@code bin/seqgate} on the JDK of the tests. */
  public static Command newCommand(Object... arguments) {
    return newCommandWith(LAUNCHER, arguments);
  }

  /** Like {@link #newCommand}, for the build that {@code launcher} runs. */
  public static Command newCommandWith(Path launcher, Object... arguments) {
    return Command.of(launcher)
        .withArguments(arguments)
        .withEnvironment("JAVA_HOME", System.getProperty("java.home"))
        .withEnvironment("SEQGATE_NO_BUILD", 1)
        .withEnvironment("SEQGATE_JAVA_OPTS", getJavaOptions())
        .withEnvironment("XDG_DATA_HOME", TempResources.createDirectory("home"));
  }

  /** Returns the JVM options of the tests' processes. The benchmark's have none. */
  public static String getJavaOptions() {
    String options = System.getProperty("server.options", "");
    return options.isEmpty() ? "" : options + ClassArchive.getJavaOptions();
  }

  /** Creates a node by running {@code init} with {@code flags}, but does not start it. */
  public static SeqgateNode init(Object... flags) {
    return initWith(LAUNCHER, flags);
  }

  /** Like {@link #init}, for the build that {@code launcher} runs. */
  public static SeqgateNode initWith(Path launcher, Object... flags) {
    Path directory = TempResources.createDirectory("seqgate").resolve("data");
    newCommandWith(launcher, "init", "--data", directory).withArguments(flags).runAndGetOutput();
    return fromDirectory(directory).setLauncher(launcher);
  }

  /**
   * Returns a node for a data directory that is created separately, for example by {@code restore}.
   */
  public static SeqgateNode fromDirectory(Path directory) {
    return new SeqgateNode(directory);
  }

  /**
   * Returns a shared running node with default settings. Tests must use unique object names and
   * must not change any other state.
   */
  public static synchronized SeqgateNode getShared() {
    if (sharedNode == null) {
      sharedNode = init().start();
    }
    return sharedNode;
  }

  /** Sets the extra flags of {@code serve}, effective from the next start. */
  public SeqgateNode withFlags(Object... serveFlags) {
    flags = serveFlags;
    return this;
  }

  /** Selects the build that runs the node, effective from the next start. */
  public SeqgateNode setLauncher(Path newLauncher) {
    launcher = newLauncher;
    return this;
  }

  public SeqgateNode withEnvironment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Sets a wrapper program. It must {@code exec} the node, so that signals reach the node. */
  public SeqgateNode withWrapper(String... command) {
    wrapper = List.of(command);
    return this;
  }

  public SeqgateNode withListenHost(String listenHost) {
    host = listenHost;
    return this;
  }

  /** Starts the node and waits until it accepts connections. */
  public SeqgateNode start() {
    launch().awaitPort(host, port);
    return this;
  }

  /**
   * Starts the node without waiting. Use {@link RunningProcess#awaitExit} on the result to inspect
   * a failed startup.
   */
  public RunningProcess launch() {
    if (isAlive()) {
      throw new IllegalStateException("the node at " + getAddress() + " is already running");
    }
    Command serve =
        newCommandWith(launcher, "serve", "--data", directory, "--listen", getAddress());
    process = serve.withArguments(flags).withEnvironment(environment).withWrapper(wrapper).start();
    return process;
  }

  /** Starts the node, and asserts that it exits with code 1 and never executes a query. */
  public ProcessResult launchAndAwaitRejection() {
    launch();
    Poller.waitUntil("the node exits or serves", () -> !isAlive() || executesQuery());
    if (isAlive()) {
      kill();
      throw new AssertionError("the node was not rejected:\n" + readOutput());
    }
    ProcessResult result = process.awaitExit();
    if (result.exitCode() != 1) {
      throw new AssertionError("expected exit code 1, but got " + result);
    }
    return result;
  }

  private boolean executesQuery() {
    try (SqlConnection sql = connect("socketTimeout=2")) {
      return sql.queryLong("SELECT 1") == 1;
    }
  }

  /** Sends SIGTERM and waits for the process to exit. */
  public ProcessResult stop() {
    process.sendSignal("TERM");
    return process.awaitExit();
  }

  /** Sends SIGKILL and waits for the process to exit. */
  public void kill() {
    if (process != null) {
      process.close();
    }
  }

  /** Stops the node cleanly and starts it again. */
  public SeqgateNode restart() {
    stop();
    return start();
  }

  public void pause() {
    process.sendSignal("STOP");
  }

  public void resume() {
    process.sendSignal("CONT");
  }

  public boolean isAlive() {
    return process != null && process.isAlive();
  }

  /** Returns the most recently started process. */
  public RunningProcess getProcess() {
    return process;
  }

  /** Returns the output of the most recently started process. */
  public String readOutput() {
    return process.readOutput();
  }

  public Path getDirectory() {
    return directory;
  }

  @Override
  public String getHost() {
    return host;
  }

  @Override
  public int getPort() {
    return port;
  }

  @Override
  public String getDatabase() {
    return "seqgate";
  }

  /** Kills the node and deletes its data directory. */
  @Override
  public void close() {
    kill();
    TempResources.deleteRecursively(directory);
  }
}
