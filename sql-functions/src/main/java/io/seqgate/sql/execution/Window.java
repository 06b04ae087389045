package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.spi.Routine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the rows of {@code input} by partition and order, and computes {@code function} for each.
 *
 * @param slots the slots that {@code input} fills, and the function's result slot
 */
public record Window(SlotSource input, SlotSet slots, WindowCall function, int reservationSlot)
    implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    return SlotIterator.ofSavedSlots(
        frame, slots, RowIterator.ofLazyList(frame, () -> computeResults(frame)));
  }

  private List<@Nullable Object[]> computeResults(Frame frame) {
    MemoryTracker.Reservation reservation = frame.newReservation(reservationSlot);
    List<@Nullable Object[]> rows = readInput(frame, reservation);
    function.orderBy().sortRows(rows, frame);
    function.partitionBy().sortRows(rows, frame);
    Routine.Body body = function.call().routine.body();
    int resultIndex = Arrays.binarySearch(slots.toArray(), function.slot());
    List<@Nullable Object[]> savedRows = new ArrayList<>(rows.size());
    for (List<@Nullable Object[]> partition : splitByKey(rows, function.partitionBy())) {
      Routine.Accumulator accumulator =
          body instanceof Routine.Aggregate aggregate ? aggregate.newAccumulator() : null;
      long rowNumber = 0;
      long denseRank = 0;
      for (List<@Nullable Object[]> peers : splitByKey(partition, function.orderBy())) {
        long rank = rowNumber + 1;
        denseRank++;
        Object runningResult =
            accumulator == null ? null : accumulatePeers(accumulator, peers, frame);
        reservation.addBytes(MemoryTracker.estimateBytes(runningResult));
        for (@Nullable Object[] row : peers) {
          @Nullable Object[] savedRow = (Object[]) requireNonNull(row[row.length - 1]);
          @Nullable Object[] result = (Object[]) requireNonNull(savedRow[resultIndex]);
          rowNumber++;
          result[0] =
              body instanceof Routine.Ranking ranking
                  ? ranking.apply(rowNumber, rank, denseRank)
                  : runningResult;
          savedRows.add(savedRow);
        }
      }
    }
    return savedRows;
  }

  /** Each returned row has the values of the function's inputs, followed by the saved slots. */
  private List<@Nullable Object[]> readInput(Frame frame, MemoryTracker.Reservation reservation) {
    int inputCount = function.inputs().size();
    List<@Nullable Object[]> rows = new ArrayList<>();
    SlotIterator inputRows = input.open(frame);
    while (inputRows.next()) {
      @Nullable Object[] row =
          Arrays.copyOf(BoundExpression.evaluateAll(function.inputs(), frame), inputCount + 1);
      frame.slots[function.slot()] = new Object[1];
      row[inputCount] = frame.saveSlots(slots);
      reservation.addRow(row);
      rows.add(row);
    }
    return rows;
  }

  private @Nullable Object accumulatePeers(
      Routine.Accumulator accumulator, List<@Nullable Object[]> peers, Frame frame) {
    for (@Nullable Object[] row : peers) {
      frame.checkInterrupts();
      if (row[function.inputs().size() - 1] instanceof Boolean passesFilter && passesFilter) {
        function.call().accumulateRow(accumulator, row, frame);
      }
    }
    return accumulator.getResult();
  }

  /** Splits sorted {@code rows} wherever the value of {@code keys} changes. */
  private static List<List<@Nullable Object[]>> splitByKey(
      List<@Nullable Object[]> rows, KeyColumns keys) {
    List<List<@Nullable Object[]>> groups = new ArrayList<>();
    int start = 0;
    for (int end = 1; end <= rows.size(); end++) {
      if (end == rows.size() || keys.compareRows(rows.get(start), rows.get(end)) != 0) {
        groups.add(rows.subList(start, end));
        start = end;
      }
    }
    return groups;
  }
}
