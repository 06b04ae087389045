package io.seqgate.sql.type;

import com.google.re2j.Pattern;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The codec of smallint, integer, bigint and oid. All values are represented as Long. */
enum IntegerCodec implements TypeCodec {
  INT2(2, Short.MIN_VALUE, Short.MAX_VALUE),
  INT4(4, Integer.MIN_VALUE, Integer.MAX_VALUE),
  INT8(8, Long.MIN_VALUE, Long.MAX_VALUE),
  OID(4, 0, 0xFFFF_FFFFL);

  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?i)\\s*[-+]?(?:\\d(?:_?\\d)*|0x(?:_?[\\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+)\\s*");

  private final int byteCount;
  private final long minValue;
  private final long maxValue;

  IntegerCodec(int byteCount, long minValue, long maxValue) {
    this.byteCount = byteCount;
    this.minValue = minValue;
    this.maxValue = maxValue;
  }

  boolean isInRange(long value) {
    return value >= minValue && value <= maxValue;
  }

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    if (!isAsciiDigits(text) && !SYNTAX.matches(text)) {
      throw TypeCodec.newInvalidTextError(type, text);
    }
    Long value = Numbers.parseBigint(text.strip());
    if (this == OID && value != null && INT4.isInRange(value)) {
      // As in PostgreSQL, a negative int4 denotes the OID that has the same bits.
      return value & maxValue;
    }
    if (value == null || !isInRange(value)) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
          "value \"" + text + "\" is out of range for type " + type);
    }
    return value;
  }

  /**
   * Returns whether {@code text} consists only of ASCII digits. Nearly every integer parameter
   * does, and so skips the regular expression.
   */
  static boolean isAsciiDigits(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty();
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    return value.toString();
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    return switch (this) {
      case INT2 -> (long) input.getShort();
      case INT4 -> (long) input.getInt();
      case INT8 -> input.getLong();
      case OID -> Integer.toUnsignedLong(input.getInt());
    };
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    return Arrays.copyOfRange(
        ByteBuffer.allocate(8).putLong((Long) value).array(), 8 - byteCount, 8);
  }

  void writeField(long value, boolean binary, ValueSink sink) {
    if (!binary) {
      sink.writeIntegerAsText(value);
    } else if (byteCount == 8) {
      sink.writeInt8(value);
    } else if (byteCount == 4) {
      sink.writeInt4(value);
    } else {
      sink.writeInt2(value);
    }
  }
}
