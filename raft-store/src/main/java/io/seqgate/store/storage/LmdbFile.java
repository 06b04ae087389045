package io.seqgate.store.storage;

import static org.lmdbjava.EnvFlags.MDB_NOLOCK;
import static org.lmdbjava.EnvFlags.MDB_NOSUBDIR;
import static org.lmdbjava.EnvFlags.MDB_NOTLS;
import static org.lmdbjava.EnvFlags.MDB_RDONLY_ENV;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.ByteArrayProxy;
import org.lmdbjava.CopyFlags;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.Stat;
import org.lmdbjava.Txn;

/**
 * One open LMDB file. One thread at a time may commit. Using an environment during or after its
 * close crashes the JVM, so it is reference counted: it closes only after its owner and every
 * {@link ReadTransaction} have closed.
 */
final class LmdbFile implements AutoCloseable {
  /**
   * Reserves only address space. The map is also at least four times the file's size at startup.
   */
  private static final long MIN_MAP_BYTES = 64L << 30;

  private static final int MAX_READERS = 1024;
  private static final int LOCK_FILE_BYTES = 4096 + 128 * MAX_READERS;

  private final Env<byte[]> env;
  private final Dbi<byte[]> database;
  private final AtomicInteger referenceCount = new AtomicInteger(1);

  private LmdbFile(Path file, EnvFlags... flags) throws IOException {
    LmdbLibraryLoader.loadLibrary();
    env =
        Env.create(ByteArrayProxy.PROXY_BA)
            .setMapSize(Math.max(MIN_MAP_BYTES, 4 * file.toFile().length()))
            .setMaxReaders(MAX_READERS)
            .open(file.toFile(), 0600, flags);
    database = env.openDbi((byte[]) null);
  }

  static LmdbFile open(Path file) throws IOException {
    // The existing lock file may belong to a replaced database that a reader still has open.
    Files.deleteIfExists(getLockFile(file));
    // Preallocate it: LMDB would map a sparse file, and writing to that on a full disk crashes the
    // JVM.
    Files.write(getLockFile(file), new byte[LOCK_FILE_BYTES]);
    return new LmdbFile(file, MDB_NOSUBDIR, MDB_NOTLS);
  }

  /** Uses no lock file, so the caller must ensure that no process writes {@code file}. */
  static LmdbFile openReadOnly(Path file) throws IOException {
    return new LmdbFile(file, MDB_NOSUBDIR, MDB_NOTLS, MDB_RDONLY_ENV, MDB_NOLOCK);
  }

  private static Path getLockFile(Path file) {
    return file.resolveSibling(file.getFileName() + "-lock");
  }

  /**
   * Commits and syncs {@code changes} together with the checkpoint {@code base}, whose digest is
   * first updated for them. Returns the stored checkpoint.
   */
  Checkpoint commit(Map<byte[], byte[]> changes, Checkpoint base) {
    long digest = base.digest();
    try (Txn<byte[]> transaction = env.txnWrite()) {
      for (Map.Entry<byte[], byte[]> change : changes.entrySet()) {
        byte[] key = change.getKey();
        byte[] previousValue = database.get(transaction, key);
        if (previousValue != null) {
          digest -= Checkpoint.hashPair(key, previousValue);
        }
        if (!LayeredReader.isTombstone(change.getValue())) {
          digest += Checkpoint.hashPair(key, change.getValue());
          database.put(transaction, key, change.getValue());
        } else if (previousValue != null) {
          database.delete(transaction, key);
        }
      }
      Checkpoint checkpoint = new Checkpoint(base.term(), base.index(), digest, base.installed());
      database.put(transaction, Checkpoint.KEY, checkpoint.encode());
      transaction.commit();
      return checkpoint;
    }
  }

  /** Begins a read transaction. The owner must not have closed this file. */
  ReadTransaction beginRead() {
    Txn<byte[]> transaction = env.txnRead();
    referenceCount.incrementAndGet();
    return new ReadTransaction(transaction);
  }

  @Override
  public void close() {
    if (referenceCount.decrementAndGet() == 0) {
      env.close();
    }
  }

  /** The file as of one commit. One thread at a time may use it. */
  final class ReadTransaction implements AutoCloseable {
    private final Txn<byte[]> transaction;
    private boolean closed;

    private ReadTransaction(Txn<byte[]> transaction) {
      this.transaction = transaction;
    }

    byte @Nullable [] get(byte[] key) {
      return database.get(transaction, key);
    }

    Cursor<byte[]> openCursor() {
      return database.openCursor(transaction);
    }

    /** Returns the size of the pages that hold records. */
    long getUsedBytes() {
      Stat stat = database.stat(transaction);
      return (stat.branchPages + stat.leafPages + stat.overflowPages) * stat.pageSize;
    }

    /** Copies the latest commit, which may be newer than this transaction, omitting free pages. */
    void copyLatestTo(Path file) {
      env.copy(file.toFile(), CopyFlags.MDB_CP_COMPACT);
    }

    @Override
    public void close() {
      if (!closed) {
        closed = true;
        transaction.close();
        LmdbFile.this.close();
      }
    }
  }
}
