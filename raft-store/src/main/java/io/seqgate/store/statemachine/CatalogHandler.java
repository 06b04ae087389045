package io.seqgate.store.statemachine;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.state.WriteBatch;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** Stores the catalog entries that no transaction writes. Confined to the apply thread. */
record CatalogHandler(WriteBatch batch, ReplicatedMetadata metadata) {
  CommandResult applyRestore(Command.Restore restore) {
    metadata.markIdUsed(restore.nextId() - 1);
    for (CatalogEntry entry : restore.entries()) {
      Stream.of(batch.getEntry(entry.id()), batch.findEntry(entry.name()))
          .filter(Objects::nonNull)
          .forEach(batch::removeEntry);
      insertEntry(entry);
    }
    for (Gap gap : restore.gaps()) {
      batch.putGap(gap, metadata.allocateRecordNumber());
    }
    return new CommandResult.Committed(null, true);
  }

  /**
   * Creates the entries of a new store. A {@code blockSize} of 0 leaves the setting at its default.
   */
  void createInitialEntries(long blockSize) {
    insertEntry(
        CatalogEntry.of(
            EntryName.PUBLIC_SCHEMA_ID,
            new EntryName(EntryName.SCHEMAS_PARENT_ID, "public"),
            Map.of(),
            null));
    insertEntry(
        CatalogEntry.of(
            EntryName.NONCE_SCHEMA_ID,
            new EntryName(EntryName.SCHEMAS_PARENT_ID, "nonce"),
            Map.of(),
            null));
    if (blockSize > 0) {
      Map<String, String> attributes =
          Map.of(StoreSetting.VALUE_ATTRIBUTE, Long.toString(blockSize));
      insertEntry(
          CatalogEntry.of(
              metadata.nextId, StoreSetting.BLOCK_SIZE.getEntryName(), attributes, null));
    }
  }

  private void insertEntry(CatalogEntry entry) {
    metadata.markIdUsed(entry.id());
    batch.insertEntry(entry.withRevision(entry.revision() + 1, metadata.nowMicros));
  }
}
