package io.seqgate.store.recovery;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.state.RecordSalvager;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.LmdbKeyValueStore;
import io.seqgate.store.storage.SalvagedTables;
import io.seqgate.store.storage.StoppedDirectory;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The tables onto which a stopped node's log is replayed. They are the first of these that exists:
 *
 * <ol>
 *   <li>the node's valid file, read in place, with the replayed changes in memory;
 *   <li>an intact checkpoint in its corrupt file, copied to a temporary file;
 *   <li>empty tables, if the log has never been purged;
 *   <li>whatever entries are readable in the corrupt file, which cannot be verified.
 * </ol>
 *
 * <p>Not thread-safe.
 */
final class RecoveredTables implements AutoCloseable {
  private static final long FLUSH_THRESHOLD_BYTES = 16 << 20;

  private final LmdbKeyValueStore keyValueStore;
  private final long index;
  private final boolean temporary;
  private @Nullable RecordSalvager salvager;

  private RecoveredTables(LmdbKeyValueStore keyValueStore, long index, boolean temporary) {
    this.keyValueStore = keyValueStore;
    this.index = index;
    this.temporary = temporary;
  }

  static RecoveredTables load(
      Path databaseFile, boolean logHasFirstSegment, Consumer<String> warningConsumer)
      throws IOException {
    Path file = LmdbKeyValueStore.findNewestFile(databaseFile);
    try {
      LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.openReadOnly(file);
      return new RecoveredTables(keyValueStore, keyValueStore.getCheckpoint().index(), false);
    } catch (StoreException e) {
      warningConsumer.accept(StoppedDirectory.getProblemOrRethrow(e));
    } catch (AccessDeniedException e) {
      throw e;
    } catch (IOException e) {
      warningConsumer.accept("cannot read %s: %s".formatted(file, e.getMessage()));
    }
    SalvagedTables commit = SalvagedTables.findBestCommit(file).orElse(null);
    if (commit != null && commit.intact()) {
      warningConsumer.accept("the tables were rebuilt from an intact checkpoint and the log");
      RecoveredTables tables = createTemporary(commit.getIndex());
      tables.copyRecords(
          commit, (key, value) -> tables.keyValueStore.write(Collections.singletonMap(key, value)));
      return tables;
    }
    if (logHasFirstSegment) {
      warningConsumer.accept("the tables were rebuilt from the start of the log");
      return createTemporary(-1);
    }
    warningConsumer.accept(
        "no checkpoint is intact and the log has been purged, so only unverified definitions and"
            + " positions were salvaged, with no keys and no earlier gaps");
    RecoveredTables tables = createTemporary(commit == null ? -1 : commit.getIndex());
    tables.salvager = new RecordSalvager(tables.keyValueStore);
    if (commit != null) {
      tables.copyRecords(commit, tables.salvager::addRecord);
    }
    tables.salvager.addInitialSchemas();
    return tables;
  }

  /** The file is deleted while it is open, so not even a killed process leaves it behind. */
  private static RecoveredTables createTemporary(long index) throws IOException {
    Path directory = Files.createTempDirectory("seqgate-tables");
    try {
      Path file = directory.resolve("tables.mdb");
      LmdbKeyValueStore.create(file);
      return new RecoveredTables(LmdbKeyValueStore.open(file), index, true);
    } finally {
      DurableFiles.deleteRecursively(directory);
    }
  }

  private void copyRecords(SalvagedTables commit, BiConsumer<byte[], byte[]> writer)
      throws IOException {
    commit.readRecords((key, value) -> {
      writer.accept(key, value);
      flushIfFull();
    });
  }

  /**
   * Bounds the memory of temporary tables. The node's own file needs no bound, because the node
   * held the same changes in memory.
   */
  void flushIfFull() {
    if (temporary && keyValueStore.getUnsealedBytes() > FLUSH_THRESHOLD_BYTES) {
      keyValueStore.sealWrites();
      keyValueStore.flushSealedWrites(0, index);
    }
  }

  LmdbKeyValueStore getKeyValueStore() {
    return keyValueStore;
  }

  /** Returns the index of the last log entry that the tables included when they were loaded. */
  long getIndex() {
    return index;
  }

  boolean isVerified() {
    return salvager == null;
  }

  /** Returns a lower bound of the next entry id, for tables that have lost their metadata. */
  long getMinNextId() {
    return salvager == null ? 0 : salvager.getNextId();
  }

  @Override
  public void close() {
    keyValueStore.close();
  }
}
