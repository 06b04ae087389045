package io.seqgate.store.spi;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map of byte arrays. Keys have at most 511 bytes and are compared as unsigned bytes. An
 * array must not be modified after it has been passed in or returned.
 *
 * <p>A write becomes durable at the next checkpoint. After a crash, replaying the log repeats the
 * writes since the last checkpoint.
 */
public interface KeyValueStore {
  /** Runs the short {@code readFunction} atomically with respect to {@link #write}. Thread-safe. */
  <T extends @Nullable Object> T read(Function<Reader, T> readFunction);

  /**
   * Applies {@code changes} atomically; a null value deletes its key. Only the apply thread calls
   * it.
   */
  void write(Map<byte[], byte @Nullable []> changes);

  /** Returns a snapshot that later writes do not affect. */
  Snapshot createSnapshot();

  /** Reads keys and values. */
  interface Reader {
    byte @Nullable [] get(byte[] key);

    /**
     * Returns up to {@code limit} pairs whose keys start with {@code prefix}, in order from {@code
     * startKey} inclusive.
     */
    List<Map.Entry<byte[], byte[]>> scan(byte[] prefix, byte[] startKey, int limit);

    /**
     * Like {@link #scan(byte[], byte[], int)}, but may stop once the values have {@code maxBytes}
     * in all. A reader that copies values to the heap must stop then.
     */
    default List<Map.Entry<byte[], byte[]>> scan(
        byte[] prefix, byte[] startKey, int limit, long maxBytes) {
      return scan(prefix, startKey, limit);
    }
  }

  /** A point-in-time view, for use by one thread at a time. */
  interface Snapshot extends Reader, AutoCloseable {
    @Override
    void close();
  }
}
