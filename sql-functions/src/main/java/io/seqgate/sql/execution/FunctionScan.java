package io.seqgate.sql.execution;

import io.seqgate.sql.spi.Routine;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Produces the results of {@code calls} in lockstep, for functions in FROM and for set-returning
 * functions in a select list. A row has one value per call, which is NULL once that call's set is
 * exhausted, followed by the row's ordinality, which is computed only {@code withOrdinality}.
 */
public record FunctionScan(List<BoundExpression> calls, int slot, boolean withOrdinality)
    implements SlotSource {
  @Override
  public SlotIterator open(Frame frame) {
    return new SlotIterator() {
      private @Nullable List<Iterator<?>> sets;
      private long ordinality;

      @Override
      public boolean next() {
        frame.checkInterrupts();
        if (sets == null) {
          sets = evaluateCalls(frame);
        }
        @Nullable Object[] row = new Object[sets.size() + 1];
        boolean hasRow = false;
        for (int i = 0; i < sets.size(); i++) {
          if (sets.get(i).hasNext()) {
            Object value = sets.get(i).next();
            row[i] = calls.get(i) instanceof Invocation call ? call.toSqlValue(value) : value;
            hasRow = true;
          }
        }
        row[sets.size()] = withOrdinality ? Long.valueOf(++ordinality) : null;
        frame.slots[slot] = row;
        return hasRow;
      }
    };
  }

  /** A scalar result is treated as a set of one value. */
  private List<Iterator<?>> evaluateCalls(Frame frame) {
    List<Iterator<?>> sets = new ArrayList<>(calls.size());
    for (BoundExpression call : calls) {
      Object result = call.evaluate(frame);
      if (call instanceof Invocation invocation && invocation.returnsSet()) {
        sets.add(result == null ? Collections.emptyIterator() : (Iterator<?>) result);
      } else {
        sets.add(Collections.singleton(result).iterator());
      }
    }
    frame.drivingSet = sets.getFirst() instanceof Routine.SizedIterator sizedSet ? sizedSet : null;
    return sets;
  }
}
