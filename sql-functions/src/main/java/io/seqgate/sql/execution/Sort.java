package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * ORDER BY.
 *
 * @param limit the clause of the {@link Limit} above, if any. It makes this a top-N sort, which
 *     periodically discards the rows that cannot be in the result.
 */
public record Sort(
    RowSource input, KeyColumns keys, @Nullable LimitClause limit, int reservationSlot)
    implements RowSource {
  /**
   * A top-N sort buffers twice this many rows, or twice N if that is more, before it discards any.
   */
  private static final int MIN_BATCH_ROWS = 1024;

  @Override
  public RowIterator open(Frame frame) {
    return RowIterator.ofLazyList(frame, () -> sortInput(frame));
  }

  private List<@Nullable Object[]> sortInput(Frame frame) {
    long maxRowCount =
        limit == null ? Long.MAX_VALUE : (Long) requireNonNull(frame.slots[limit.slot()]);
    MemoryTracker.Reservation reservation = frame.newReservation(reservationSlot);
    List<@Nullable Object[]> rows = new ArrayList<>();
    input.forEachRow(
        frame,
        row -> {
          reservation.addRow(row);
          rows.add(row);
          if (rows.size() / 2 > Math.max(maxRowCount, MIN_BATCH_ROWS)) {
            keys.sortRows(rows, frame);
            rows.subList((int) maxRowCount, rows.size()).clear();
            reservation.release();
            rows.forEach(reservation::addRow);
          }
        });
    keys.sortRows(rows, frame);
    return rows;
  }
}
