package io.seqgate.store.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Store;
import io.seqgate.store.spi.KeyValueStore;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The current records of this replica, with a cache of decoded catalog entries. Any thread may
 * read. Only the apply thread writes, through a {@link WriteBatch}.
 */
public final class RecordCache extends KeyValueView {
  static final long NO_ID = 0;

  /**
   * The capacity of each cache, in entries of ordinary size. Each takes about 400 bytes of heap.
   */
  private static final long MAX_CACHED_ENTRIES =
      Math.min(50_000, Runtime.getRuntime().maxMemory() / 8192);

  /** An entry counts once more for each multiple of this length in its name and attributes. */
  private static final int CHARACTERS_PER_ENTRY = 200;

  private final KeyValueStore keyValueStore;
  private volatile Cache<Long, CatalogEntry> entriesById = newCache();
  private volatile Cache<EntryName, Long> idsByName = newCache();

  public RecordCache(KeyValueStore keyValueStore) {
    this.keyValueStore = keyValueStore;
  }

  @Override
  public @Nullable CatalogEntry findEntry(EntryName name) {
    long id = idsByName.get(name, this::loadId);
    if (id == NO_ID) {
      return null;
    }
    CatalogEntry entry = entriesById.getIfPresent(id);
    if (entry == null) {
      entry = entriesById.asMap().computeIfAbsent(id, _ -> loadEntry(name, id));
    }
    // A write updates the two caches one after the other, so a concurrent reader may find that they
    // disagree. It then reads the key-value store, which is always consistent.
    return entry != null && entry.name().equals(name) ? entry : super.findEntry(name);
  }

  @Override
  public @Nullable CatalogEntry getEntry(long id) {
    CatalogEntry cached = entriesById.getIfPresent(id);
    return cached != null ? cached : entriesById.asMap().computeIfAbsent(id, super::getEntry);
  }

  public Store.Snapshot openSnapshot(LongSupplier nextIdSupplier) {
    return new SnapshotView(keyValueStore.createSnapshot(), nextIdSupplier.getAsLong());
  }

  /** Returns the logical time at which the oldest receipt was written. */
  public OptionalLong findOldestReceiptTimeNanos() {
    return read(reader -> reader.scan(KeySchema.createExpiryKey(), KeySchema.createExpiryKey(), 1))
        .stream()
        .mapToLong(pair -> KeySchema.parseExpiryTime(pair.getKey()))
        .findFirst();
  }

  /**
   * Call after a snapshot or a bulk write changes the key-value store. The caches are replaced
   * rather than cleared, so a concurrent load of old data fills only a discarded cache.
   */
  public void invalidateAll() {
    entriesById = newCache();
    idsByName = newCache();
  }

  /**
   * Writes to the key-value store, then updates the caches. A concurrent load cannot leave a stale
   * value: it holds the cache's lock for its key from its read to its insert, so the update here
   * either waits and overwrites it, or comes before a read of the new data.
   */
  void writeChanges(
      Map<byte[], byte @Nullable []> pairs,
      Map<Long, @Nullable CatalogEntry> changedEntries,
      Map<EntryName, Long> changedIds) {
    keyValueStore.write(pairs);
    changedEntries.forEach((id, entry) -> entriesById.asMap().compute(id, (_, _) -> entry));
    idsByName.putAll(changedIds);
  }

  @Override
  <T extends @Nullable Object> T read(Function<KeyValueStore.Reader, T> readFunction) {
    return keyValueStore.read(readFunction);
  }

  private long loadId(EntryName name) {
    boolean validLength = name.text().getBytes(UTF_8).length <= EntryName.MAX_BYTES;
    CatalogEntry entry =
        validLength
            ? decodeOrNull(readValue(KeySchema.createEntryKey(name)), KeySchema.ENTRY_CODEC)
            : null;
    return entry == null ? NO_ID : entry.id();
  }

  /**
   * Loads by name, which needs one read fewer than by id. Returns null if the name has another id.
   */
  private @Nullable CatalogEntry loadEntry(EntryName name, long expectedId) {
    CatalogEntry entry = super.findEntry(name);
    return entry != null && entry.id() == expectedId ? entry : null;
  }

  private static <K, V> Cache<K, V> newCache() {
    return Caffeine.newBuilder()
        .maximumWeight(MAX_CACHED_ENTRIES)
        .<K, V>weigher((key, value) ->
            1 + (countCharacters(key) + countCharacters(value)) / CHARACTERS_PER_ENTRY)
        .executor(Runnable::run)
        .build();
  }

  private static int countCharacters(Object keyOrValue) {
    return switch (keyOrValue) {
      case EntryName name -> name.text().length();
      case CatalogEntry entry -> {
        int count = countCharacters(entry.name());
        for (Map.Entry<String, String> attribute : entry.attributes().entrySet()) {
          count += attribute.getKey().length() + attribute.getValue().length();
        }
        yield count;
      }
      default -> 0;
    };
  }
}
