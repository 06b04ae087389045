package io.seqgate.sql.function;

import io.seqgate.sql.spi.Routine;
import java.util.List;

/** The list of all routines that this package declares. */
public final class BuiltInFunctions {
  public static final List<Routine> ALL = declareRoutines();

  private BuiltInFunctions() {}

  private static List<Routine> declareRoutines() {
    RoutineListBuilder routines = new RoutineListBuilder();
    ComparisonFunctions.declareRoutines(routines);
    ArithmeticFunctions.declareRoutines(routines);
    TextFunctions.declareRoutines(routines);
    PatternFunctions.declareRoutines(routines);
    DateTimeFunctions.declareRoutines(routines);
    ArrayFunctions.declareRoutines(routines);
    SeriesIterator.declareRoutines(routines);
    AggregateFunctions.declareRoutines(routines);
    return routines.toList();
  }
}
