package io.seqgate.tests.faults;

import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Rewrites a directory tree to a state that a power loss could leave. Synced data is kept. Of the
 * unsynced changes, each directory keeps either its old or its new entries, and each file keeps a
 * subset of its changed sectors.
 */
final class PowerLossSimulator {
  static final int SECTOR_BYTES = 512;

  /**
   * Which of a file's unsynced sectors are persisted. The constant names are the values of the
   * {@code --survivors} flag.
   */
  enum Survivors {
    NONE,
    FIRST_FEW,
    SCATTERED
  }

  private record DirectoryEntry(String name, long inode, boolean isDirectory) {}

  /** Null {@code content} denotes a directory. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record SurvivingFile(long inode, byte[] content) {}

  private final Path stateDirectory;
  private final Survivors survivors;
  private final Random random;
  private final Map<Long, Path> pathsByInode = new HashMap<>();

  /** The files after the power loss. A parent sorts before its children. */
  private final Map<Path, SurvivingFile> survivingFiles = new TreeMap<>();

  private PowerLossSimulator(Path stateDirectory, Survivors survivors, Random random) {
    this.stateDirectory = stateDirectory;
    this.survivors = survivors;
    this.random = random;
  }

  /**
   * Simulates a power loss. No process may be using {@code root}.
   *
   * @param stateDirectory the state directory of {@code faulty_file_system.c}
   */
  static void simulatePowerLoss(Path root, Path stateDirectory, Survivors survivors, Random random)
      throws IOException {
    PowerLossSimulator simulator = new PowerLossSimulator(stateDirectory, survivors, random);
    List<Path> paths;
    try (Stream<Path> files = Files.walk(root)) {
      paths = files.toList();
    }
    for (Path path : paths) {
      simulator.pathsByInode.put(inode(path), path);
    }
    simulator.collectSurvivingFiles(root, inode(root));
    simulator.rebuildTree(root, paths.subList(1, paths.size()));
  }

  private void collectSurvivingFiles(Path directory, long inode) throws IOException {
    for (DirectoryEntry entry : listSurvivingEntries(inode)) {
      Path path = directory.resolve(entry.name());
      byte[] content = entry.isDirectory() ? null : computeSurvivingContent(entry.inode());
      survivingFiles.put(path, new SurvivingFile(entry.inode(), content));
      if (entry.isDirectory()) {
        collectSurvivingFiles(path, entry.inode());
      }
    }
  }

  /**
   * Gives the surviving files their names and content. Each keeps its inode, as on a real disk;
   * with a new one the directory would be a copy, which a node refuses.
   */
  private void rebuildTree(Path root, List<Path> paths) throws IOException {
    Path detached = Files.createDirectory(root.resolve(".detached"));
    // Children come before their parents.
    for (Path path : paths.reversed()) {
      Path target = detached.resolve("" + inode(path));
      if (Files.exists(target)) {
        Files.delete(path);
      } else {
        Files.move(path, target);
      }
    }
    for (Map.Entry<Path, SurvivingFile> file : survivingFiles.entrySet()) {
      Path original = detached.resolve("" + file.getValue().inode());
      if (Files.exists(original)) {
        Files.move(original, file.getKey());
      }
      if (file.getValue().content() == null) {
        Files.createDirectories(file.getKey());
      } else {
        Files.write(file.getKey(), file.getValue().content());
      }
    }
    TempResources.deleteRecursively(detached);
  }

  private List<DirectoryEntry> listSurvivingEntries(long directoryInode) throws IOException {
    List<DirectoryEntry> entries = new ArrayList<>();
    Path listing = stateDirectory.resolve(directoryInode + ".dir");
    if (pathsByInode.containsKey(directoryInode) && chooseSurvival()) {
      for (Path file : listChildren(pathsByInode.get(directoryInode))) {
        if (!Files.isHidden(file)) {
          entries.add(
              new DirectoryEntry(
                  file.getFileName().toString(), inode(file), Files.isDirectory(file)));
        }
      }
    } else if (Files.exists(listing)) {
      for (String line : Files.readAllLines(listing)) {
        String[] fields = line.split(" ", 3);
        entries.add(
            new DirectoryEntry(fields[2], Long.parseLong(fields[1]), fields[0].equals("d")));
      }
    }
    return entries;
  }

  private byte[] computeSurvivingContent(long inode) throws IOException {
    Path syncedCopy = stateDirectory.resolve(Long.toString(inode));
    byte[] syncedContent = Files.exists(syncedCopy) ? Files.readAllBytes(syncedCopy) : new byte[0];
    if (!pathsByInode.containsKey(inode)) {
      return syncedContent;
    }
    byte[] currentContent = Files.readAllBytes(pathsByInode.get(inode));
    byte[] survivingContent =
        Arrays.copyOf(
            syncedContent, chooseSurvival() ? currentContent.length : syncedContent.length);
    int commonLength = Math.min(survivingContent.length, currentContent.length);
    for (int startOffset = 0; startOffset < commonLength; startOffset += SECTOR_BYTES) {
      int endOffset = Math.min(startOffset + SECTOR_BYTES, commonLength);
      if (Arrays.equals(
          survivingContent, startOffset, endOffset, currentContent, startOffset, endOffset)) {
        continue;
      }
      if (chooseSurvival()) {
        System.arraycopy(
            currentContent, startOffset, survivingContent, startOffset, endOffset - startOffset);
      } else if (survivors == Survivors.FIRST_FEW) {
        break;
      }
    }
    return survivingContent;
  }

  private boolean chooseSurvival() {
    return survivors != Survivors.NONE && random.nextBoolean();
  }

  static List<Path> listChildren(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.sorted().toList();
    }
  }

  private static long inode(Path file) throws IOException {
    return (Long) Files.getAttribute(file, "unix:ino");
  }
}
