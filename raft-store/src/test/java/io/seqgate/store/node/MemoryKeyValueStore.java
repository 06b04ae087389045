package io.seqgate.store.node;

import io.seqgate.store.spi.KeyValueStore;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Function;

/** A key-value store in a sorted map. */
public final class MemoryKeyValueStore implements KeyValueStore, KeyValueStore.Snapshot {
  private final NavigableMap<byte[], byte[]> pairs = new TreeMap<>(Arrays::compareUnsigned);

  @Override
  public synchronized <T> T read(Function<Reader, T> readFunction) {
    return readFunction.apply(this);
  }

  @Override
  public synchronized void write(Map<byte[], byte[]> changes) {
    changes.forEach((key, value) -> pairs.compute(key, (_, _) -> value));
  }

  @Override
  public synchronized MemoryKeyValueStore createSnapshot() {
    MemoryKeyValueStore copy = new MemoryKeyValueStore();
    copy.pairs.putAll(pairs);
    return copy;
  }

  /** Replaces all pairs, as installing a snapshot does. */
  public synchronized void replaceWith(MemoryKeyValueStore other) {
    pairs.clear();
    pairs.putAll(other.pairs);
  }

  @Override
  public byte[] get(byte[] key) {
    return pairs.get(key);
  }

  @Override
  public List<Map.Entry<byte[], byte[]>> scan(byte[] prefix, byte[] startKey, int limit) {
    return pairs.tailMap(startKey, true).entrySet().stream()
        .takeWhile(pair -> startsWith(pair.getKey(), prefix))
        .limit(limit)
        .map(Map.Entry::copyOf)
        .toList();
  }

  @Override
  public void close() {}

  private static boolean startsWith(byte[] key, byte[] prefix) {
    int length = prefix.length;
    return key.length >= length && Arrays.equals(key, 0, length, prefix, 0, length);
  }
}
