package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.Numbers;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Arithmetic on numeric values, with the same result scale as in PostgreSQL. */
final class NumericArithmetic {
  private static final int SIGNIFICANT_DIGITS = 16;
  private static final int MAX_EXPONENT = 999_999_999;

  private NumericArithmetic() {}

  static BigDecimal divideNumerics(BigDecimal dividend, BigDecimal divisor) {
    checkDivisor(divisor.signum() != 0);
    int weight = getWeight(dividend) - getWeight(divisor);
    if (getLeadingDigit(dividend) <= getLeadingDigit(divisor)) {
      weight--;
    }
    int scale = selectScale(SIGNIFICANT_DIGITS - 4 * weight, dividend, divisor);
    return Numbers.normalizeNumeric(dividend.divide(divisor, scale, RoundingMode.HALF_UP));
  }

  static BigDecimal computeRemainder(BigDecimal dividend, BigDecimal divisor) {
    return Numbers.normalizeNumeric(
        dividend.subtract(computeQuotient(dividend, divisor).multiply(divisor)));
  }

  static BigDecimal computeQuotient(BigDecimal dividend, BigDecimal divisor) {
    checkDivisor(divisor.signum() != 0);
    return Numbers.normalizeNumeric(dividend.divide(divisor, 0, RoundingMode.DOWN));
  }

  /**
   * The result is exact for an integer exponent, and has double precision for any other exponent.
   */
  static BigDecimal computePower(BigDecimal base, BigDecimal exponent) {
    boolean isIntegerExponent = exponent.stripTrailingZeros().scale() <= 0;
    checkPowerArguments(base.signum(), exponent.signum(), isIntegerExponent);
    if (base.signum() == 0) {
      return (exponent.signum() == 0 ? BigDecimal.ONE : base).setScale(SIGNIFICANT_DIGITS);
    }
    int magnitude = base.precision() - base.scale();
    double log = Math.log10(base.abs().movePointLeft(magnitude).doubleValue()) + magnitude;
    double resultDigitCount = log * exponent.doubleValue();
    if (Math.abs(resultDigitCount) > Numbers.MAX_DIGITS
        || Math.abs(exponent.doubleValue()) > MAX_EXPONENT) {
      throw Numbers.newOverflowError();
    }
    int scale = selectScale(SIGNIFICANT_DIGITS - (int) resultDigitCount, base, exponent);
    BigDecimal result =
        isIntegerExponent
            ? base.pow(
                exponent.intValue(),
                new MathContext(Math.max(0, (int) resultDigitCount) + scale + 8))
            : fromDouble(Math.pow(base.doubleValue(), exponent.doubleValue()));
    return Numbers.normalizeNumeric(result.setScale(scale, RoundingMode.HALF_UP));
  }

  private static BigDecimal fromDouble(double value) {
    if (!Double.isFinite(value)) {
      throw Numbers.newOverflowError();
    }
    return BigDecimal.valueOf(value);
  }

  static void checkPowerArguments(double base, double exponent, boolean isIntegerExponent) {
    if (base == 0 && exponent < 0) {
      throw new SqlException(
          SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION,
          "zero raised to a negative power is undefined");
    }
    if (base < 0 && !isIntegerExponent) {
      throw new SqlException(
          SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION,
          "a negative number raised to a non-integer power yields a complex result");
    }
  }

  static BigDecimal roundToScale(BigDecimal value, long requestedScale, RoundingMode mode) {
    int scale = Math.clamp(requestedScale, -Numbers.MAX_DIGITS - 1, Numbers.MAX_DIGITS);
    return Numbers.normalizeNumeric(value.setScale(scale, mode));
  }

  static void checkDivisor(boolean isNonZero) {
    if (!isNonZero) {
      throw new SqlException(SqlState.DIVISION_BY_ZERO, "division by zero");
    }
  }

  private static int selectScale(int requestedScale, BigDecimal left, BigDecimal right) {
    return Math.min(
        Math.max(requestedScale, Math.max(left.scale(), right.scale())), Numbers.MAX_DIGITS);
  }

  /**
   * Returns the exponent of the most significant digit in base 10,000, which is the base of
   * PostgreSQL's numeric arithmetic.
   */
  private static int getWeight(BigDecimal value) {
    return value.signum() == 0 ? 0 : Math.floorDiv(value.precision() - value.scale() - 1, 4);
  }

  private static int getLeadingDigit(BigDecimal value) {
    return value.abs().movePointLeft(4 * getWeight(value)).intValue();
  }
}
