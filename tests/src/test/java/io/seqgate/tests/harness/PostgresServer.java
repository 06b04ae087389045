package io.seqgate.tests.harness;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A real PostgreSQL server with default durability and trust authentication on loopback.
 * Thread-safe.
 */
public final class PostgresServer implements Endpoint, AutoCloseable {
  private static final Map<Integer, PostgresServer> SHARED_SERVERS = new ConcurrentHashMap<>();

  private final Path binDirectory;
  private final Path directory = UnprivilegedUser.createDirectory("postgres");
  private final int port = TempResources.allocatePort();
  private final AtomicInteger databaseCount = new AtomicInteger();
  private RunningProcess process;

  private PostgresServer(Path binDirectory) {
    this.binDirectory = binDirectory;
  }

  /**
   * Returns a shared running server of the given major version. Each test must use its own {@link
   * #createDatabase}.
   */
  public static PostgresServer getShared(int majorVersion) {
    return SHARED_SERVERS.computeIfAbsent(
        majorVersion,
        version -> start(ProgramLocator.findPostgresBinDirectory(version), "fsync=off"));
  }

  /**
   * Starts a server from the programs in {@code binDirectory}, with settings such as {@code
   * "ssl=on"}.
   */
  public static PostgresServer start(Path binDirectory, String... settings) {
    PostgresServer server = new PostgresServer(binDirectory);
    server
        .newProgramCommand("initdb", "--no-sync", "-U", "postgres", "-E", "UTF8", "--locale=C")
        .runAndGetOutput();
    return server.startServer(settings);
  }

  /** Starts a streaming standby of this server. */
  public PostgresServer startStandby(String name) {
    PostgresServer standby = new PostgresServer(binDirectory);
    String primaryUrl = getUrl() + "?application_name=" + name;
    standby
        .newProgramCommand("pg_basebackup", "-d", primaryUrl, "-R", "--checkpoint=fast")
        .runAndGetOutput();
    return standby.startServer();
  }

  /** Creates an empty database. */
  public Endpoint createDatabase() {
    return createDatabase("test" + databaseCount.incrementAndGet());
  }

  /**
   * Creates a database named {@code seqgate} that has reference implementations of Seqgate's
   * additional functions. It replaces the database of any earlier call.
   */
  public Endpoint createReferenceDatabase() {
    execute("DROP DATABASE IF EXISTS seqgate WITH (FORCE)");
    Endpoint database = createDatabase("seqgate");
    database
        .newClientCommand(
            binDirectory.resolve("psql"),
            "-X",
            "-v",
            "ON_ERROR_STOP=1",
            "-f",
            ProgramLocator.getResource("reference.sql"))
        .runAndGetOutput();
    return database;
  }

  private Endpoint createDatabase(String name) {
    execute("CREATE DATABASE " + name);
    return Endpoint.of(port, name);
  }

  public Path getDirectory() {
    return directory;
  }

  public RunningProcess getProcess() {
    return process;
  }

  @Override
  public int getPort() {
    return port;
  }

  @Override
  public String getDatabase() {
    return "postgres";
  }

  /** Stops the server with SIGQUIT, because SIGKILL would leak its shared memory. */
  @Override
  public void close() {
    if (process.isAlive()) {
      process.sendSignal("QUIT");
      process.awaitExit();
    }
    TempResources.deleteRecursively(directory);
  }

  private PostgresServer startServer(String... settings) {
    Command server = newProgramCommand("postgres", "-h", getHost(), "-p", port, "-k", "");
    List.of(settings).forEach(setting -> server.withArguments("-c", setting));
    process = server.start().awaitPort(getHost(), port);
    TempResources.addShutdownAction(this::close);
    Poller.waitUntil(
        "PostgreSQL accepts queries",
        () -> {
          execute("SELECT 1");
          return true;
        });
    return this;
  }

  private Command newProgramCommand(String name, Object... arguments) {
    return UnprivilegedUser.newCommand(binDirectory.resolve(name), "-D", directory)
        .withArguments(arguments)
        .withWorkingDirectory(directory);
  }
}
