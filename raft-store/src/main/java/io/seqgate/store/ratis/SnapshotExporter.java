package io.seqgate.store.ratis;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.Checkpoint;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.LmdbKeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the latest checkpoint to a file for followers that need a snapshot. The copy takes time in
 * proportion to the tables, so it runs on its own thread, and one file serves every follower and
 * every term until none has used it for a while. Thread-safe; no method blocks.
 */
final class SnapshotExporter {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotExporter.class);
  private static final Duration RETENTION = Duration.ofSeconds(30);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(3);

  /** Left free for the log and the checkpoints, whose writes must not fail. */
  private static final long MIN_SPARE_BYTES = 8 << 20;

  private static final long NO_INDEX = Long.MAX_VALUE;

  /** Runs tasks that may block, and measures the disk. Tests replace it. */
  interface Environment {
    void schedule(Duration delay, Runnable task);

    long getUsableBytes(Path directory) throws IOException;
  }

  static final Environment SYSTEM =
      new Environment() {
        @Override
        public void schedule(Duration delay, Runnable task) {
          Executor newThread = Thread.ofPlatform().name("seqgate-snapshot").daemon()::start;
          CompletableFuture.delayedExecutor(delay.toNanos(), TimeUnit.NANOSECONDS, newThread)
              .execute(task);
        }

        @Override
        public long getUsableBytes(Path directory) throws IOException {
          return Files.getFileStore(directory).getUsableSpace();
        }
      };

  private final Path directory;
  private final LmdbKeyValueStore keyValueStore;
  private final Environment environment;

  // Guarded by this.
  private @Nullable SingleFileSnapshotInfo snapshot;
  private boolean exporting;
  private boolean recentlyUsed;
  private String lastFailure = "";

  private volatile long retainedIndex = NO_INDEX;

  SnapshotExporter(Path directory, LmdbKeyValueStore keyValueStore, Environment environment) {
    this.directory = directory;
    this.keyValueStore = keyValueStore;
    this.environment = environment;
  }

  /**
   * Returns a snapshot that includes at least the entries up to {@code minIndex}. If there is none
   * yet, starts an export and returns null.
   */
  synchronized @Nullable SingleFileSnapshotInfo pollSnapshot(long minIndex) {
    recentlyUsed = true;
    // Ratis empties the directory when this node receives a snapshot itself.
    if (snapshot != null && snapshot.getIndex() >= minIndex && Files.exists(getFile(snapshot))) {
      return snapshot;
    }
    if (!exporting) {
      exporting = true;
      retainedIndex = keyValueStore.getCheckpoint().index();
      SingleFileSnapshotInfo obsolete = snapshot;
      snapshot = null;
      environment.schedule(Duration.ZERO, () -> exportSnapshot(obsolete));
    }
    return null;
  }

  /** Postpones the deletion of the snapshot. */
  synchronized void markUsed() {
    recentlyUsed = true;
  }

  /**
   * Returns the highest index that may be purged. A follower needs the entries after the snapshot,
   * however many are appended during its export and transfer.
   */
  long getRetainedIndex() {
    return retainedIndex;
  }

  private void exportSnapshot(@Nullable SingleFileSnapshotInfo obsolete) {
    if (obsolete != null) {
      deleteFile(getFile(obsolete));
    }
    Path file = directory.resolve(UUID.randomUUID() + ".mdb");
    try {
      Files.createDirectories(directory);
      requireSpace();
      Checkpoint checkpoint = keyValueStore.exportSnapshot(file);
      onExported(
          new SingleFileSnapshotInfo(
              new FileInfo(file, null), checkpoint.term(), checkpoint.index()));
    } catch (IOException | RuntimeException e) {
      if (e instanceof StoreException && Files.exists(file)) {
        // The copy is complete but invalid, so this node's own tables are corrupt.
        throw DurableFiles.haltProcess("cannot export a snapshot for a follower", e);
      }
      deleteFile(file);
      onExportFailed(e);
    }
  }

  private void requireSpace() throws IOException {
    long requiredBytes = keyValueStore.getUsedBytes() + MIN_SPARE_BYTES;
    long usableBytes = environment.getUsableBytes(directory);
    if (usableBytes < requiredBytes) {
      throw new IOException(
          "it needs %d MB of free space, and the disk has %d MB"
              .formatted(Math.ceilDiv(requiredBytes, 1 << 20), usableBytes >> 20));
    }
  }

  private synchronized void onExported(SingleFileSnapshotInfo exported) {
    snapshot = exported;
    exporting = false;
    lastFailure = "";
    environment.schedule(RETENTION, () -> deleteIfUnused(exported));
  }

  /** The node keeps running: a halt would only pass the same export on to the next leader. */
  private synchronized void onExportFailed(Exception failure) {
    String cause = StoreException.getRootCauseMessage(failure);
    if (!failure.getClass().getName().equals(lastFailure)) {
      lastFailure = failure.getClass().getName();
      LOG.warn(
          "Cannot export a snapshot to {}: {}. A follower cannot catch up until this succeeds;"
              + " retrying every {} s",
          directory,
          cause,
          RETRY_DELAY.toSeconds());
    }
    retainedIndex = NO_INDEX;
    environment.schedule(RETRY_DELAY, this::allowRetry);
  }

  private synchronized void allowRetry() {
    exporting = false;
  }

  @SuppressWarnings("ReferenceEquality") // A later export may have replaced it.
  private void deleteIfUnused(SingleFileSnapshotInfo exported) {
    synchronized (this) {
      if (snapshot != exported) {
        return;
      }
      if (recentlyUsed) {
        recentlyUsed = false;
        environment.schedule(RETENTION, () -> deleteIfUnused(exported));
        return;
      }
      snapshot = null;
      retainedIndex = NO_INDEX;
    }
    deleteFile(getFile(exported));
  }

  private static Path getFile(SingleFileSnapshotInfo exported) {
    return exported.getFile().getPath();
  }

  private static void deleteFile(Path file) {
    var _ = file.toFile().delete(); // If this fails, the next start deletes the file.
  }
}
