package io.seqgate.tests.faults;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Random;

/**
 * A small file system for one node, on which tests inject a full disk, sync failures and power
 * loss. The library {@code faulty_file_system.c} tracks which data is synced; a process loads it
 * through {@link #getEnvironment}.
 */
final class FaultyFileSystem implements AutoCloseable {
  static final Path LIBRARY = CCompiler.compile("faulty_file_system", "-shared", "-fPIC");

  private final Path root = mountTmpfs("64m");
  private final Path stateDirectory = mountTmpfs("1g");

  private static Path mountTmpfs(String size) {
    Path mountPoint = TempResources.createDirectory("mount");
    Command.of("mount", "-t", "tmpfs", "-o", "size=" + size, "tmpfs", mountPoint).runAndGetOutput();
    return mountPoint;
  }

  Path getRoot() {
    return root;
  }

  Map<String, String> getEnvironment() {
    return getEnvironment(root, stateDirectory);
  }

  static Map<String, String> getEnvironment(Path root, Path stateDirectory) {
    return Map.of(
        "LD_PRELOAD",
        "" + LIBRARY,
        "FAULTY_FS_ROOT",
        "" + root,
        "FAULTY_FS_STATE",
        "" + stateDirectory);
  }

  long getUsedBytes() {
    return root.toFile().getTotalSpace() - root.toFile().getFreeSpace();
  }

  /** Consumes all currently free space. */
  void fillDisk() throws IOException {
    try (OutputStream filler =
        Files.newOutputStream(
            getFillerFile(), StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      byte[] zeros = new byte[1 << 20];
      while (root.toFile().getFreeSpace() > 0) {
        filler.write(zeros);
      }
    } catch (IOException e) {
      if (!String.valueOf(e.getMessage()).contains("No space left")) {
        throw e;
      }
    }
  }

  void failNextSync() {
    try {
      Files.write(stateDirectory.resolve("fail"), new byte[0]);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void cancelSyncFailure() throws IOException {
    Files.deleteIfExists(stateDirectory.resolve("fail"));
  }

  /** Makes every sync block until the next simulated power loss. */
  void blockSyncs() throws IOException {
    Files.createFile(stateDirectory.resolve("hang"));
  }

  /** Returns the number of syncs since the last simulated power loss. */
  long getSyncCount() {
    return stateDirectory.resolve("syncs").toFile().length();
  }

  void freeSpace() throws IOException {
    Files.deleteIfExists(getFillerFile());
  }

  /** Simulates a power loss. No process may be using the file system. */
  void simulatePowerLoss(PowerLossSimulator.Survivors survivors, Random random) throws IOException {
    PowerLossSimulator.simulatePowerLoss(root, stateDirectory, survivors, random);
    markAllSynced();
  }

  /** Makes the current content the durable content. No process may be using the file system. */
  void markAllSynced() throws IOException {
    PowerLossSimulator.listChildren(stateDirectory).forEach(TempResources::deleteRecursively);
    TempResources.deleteRecursively(root.resolve(".links"));
    Command.of("find", root, "-name", ".*", "-prune", "-o", "-exec", "sync", "{}", "+")
        .withEnvironment(getEnvironment())
        .runAndGetOutput();
  }

  private Path getFillerFile() {
    return root.resolve("filler");
  }

  @Override
  public void close() {
    Command.of("umount", root, stateDirectory).runAndGetOutput();
  }
}
