package io.seqgate.sql.execution;

import org.jspecify.annotations.Nullable;

/** One run of a {@link SlotSource}. Confined to the thread that runs the statement. */
interface SlotIterator {
  /**
   * Stores the next combination of rows in the slots, or returns false at the end. Must not be
   * called again after the end.
   */
  boolean next();

  /** Restores each of {@code savedRows} in turn into {@code slots}. */
  static SlotIterator ofSavedSlots(Frame frame, SlotSet slots, RowIterator savedRows) {
    return () -> {
      @Nullable Object[] savedRow = savedRows.next();
      if (savedRow != null) {
        frame.restoreSlots(slots, savedRow);
      }
      return savedRow != null;
    };
  }
}
