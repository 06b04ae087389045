package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** A value of type interval. Months and days are separate fields, because their durations vary. */
public record Interval(int months, int days, long micros) {
  public static final long MICROS_PER_DAY = 86_400_000_000L;
  public static final Interval ZERO = new Interval(0, 0, 0);

  private static final BigDecimal DAYS_PER_MONTH = BigDecimal.valueOf(30);
  private static final BigDecimal MICROS_PER_DAY_DECIMAL = BigDecimal.valueOf(MICROS_PER_DAY);

  public static Interval ofMicros(long micros) {
    return new Interval(0, 0, micros);
  }

  public Interval plus(Interval other) {
    try {
      return new Interval(
          Math.addExact(months, other.months),
          Math.addExact(days, other.days),
          Math.addExact(micros, other.micros));
    } catch (ArithmeticException _) {
      throw newOutOfRangeError();
    }
  }

  public Interval negate() {
    return multiplyBy(BigDecimal.ONE.negate());
  }

  /**
   * Multiplies by {@code factor}. A fractional month carries into days, and a fractional day into
   * microseconds.
   */
  public Interval multiplyBy(BigDecimal factor) {
    BigDecimal exactMonths = multiplyField(months, factor, BigDecimal.ZERO, 9);
    BigDecimal exactDays =
        multiplyField(days, factor, getFractionalPart(exactMonths).multiply(DAYS_PER_MONTH), 12);
    BigDecimal exactMicros =
        multiplyField(
            micros, factor, getFractionalPart(exactDays).multiply(MICROS_PER_DAY_DECIMAL), 0);
    try {
      return new Interval(
          exactMonths.toBigInteger().intValueExact(),
          exactDays.toBigInteger().intValueExact(),
          exactMicros.longValueExact());
    } catch (ArithmeticException _) {
      throw newOutOfRangeError();
    }
  }

  private static BigDecimal multiplyField(
      long field, BigDecimal factor, BigDecimal carry, int scale) {
    return factor
        .multiply(BigDecimal.valueOf(field))
        .add(carry)
        .setScale(scale, RoundingMode.HALF_EVEN);
  }

  private static BigDecimal getFractionalPart(BigDecimal value) {
    return value.remainder(BigDecimal.ONE);
  }

  /** Returns the total duration, assuming 30 days per month and 24 hours per day. */
  public BigDecimal toTotalMicros() {
    return BigDecimal.valueOf(30L * months + days)
        .multiply(MICROS_PER_DAY_DECIMAL)
        .add(BigDecimal.valueOf(micros));
  }

  public static SqlException newOutOfRangeError() {
    return new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "interval out of range");
  }
}
