package io.seqgate.sql.function;

import io.seqgate.sql.spi.RoutineCall;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The six comparison operators for every ordered type, and the functions that count NULL arguments.
 */
final class ComparisonFunctions {
  /**
   * Comma-separated families of types. The types in a family have the same Java representation, so
   * any two are comparable without a cast.
   */
  private static final String TYPE_FAMILIES =
      "int2 int4 int8,float4 float8,text name,numeric,bool,bytea,char,bpchar,oid,xid,date,time,"
          + "timestamp,timestamptz,interval,uuid,inet,aclitem,record,anyarray";

  private ComparisonFunctions() {}

  static void declareRoutines(RoutineListBuilder routines) {
    for (String family : TYPE_FAMILIES.split(",", -1)) {
      List<String> types = List.of(family.split(" ", -1));
      for (String leftType : types) {
        for (String rightType : types) {
          String operands = "(" + leftType + ", " + rightType + ") bool";
          addComparison(routines, "=" + operands, order -> order == 0);
          addComparison(routines, "<>" + operands, order -> order != 0);
          addComparison(routines, "<" + operands, order -> order < 0);
          addComparison(routines, "<=" + operands, order -> order <= 0);
          addComparison(routines, ">" + operands, order -> order > 0);
          addComparison(routines, ">=" + operands, order -> order >= 0);
        }
      }
    }
    routines.addScalar("num_nulls(any...) int4 nullable", ComparisonFunctions::countNulls);
    routines.addScalar(
        "num_nonnulls(any...) int4 nullable", call -> call.getArgumentCount() - countNulls(call));
  }

  private static void addComparison(
      RoutineListBuilder routines, String signature, IntPredicate predicate) {
    routines.addScalar(
        signature,
        call ->
            predicate.test(call.getArgumentType(0).compare(call.getValue(0), call.getValue(1))));
  }

  private static long countNulls(RoutineCall call) {
    return IntStream.range(0, call.getArgumentCount())
        .filter(i -> call.getNullable(i) == null)
        .count();
  }
}
