package io.seqgate.sql.execution;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An operator that produces result rows. Each row is a new array that is not modified afterwards.
 * Operators are immutable records, so a plan is a tree of data that all sessions can share.
 */
public sealed interface RowSource
    permits Concat,
        Distinct,
        IntersectOrExcept,
        Limit,
        Project,
        RecursiveUnion,
        Sort,
        SpoolScan,
        With {
  /** Starts one run of this operator. Nothing is evaluated until the first row is requested. */
  RowIterator open(Frame frame);

  default void forEachRow(Frame frame, Consumer<@Nullable Object[]> action) {
    RowIterator rows = open(frame);
    for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
      action.accept(row);
    }
  }

  /** Reads all rows, and charges them to {@code reservation}. */
  default List<@Nullable Object[]> toList(Frame frame, MemoryTracker.Reservation reservation) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    forEachRow(
        frame,
        row -> {
          reservation.addRow(row);
          rows.add(row);
        });
    return rows;
  }
}
