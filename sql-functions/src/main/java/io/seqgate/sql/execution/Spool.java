package io.seqgate.sql.execution;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Buffers rows as they are first read, so that several readers can read them. Confined to the
 * thread that runs the statement.
 */
final class Spool {
  private final List<@Nullable Object[]> rows = new ArrayList<>();
  private final MemoryTracker.Reservation reservation;

  /** Null once it has ended, or if the rows are supplied through {@link #addRow}. */
  private @Nullable RowIterator input;

  Spool(@Nullable RowIterator input, MemoryTracker.Reservation reservation) {
    this.input = input;
    this.reservation = reservation;
  }

  void addRow(@Nullable Object[] row) {
    reservation.addRow(row);
    rows.add(row);
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  /**
   * Returns null after the last row. Each reader must request indexes in ascending order from 0.
   */
  @Nullable Object @Nullable [] getRow(int index) {
    if (index == rows.size() && input != null) {
      @Nullable Object[] row = input.next();
      if (row == null) {
        input = null;
      } else {
        addRow(row);
      }
    }
    return index < rows.size() ? rows.get(index) : null;
  }
}
