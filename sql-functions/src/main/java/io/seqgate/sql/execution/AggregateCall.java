package io.seqgate.sql.execution;

import io.seqgate.sql.spi.Routine;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One call of an aggregate function.
 *
 * @param inputs the arguments, followed by the ORDER BY keys that are not among them
 */
public record AggregateCall(
    Invocation call,
    List<BoundExpression> inputs,
    boolean isDistinct,
    KeyColumns orderBy,
    BoundExpression filter) {
  /**
   * Returns whether one result can serve both calls. A volatile call is never shared, because each
   * occurrence has its own side effects.
   */
  public boolean isEquivalentTo(AggregateCall other) {
    return call.isEquivalentTo(other.call)
        && !call.hasTrait(BoundExpression.VOLATILE)
        && !filter.hasTrait(BoundExpression.VOLATILE)
        && isDistinct == other.isDistinct
        && orderBy.isEmpty()
        && other.orderBy.isEmpty()
        && filter.isEquivalentTo(other.filter);
  }

  /** The state of the aggregate for one group. Confined to the thread that runs the statement. */
  final class State {
    private final Routine.Accumulator accumulator =
        ((Routine.Aggregate) call.routine.body()).newAccumulator();
    private final @Nullable List<@Nullable Object[]> bufferedRows =
        isDistinct || !orderBy.isEmpty() ? new ArrayList<>() : null;
    private final @Nullable Predicate<@Nullable Object[]> isNew;
    private final MemoryTracker.Reservation reservation;

    State(MemoryTracker.Reservation reservation) {
      this.reservation = reservation;
      this.isNew =
          isDistinct
              ? KeyColumns.of(BoundExpression.listTypes(inputs)).newDistinctFilter(reservation)
              : null;
      reservation.addBytes(MemoryTracker.OVERHEAD_BYTES * (isDistinct ? 5 : 2));
    }

    void addRow(Frame frame) {
      if (!filter.isTrue(frame)) {
        return;
      }
      @Nullable Object[] row = BoundExpression.evaluateAll(inputs, frame);
      if (bufferedRows == null) {
        accumulateRow(row, frame);
      } else if (isNew == null || isNew.test(row)) {
        reservation.addBytes(
            isNew == null ? MemoryTracker.estimateBytes(row) : MemoryTracker.OVERHEAD_BYTES);
        bufferedRows.add(row);
      }
    }

    private void accumulateRow(@Nullable Object[] row, Frame frame) {
      // The state of an aggregate that builds an array, or joins values with a delimiter, grows
      // with each row.
      if (call.type.isArray() || call.operands.size() > 1) {
        reservation.addBytes(MemoryTracker.estimateBytes(row[0]));
      }
      call.accumulateRow(accumulator, row, frame);
    }

    @Nullable Object computeResult(Frame frame) {
      if (bufferedRows != null) {
        (orderBy.isEmpty() ? KeyColumns.of(BoundExpression.listTypes(inputs)) : orderBy)
            .sortRows(bufferedRows, frame);
        bufferedRows.forEach(row -> accumulateRow(row, frame));
      }
      return accumulator.getResult();
    }
  }
}
