package io.seqgate.store.storage;

import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.spi.KeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A key-value store on LMDB that buffers writes in memory until a checkpoint. The apply thread
 * calls {@link #sealWrites}, and another thread then calls {@link #flushSealedWrites}. After a
 * crash, replaying the Raft log restores the buffered writes.
 *
 * <p>Thread-safe. The monitor guards the reader and its buffers. It is never held during a disk
 * sync, except in the rare {@link #installSnapshot}.
 */
public final class LmdbKeyValueStore implements KeyValueStore, AutoCloseable {
  /** A changed key can dirty a whole page, so it is counted as much larger than its length. */
  private static final int KEY_OVERHEAD_BYTES = 256;

  private final Path file;
  private LmdbFile lmdbFile;
  private LayeredReader reader;
  private boolean closed;
  private volatile long unsealedBytes;
  private volatile Checkpoint checkpoint;

  private LmdbKeyValueStore(Path file, Checkpoint checkpoint, LmdbFile lmdbFile) {
    this.file = file;
    this.checkpoint = checkpoint;
    this.lmdbFile = lmdbFile;
    reader =
        new LayeredReader(
            LayeredReader.newWriteBuffer(), LayeredReader.newWriteBuffer(), lmdbFile.beginRead());
  }

  public static void create(Path file) throws IOException {
    writeCheckpoint(file, Checkpoint.EMPTY);
  }

  /** Verifies the whole file first, and throws a {@link StoreException} if it is corrupt. */
  public static LmdbKeyValueStore open(Path file) throws IOException {
    if (Files.exists(getStagedFile(file))) {
      DurableFiles.moveAtomically(getStagedFile(file), file);
    }
    return new LmdbKeyValueStore(file, LmdbFileVerifier.verifyFile(file), LmdbFile.open(file));
  }

  /**
   * Verifies and opens {@code file} itself, and changes nothing on disk. Writes stay in memory, and
   * cannot be flushed.
   */
  public static LmdbKeyValueStore openReadOnly(Path file) throws IOException {
    return new LmdbKeyValueStore(
        file, LmdbFileVerifier.verifyFile(file), LmdbFile.openReadOnly(file));
  }

  /** Returns the staged snapshot that {@link #open} would install, or else {@code file}. */
  public static Path findNewestFile(Path file) {
    return Files.exists(getStagedFile(file)) ? getStagedFile(file) : file;
  }

  private static void writeCheckpoint(Path file, Checkpoint checkpoint) throws IOException {
    try (LmdbFile lmdbFile = LmdbFile.open(file)) {
      lmdbFile.commit(Map.of(), checkpoint);
    }
  }

  private static Path getStagedFile(Path file) {
    return file.resolveSibling(file.getFileName() + ".next");
  }

  @Override
  public synchronized <T extends @Nullable Object> T read(Function<Reader, T> readFunction) {
    requireOpen();
    return readFunction.apply(reader);
  }

  @Override
  public synchronized void write(Map<byte[], byte @Nullable []> changes) {
    long sizeInBytes = unsealedBytes;
    for (Map.Entry<byte[], byte @Nullable []> change : changes.entrySet()) {
      byte[] value = change.getValue() == null ? LayeredReader.TOMBSTONE : change.getValue();
      byte[] previousValue = reader.activeWrites().put(change.getKey(), value);
      sizeInBytes +=
          value.length
              + (previousValue == null
                  ? KEY_OVERHEAD_BYTES + change.getKey().length
                  : -previousValue.length);
    }
    unsealedBytes = sizeInBytes;
  }

  @Override
  public synchronized Snapshot createSnapshot() {
    requireOpen();
    return new LayeredReader(
        new TreeMap<>(reader.activeWrites()), reader.sealedWrites(), lmdbFile.beginRead());
  }

  private void requireOpen() {
    if (closed) {
      throw new RequestRejectedException(RequestRejectedException.Reason.UNAVAILABLE, 0);
    }
  }

  /** Returns the estimated memory size of the writes since the last {@link #sealWrites}. */
  public long getUnsealedBytes() {
    return unsealedBytes;
  }

  /** Returns the approximate size of the file that {@link #exportSnapshot} would write. */
  public synchronized long getUsedBytes() {
    requireOpen();
    return reader.diskReader().getUsedBytes();
  }

  /** Returns the latest durable checkpoint. */
  public Checkpoint getCheckpoint() {
    return checkpoint;
  }

  /**
   * Seals the buffered writes for {@link #flushSealedWrites} and starts a new buffer. The previous
   * flush must have finished.
   */
  public synchronized void sealWrites() {
    reader =
        new LayeredReader(
            LayeredReader.newWriteBuffer(), reader.activeWrites(), reader.diskReader());
    unsealedBytes = 0;
  }

  /**
   * Writes the sealed writes to disk, as the state after the log entry at {@code term} and {@code
   * index}.
   */
  public void flushSealedWrites(long term, long index) {
    LmdbFile targetFile;
    Map<byte[], byte[]> sealedWrites;
    synchronized (this) {
      targetFile = lmdbFile;
      sealedWrites = reader.sealedWrites();
    }
    checkpoint =
        targetFile.commit(sealedWrites, new Checkpoint(term, index, checkpoint.digest(), false));
    synchronized (this) {
      reader.close();
      reader =
          new LayeredReader(
              reader.activeWrites(), LayeredReader.newWriteBuffer(), lmdbFile.beginRead());
    }
  }

  /**
   * Copies the latest checkpoint to the new file {@code snapshot} for a peer, and verifies the
   * copy.
   */
  public Checkpoint exportSnapshot(Path snapshot) throws IOException {
    LmdbFile.ReadTransaction transaction;
    synchronized (this) {
      requireOpen();
      transaction = lmdbFile.beginRead();
    }
    try (transaction) {
      transaction.copyLatestTo(snapshot);
    }
    return LmdbFileVerifier.verifyFile(snapshot);
  }

  /**
   * Verifies a peer's snapshot and stores it durably. {@link #installSnapshot} installs it or,
   * after a crash, the next {@link #open} does.
   */
  public void stageSnapshot(Path snapshot) throws IOException {
    Checkpoint snapshotCheckpoint = LmdbFileVerifier.verifyFile(snapshot);
    writeCheckpoint(
        snapshot,
        new Checkpoint(
            snapshotCheckpoint.term(),
            snapshotCheckpoint.index(),
            snapshotCheckpoint.digest(),
            true));
    DurableFiles.moveAtomically(snapshot, getStagedFile(file));
  }

  /** Replaces all data with the staged snapshot. No flush may be running. */
  public synchronized void installSnapshot() throws IOException {
    DurableFiles.moveAtomically(getStagedFile(file), file);
    LmdbFile installedFile = LmdbFile.open(file);
    reader.close();
    lmdbFile.close();
    lmdbFile = installedFile;
    reader =
        new LayeredReader(
            LayeredReader.newWriteBuffer(),
            LayeredReader.newWriteBuffer(),
            installedFile.beginRead());
    unsealedBytes = 0;
    byte[] encodedCheckpoint = reader.diskReader().get(Checkpoint.KEY);
    Checkpoint snapshotCheckpoint =
        encodedCheckpoint == null ? null : Checkpoint.decode(encodedCheckpoint, file);
    if (snapshotCheckpoint == null) {
      throw StoreException.forCorruptFile(file, "it has no checkpoint");
    }
    checkpoint = snapshotCheckpoint;
  }

  /** No flush may be running. Open snapshots remain usable until they are closed. */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      reader.close();
      lmdbFile.close();
    }
  }
}
