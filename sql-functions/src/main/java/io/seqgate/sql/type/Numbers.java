package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Parses numbers, and checks and normalizes them against the ranges of their SQL types. */
public final class Numbers {
  /** The maximum number of digits of a numeric on each side of the decimal point. */
  public static final int MAX_DIGITS = 1000;

  private Numbers() {}

  /**
   * Parses an integer that is known to be syntactically valid: an optional sign, an optional radix
   * prefix ({@code 0x}, {@code 0o} or {@code 0b}), and digits with optional underscores.
   *
   * @return the value, or null if it is out of the range of bigint
   */
  public static @Nullable Long parseBigint(String text) {
    String digits = text.replace("_", "");
    int signLength = digits.startsWith("-") || digits.startsWith("+") ? 1 : 0;
    int radix =
        switch (digits.length() > signLength + 1 ? digits.charAt(signLength + 1) : '0') {
          case 'x', 'X' -> 16;
          case 'o', 'O' -> 8;
          case 'b', 'B' -> 2;
          default -> 10;
        };
    try {
      return Long.valueOf(
          radix == 10 ? digits : digits.substring(0, signLength) + digits.substring(signLength + 2),
          radix);
    } catch (NumberFormatException _) {
      return null;
    }
  }

  /** Returns smallint, integer or bigint for a width of 16, 32 or 64 bits. */
  public static Type getIntegerType(int bitCount) {
    return bitCount == Short.SIZE ? Type.INT2 : bitCount == Integer.SIZE ? Type.INT4 : Type.INT8;
  }

  /** Returns the maximum value of the signed integer type that is {@code bitCount} wide. */
  public static long getMaxValue(int bitCount) {
    return Long.MAX_VALUE >> (Long.SIZE - bitCount);
  }

  /**
   * Returns {@code value} if it is in the range of {@code type}, which is smallint, integer, bigint
   * or oid.
   */
  public static long checkIntegerRange(Type type, long value) {
    if (!((IntegerCodec) type.getCodec()).isInRange(value)) {
      throw newOutOfRangeError(type);
    }
    return value;
  }

  /** Rounds half away from zero, and checks the result against the range of {@code type}. */
  public static long roundToInteger(Type type, BigDecimal value) {
    try {
      return checkIntegerRange(type, value.setScale(0, RoundingMode.HALF_UP).longValueExact());
    } catch (ArithmeticException _) {
      throw newOutOfRangeError(type);
    }
  }

  /**
   * Clamps the scale of {@code value} to between 0 and {@link #MAX_DIGITS}, and checks for
   * overflow.
   */
  public static BigDecimal normalizeNumeric(BigDecimal value) {
    long integerDigitCount = (long) value.precision() - value.scale();
    int scale = Math.clamp(value.scale(), 0, MAX_DIGITS);
    if (value.signum() == 0 || integerDigitCount < -MAX_DIGITS) {
      return BigDecimal.valueOf(0, scale);
    }
    if (integerDigitCount > MAX_DIGITS) {
      throw newOverflowError();
    }
    return value.setScale(scale, RoundingMode.HALF_UP);
  }

  /**
   * Narrows {@code value} to {@code type}, which is real or double precision, and checks for
   * overflow.
   *
   * @param mayBeInfinite true if an operand was infinite, in which case an infinite result is not
   *     an overflow
   */
  public static double narrowFloat(Type type, double value, boolean mayBeInfinite) {
    double narrowed = type == Type.FLOAT4 ? (float) value : value;
    if (Double.isInfinite(narrowed) && !mayBeInfinite) {
      throw new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "value out of range: overflow");
    }
    return narrowed;
  }

  public static SqlException newOutOfRangeError(Type type) {
    return new SqlException(
        SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
        (type == Type.OID ? "OID" : type.getSqlName()) + " out of range");
  }

  public static SqlException newOverflowError() {
    return new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "value overflows numeric format")
        .withDetail(
            "A numeric value may have at most "
                + MAX_DIGITS
                + " digits on each side of the decimal point.");
  }
}
