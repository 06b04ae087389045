package io.seqgate.store.state;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.api.Store;
import io.seqgate.store.spi.KeyValueStore;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The records at one point in time. One thread at a time may use it. */
final class SnapshotView extends KeyValueView implements Store.Snapshot {
  private final KeyValueStore.Snapshot snapshot;
  private final long nextId;
  private long cachedSequenceId = RecordCache.NO_ID;
  private @Nullable CatalogEntry cachedSequence;

  SnapshotView(KeyValueStore.Snapshot snapshot, long nextId) {
    this.snapshot = snapshot;
    this.nextId = nextId;
  }

  @Override
  public Stream<SnapshotRecord> listRecords() {
    // Not flatMap, whose iterator would read a whole section into memory.
    return Stream.<Stream<? extends SnapshotRecord>>of(
            listGaps(),
            listChildren(EntryName.ROLES_PARENT_ID, ""),
            listChildren(EntryName.SETTINGS_PARENT_ID, ""),
            listChildren(EntryName.SCHEMAS_PARENT_ID, ""),
            listEntries(KeySchema.createEntryPrefix(), _ -> true)
                .filter(entry -> !entry.name().isTopLevel()),
            listCurrentReceipts(),
            Stream.of(new SnapshotRecord.End(nextId)))
        .reduce(Stream.empty(), Stream::concat, Stream::concat);
  }

  /** Lists the receipts in key order, so that a restore appends them to their table. */
  private Stream<SequenceReceipt> listCurrentReceipts() {
    return scanPairs(KeySchema.createReceiptPrefix())
        .filter(pair -> isCurrentReceipt(pair.getKey()))
        .map(pair ->
            new SequenceReceipt(
                KeySchema.parseReceiptSequenceId(pair.getKey()),
                KeySchema.RECEIPT_CODEC.decode(pair.getValue())));
  }

  /** The receipts of a dropped sequence or an earlier incarnation stay stored until they expire. */
  private boolean isCurrentReceipt(byte[] key) {
    long sequenceId = KeySchema.parseReceiptSequenceId(key);
    if (sequenceId != cachedSequenceId) {
      cachedSequenceId = sequenceId;
      cachedSequence = getEntry(sequenceId);
    }
    return cachedSequence != null
        && cachedSequence.requireSequence().incarnation() == KeySchema.parseReceiptIncarnation(key);
  }

  @Override
  <T extends @Nullable Object> T read(Function<KeyValueStore.Reader, T> readFunction) {
    return readFunction.apply(snapshot);
  }

  @Override
  public void close() {
    snapshot.close();
  }
}
