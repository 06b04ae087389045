package io.seqgate.sql.function;

import io.seqgate.sql.spi.Routine.Accumulator;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Interval;
import io.seqgate.sql.type.Numbers;
import io.seqgate.sql.type.SizeLimits;
import io.seqgate.sql.type.Type;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Aggregate and ranking functions. An accumulator is confined to the thread that executes its
 * query.
 */
final class AggregateFunctions {
  private static final String ORDERED_TYPES =
      "int2 int4 int8 numeric float4 float8 oid text bpchar date time timestamp timestamptz"
          + " interval anyarray";

  private AggregateFunctions() {}

  static void declareRoutines(RoutineListBuilder routines) {
    routines.addAggregate("count() int8", CountAccumulator::new);
    routines.addAggregate("count(any) int8", CountAccumulator::new);
    for (String type : ORDERED_TYPES.split(" ", -1)) {
      addReduction(
          routines,
          "min",
          type,
          (min, call) ->
              call.getArgumentType(0).compare(call.getValue(0), min) < 0 ? call.getValue(0) : min);
      addReduction(
          routines,
          "max",
          type,
          (max, call) ->
              call.getArgumentType(0).compare(call.getValue(0), max) > 0 ? call.getValue(0) : max);
    }
    addReduction(routines, "any_value", "anyelement", (first, _) -> first);
    addReduction(
        routines,
        "bool_and, every",
        "bool",
        (allTrue, call) -> (Boolean) allTrue && call.getBoolean(0));
    addReduction(
        routines, "bool_or", "bool", (anyTrue, call) -> (Boolean) anyTrue || call.getBoolean(0));
    addReduction(
        routines,
        "sum",
        "interval",
        (sum, call) -> ((Interval) sum).plus((Interval) call.getValue(0)));
    for (String type : List.of("float4", "float8")) {
      addReduction(
          routines,
          "sum",
          type,
          (sum, call) ->
              addFloats(call.getArgumentType(0), (Double) sum, (Double) call.getValue(0)));
    }

    routines.addAggregate("avg(float8) float8", FloatAverageAccumulator::new);
    for (String type : List.of("int2", "int4")) {
      routines.addAggregate(
          "sum(" + type + ") int8",
          () -> new SumAccumulator(accumulator -> accumulator.sum.longValueExact()));
    }
    for (String type : List.of("int8", "numeric")) {
      routines.addAggregate(
          "sum(" + type + ") numeric",
          () -> new SumAccumulator(accumulator -> Numbers.normalizeNumeric(accumulator.sum)));
    }
    for (String type : List.of("int2", "int4", "int8", "numeric")) {
      routines.addAggregate(
          "avg(" + type + ") numeric",
          () ->
              new SumAccumulator(accumulator ->
                  NumericArithmetic.divideNumerics(
                      accumulator.sum, BigDecimal.valueOf(accumulator.count))));
    }
    routines.addAggregate("array_agg(anynonarray) anyarray nullable", ArrayAccumulator::new);
    routines.addAggregate("string_agg(text, text) text nullable", StringAccumulator::new);
    routines.addRanking("row_number() int8", (row, _, _) -> row);
    routines.addRanking("rank() int8", (_, rank, _) -> rank);
    routines.addRanking("dense_rank() int8", (_, _, denseRank) -> denseRank);
  }

  private static void addReduction(
      RoutineListBuilder routines,
      String name,
      String type,
      BiFunction<Object, RoutineCall, Object> reducer) {
    routines.addAggregate(name + "(" + type + ") " + type, () -> new ReduceAccumulator(reducer));
  }

  private static double addFloats(Type type, double left, double right) {
    return Numbers.narrowFloat(
        type, left + right, Double.isInfinite(left) || Double.isInfinite(right));
  }

  /** Reduces the input values with a function. The first value is the initial state. */
  private static final class ReduceAccumulator implements Accumulator {
    private final BiFunction<Object, RoutineCall, Object> reducer;
    private @Nullable Object state;

    ReduceAccumulator(BiFunction<Object, RoutineCall, Object> reducer) {
      this.reducer = reducer;
    }

    @Override
    public void addRow(RoutineCall call) {
      state = state == null ? call.getValue(0) : reducer.apply(state, call);
    }

    @Override
    public @Nullable Object getResult() {
      return state;
    }
  }

  private static final class CountAccumulator implements Accumulator {
    private long count;

    @Override
    public void addRow(RoutineCall call) {
      count++;
    }

    @Override
    public Object getResult() {
      return count;
    }
  }

  private static final class SumAccumulator implements Accumulator {
    private final Function<SumAccumulator, Object> finisher;
    private BigDecimal sum = BigDecimal.ZERO;
    private long count;

    SumAccumulator(Function<SumAccumulator, Object> finisher) {
      this.finisher = finisher;
    }

    @Override
    public void addRow(RoutineCall call) {
      sum =
          sum.add(
              call.getValue(0) instanceof BigDecimal decimal
                  ? decimal
                  : BigDecimal.valueOf(call.getLong(0)));
      count++;
    }

    @Override
    public @Nullable Object getResult() {
      return count == 0 ? null : finisher.apply(this);
    }
  }

  private static final class FloatAverageAccumulator implements Accumulator {
    private double sum;
    private long count;

    @Override
    public void addRow(RoutineCall call) {
      sum += (Double) call.getValue(0);
      count++;
    }

    @Override
    public @Nullable Object getResult() {
      return count == 0 ? null : sum / count;
    }
  }

  private static final class ArrayAccumulator implements Accumulator {
    private final List<@Nullable Object> elements = new ArrayList<>();
    private long textLength;

    @Override
    public void addRow(RoutineCall call) {
      SizeLimits.checkArrayLength(elements.size() + 1L);
      if (call.getNullable(0) instanceof String text) {
        textLength = SizeLimits.checkTextLength(textLength + text.length());
      }
      elements.add(call.getNullable(0));
    }

    @Override
    public @Nullable Object getResult() {
      return elements.isEmpty() ? null : new ArrayList<>(elements);
    }
  }

  private static final class StringAccumulator implements Accumulator {
    private @Nullable StringBuilder text;

    @Override
    public void addRow(RoutineCall call) {
      if (call.getNullable(0) == null) {
        return;
      }
      if (text == null) {
        text = new StringBuilder();
      } else if (call.getNullable(1) != null) {
        text.append(call.getString(1));
      }
      SizeLimits.checkTextLength(text.append(call.getString(0)).length());
    }

    @Override
    public @Nullable Object getResult() {
      return text == null ? null : text.toString();
    }
  }
}
