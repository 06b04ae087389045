package io.seqgate.sql.execution;

import org.jspecify.annotations.Nullable;

/** Reads a query as a FROM item, by storing each of its rows in {@code slot}. */
public record SubqueryScan(RowSource input, int slot) implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    RowIterator rows = input.open(frame);
    return () -> {
      @Nullable Object[] row = rows.next();
      frame.slots[slot] = row;
      return row != null;
    };
  }
}
