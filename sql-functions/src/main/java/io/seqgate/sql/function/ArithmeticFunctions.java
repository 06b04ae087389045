package io.seqgate.sql.function;

import static java.math.RoundingMode.CEILING;
import static java.math.RoundingMode.DOWN;
import static java.math.RoundingMode.FLOOR;
import static java.math.RoundingMode.HALF_UP;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Numbers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BinaryOperator;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;

/** Operators and functions on numbers. A result outside the range of its type is an error. */
final class ArithmeticFunctions {
  private static final List<String> INTEGER_TYPES = List.of("int2", "int4", "int8");
  private static final List<String> FLOAT_TYPES = List.of("float4", "float8");

  private ArithmeticFunctions() {}

  static void declareRoutines(RoutineListBuilder routines) {
    declareIntegers(routines);
    declareNumerics(routines);
    declareFloats(routines);
  }

  private static void declareIntegers(RoutineListBuilder routines) {
    for (String operands : listBinarySignatures(INTEGER_TYPES)) {
      addIntegerRoutine(routines, "+" + operands, Math::addExact);
      addIntegerRoutine(routines, "-" + operands, Math::subtractExact);
      addIntegerRoutine(routines, "*" + operands, Math::multiplyExact);
      addIntegerRoutine(routines, "/" + operands, (a, b) -> Math.divideExact(a, checkDivisor(b)));
    }
    for (String type : INTEGER_TYPES) {
      String unarySignature = "(" + type + ") " + type;
      String binarySignature = "(" + type + ", " + type + ") " + type;
      addIntegerRoutine(routines, "+" + unarySignature, (_, a) -> a);
      addIntegerRoutine(routines, "-" + unarySignature, Math::subtractExact);
      addIntegerRoutine(routines, "~" + unarySignature, (_, a) -> ~a);
      addIntegerRoutine(routines, "abs" + unarySignature, (_, a) -> Math.absExact(a));
      addIntegerRoutine(routines, "%, mod" + binarySignature, (a, b) -> a % checkDivisor(b));
      addIntegerRoutine(routines, "&" + binarySignature, (a, b) -> a & b);
      addIntegerRoutine(routines, "|" + binarySignature, (a, b) -> a | b);
      addIntegerRoutine(routines, "#" + binarySignature, (a, b) -> a ^ b);
    }
    addIntegerRoutine(routines, "<<(int4, int4) int4", (a, b) -> (int) a << (int) b);
    addIntegerRoutine(routines, ">>(int4, int4) int4", (a, b) -> (int) a >> (int) b);
    addIntegerRoutine(routines, "<<(int8, int4) int8", (a, b) -> a << b);
    addIntegerRoutine(routines, ">>(int8, int4) int8", (a, b) -> a >> b);
    routines.addScalar("to_hex(int4) text", call -> Integer.toHexString((int) call.getLong(0)));
    routines.addScalar("to_hex(int8) text", call -> Long.toHexString(call.getLong(0)));
  }

  private static void declareNumerics(RoutineListBuilder routines) {
    addNumericRoutine(routines, "+", BigDecimal::add);
    addNumericRoutine(routines, "-", BigDecimal::subtract);
    addNumericRoutine(routines, "*", BigDecimal::multiply);
    addNumericRoutine(routines, "/", NumericArithmetic::divideNumerics);
    addNumericRoutine(routines, "%, mod", NumericArithmetic::computeRemainder);
    addNumericRoutine(routines, "div", NumericArithmetic::computeQuotient);
    routines.addScalar("+(numeric) numeric", call -> getNumericArgument(call));
    routines.addScalar("-(numeric) numeric", call -> getNumericArgument(call).negate());
    routines.addScalar("abs(numeric) numeric", call -> getNumericArgument(call).abs());
    routines.addScalar(
        "sign(numeric) numeric", call -> BigDecimal.valueOf(getNumericArgument(call).signum()));
    routines.addScalar(
        "floor(numeric) numeric",
        call -> NumericArithmetic.roundToScale(getNumericArgument(call), 0, FLOOR));
    routines.addScalar(
        "ceil, ceiling(numeric) numeric",
        call -> NumericArithmetic.roundToScale(getNumericArgument(call), 0, CEILING));
    routines.addScalar(
        "round(numeric) numeric",
        call -> NumericArithmetic.roundToScale(getNumericArgument(call), 0, HALF_UP));
    routines.addScalar(
        "trunc(numeric) numeric",
        call -> NumericArithmetic.roundToScale(getNumericArgument(call), 0, DOWN));
    routines.addScalar(
        "round(numeric, int4) numeric",
        call -> NumericArithmetic.roundToScale(getNumericArgument(call), call.getLong(1), HALF_UP));
    routines.addScalar(
        "trunc(numeric, int4) numeric",
        call -> NumericArithmetic.roundToScale(getNumericArgument(call), call.getLong(1), DOWN));
    for (String name : List.of("^", "power", "pow")) {
      addNumericRoutine(routines, name, NumericArithmetic::computePower);
      addFloatRoutine(
          routines, name + "(float8, float8) float8", ArithmeticFunctions::computeFloatPower);
    }
  }

  private static void declareFloats(RoutineListBuilder routines) {
    for (String operands : listBinarySignatures(FLOAT_TYPES)) {
      addFloatRoutine(routines, "+" + operands, Double::sum);
      addFloatRoutine(routines, "-" + operands, (a, b) -> a - b);
      addFloatRoutine(routines, "*" + operands, (a, b) -> a * b);
      addFloatRoutine(routines, "/" + operands, ArithmeticFunctions::divideFloats);
    }
    for (String type : FLOAT_TYPES) {
      addUnaryFloatRoutine(routines, "+", type, a -> a);
      addUnaryFloatRoutine(routines, "-", type, a -> -a);
      addUnaryFloatRoutine(routines, "abs", type, Math::abs);
    }
    addUnaryFloatRoutine(routines, "sign", "float8", Math::signum);
    addUnaryFloatRoutine(routines, "floor", "float8", Math::floor);
    addUnaryFloatRoutine(routines, "ceil, ceiling", "float8", Math::ceil);
    addUnaryFloatRoutine(routines, "round", "float8", Math::rint);
    addUnaryFloatRoutine(routines, "trunc", "float8", a -> a < 0 ? Math.ceil(a) : Math.floor(a));
    addUnaryFloatRoutine(routines, "sqrt", "float8", a -> computeFloatPower(a, 0.5));
    addUnaryFloatRoutine(routines, "exp", "float8", Math::exp);
    addUnaryFloatRoutine(routines, "ln", "float8", a -> Math.log(checkLogarithmArgument(a)));
    addUnaryFloatRoutine(routines, "log", "float8", a -> Math.log10(checkLogarithmArgument(a)));
    routines.addNonBlocking(
        "random() float8 volatile", _ -> ThreadLocalRandom.current().nextDouble());
  }

  /**
   * Returns the signature {@code (left, right) result} for each pair of {@code types}, which are
   * ordered from narrowest to widest. The result has the wider operand's type.
   */
  private static List<String> listBinarySignatures(List<String> types) {
    List<String> signatures = new ArrayList<>();
    for (String leftType : types) {
      for (String rightType : types) {
        signatures.add(
            "("
                + leftType
                + ", "
                + rightType
                + ") "
                + (types.indexOf(leftType) > types.indexOf(rightType) ? leftType : rightType));
      }
    }
    return signatures;
  }

  /**
   * Declares an integer routine. For a unary routine, {@code operator} receives 0 and the argument.
   */
  private static void addIntegerRoutine(
      RoutineListBuilder routines, String signature, LongBinaryOperator operator) {
    routines.addScalar(
        signature,
        call -> {
          long left = call.getArgumentCount() == 1 ? 0 : call.getLong(0);
          try {
            long result = operator.applyAsLong(left, call.getLong(call.getArgumentCount() - 1));
            return Numbers.checkIntegerRange(call.getResultType(), result);
          } catch (ArithmeticException _) {
            throw Numbers.newOutOfRangeError(call.getResultType());
          }
        });
  }

  private static void addNumericRoutine(
      RoutineListBuilder routines, String name, BinaryOperator<BigDecimal> operator) {
    routines.addScalar(
        name + "(numeric, numeric) numeric",
        call ->
            Numbers.normalizeNumeric(
                operator.apply(getNumericArgument(call), (BigDecimal) call.getValue(1))));
  }

  private static void addUnaryFloatRoutine(
      RoutineListBuilder routines, String name, String type, DoubleUnaryOperator operator) {
    addFloatRoutine(routines, name + "(" + type + ") " + type, (a, _) -> operator.applyAsDouble(a));
  }

  /**
   * Declares a floating-point routine. For a unary routine, {@code operator} receives the argument
   * twice.
   */
  private static void addFloatRoutine(
      RoutineListBuilder routines, String signature, DoubleBinaryOperator operator) {
    routines.addScalar(
        signature,
        call -> {
          double left = (Double) call.getValue(0);
          double right = (Double) call.getValue(call.getArgumentCount() - 1);
          boolean hasInfiniteOperand = Double.isInfinite(left) || Double.isInfinite(right);
          return Numbers.narrowFloat(
              call.getResultType(), operator.applyAsDouble(left, right), hasInfiniteOperand);
        });
  }

  private static BigDecimal getNumericArgument(RoutineCall call) {
    return (BigDecimal) call.getValue(0);
  }

  private static long checkDivisor(long value) {
    NumericArithmetic.checkDivisor(value != 0);
    return value;
  }

  private static double divideFloats(double dividend, double divisor) {
    NumericArithmetic.checkDivisor(divisor != 0);
    return dividend / divisor;
  }

  private static double computeFloatPower(double base, double exponent) {
    NumericArithmetic.checkPowerArguments(
        base, exponent, Double.isNaN(exponent) || exponent == Math.rint(exponent));
    return Math.pow(base, exponent);
  }

  private static double checkLogarithmArgument(double value) {
    if (value <= 0) {
      throw new SqlException(
          SqlState.INVALID_ARGUMENT_FOR_LOGARITHM,
          "cannot take logarithm of " + (value == 0 ? "zero" : "a negative number"));
    }
    return value;
  }
}
