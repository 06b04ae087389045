package io.seqgate.sql.type;

import static io.seqgate.sql.type.Cast.IDENTITY_CONVERSION;
import static io.seqgate.sql.type.Cast.Mode.ASSIGNMENT;
import static io.seqgate.sql.type.Cast.Mode.EXPLICIT;
import static io.seqgate.sql.type.Cast.Mode.IMPLICIT;
import static io.seqgate.sql.type.Type.BOOL;
import static io.seqgate.sql.type.Type.BPCHAR;
import static io.seqgate.sql.type.Type.CHAR;
import static io.seqgate.sql.type.Type.DATE;
import static io.seqgate.sql.type.Type.FLOAT4;
import static io.seqgate.sql.type.Type.FLOAT8;
import static io.seqgate.sql.type.Type.INT2;
import static io.seqgate.sql.type.Type.INT4;
import static io.seqgate.sql.type.Type.INT8;
import static io.seqgate.sql.type.Type.NAME;
import static io.seqgate.sql.type.Type.NUMERIC;
import static io.seqgate.sql.type.Type.OID;
import static io.seqgate.sql.type.Type.REGCLASS;
import static io.seqgate.sql.type.Type.TEXT;
import static io.seqgate.sql.type.Type.TIME;
import static io.seqgate.sql.type.Type.TIMESTAMP;
import static io.seqgate.sql.type.Type.TIMESTAMPTZ;
import static io.seqgate.sql.type.Type.VARCHAR;

import io.seqgate.sql.type.Cast.Conversion;
import io.seqgate.sql.type.Cast.Mode;
import java.math.BigDecimal;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's {@code pg_cast} table, and its fallback rules for the pairs of types that are not in
 * the table.
 */
final class CastTable {
  private static final Cast IDENTITY = new Cast(IMPLICIT, false, IDENTITY_CONVERSION);
  private static final Map<TypePair, Cast> CASTS = new HashMap<>();

  private record TypePair(Type sourceType, Type targetType) {}

  private interface ConversionFactory {
    Conversion createConversion(Type sourceType, Type targetType);
  }

  static {
    addHierarchyCasts(
        List.of(INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8), CastTable::createNumberConversion);
    addHierarchyCasts(List.of(DATE, TIMESTAMP, TIMESTAMPTZ), CastTable::createDateTimeConversion);
    addCast(TIMESTAMP, TIME, ASSIGNMENT, createDateTimeConversion(TIMESTAMP, TIME));
    addCast(TIMESTAMPTZ, TIME, ASSIGNMENT, createDateTimeConversion(TIMESTAMPTZ, TIME));

    addCast(BOOL, INT4, EXPLICIT, (value, _) -> (Boolean) value ? 1L : 0L);
    addCast(INT4, BOOL, EXPLICIT, (value, _) -> (Long) value != 0);
    addCast(CHAR, INT4, EXPLICIT, (value, _) -> (long) TextCodec.encodeChar((String) value));
    addCast(INT4, CHAR, EXPLICIT, (value, _) -> toCharValue((Long) value));

    for (Type oidType : Type.listAll()) {
      if (oidType == OID || oidType.isOidAlias()) {
        addCast(INT2, oidType, IMPLICIT, (value, _) -> (Long) value & 0xFFFF_FFFFL);
        addCast(INT4, oidType, IMPLICIT, (value, _) -> (Long) value & 0xFFFF_FFFFL);
        addCast(
            INT8, oidType, IMPLICIT, (value, _) -> Numbers.checkIntegerRange(OID, (Long) value));
        addCast(oidType, INT4, ASSIGNMENT, (value, _) -> (long) ((Long) value).intValue());
        addCast(oidType, INT8, ASSIGNMENT, IDENTITY_CONVERSION);
        CASTS.put(new TypePair(oidType, OID), IDENTITY);
        CASTS.put(new TypePair(OID, oidType), IDENTITY);
      }
    }
    CASTS.put(new TypePair(Type.REGPROC, Type.REGPROCEDURE), IDENTITY);
    CASTS.put(new TypePair(Type.REGPROCEDURE, Type.REGPROC), IDENTITY);

    for (Type stringType : List.of(TEXT, VARCHAR, BPCHAR)) {
      for (Type targetType : List.of(TEXT, VARCHAR, BPCHAR, NAME)) {
        boolean stripsPadding = stringType == BPCHAR && targetType != BPCHAR;
        addCast(
            stringType,
            targetType,
            IMPLICIT,
            stripsPadding
                ? (value, _) -> TextCodec.stripPadding((String) value)
                : IDENTITY_CONVERSION);
      }
      addCast(NAME, stringType, stringType == TEXT ? IMPLICIT : ASSIGNMENT, IDENTITY_CONVERSION);
      addCast(CHAR, stringType, stringType == TEXT ? IMPLICIT : ASSIGNMENT, IDENTITY_CONVERSION);
      addCast(
          stringType,
          CHAR,
          ASSIGNMENT,
          (value, environment) -> CHAR.parseText((String) value, environment));
      addCast(BOOL, stringType, ASSIGNMENT, (value, _) -> value.toString());
    }
    addCast(Type.PG_NODE_TREE, TEXT, IMPLICIT, IDENTITY_CONVERSION);
    Cast nameLookupCast =
        new Cast(
            IMPLICIT,
            true,
            (value, environment) -> environment.resolveOid(REGCLASS, (String) value));
    CASTS.put(new TypePair(TEXT, REGCLASS), nameLookupCast);
    CASTS.put(new TypePair(VARCHAR, REGCLASS), nameLookupCast);
  }

  private CastTable() {}

  static @Nullable Cast findCast(Type sourceType, Type targetType) {
    Cast registeredCast =
        sourceType == targetType ? IDENTITY : CASTS.get(new TypePair(sourceType, targetType));
    if (registeredCast != null) {
      return registeredCast;
    }
    if (sourceType.isArray() && targetType.isArray()) {
      Cast elementCast =
          targetType.getLowerBound() == 1
              ? findCast(sourceType.getElementType(), targetType.getElementType())
              : null;
      return elementCast == null ? null : elementCast.toArrayCast();
    }
    if (sourceType == Type.UNKNOWN) {
      return createTextCast(sourceType, targetType, IMPLICIT);
    }
    if (targetType.isString()) {
      return createTextCast(sourceType, targetType, ASSIGNMENT);
    }
    return sourceType.isString() ? createTextCast(sourceType, targetType, EXPLICIT) : null;
  }

  /** Returns a cast that formats the value as text and parses the text as the target type. */
  private static Cast createTextCast(Type sourceType, Type targetType, Mode mode) {
    return new Cast(
        mode,
        isTextFormatSessionDependent(sourceType) || isTextFormatSessionDependent(targetType),
        (value, environment) ->
            targetType.parseText(sourceType.formatText(value, environment), environment));
  }

  private static boolean isTextFormatSessionDependent(Type type) {
    return type.isArray()
        ? isTextFormatSessionDependent(type.getElementType())
        : type.isOidAlias() || type.getCategory() == 'D' || type == Type.RECORD;
  }

  /**
   * Adds casts between all pairs of {@code types}, which are ordered from narrowest to widest.
   * Widening casts are implicit; narrowing casts are assignment casts.
   */
  private static void addHierarchyCasts(List<Type> types, ConversionFactory factory) {
    for (Type sourceType : types) {
      for (Type targetType : types) {
        Mode mode = types.indexOf(sourceType) < types.indexOf(targetType) ? IMPLICIT : ASSIGNMENT;
        addCast(sourceType, targetType, mode, factory.createConversion(sourceType, targetType));
      }
    }
  }

  private static void addCast(Type sourceType, Type targetType, Mode mode, Conversion conversion) {
    boolean stable = sourceType == TIMESTAMPTZ || targetType == TIMESTAMPTZ;
    CASTS.put(new TypePair(sourceType, targetType), new Cast(mode, stable, conversion));
  }

  private static Conversion createNumberConversion(Type sourceType, Type targetType) {
    if (targetType.getCodec() instanceof FloatCodec) {
      return (value, _) -> {
        boolean infinite = value instanceof Double number && number.isInfinite();
        return Numbers.narrowFloat(targetType, ((Number) value).doubleValue(), infinite);
      };
    }
    if (sourceType.getCodec() instanceof FloatCodec floatCodec) {
      return targetType == NUMERIC
          ? (value, _) -> floatCodec.toNumeric((Double) value)
          : (value, _) -> roundToInteger(targetType, (Double) value);
    }
    if (sourceType == NUMERIC) {
      return (value, _) -> Numbers.roundToInteger(targetType, (BigDecimal) value);
    }
    if (targetType == NUMERIC) {
      return (value, _) -> BigDecimal.valueOf((Long) value);
    }
    return sourceType.getLength() < targetType.getLength()
        ? IDENTITY_CONVERSION
        : (value, _) -> Numbers.checkIntegerRange(targetType, (Long) value);
  }

  private static String toCharValue(long code) {
    if (code != (byte) code) {
      throw Numbers.newOutOfRangeError(CHAR);
    }
    return TextCodec.decodeChar((byte) code);
  }

  private static long roundToInteger(Type type, double value) {
    if (!Double.isFinite(value)) {
      throw Numbers.newOutOfRangeError(type);
    }
    return Numbers.roundToInteger(type, new BigDecimal(Math.rint(value)));
  }

  private static Conversion createDateTimeConversion(Type sourceType, Type targetType) {
    return (value, environment) -> {
      ZonedDateTime dateTime = DateTimes.toZonedDateTime(value, environment);
      boolean addsTimeZone = targetType == TIMESTAMPTZ && sourceType != TIMESTAMPTZ;
      return DateTimes.fromZonedDateTime(
          targetType,
          addsTimeZone
              ? DateTimes.resolveInZone(dateTime.toLocalDateTime(), environment.getTimeZone())
              : dateTime);
    };
  }
}
