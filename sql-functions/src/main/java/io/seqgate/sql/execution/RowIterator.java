package io.seqgate.sql.execution;

import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a {@link RowSource}. Confined to the thread that runs the statement. */
public interface RowIterator {
  /** Returns the next row, or null at the end. Must not be called again after the end. */
  @Nullable Object @Nullable [] next();

  /** Iterates over a list that {@code computeRows} builds when the first row is requested. */
  static RowIterator ofLazyList(Frame frame, Supplier<List<@Nullable Object[]>> computeRows) {
    return new RowIterator() {
      private @Nullable Iterator<@Nullable Object[]> rows;

      @Override
      public @Nullable Object @Nullable [] next() {
        frame.checkInterrupts();
        if (rows == null) {
          rows = computeRows.get().iterator();
        }
        return rows.hasNext() ? rows.next() : null;
      }
    };
  }

  /** Returns the next row that satisfies {@code predicate}, or null at the end. */
  default @Nullable Object @Nullable [] nextMatching(Predicate<@Nullable Object[]> predicate) {
    @Nullable Object[] row = next();
    while (row != null && !predicate.test(row)) {
      row = next();
    }
    return row;
  }
}
