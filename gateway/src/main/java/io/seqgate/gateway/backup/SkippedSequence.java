package io.seqgate.gateway.backup;

import io.seqgate.gateway.script.SqlQuoting;
import io.seqgate.gateway.terminal.TextTable;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sequence after a restore has skipped some of its values.
 *
 * @param skippedCount fewer than requested if the sequence reached its bound
 * @param skippedRanges cover every skipped value
 */
record SkippedSequence(
    String schema, String name, SequenceState state, long skippedCount, List<Range> skippedRanges) {

  /** Moves {@code saved} as {@code skipCount} calls of {@code nextval} would. */
  static SkippedSequence of(String schema, String name, SequenceState saved, long skipCount) {
    Range firstRange = skipCount == 0 ? null : saved.computeNextRange(1, skipCount);
    if (firstRange == null) {
      return new SkippedSequence(schema, name, saved, 0, List.of());
    }
    SequenceState state = saved.withAllocated(firstRange);
    long remainingCount = skipCount - firstRange.count();
    Range wrappedRange = remainingCount == 0 ? null : state.computeNextRange(1, remainingCount);
    if (wrappedRange == null) {
      return new SkippedSequence(schema, name, state, firstRange.count(), List.of(firstRange));
    }
    // wrappedRange is a whole cycle unless it has all the remaining values, and whole cycles do not
    // change the position.
    long lastValue = wrappedRange.getValue((remainingCount - 1) % wrappedRange.count());
    return new SkippedSequence(
        schema,
        name,
        state.withPosition(lastValue, true),
        skipCount,
        List.of(firstRange, wrappedRange));
  }

  String getDisplayName() {
    return TextTable.replaceControlCharacters(SqlQuoting.quoteQualifiedName(schema, name));
  }

  /** Returns null if the sequence is exhausted. */
  @Nullable Long findNextValue() {
    Range next = state.computeNextRange(1, 1);
    return next == null ? null : next.first();
  }

  /** Returns whether the skip passed the end of a cycle. */
  boolean hasWrapped() {
    return skippedRanges.size() > 1;
  }
}
