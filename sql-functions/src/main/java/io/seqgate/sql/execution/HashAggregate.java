package io.seqgate.sql.execution;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY and aggregate functions.
 *
 * <p>Each group keeps its first input row and restores it into {@code inputSlots}. The analyzer has
 * checked that whatever the query reads from that row is equal in all rows of the group, so the
 * expressions above this operator need no rewriting.
 *
 * @param resultSlot receives an array of the aggregates' results followed by the keys. It must be
 *     greater than all of {@code inputSlots}, because saved slots are in ascending order.
 */
public record HashAggregate(
    SlotSource input,
    SlotSet inputSlots,
    List<BoundExpression> keys,
    List<AggregateCall> aggregates,
    int resultSlot,
    int reservationSlot)
    implements SlotSource {

  private record Group(
      List<@Nullable Object> firstRow,
      List<@Nullable Object> keys,
      List<AggregateCall.State> states) {}

  @Override
  public SlotIterator open(Frame frame) {
    return SlotIterator.ofSavedSlots(
        frame,
        inputSlots.union(SlotSet.of(resultSlot)),
        RowIterator.ofLazyList(frame, () -> computeResults(frame)));
  }

  private List<@Nullable Object[]> computeResults(Frame frame) {
    Collection<Group> groups = buildGroups(frame);
    List<@Nullable Object[]> savedRows = new ArrayList<>(groups.size());
    for (Group group : groups) {
      frame.checkInterrupts();
      List<@Nullable Object> results = new ArrayList<>();
      group.states().forEach(state -> results.add(state.computeResult(frame)));
      results.addAll(group.keys());
      List<@Nullable Object> savedRow = new ArrayList<>(group.firstRow());
      savedRow.add(results.toArray());
      savedRows.add(savedRow.toArray());
    }
    return savedRows;
  }

  private Collection<Group> buildGroups(Frame frame) {
    MemoryTracker.Reservation reservation = frame.newReservation(reservationSlot);
    KeyColumns keyColumns = KeyColumns.of(BoundExpression.listTypes(keys));
    Map<Object, Group> groups = new LinkedHashMap<>();
    if (keys.isEmpty()) {
      // Without GROUP BY there is exactly one group, even if the input is empty.
      groups.put(List.of(), newGroup(new Object[inputSlots.size()], new Object[0], reservation));
    }
    SlotIterator rows = input.open(frame);
    while (rows.next()) {
      @Nullable Object[] key = BoundExpression.evaluateAll(keys, frame);
      Group group =
          groups.computeIfAbsent(
              keyColumns.toHashKey(key),
              _ -> newGroup(frame.saveSlots(inputSlots), key, reservation));
      group.states().forEach(state -> state.addRow(frame));
    }
    return groups.values();
  }

  private Group newGroup(
      @Nullable Object[] firstRow, @Nullable Object[] key, MemoryTracker.Reservation reservation) {
    reservation.addRow(firstRow);
    reservation.addHashEntry(key);
    reservation.addBytes(4 * MemoryTracker.OVERHEAD_BYTES);
    List<AggregateCall.State> states = new ArrayList<>(aggregates.size());
    aggregates.forEach(aggregate -> states.add(aggregate.new State(reservation)));
    return new Group(Arrays.asList(firstRow), Arrays.asList(key), states);
  }
}
