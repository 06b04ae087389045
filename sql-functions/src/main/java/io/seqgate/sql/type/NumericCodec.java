package io.seqgate.sql.type;

import com.google.re2j.Pattern;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * The codec of numeric. The binary format is four int16 fields (digit count, weight of the first
 * digit, sign, scale), followed by the digits in base 10,000.
 */
final class NumericCodec implements TypeCodec {
  private static final String DIGITS = "\\d(?:_?\\d)*";
  private static final Pattern SYNTAX =
      Pattern.compile("[-+]?(?:D\\.?(?:D)?|\\.D)(?:[eE][-+]?D)?".replace("D", DIGITS));
  private static final Pattern NOT_FINITE = Pattern.compile("(?i)\\s*(nan|[-+]?inf(inity)?)\\s*");
  private static final BigInteger BASE = BigInteger.valueOf(10_000);
  private static final int NEGATIVE_SIGN = 0x4000;

  /**
   * The maximum number of input digits. It is checked before conversion, which takes quadratic
   * time.
   */
  private static final int MAX_LENGTH = 4 * Numbers.MAX_DIGITS;

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    if (NOT_FINITE.matches(text)) {
      throw newNotFiniteError();
    }
    return Numbers.normalizeNumeric(parseDecimal(type, text));
  }

  static BigDecimal parseDecimal(Type type, String text) {
    String digits = text.strip();
    if (digits.length() > MAX_LENGTH) {
      throw Numbers.newOverflowError();
    }
    if (!SYNTAX.matches(digits)) {
      throw TypeCodec.newInvalidTextError(type, text);
    }
    try {
      return new BigDecimal(digits.replace("_", ""));
    } catch (NumberFormatException _) {
      throw Numbers.newOverflowError();
    }
  }

  static SqlException newNotFiniteError() {
    return new SqlException(
        SqlState.FEATURE_NOT_SUPPORTED, "NaN and infinity are not supported for type numeric");
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    return ((BigDecimal) value).toPlainString();
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    int digitCount = input.getChar();
    int weight = input.getShort();
    int sign = input.getChar();
    int scale = Math.min(input.getChar(), Numbers.MAX_DIGITS);
    if (sign != 0 && sign != NEGATIVE_SIGN) {
      throw sign >= 0xC000 ? newNotFiniteError() : TypeCodec.newInvalidBinaryError(type);
    }
    if (4 * digitCount > MAX_LENGTH) {
      throw Numbers.newOverflowError();
    }
    BigInteger digits = BigInteger.ZERO;
    for (int i = 0; i < digitCount; i++) {
      int digit = input.getChar();
      if (digit >= BASE.intValue()) {
        throw TypeCodec.newInvalidBinaryError(type);
      }
      digits = digits.multiply(BASE).add(BigInteger.valueOf(digit));
    }
    BigDecimal value =
        new BigDecimal(sign == 0 ? digits : digits.negate(), 4 * (digitCount - 1 - weight));
    return Numbers.normalizeNumeric(value).setScale(scale, RoundingMode.DOWN);
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    BigDecimal number = (BigDecimal) value;
    int fractionDigitCount = (number.scale() + 3) / 4;
    BigInteger remainingValue = number.abs().movePointRight(4 * fractionDigitCount).toBigInteger();
    Deque<Short> digits = new ArrayDeque<>();
    for (; remainingValue.signum() > 0; remainingValue = remainingValue.divide(BASE)) {
      digits.addFirst(remainingValue.mod(BASE).shortValue());
    }
    int weight = digits.isEmpty() ? 0 : digits.size() - fractionDigitCount - 1;
    while (!digits.isEmpty() && digits.getLast() == 0) {
      digits.removeLast();
    }
    ByteBuffer output = ByteBuffer.allocate(8 + 2 * digits.size());
    output.putShort((short) digits.size()).putShort((short) weight);
    output
        .putShort((short) (number.signum() < 0 ? NEGATIVE_SIGN : 0))
        .putShort((short) number.scale());
    digits.forEach(output::putShort);
    return output.array();
  }

  @Override
  public Object toHashKey(Type type, Object value) {
    return ((BigDecimal) value).stripTrailingZeros();
  }
}
