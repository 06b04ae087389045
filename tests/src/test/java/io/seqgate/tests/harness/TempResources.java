package io.seqgate.tests.harness;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * Allocates temporary directories and free ports, and cleans up when the JVM exits. Thread-safe.
 */
public final class TempResources {
  // Below the ephemeral range, so that no outgoing connection takes a stopped server's port.
  private static final int FIRST_PORT = 12_000;
  private static final int PORT_COUNT = 20_000;
  private static final AtomicInteger NEXT_PORT_OFFSET =
      new AtomicInteger(ThreadLocalRandom.current().nextInt(PORT_COUNT));
  private static final Queue<Runnable> SHUTDOWN_ACTIONS = new ConcurrentLinkedQueue<>();
  private static final Path ROOT = createRoot();

  private TempResources() {}

  /** Creates an empty directory whose name starts with {@code purpose}. */
  public static Path createDirectory(String purpose) {
    try {
      return Files.createTempDirectory(ROOT, purpose + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Creates a file with the given name and text in a new directory. */
  public static Path createFile(String name, String text) {
    try {
      return Files.writeString(createDirectory("file").resolve(name), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a loopback port that is currently free and that no earlier call returned. */
  public static int allocatePort() {
    for (int attempt = 0; attempt < PORT_COUNT; attempt++) {
      int port = FIRST_PORT + NEXT_PORT_OFFSET.getAndIncrement() % PORT_COUNT;
      try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
        return probe.getLocalPort();
      } catch (IOException _) {
        // The port is in use; try the next one.
      }
    }
    throw new IllegalStateException(
        "no free port among the " + PORT_COUNT + " ports from " + FIRST_PORT);
  }

  /** Deletes a directory recursively, if it exists. */
  public static void deleteRecursively(Path directory) {
    if (Files.notExists(directory)) {
      return;
    }
    try (Stream<Path> paths = Files.walk(directory)) {
      paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Registers an action that stops a process gracefully at JVM exit, before all remaining child
   * processes are killed.
   */
  static void addShutdownAction(Runnable action) {
    SHUTDOWN_ACTIONS.add(action);
  }

  private static Path createRoot() {
    Runtime.getRuntime().addShutdownHook(new Thread(TempResources::cleanUp));
    try {
      // Other users need search permission, because under root PostgreSQL runs as another user.
      return Files.setPosixFilePermissions(
          Files.createTempDirectory("seqgate-tests-"),
          PosixFilePermissions.fromString("rwx--x--x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void cleanUp() {
    try {
      SHUTDOWN_ACTIONS.forEach(Runnable::run);
    } finally {
      List<ProcessHandle> children = ProcessHandle.current().children().toList();
      ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
      children.forEach(child -> child.onExit().join());
      deleteRecursively(ROOT);
    }
  }
}
