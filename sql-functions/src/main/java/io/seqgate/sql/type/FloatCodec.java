package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Locale;

/** The codec of real and double precision. Values of both types are represented as Double. */
enum FloatCodec implements TypeCodec {
  FLOAT4(6),
  FLOAT8(15);

  /** The number of decimal digits that the type always preserves: C's FLT_DIG or DBL_DIG. */
  private final int decimalPrecision;

  FloatCodec(int decimalPrecision) {
    this.decimalPrecision = decimalPrecision;
  }

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> {
        BigDecimal exact = NumericCodec.parseDecimal(type, text);
        double value = toNearestFloat(exact);
        if (Double.isInfinite(value) || (value == 0 && exact.signum() != 0)) {
          throw new SqlException(
              SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
              "\"" + text + "\" is out of range for type " + type);
        }
        yield text.strip().startsWith("-") ? -Math.abs(value) : value;
      }
    };
  }

  /** Formats with the fewest digits that parse back to the same value. */
  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    double number = (Double) value;
    if (!Double.isFinite(number)) {
      return value.toString();
    }
    if (value.equals(-0.0)) {
      return "-0";
    }
    BigDecimal shortest = roundToDigits(number, 1);
    for (int digitCount = 2; toNearestFloat(shortest) != number; digitCount++) {
      shortest = roundToDigits(number, digitCount);
    }
    int exponent = shortest.precision() - shortest.scale() - 1;
    return exponent >= -4 && exponent < decimalPrecision
        ? shortest.toPlainString()
        : shortest.movePointLeft(exponent).stripTrailingZeros().toPlainString()
            + String.format(Locale.ROOT, "e%+03d", exponent);
  }

  /** Converts to numeric, rounding off the digits that are only binary representation error. */
  BigDecimal toNumeric(double value) {
    if (!Double.isFinite(value)) {
      throw NumericCodec.newNotFiniteError();
    }
    return Numbers.normalizeNumeric(roundToDigits(value, decimalPrecision));
  }

  private double toNearestFloat(BigDecimal value) {
    return this == FLOAT4 ? value.floatValue() : value.doubleValue();
  }

  private static BigDecimal roundToDigits(double value, int digitCount) {
    return new BigDecimal(value)
        .round(new MathContext(digitCount, RoundingMode.HALF_EVEN))
        .stripTrailingZeros();
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    return this == FLOAT4 ? (double) input.getFloat() : input.getDouble();
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    Double number = (Double) value;
    ByteBuffer output = ByteBuffer.allocate(type.getLength());
    return (this == FLOAT4 ? output.putFloat(number.floatValue()) : output.putDouble(number))
        .array();
  }

  @Override
  public int compare(Type type, Object left, Object right) {
    return Double.compare((Double) toHashKey(type, left), (Double) toHashKey(type, right));
  }

  /** Adding 0.0 normalizes -0.0 to 0.0. */
  @Override
  public Object toHashKey(Type type, Object value) {
    return (Double) value + 0.0;
  }
}
