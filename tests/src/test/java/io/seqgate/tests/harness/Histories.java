package io.seqgate.tests.harness;

import static java.util.stream.Collectors.toCollection;

import io.seqgate.store.history.Allocation;
import io.seqgate.store.history.HistoryChecker.ValueRange;
import java.util.ArrayList;
import java.util.List;

/** Converts what black-box tests observe to the input of the history checker. */
public final class Histories {
  private Histories() {}

  /** Returns a mutable history of calls that each allocated {@code count} consecutive values. */
  public static List<Allocation> toAllocations(
      List<ConcurrentClients.Call<Long>> calls, long count) {
    return calls.stream()
        .map(call -> new Allocation(call.startNanos(), call.endNanos(), null, count, call.value()))
        .collect(toCollection(ArrayList::new));
  }

  /** Returns the gaps that {@code seqgate.gaps} lists for {@code sequence}. */
  public static List<ValueRange> readGaps(String sequence, SqlConnection sql) {
    return readGaps(sequence, "%", sql);
  }

  /** Returns the gaps of {@code sequence} whose reason matches a LIKE pattern. */
  public static List<ValueRange> readGaps(
      String sequence, String reasonPattern, SqlConnection sql) {
    return sql
        .queryRows(
            "SELECT first_value, last_value FROM seqgate.gaps WHERE name = ? AND reason LIKE ?",
            sequence,
            reasonPattern)
        .stream()
        .map(row -> new ValueRange(Long.parseLong(row.get(0)), Long.parseLong(row.get(1))))
        .toList();
  }
}
