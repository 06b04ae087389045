package io.seqgate.store.api;

/** One record of a {@link Store.Snapshot}, and so of a backup. */
public sealed interface SnapshotRecord
    permits CatalogEntry, Gap, SequenceReceipt, SnapshotRecord.End {
  /**
   * The last record, whose presence shows that none is missing.
   *
   * @param nextId an id above that of every entry that has been dropped
   */
  record End(long nextId) implements SnapshotRecord {}
}
