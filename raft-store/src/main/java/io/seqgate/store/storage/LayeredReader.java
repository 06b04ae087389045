package io.seqgate.store.storage;

import io.seqgate.store.spi.KeyValueStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.GetOp;

/**
 * Reads through two write buffers and the LMDB file. The first layer that has a key supplies its
 * value. One thread at a time may use it.
 *
 * @param activeWrites the writes since the last checkpoint began
 * @param sealedWrites the writes that a checkpoint is flushing to disk
 */
record LayeredReader(
    NavigableMap<byte[], byte[]> activeWrites,
    NavigableMap<byte[], byte[]> sealedWrites,
    LmdbFile.ReadTransaction diskReader)
    implements KeyValueStore.Snapshot {
  /** Marks a deleted key, hiding its value in the lower layers. */
  static final byte[] TOMBSTONE = new byte[0];

  static NavigableMap<byte[], byte[]> newWriteBuffer() {
    return new TreeMap<>(Arrays::compareUnsigned);
  }

  @SuppressWarnings("ReferenceEquality") // TOMBSTONE is a sentinel.
  static boolean isTombstone(byte[] value) {
    return value == TOMBSTONE;
  }

  @Override
  public byte @Nullable [] get(byte[] key) {
    byte[] value = getBufferedValue(key);
    if (value == null) {
      return diskReader.get(key);
    }
    return isTombstone(value) ? null : value;
  }

  private byte @Nullable [] getBufferedValue(byte[] key) {
    byte[] value = activeWrites.get(key);
    return value != null ? value : sealedWrites.get(key);
  }

  @Override
  public List<Map.Entry<byte[], byte[]>> scan(byte[] prefix, byte[] startKey, int limit) {
    return scan(prefix, startKey, limit, Long.MAX_VALUE);
  }

  @Override
  public List<Map.Entry<byte[], byte[]>> scan(
      byte[] prefix, byte[] startKey, int limit, long maxBytes) {
    long valueBytes = 0;
    byte[] seekKey = Arrays.compareUnsigned(startKey, prefix) > 0 ? startKey : prefix;
    List<Map.Entry<byte[], byte[]>> pairs = new ArrayList<>();
    try (Cursor<byte[]> cursor = diskReader.openCursor()) {
      boolean cursorValid =
          seekKey.length == 0 ? cursor.first() : cursor.get(seekKey, GetOp.MDB_SET_RANGE);
      byte[] bufferedKey =
          getSmallerKey(activeWrites.ceilingKey(seekKey), sealedWrites.ceilingKey(seekKey));
      while (pairs.size() < limit && valueBytes < maxBytes) {
        byte[] diskKey = cursorValid ? cursor.key() : null;
        byte[] key = getSmallerKey(bufferedKey, diskKey);
        if (key == null || !startsWith(key, prefix)) {
          break;
        }
        byte[] value = null;
        if (Arrays.equals(key, diskKey)) {
          value = Arrays.equals(key, Checkpoint.KEY) ? null : cursor.val();
          cursorValid = cursor.next();
        }
        if (Arrays.equals(key, bufferedKey)) {
          value = getBufferedValue(key);
          bufferedKey = getSmallerKey(activeWrites.higherKey(key), sealedWrites.higherKey(key));
        }
        if (value != null && !isTombstone(value)) {
          pairs.add(Map.entry(key, value));
          valueBytes += value.length;
        }
      }
    }
    return pairs;
  }

  private static byte @Nullable [] getSmallerKey(byte @Nullable [] left, byte @Nullable [] right) {
    return right == null || (left != null && Arrays.compareUnsigned(left, right) <= 0)
        ? left
        : right;
  }

  private static boolean startsWith(byte[] key, byte[] prefix) {
    return key.length >= prefix.length
        && Arrays.equals(key, 0, prefix.length, prefix, 0, prefix.length);
  }

  @Override
  public void close() {
    diskReader.close();
  }
}
