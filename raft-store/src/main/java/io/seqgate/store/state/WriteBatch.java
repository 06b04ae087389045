package io.seqgate.store.state;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.codec.Codec;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Buffers changes, which other readers do not see until {@link #publishChanges}. A sequence with
 * many allocations in one log entry is therefore encoded once. Confined to the apply thread.
 *
 * <p>Range scans read only published data, so the methods that scan publish first. Call them before
 * a command's first change, or readers could see a partly applied command.
 */
public final class WriteBatch implements CatalogLookup {
  private final RecordCache recordCache;
  private Map<Long, @Nullable CatalogEntry> changedEntries = new HashMap<>();
  private Map<EntryName, Long> changedIdsByName = new HashMap<>();
  private NavigableMap<byte[], byte @Nullable []> changedPairs =
      new TreeMap<>(Arrays::compareUnsigned);

  /** The ids of the changed entries that must be written in full, not only their positions. */
  private Set<Long> redefinedIds = new HashSet<>();

  private int formatVersion = FormatVersion.INITIAL;
  private boolean isBulk;

  private @Nullable ChangeListener changeListener;

  /** Learns what a batch changes, before it publishes that. */
  public interface ChangeListener {
    /** An entry, its position or its gaps have changed. */
    void onEntryChanged(long id);

    /** A name has gained or lost an entry. */
    void onNameChanged(EntryName name);
  }

  public WriteBatch(RecordCache recordCache) {
    this.recordCache = recordCache;
  }

  /**
   * Returns an empty batch on the same records, for many changes. It encodes each entry when it is
   * stored and does not fill the caches, so that publishing it takes little time.
   */
  public WriteBatch createBulkBatch() {
    WriteBatch bulkBatch = new WriteBatch(recordCache);
    bulkBatch.formatVersion = formatVersion;
    bulkBatch.isBulk = true;
    return bulkBatch;
  }

  public void setChangeListener(@Nullable ChangeListener changeListener) {
    this.changeListener = changeListener;
  }

  /** Sets the format version in which records are written from here on. */
  public void setFormatVersion(int formatVersion) {
    this.formatVersion = formatVersion;
  }

  @Override
  public @Nullable CatalogEntry findEntry(EntryName name) {
    Long id = changedIdsByName.get(name);
    if (id != null) {
      return id == RecordCache.NO_ID ? null : getEntry(id);
    }
    CatalogEntry storedEntry = recordCache.findEntry(name);
    return storedEntry == null ? null : changedEntries.getOrDefault(storedEntry.id(), storedEntry);
  }

  @Override
  public @Nullable CatalogEntry getEntry(long id) {
    return changedEntries.containsKey(id) ? changedEntries.get(id) : recordCache.getEntry(id);
  }

  /** Stores a new entry, or a renamed one whose old name has been removed. */
  public void insertEntry(CatalogEntry entry) {
    changedIdsByName.put(entry.name(), entry.id());
    changedPairs.put(
        KeySchema.createIdKey(entry.id()),
        KeySchema.NAME_CODEC.encode(entry.name(), formatVersion));
    putDefinition(entry);
  }

  /** Stores a changed entry whose name is unchanged. */
  public void updateEntry(CatalogEntry entry) {
    putDefinition(entry);
    deletePosition(entry.name());
  }

  private void putDefinition(CatalogEntry entry) {
    redefinedIds.add(entry.id());
    changedEntries.put(entry.id(), entry);
    if (isBulk) {
      encodeEntry(entry);
    }
  }

  /** Stores an entry in which only the fields of a {@link SequencePosition} have changed. */
  public void updatePosition(CatalogEntry entry) {
    assert !isBulk : "a bulk batch does not encode positions";
    changedEntries.put(entry.id(), entry);
  }

  public void removeEntry(CatalogEntry entry) {
    changedIdsByName.put(entry.name(), RecordCache.NO_ID);
    changedEntries.put(entry.id(), null);
    changedPairs.put(KeySchema.createIdKey(entry.id()), null);
    changedPairs.put(KeySchema.createEntryKey(entry.name()), null);
    deletePosition(entry.name());
  }

  /** Publishes, then scans the entries under {@code parentId}. */
  public Stream<CatalogEntry> listChildren(long parentId) {
    publishChanges();
    return recordCache.listChildren(parentId, "");
  }

  public @Nullable Receipt findReceipt(CatalogEntry sequence, String key) {
    return loadValue(KeySchema.createReceiptKey(sequence, key), KeySchema.RECEIPT_CODEC);
  }

  public void addReceipt(
      CatalogEntry sequence, Receipt receipt, long logicalTimeNanos, long recordNumber) {
    byte[] key = KeySchema.createReceiptKey(sequence, receipt.key());
    changedPairs.put(key, KeySchema.RECEIPT_CODEC.encode(receipt, formatVersion));
    changedPairs.put(KeySchema.createExpiryKey(logicalTimeNanos, recordNumber), key);
  }

  /**
   * Publishes, then deletes up to {@code maxCount} receipts written at or before {@code
   * logicalTimeNanos}. Returns the number deleted.
   */
  public int expireReceipts(long logicalTimeNanos, int maxCount) {
    publishChanges();
    List<Map.Entry<byte[], byte[]>> expiredPairs =
        recordCache
            .scanPairs(KeySchema.createExpiryKey())
            .limit(maxCount)
            .takeWhile(pair -> KeySchema.parseExpiryTime(pair.getKey()) <= logicalTimeNanos)
            .toList();
    for (Map.Entry<byte[], byte[]> pair : expiredPairs) {
      changedPairs.put(pair.getKey(), null);
      changedPairs.put(pair.getValue(), null);
    }
    return expiredPairs.size();
  }

  /** Adds a gap, or replaces its sequence's gap that has this {@code recordNumber}. */
  public void putGap(Gap gap, long recordNumber) {
    changedPairs.put(
        KeySchema.createGapKey(gap.sequenceId(), recordNumber),
        KeySchema.GAP_CODEC.encode(gap, formatVersion));
  }

  public void removeGap(long sequenceId, long recordNumber) {
    changedPairs.put(KeySchema.createGapKey(sequenceId, recordNumber), null);
  }

  /** Returns a copy of a sequence's gaps by record number, with this batch's changes. */
  public NavigableMap<Long, Gap> loadGaps(long sequenceId) {
    byte[] prefix = KeySchema.createGapKey(sequenceId);
    NavigableMap<Long, Gap> gaps = new TreeMap<>();
    BiConsumer<byte[], byte @Nullable []> applyPair =
        (key, value) ->
            gaps.compute(
                KeySchema.parseGapRecordNumber(key),
                (_, _) -> KeyValueView.decodeOrNull(value, KeySchema.GAP_CODEC));
    recordCache.scanPairs(prefix).forEach(pair -> applyPair.accept(pair.getKey(), pair.getValue()));
    changedPairs.subMap(prefix, KeySchema.createGapKey(sequenceId + 1)).forEach(applyPair);
    return gaps;
  }

  public @Nullable OutstandingReservation findReservation(String holder, long sequenceId) {
    return loadValue(
        KeySchema.createReservationKey(holder, sequenceId), KeySchema.RESERVATION_CODEC);
  }

  /** Publishes, then scans the reservations of {@code holder}. */
  public List<OutstandingReservation> listReservations(String holder) {
    publishChanges();
    return recordCache
        .scanValues(KeySchema.createReservationPrefix(holder), KeySchema.RESERVATION_CODEC)
        .toList();
  }

  public void putReservation(String holder, OutstandingReservation reservation) {
    changedPairs.put(
        KeySchema.createReservationKey(holder, reservation.sequenceId()),
        KeySchema.RESERVATION_CODEC.encode(reservation, formatVersion));
  }

  public void removeReservation(String holder, long sequenceId) {
    changedPairs.put(KeySchema.createReservationKey(holder, sequenceId), null);
  }

  public <T> @Nullable T loadMetadata(Codec<T> codec) {
    return loadValue(KeySchema.createMetadataKey(), codec);
  }

  public <T> void putMetadata(T metadata, Codec<T> codec) {
    changedPairs.put(KeySchema.createMetadataKey(), codec.encode(metadata, formatVersion));
  }

  /** Makes all buffered changes visible to readers atomically. */
  public void publishChanges() {
    if (changedEntries.isEmpty() && changedPairs.isEmpty()) {
      return;
    }
    if (changeListener != null) {
      reportChanges(changeListener);
    }
    if (isBulk) {
      recordCache.writeChanges(changedPairs, Map.of(), Map.of());
      recordCache.invalidateAll();
    } else {
      for (CatalogEntry entry : changedEntries.values()) {
        if (entry != null) {
          encodeEntry(entry);
        }
      }
      recordCache.writeChanges(changedPairs, changedEntries, changedIdsByName);
    }
    changedEntries = new HashMap<>();
    changedIdsByName = new HashMap<>();
    changedPairs = new TreeMap<>(Arrays::compareUnsigned);
    redefinedIds = new HashSet<>();
  }

  private void reportChanges(ChangeListener listener) {
    changedEntries.keySet().forEach(listener::onEntryChanged);
    changedIdsByName.keySet().forEach(listener::onNameChanged);
    for (byte[] key :
        changedPairs
            .subMap(KeySchema.createGapKey(), KeySchema.createGapKey(Long.MAX_VALUE))
            .keySet()) {
      listener.onEntryChanged(KeySchema.parseGapSequenceId(key));
    }
  }

  private void encodeEntry(CatalogEntry entry) {
    if (formatVersion < FormatVersion.POSITION_RECORDS || redefinedIds.contains(entry.id())) {
      changedPairs.put(
          KeySchema.createEntryKey(entry.name()),
          KeySchema.ENTRY_CODEC.encode(entry, formatVersion));
    } else {
      changedPairs.put(
          KeySchema.createPositionKey(entry.name()),
          KeySchema.POSITION_CODEC.encode(SequencePosition.of(entry), formatVersion));
    }
  }

  private void deletePosition(EntryName name) {
    changedPairs.put(KeySchema.createPositionKey(name), null);
  }

  private <T> @Nullable T loadValue(byte[] key, Codec<T> codec) {
    return KeyValueView.decodeOrNull(
        changedPairs.containsKey(key) ? changedPairs.get(key) : recordCache.readValue(key), codec);
  }
}
