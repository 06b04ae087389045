package io.seqgate.sql.execution;

/**
 * The inner side of an outer join. Produces the rows of {@code input} or, if it has none, one row
 * in which all of {@code slots} are null.
 */
public record NullExtension(SlotSource input, SlotSet slots) implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    SlotIterator rows = input.open(frame);
    return new SlotIterator() {
      private boolean hasMatch;
      private boolean isNullRowProduced;

      @Override
      public boolean next() {
        if (isNullRowProduced) {
          return false;
        }
        if (rows.next()) {
          hasMatch = true;
          return true;
        }
        if (!hasMatch) {
          frame.clearSlots(slots);
          isNullRowProduced = true;
        }
        return isNullRowProduced;
      }
    };
  }
}
