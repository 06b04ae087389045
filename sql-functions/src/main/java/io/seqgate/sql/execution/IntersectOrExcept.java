package io.seqgate.sql.execution;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * INTERSECT ALL or EXCEPT ALL. Each right row is paired with at most one equal left row. INTERSECT
 * keeps the left rows that were paired, and EXCEPT keeps the others.
 */
public record IntersectOrExcept(
    RowSource left, RowSource right, KeyColumns keys, boolean isIntersect, int reservationSlot)
    implements RowSource {
  @Override
  public RowIterator open(Frame frame) {
    RowIterator leftRows = left.open(frame);
    return new RowIterator() {
      private @Nullable Predicate<@Nullable Object[]> filter;

      @Override
      public @Nullable Object @Nullable [] next() {
        if (filter == null) {
          filter = buildFilter(frame);
        }
        return leftRows.nextMatching(filter);
      }
    };
  }

  private Predicate<@Nullable Object[]> buildFilter(Frame frame) {
    MemoryTracker.Reservation reservation = frame.newReservation(reservationSlot);
    Map<Object, Long> unpairedCounts = new HashMap<>();
    right.forEachRow(
        frame,
        row -> {
          if (unpairedCounts.merge(keys.toHashKey(row), 1L, Long::sum) == 1) {
            reservation.addHashEntry(row);
          }
        });
    return row -> {
      Long remainingCount =
          unpairedCounts.computeIfPresent(keys.toHashKey(row), (_, count) -> count - 1);
      return (remainingCount != null && remainingCount >= 0) == isIntersect;
    };
  }
}
