package io.seqgate.sql.execution;

import io.seqgate.sql.type.Type;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The columns by which rows are sorted, grouped or deduplicated. */
public record KeyColumns(List<Key> keys) {

  /** The index of one column in the row, and its sort order. */
  public record Key(int index, Type type, boolean descending, boolean nullsFirst) {}

  /** Returns ascending keys for the first {@code types.size()} columns of a row. */
  public static KeyColumns of(List<Type> types) {
    return new KeyColumns(
        IntStream.range(0, types.size())
            .mapToObj(i -> new Key(i, types.get(i), false, false))
            .toList());
  }

  public boolean isEmpty() {
    return keys.isEmpty();
  }

  /** Returns a hash key that is equal for rows that are not distinct in these columns. */
  List<@Nullable Object> toHashKey(@Nullable Object[] row) {
    @Nullable Object[] hashKey = new Object[keys.size()];
    for (int i = 0; i < hashKey.length; i++) {
      hashKey[i] = keys.get(i).type().toHashKey(row[keys.get(i).index()]);
    }
    return Arrays.asList(hashKey);
  }

  /** Returns a stateful predicate that accepts only the first row with each key. */
  Predicate<@Nullable Object[]> newDistinctFilter(MemoryTracker.Reservation reservation) {
    Set<Object> seenKeys = new HashSet<>();
    return row -> {
      boolean isFirst = seenKeys.add(toHashKey(row));
      if (isFirst) {
        reservation.addHashEntry(row);
      }
      return isFirst;
    };
  }

  int compareRows(@Nullable Object[] left, @Nullable Object[] right) {
    for (Key key : keys) {
      Object leftValue = left[key.index()];
      Object rightValue = right[key.index()];
      int comparison;
      if (leftValue == null || rightValue == null) {
        comparison =
            key.nullsFirst()
                ? Boolean.compare(rightValue == null, leftValue == null)
                : Boolean.compare(leftValue == null, rightValue == null);
      } else {
        comparison =
            key.descending()
                ? key.type().compare(rightValue, leftValue)
                : key.type().compare(leftValue, rightValue);
      }
      if (comparison != 0) {
        return comparison;
      }
    }
    return 0;
  }

  void sortRows(List<@Nullable Object[]> rows, Frame frame) {
    rows.sort((left, right) -> {
      frame.checkInterrupts();
      return compareRows(left, right);
    });
  }
}
