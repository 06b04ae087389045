package io.seqgate.sql.execution;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Produces the rows of each input in turn, for UNION ALL and VALUES. */
public record Concat(List<RowSource> inputs) implements RowSource {
  @Override
  public RowIterator open(Frame frame) {
    Iterator<RowSource> remainingInputs = inputs.iterator();
    return new RowIterator() {
      private RowIterator rows = remainingInputs.next().open(frame);

      @Override
      public @Nullable Object @Nullable [] next() {
        frame.checkInterrupts();
        @Nullable Object[] row = rows.next();
        while (row == null && remainingInputs.hasNext()) {
          rows = remainingInputs.next().open(frame);
          row = rows.next();
        }
        return row;
      }
    };
  }
}
