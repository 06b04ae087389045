package io.seqgate.sql.execution;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the first row for each value of {@code keys}. */
public record Distinct(RowSource input, KeyColumns keys, int reservationSlot) implements RowSource {
  @Override
  public RowIterator open(Frame frame) {
    RowIterator rows = input.open(frame);
    Predicate<@Nullable Object[]> isFirstOccurrence =
        keys.newDistinctFilter(frame.newReservation(reservationSlot));
    return () -> rows.nextMatching(isFirstOccurrence);
  }
}
