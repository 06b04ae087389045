package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

/**
 * Restores the FROM rows that were saved before a sort, so that expressions can read them after it.
 *
 * @param savedRow evaluates to the saved contents of {@code slots} for the current input row
 */
public record RestoreSlots(SlotSource input, SlotSet slots, BoundExpression savedRow)
    implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    SlotIterator rows = input.open(frame);
    return SlotIterator.ofSavedSlots(
        frame,
        slots,
        () -> rows.next() ? (Object[]) requireNonNull(savedRow.evaluate(frame)) : null);
  }
}
