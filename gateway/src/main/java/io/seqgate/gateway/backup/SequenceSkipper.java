package io.seqgate.gateway.backup;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.api.StoreSetting;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Converts a backup's records to those of the restored store. Each sequence moves past its skipped
 * values, which become gaps, and starts a new incarnation. Not thread-safe.
 */
final class SequenceSkipper implements BackupSink {
  private final SkipRules rules;
  private final Consumer<SkippedSequence> listener;
  private final BackupSink downstream;
  private final long nowMicros = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  private final Map<Long, String> schemaNames = new HashMap<>();
  private long maxEntryId;

  SequenceSkipper(SkipRules rules, Consumer<SkippedSequence> listener, BackupSink downstream) {
    this.rules = rules;
    this.listener = listener;
    this.downstream = downstream;
  }

  @Override
  public void accept(SnapshotRecord record) throws IOException {
    switch (record) {
      case CatalogEntry entry -> acceptEntry(entry);
      case Gap _, SequenceReceipt _ -> downstream.accept(record);
      case SnapshotRecord.End(long nextId) -> {
        if (!rules.isExact()) {
          disableCounterCreation(Math.max(nextId, maxEntryId + 1));
        }
        downstream.accept(record);
      }
    }
  }

  private void acceptEntry(CatalogEntry entry) throws IOException {
    maxEntryId = Math.max(maxEntryId, entry.id());
    if (entry.name().parentId() == EntryName.SCHEMAS_PARENT_ID) {
      schemaNames.put(entry.id(), entry.name().text());
    }
    downstream.accept(entry.sequence() == null ? entry : skipValues(entry));
  }

  private CatalogEntry skipValues(CatalogEntry entry) throws IOException {
    String schema = schemaNames.get(entry.name().parentId());
    if (schema == null) {
      throw new IllegalArgumentException("no schema has the id " + entry.name().parentId());
    }
    String name = entry.name().text();
    SkippedSequence skipped =
        SkippedSequence.of(
            schema, name, entry.requireSequence(), rules.resolveSkipCount(schema, name));
    listener.accept(skipped);
    for (Range range : skipped.skippedRanges()) {
      downstream.accept(new Gap(entry.id(), range, Gap.Reason.RESTORED, nowMicros));
    }
    SequenceState state = skipped.state();
    return entry.withSequence(
        state.withNewIncarnation(state.options(), state.lastValue(), state.called()));
  }

  /**
   * A counter that is newer than the backup would otherwise start again at 1. This entry follows
   * the backup's own settings, so it replaces one of the same name.
   */
  private void disableCounterCreation(long entryId) throws IOException {
    downstream.accept(
        CatalogEntry.of(
            entryId,
            StoreSetting.AUTO_CREATE_COUNTERS.getEntryName(),
            Map.of(StoreSetting.VALUE_ATTRIBUTE, StoreSetting.OFF),
            null));
  }
}
