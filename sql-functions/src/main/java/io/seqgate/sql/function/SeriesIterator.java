package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Routine;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** The iterator of {@code generate_series}. It is used by one thread at a time. */
final class SeriesIterator implements Iterator<Long>, Routine.SizedIterator {
  private final long step;
  private long nextValue;
  private long remainingCount;

  private SeriesIterator(long start, long stop, long step) {
    if (step == 0) {
      throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "step size cannot equal zero");
    }
    this.step = step;
    this.nextValue = start;
    if (step > 0 ? start <= stop : start >= stop) {
      // The division is unsigned because start and stop can be more than Long.MAX_VALUE apart. The
      // count saturates at Long.MAX_VALUE, which no query can reach.
      long stepCount =
          step > 0
              ? Long.divideUnsigned(stop - start, step)
              : Long.divideUnsigned(start - stop, -step);
      remainingCount =
          stepCount < 0 || stepCount == Long.MAX_VALUE ? Long.MAX_VALUE : stepCount + 1;
    }
  }

  static void declareRoutines(RoutineListBuilder routines) {
    for (String type : List.of("int4", "int8")) {
      for (String signature : List.of("(T, T) T", "(T, T, T) T")) {
        routines.addSetReturning(
            "generate_series" + signature.replace("T", type),
            call ->
                new SeriesIterator(
                    call.getLong(0),
                    call.getLong(1),
                    call.getArgumentCount() > 2 ? call.getLong(2) : 1));
      }
    }
  }

  @Override
  public long getRemainingCount() {
    return remainingCount;
  }

  @Override
  public boolean hasNext() {
    return remainingCount > 0;
  }

  @Override
  public Long next() {
    if (remainingCount == 0) {
      throw new NoSuchElementException();
    }
    remainingCount--;
    nextValue += step;
    return nextValue - step;
  }
}
