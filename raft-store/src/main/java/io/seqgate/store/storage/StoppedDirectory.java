package io.seqgate.store.storage;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A data directory that is open only for reading, even if no node may start from it. A shared lock
 * keeps nodes from starting meanwhile, and works on a read-only mount. Not thread-safe.
 */
public final class StoppedDirectory implements AutoCloseable {
  private final Path root;
  private @Nullable FileChannel lockChannel;
  private @Nullable NodeIdentity identity;
  private int formatVersion = FormatVersion.INITIAL;
  private long syncedAppliedIndex = -1;
  private @Nullable String identityProblem;

  private StoppedDirectory(Path root) {
    this.root = root;
  }

  /** Throws a {@link StoreException} if {@code path} is no data directory, or a node runs on it. */
  public static StoppedDirectory open(Path path) throws IOException {
    StoppedDirectory directory = new StoppedDirectory(path.toAbsolutePath().normalize());
    try {
      directory.requireStore();
      directory.acquireSharedLock();
      directory.readIdentity();
      return directory;
    } catch (IOException | RuntimeException e) {
      directory.close();
      throw e;
    }
  }

  private void requireStore() {
    if (!Files.isDirectory(root)
        || Stream.of(getIdentityFile(), getDatabaseFile(), getLogDirectory())
            .allMatch(Files::notExists)) {
      throw new StoreException(
          root + " is not a Seqgate store. Check the path and that its disk is mounted.");
    }
  }

  private void acquireSharedLock() throws IOException {
    Path file = root.resolve(DataDirectory.LOCK_FILE);
    if (Files.notExists(file)) {
      return; // A node creates the file before it starts, so none is running.
    }
    lockChannel = FileChannel.open(file);
    try {
      if (lockChannel.tryLock(0, Long.MAX_VALUE, true) != null) {
        return;
      }
    } catch (OverlappingFileLockException _) {
      // This process holds the lock, which is reported below like any other holder.
    }
    throw new StoreException(
        root
            + " is in use by another Seqgate process: stop that process, or back up the running"
            + " node with --url");
  }

  private void readIdentity() throws IOException {
    if (Files.notExists(getIdentityFile())) {
      identityProblem =
          getIdentityFile()
              + " is missing. If a restore into this directory was interrupted, it lacks data:"
              + " repeat that restore instead";
      return;
    }
    try {
      IdentityFile stored = IdentityFile.read(getIdentityFile());
      identity = stored.identity();
      formatVersion = stored.formatVersion();
      BootFile bootFile = BootFile.verify(root, identity, formatVersion);
      syncedAppliedIndex = bootFile.getHistory().getCurrent().appliedIndex();
      if (Files.notExists(root.resolve(BootFile.FILE_NAME))) {
        identityProblem =
            root
                + " was written by a release that cannot show whether it is an old copy, or has"
                + " lost the end of its log";
      }
    } catch (StoreException e) {
      identityProblem = getProblemOrRethrow(e);
    }
  }

  /** Rethrows a failure that is not the directory's fault, such as a newer format version. */
  public static String getProblemOrRethrow(StoreException failure) {
    String problem = failure.getDirectoryProblem();
    if (problem == null) {
      throw failure;
    }
    return problem;
  }

  /** Returns null if the identity file is missing or corrupt. */
  public @Nullable NodeIdentity getIdentity() {
    return identity;
  }

  /** Returns why the directory is not known to be a node's original, or null if it is. */
  public @Nullable String getIdentityProblem() {
    return identityProblem;
  }

  public int getFormatVersion() {
    return formatVersion;
  }

  /** See {@link DataDirectory#getSyncedAppliedIndex}. */
  public long getSyncedAppliedIndex() {
    return syncedAppliedIndex;
  }

  public Path getRoot() {
    return root;
  }

  public Path getDatabaseFile() {
    return root.resolve(DataDirectory.DATABASE_FILE);
  }

  public Path getLogDirectory() {
    return root.resolve(DataDirectory.LOG_DIRECTORY);
  }

  public Path getAppliedIndexFile() {
    return root.resolve(DataDirectory.APPLIED_INDEX_FILE);
  }

  private Path getIdentityFile() {
    return root.resolve(DataDirectory.IDENTITY_FILE);
  }

  @Override
  public void close() throws IOException {
    if (lockChannel != null) {
      lockChannel.close();
    }
  }
}
