package io.seqgate.store.statemachine;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.state.WriteBatch;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/**
 * Maintains the gaps of sequences, so that they cover every skipped value with a bounded number of
 * records. Each operation reads the gaps of one sequence only. Confined to the apply thread.
 */
record GapRecorder(WriteBatch batch, ReplicatedMetadata metadata) {
  /** Part of the replicated behaviour: another value needs a new format version. */
  static final int MAX_GAPS_PER_SEQUENCE = 32;

  /**
   * A block of an unordered sequence can end after the sequence was set back into it. The values
   * that are then ahead of the position are not skipped, unless the sequence got there by cycling.
   */
  void addGaps(CatalogEntry entry, List<Range> ranges, Gap.Reason reason) {
    SequenceState sequence = entry.requireSequence();
    boolean isTrimmed =
        metadata.formatVersion >= FormatVersion.GAP_TRIMMING && !sequence.options().cycle();
    for (Range range : ranges) {
      Range skipped = isTrimmed ? sequence.retainPassedValues(range) : range;
      if (skipped != null) {
        batch.putGap(
            new Gap(entry.id(), skipped, reason, metadata.nowMicros),
            metadata.allocateRecordNumber());
      }
    }
    if (metadata.formatVersion >= FormatVersion.GAP_MERGING) {
      mergeOldestGaps(entry.id());
    }
  }

  /**
   * If a sequence is set back, removes from its gaps the values that it will issue again. Every way
   * to set it back starts a new incarnation.
   */
  void trimGaps(long sequenceId, SequenceState before, SequenceState after) {
    if (metadata.formatVersion < FormatVersion.GAP_TRIMMING
        || before.incarnation() == after.incarnation()) {
      return;
    }
    batch
        .loadGaps(sequenceId)
        .forEach((recordNumber, gap) -> {
          Range retained = after.retainPassedValues(gap.range());
          if (retained == null) {
            // A gap that is ahead of both positions is from an earlier cycle, and still true.
            if (before.retainPassedValues(gap.range()) != null) {
              batch.removeGap(sequenceId, recordNumber);
            }
          } else if (!retained.equals(gap.range())) {
            batch.putGap(gap.withRange(retained), recordNumber);
          }
        });
  }

  void removeGaps(long sequenceId) {
    batch
        .loadGaps(sequenceId)
        .keySet()
        .forEach(recordNumber -> batch.removeGap(sequenceId, recordNumber));
  }

  /** Merges each excess gap into the next, unless they are too far apart for one range. */
  private void mergeOldestGaps(long sequenceId) {
    NavigableMap<Long, Gap> gaps = batch.loadGaps(sequenceId);
    int excessCount = gaps.size() - MAX_GAPS_PER_SEQUENCE;
    while (excessCount > 0 && gaps.size() > 1) {
      Map.Entry<Long, Gap> older = gaps.pollFirstEntry();
      Map.Entry<Long, Gap> newer = gaps.firstEntry();
      Range cover = older.getValue().range().computeCover(newer.getValue().range());
      if (cover != null) {
        Gap merged =
            new Gap(sequenceId, cover, Gap.Reason.MERGED, newer.getValue().recordedAtMicros());
        gaps.put(newer.getKey(), merged);
        batch.putGap(merged, newer.getKey());
        batch.removeGap(sequenceId, older.getKey());
        excessCount--;
      }
    }
  }
}
