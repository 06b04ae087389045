package io.seqgate.tests.faults;

import io.seqgate.store.history.Allocation;
import io.seqgate.tests.harness.SqlConnection;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Calls one sequence and records each result in a history. Thread-safe. */
final class HistoryRecorder {
  final String sequenceName;
  final Collection<Allocation> history = new ConcurrentLinkedQueue<>();
  final LongAdder callCount = new LongAdder();
  final LongAdder valueCount = new LongAdder();
  final LongAdder unknownOutcomeCount = new LongAdder();

  HistoryRecorder(String sequenceName) {
    this.sequenceName = sequenceName;
  }

  void callNextval(FailoverClient client) {
    recordAllocation(
        client, null, 1, sql -> sql.queryLong("SELECT nextval('" + sequenceName + "')"));
  }

  void callReserve(FailoverClient client, long count) {
    recordAllocation(
        client,
        null,
        count,
        sql ->
            parseRangeStart(
                sql.queryRow("SELECT * FROM reserve(?, ?)", sequenceName, count), count));
  }

  void callWithKey(FailoverClient client, String key, long count) {
    recordAllocation(
        client,
        key,
        count,
        sql ->
            count == 1
                ? sql.queryLong("SELECT nextval(?, ?)", sequenceName, key)
                : parseRangeStart(
                    sql.queryRow("SELECT * FROM reserve(?, ?, ?)", sequenceName, count, key),
                    count));
  }

  private static long parseRangeStart(List<String> row, long count) {
    long first = Long.parseLong(row.getFirst());
    if (!row.equals(List.of("" + first, "" + (first + count - 1), "" + count))) {
      throw new AssertionError("reserve with count " + count + " returned " + row);
    }
    return first;
  }

  /**
   * Calls nextval once for each row of a series. Each row is a separate allocation, so after any
   * failure the earlier rows may have allocated values.
   */
  void callNextvalSeries(FailoverClient client, int count) {
    long startNanos = System.nanoTime();
    String query = "SELECT nextval('" + sequenceName + "') FROM generate_series(1, ?)";
    List<Long> values;
    try {
      values = client.runStatements(sql -> sql.queryLongs(query, count));
    } catch (SqlConnection.Failure failure) {
      recordUnknownOutcome(startNanos, null, count);
      throw failure;
    }
    if (values.size() != count) {
      throw new AssertionError(
          "a series of length " + count + " returned " + values.size() + " rows");
    }
    long endNanos = System.nanoTime();
    for (int startIndex = 0, endIndex = 1; endIndex <= count; endIndex++) {
      if (endIndex == count || values.get(endIndex) != values.get(endIndex - 1) + 1) {
        history.add(
            new Allocation(
                startNanos, endNanos, null, endIndex - startIndex, values.get(startIndex)));
        startIndex = endIndex;
      }
    }
    callCount.increment();
    valueCount.add(count);
  }

  /**
   * Runs and records {@code statements}, which allocate {@code count} consecutive values and return
   * the first.
   */
  void recordAllocation(
      FailoverClient client, String key, long count, Function<SqlConnection, Long> statements) {
    long startNanos = System.nanoTime();
    try {
      long first = client.runStatements(statements);
      history.add(new Allocation(startNanos, System.nanoTime(), key, count, first));
      callCount.increment();
      valueCount.add(count);
    } catch (SqlConnection.Failure failure) {
      if (FailureClassifier.hasUnknownOutcome(failure)) {
        recordUnknownOutcome(startNanos, key, count);
      }
      throw failure;
    }
  }

  private void recordUnknownOutcome(long startNanos, String key, long count) {
    history.add(new Allocation(startNanos, System.nanoTime(), key, count, null));
    unknownOutcomeCount.increment();
  }
}
