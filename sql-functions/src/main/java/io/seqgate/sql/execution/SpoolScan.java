package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** A reference to a WITH query: reads the {@link Spool} in {@code spoolSlot} from its start. */
public record SpoolScan(int spoolSlot) implements RowSource {
  @Override
  public RowIterator open(Frame frame) {
    return new RowIterator() {
      private int rowIndex;

      @Override
      public @Nullable Object @Nullable [] next() {
        frame.checkInterrupts();
        return ((Spool) requireNonNull(frame.slots[spoolSlot])).getRow(rowIndex++);
      }
    };
  }
}
