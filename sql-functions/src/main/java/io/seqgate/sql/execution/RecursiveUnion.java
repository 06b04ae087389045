package io.seqgate.sql.execution;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The UNION of a WITH RECURSIVE query. Each iteration runs {@code recursiveTerm} over the rows that
 * the previous iteration added, until one adds no rows.
 *
 * @param distinctKeys null for UNION ALL
 * @param workingTableSlot holds the {@link Spool} of the previous iteration
 */
public record RecursiveUnion(
    RowSource nonRecursiveTerm,
    RowSource recursiveTerm,
    @Nullable KeyColumns distinctKeys,
    int workingTableSlot,
    int reservationSlot)
    implements RowSource {

  @Override
  public RowIterator open(Frame frame) {
    MemoryTracker.Reservation reservation = frame.newReservation(reservationSlot);
    Predicate<@Nullable Object[]> isNew =
        distinctKeys == null ? _ -> true : distinctKeys.newDistinctFilter(reservation);
    return new RowIterator() {
      private RowIterator iteration = nonRecursiveTerm.open(frame);
      private Spool addedRows = new Spool(null, reservation);

      @Override
      public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = iteration.nextMatching(isNew);
        while (row == null && !addedRows.isEmpty()) {
          frame.slots[workingTableSlot] = addedRows;
          addedRows = new Spool(null, reservation);
          iteration = recursiveTerm.open(frame);
          row = iteration.nextMatching(isNew);
        }
        if (row != null) {
          addedRows.addRow(row);
        }
        return row;
      }
    };
  }
}
