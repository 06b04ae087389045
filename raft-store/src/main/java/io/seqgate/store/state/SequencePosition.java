package io.seqgate.store.state;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.SequenceState;

/**
 * The fields of a sequence's catalog entry that an allocation changes. From {@link
 * FormatVersion#POSITION_RECORDS} on, an allocation writes only this record. While it exists, it
 * overrides the same fields of the stored entry; writing the entry deletes it.
 */
record SequencePosition(long revision, long lastValue, boolean called, long updatedAtMicros) {
  static SequencePosition of(CatalogEntry entry) {
    SequenceState sequence = entry.requireSequence();
    return new SequencePosition(
        entry.revision(), sequence.lastValue(), sequence.called(), entry.updatedAtMicros());
  }

  CatalogEntry applyTo(CatalogEntry entry) {
    return entry
        .withSequence(entry.requireSequence().withPosition(lastValue, called))
        .withRevision(revision, updatedAtMicros);
  }
}
