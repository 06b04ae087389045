package io.seqgate.store.storage;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.ShellWords;
import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A data directory that this process has locked, with its identity and boot files. Thread-safe. */
public final class DataDirectory implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DataDirectory.class);
  static final String DATABASE_FILE = "tables.mdb";
  static final String IDENTITY_FILE = "identity";
  static final String LOCK_FILE = "lock";
  static final String LOG_DIRECTORY = "log";
  static final String APPLIED_INDEX_FILE = "applied";
  private static final String TLS_DIRECTORY = "tls";
  private static final Set<String> ALLOWED_BEFORE_INIT =
      Set.of("lost+found", LOCK_FILE, TLS_DIRECTORY);

  private final Path root;
  private final FileChannel lockChannel;
  private volatile NodeIdentity identity;
  private volatile int formatVersion;
  private volatile BootFile bootFile;
  private boolean published;

  private DataDirectory(
      Path root,
      FileChannel lockChannel,
      NodeIdentity identity,
      int formatVersion,
      boolean published) {
    this.formatVersion = formatVersion;
    this.published = published;
    this.root = root;
    this.lockChannel = lockChannel;
    this.identity = identity;
    this.bootFile = BootFile.newEmpty(root, identity);
  }

  public static boolean exists(Path root) {
    return Files.exists(root.resolve(IDENTITY_FILE));
  }

  /**
   * Creates or locks an empty directory. It becomes a store only after {@link #publishIdentity}.
   */
  public static DataDirectory create(Path path, NodeIdentity identity) throws IOException {
    Path root = path.toAbsolutePath().normalize();
    if (Files.exists(root) && !Files.isDirectory(root)) {
      throw new StoreException(root + " is a file: specify a new or empty directory");
    }
    Files.createDirectories(root);
    requireEmpty(root);
    Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx------"));
    DurableFiles.sync(root.resolve(".."));
    FileChannel lockChannel = acquireLock(root);
    try {
      requireEmpty(root); // Another init may have finished before this one acquired the lock.
    } catch (IOException | StoreException e) {
      lockChannel.close();
      throw e;
    }
    return new DataDirectory(root, lockChannel, identity, FormatVersion.INITIAL, false);
  }

  private static void requireEmpty(Path root) throws IOException {
    if (exists(root)) {
      throw new StoreException(
          "%s is already a Seqgate store: run \"seqgate serve --data %s\""
              .formatted(root, ShellWords.quote(root)));
    }
    if (!DurableFiles.listFiles(root).stream()
        .map(file -> root.relativize(file).toString())
        .allMatch(ALLOWED_BEFORE_INIT::contains)) {
      throw new StoreException(root + " is not empty: specify a new or empty directory");
    }
  }

  public static DataDirectory open(Path path) throws IOException {
    Path root = path.toAbsolutePath().normalize();
    Path file = root.resolve(IDENTITY_FILE);
    if (Files.notExists(file) || Files.isRegularFile(root)) {
      if (Files.exists(root.resolve(DATABASE_FILE))) {
        throw StoreException.forCorruptFile(root, "its identity file is missing");
      }
      throw new StoreException(
          ("%1$s is not a Seqgate store. Check the path and that its disk is mounted. If its data"
                  + " is lost, run \"seqgate restore BACKUP --data %1$s --skip N\", or replace the"
                  + " node in its cluster. To create a new store, whose sequences restart, run"
                  + " \"seqgate init --data %1$s\".")
              .formatted(root));
    }
    FileChannel lockChannel = acquireLock(root);
    try {
      IdentityFile stored = IdentityFile.read(file);
      return new DataDirectory(root, lockChannel, stored.identity(), stored.formatVersion(), true);
    } catch (IOException | StoreException e) {
      lockChannel.close();
      throw e;
    }
  }

  private static FileChannel acquireLock(Path root) throws IOException {
    FileChannel channel = FileChannel.open(root.resolve(LOCK_FILE), CREATE, WRITE);
    try {
      if (channel.tryLock() != null) {
        return channel;
      }
    } catch (OverlappingFileLockException _) {
      // This process holds the lock, which is reported below like any other holder.
    }
    channel.close();
    throw new StoreException(
        root
            + " is in use by another Seqgate process: stop that process, or specify another"
            + " directory");
  }

  /**
   * Loads the boot file, and throws a {@link StoreException} if this directory is a copy or was
   * rejected by its cluster. Writes nothing. A node must call this before it uses any other file.
   */
  public void verifyBootFile() throws IOException {
    bootFile = BootFile.verify(root, identity, formatVersion);
  }

  /** Durably begins a run with a new boot number. */
  public void recordStart(long nowMillis) throws IOException {
    updateIdentity(saved -> saved.withNextBootNumber(nowMillis));
    bootFile.recordStart(identity.bootNumber());
  }

  public BootFile getBootFile() {
    return bootFile;
  }

  /** Returns an index that the log or the checkpoint must reach, or -1 if none is known. */
  public long getSyncedAppliedIndex() {
    return bootFile.getHistory().getCurrent().appliedIndex();
  }

  public NodeIdentity getIdentity() {
    return identity;
  }

  /**
   * Updates the identity. Once the directory is published, the change is durable before any thread
   * sees it.
   */
  public synchronized void updateIdentity(UnaryOperator<NodeIdentity> updater) throws IOException {
    NodeIdentity updated = updater.apply(identity);
    if (published) {
      new IdentityFile(updated, formatVersion).write(root.resolve(IDENTITY_FILE));
    }
    identity = updated;
  }

  /**
   * Writes the identity file of a new directory. All its other files must be complete, because this
   * marks it as a valid store.
   */
  public synchronized void publishIdentity() throws IOException {
    bootFile.recordAppliedIndex(-1);
    published = true;
    updateIdentity(UnaryOperator.identity());
  }

  /**
   * Like {@link #updateIdentity}, but halts the process on failure, because a running node cannot
   * continue without the write.
   */
  public void updateIdentityOrHalt(UnaryOperator<NodeIdentity> updater) {
    try {
      updateIdentity(updater);
    } catch (IOException e) {
      throw DurableFiles.haltProcess("cannot write " + root.resolve(IDENTITY_FILE), e);
    }
  }

  /** Returns the highest format version that this directory is known to contain. */
  public int getFormatVersion() {
    return formatVersion;
  }

  /**
   * Records in the identity file that the store has reached {@code version}, so that an older
   * release refuses to open the directory. Does nothing if that is already recorded, and halts the
   * process if the write fails. Only the apply thread may call this.
   */
  public void raiseFormatVersion(int version) {
    if (version > formatVersion) {
      formatVersion = version;
      updateIdentityOrHalt(UnaryOperator.identity());
      LOG.info("The format version is now {}", version);
    }
  }

  public Path getRoot() {
    return root;
  }

  public Path getDatabaseFile() {
    return root.resolve(DATABASE_FILE);
  }

  /** Returns the storage directory of Ratis. */
  public Path getLogDirectory() {
    return root.resolve(LOG_DIRECTORY);
  }

  public Path getAppliedIndexFile() {
    return root.resolve(APPLIED_INDEX_FILE);
  }

  /**
   * Returns the directory for snapshots in transfer to or from a peer. It is emptied at startup.
   */
  public Path getTransferDirectory() {
    return root.resolve("transfers");
  }

  public Path getTlsDirectory() {
    return root.resolve(TLS_DIRECTORY);
  }

  @Override
  public void close() throws IOException {
    lockChannel.close();
  }
}
