package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.Cast.Conversion;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZonedDateTime;
import java.util.List;

/**
 * Applies type modifiers, such as those in {@code varchar(3)}, {@code numeric(5, 2)} and {@code
 * time(0)}, to values.
 */
final class TypeModifiers {
  private TypeModifiers() {}

  static Conversion createConversion(Type type, List<Integer> modifiers) {
    int firstModifier = modifiers.getFirst();
    if (type == Type.NUMERIC) {
      int scale = modifiers.size() > 1 ? modifiers.get(1) : 0;
      checkModifiers(
          type, modifiers.size() <= 2 && firstModifier >= 1 && firstModifier <= Numbers.MAX_DIGITS);
      checkModifiers(type, scale >= -Numbers.MAX_DIGITS && scale <= Numbers.MAX_DIGITS);
      return (value, _) -> applyPrecisionAndScale((BigDecimal) value, firstModifier, scale);
    }
    if (type == Type.VARCHAR || type == Type.BPCHAR) {
      checkModifiers(
          type,
          modifiers.size() == 1
              && firstModifier >= 1
              && firstModifier <= SizeLimits.MAX_TEXT_LENGTH);
      return (value, _) -> applyLength((String) value, firstModifier, type == Type.BPCHAR);
    }
    if (type.getCategory() == 'D' && type != Type.DATE) {
      checkModifiers(type, modifiers.size() == 1 && firstModifier >= 0);
      return (value, environment) ->
          DateTimes.fromZonedDateTime(
              type, roundSeconds(DateTimes.toZonedDateTime(value, environment), firstModifier));
    }
    throw new SqlException(
        SqlState.SYNTAX_ERROR, "type modifier is not allowed for type \"" + type.getName() + "\"");
  }

  private static void checkModifiers(Type type, boolean valid) {
    if (!valid) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "invalid type modifier for type " + type);
    }
  }

  private static BigDecimal applyPrecisionAndScale(BigDecimal value, int precision, int scale) {
    BigDecimal rounded = value.setScale(scale, RoundingMode.HALF_UP);
    if (rounded.signum() != 0 && rounded.precision() > precision) {
      throw new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "numeric field overflow");
    }
    return Numbers.normalizeNumeric(rounded);
  }

  private static String applyLength(String text, int length, boolean pad) {
    int paddingLength = length - text.codePointCount(0, text.length());
    if (paddingLength < 0) {
      return text.substring(0, text.offsetByCodePoints(0, length));
    }
    return pad ? text + " ".repeat(paddingLength) : text;
  }

  private static ZonedDateTime roundSeconds(ZonedDateTime dateTime, int precision) {
    BigDecimal fraction =
        BigDecimal.valueOf(dateTime.getNano(), 9)
            .setScale(Math.min(precision, 6), RoundingMode.HALF_UP);
    return dateTime.withNano(0).plusNanos(fraction.movePointRight(9).longValue());
  }
}
