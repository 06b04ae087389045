package io.seqgate.sql.execution;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The inner side of a hash join. Reads {@code input} into a hash table, and produces the rows whose
 * {@code buildKeys} equal the {@code probeKeys} of the current outer row. With no keys it produces
 * all rows, and so only materializes its input.
 *
 * @param slots the slots that {@code input} fills
 * @param keyColumns the types of the keys
 * @param tableCache keeps the table until an outer row that {@code input} depends on changes
 */
public record HashLookup(
    SlotSource input,
    SlotSet slots,
    List<BoundExpression> buildKeys,
    List<BoundExpression> probeKeys,
    KeyColumns keyColumns,
    ResultCache<Map<Object, List<@Nullable Object[]>>> tableCache,
    int reservationSlot)
    implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    return SlotIterator.ofSavedSlots(
        frame, slots, RowIterator.ofLazyList(frame, () -> probeTable(frame)));
  }

  private List<@Nullable Object[]> probeTable(Frame frame) {
    Map<Object, List<@Nullable Object[]>> table = tableCache.getOrCompute(frame, this::buildTable);
    List<@Nullable Object> key =
        keyColumns.toHashKey(BoundExpression.evaluateAll(probeKeys, frame));
    return key.contains(null) ? List.of() : table.getOrDefault(key, List.of());
  }

  private Map<Object, List<@Nullable Object[]>> buildTable(Frame frame) {
    MemoryTracker.Reservation reservation = frame.newReservation(reservationSlot);
    Map<Object, List<@Nullable Object[]>> table = new HashMap<>();
    SlotIterator rows = input.open(frame);
    while (rows.next()) {
      @Nullable Object[] key = BoundExpression.evaluateAll(buildKeys, frame);
      @Nullable Object[] savedRow = frame.saveSlots(slots);
      reservation.addRow(savedRow);
      reservation.addHashEntry(key);
      table.computeIfAbsent(keyColumns.toHashKey(key), _ -> new ArrayList<>(1)).add(savedRow);
    }
    return table;
  }
}
