package io.seqgate.sql.execution;

import org.jspecify.annotations.Nullable;

/**
 * Runs {@code inner} once for each row of {@code outer}. With a {@link HashLookup} as the inner
 * side this is a hash join, and with a {@link RelationScan} that has a pushed-down key it is an
 * index join.
 */
public record NestedLoopJoin(SlotSource outer, SlotSource inner) implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    SlotIterator outerRows = outer.open(frame);
    return new SlotIterator() {
      private @Nullable SlotIterator innerRows;

      @Override
      public boolean next() {
        while (innerRows == null || !innerRows.next()) {
          if (!outerRows.next()) {
            return false;
          }
          innerRows = inner.open(frame);
        }
        return true;
      }
    };
  }
}
