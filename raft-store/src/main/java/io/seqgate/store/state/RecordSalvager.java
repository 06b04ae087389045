package io.seqgate.store.state;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.codec.Codec;
import io.seqgate.store.spi.KeyValueStore;
import java.util.Arrays;
import java.util.Map;

/**
 * Rebuilds a consistent catalog from the records of corrupt tables. It keeps the entries and
 * positions that decode and agree with their keys, and nothing else: an altered receipt would
 * return another request's value. Not thread-safe.
 */
public final class RecordSalvager {
  private static final byte ENTRY_TABLE = KeySchema.createEntryKey(new EntryName(0, ""))[0];
  private static final byte POSITION_TABLE = KeySchema.createPositionKey(new EntryName(0, ""))[0];
  private static final int MAX_KEY_BYTES = 1 + Long.BYTES + EntryName.MAX_BYTES;
  private static final Map<Long, String> INITIAL_SCHEMA_NAMES =
      Map.of(EntryName.PUBLIC_SCHEMA_ID, "public", EntryName.NONCE_SCHEMA_ID, "nonce");

  private final RecordCache recordCache;
  private final WriteBatch batch;
  private long nextId = CatalogEntry.FIRST_USER_ID;

  /** {@code target} must be empty. */
  public RecordSalvager(KeyValueStore target) {
    recordCache = new RecordCache(target);
    batch = new WriteBatch(recordCache);
    batch.setFormatVersion(FormatVersion.LATEST);
  }

  /** Keeps the record if it is usable. Pass records in key order, so that parents come first. */
  public void addRecord(byte[] key, byte[] value) {
    if (key.length == 0 || key.length > MAX_KEY_BYTES) {
      return;
    }
    try {
      if (key[0] == ENTRY_TABLE) {
        addEntry(key, KeySchema.ENTRY_CODEC.decode(value));
      } else if (key[0] == POSITION_TABLE) {
        addPosition(key, KeySchema.POSITION_CODEC.decode(value));
      }
    } catch (Codec.MalformedDataException | IllegalArgumentException | StoreException _) {
      // The value is altered: it is malformed, out of bounds, or claims an unknown format version.
    }
    batch.publishChanges();
  }

  /** Adds the schemas of a new store if they are lost, because log entries may refer to them. */
  public void addInitialSchemas() {
    addSchemaIfLost(EntryName.PUBLIC_SCHEMA_ID);
    addSchemaIfLost(EntryName.NONCE_SCHEMA_ID);
    batch.publishChanges();
  }

  /** Returns an id above that of every salvaged entry. */
  public long getNextId() {
    return nextId;
  }

  private void addEntry(byte[] key, CatalogEntry entry) {
    EntryName name = entry.name();
    if (!Arrays.equals(key, KeySchema.createEntryKey(name))
        || name.isTopLevel() == (entry.sequence() != null)
        || entry.id() <= EntryName.SETTINGS_PARENT_ID
        || entry.id() > CatalogEntry.MAX_ID
        || batch.getEntry(entry.id()) != null) {
      return;
    }
    if (!name.isTopLevel()) {
      addSchemaIfLost(name.parentId());
    }
    insertEntry(entry);
  }

  private void addPosition(byte[] key, SequencePosition position) {
    byte[] entryKey = key.clone();
    entryKey[0] = ENTRY_TABLE;
    CatalogEntry entry =
        KeyValueView.decodeOrNull(recordCache.readValue(entryKey), KeySchema.ENTRY_CODEC);
    if (entry != null && entry.sequence() != null) {
      batch.updateEntry(position.applyTo(entry));
    }
  }

  private void insertEntry(CatalogEntry entry) {
    batch.insertEntry(entry);
    nextId = Math.max(nextId, entry.id() + 1);
  }

  private void addSchemaIfLost(long id) {
    if (batch.getEntry(id) != null) {
      return;
    }
    String initialName = INITIAL_SCHEMA_NAMES.get(id);
    EntryName name = new EntryName(EntryName.SCHEMAS_PARENT_ID, "lost_schema_" + id);
    if (initialName != null) {
      EntryName preferredName = new EntryName(EntryName.SCHEMAS_PARENT_ID, initialName);
      name = batch.findEntry(preferredName) == null ? preferredName : name;
    }
    insertEntry(CatalogEntry.of(id, name, Map.of(), null));
  }
}
