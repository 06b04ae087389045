package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.nio.ByteBuffer;

/**
 * The text format, binary format and ordering of a family of types. The {@code type} parameter of
 * each method identifies the member of the family.
 */
interface TypeCodec {
  Object parseText(Type type, String text, TypeEnvironment environment);

  /** A codec whose values are not represented as their text overrides this method. */
  default String formatText(Type type, Object value, TypeEnvironment environment) {
    return (String) value;
  }

  /**
   * Decodes the binary format. The caller converts a {@link java.nio.BufferUnderflowException} to
   * an SQL error.
   */
  Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment);

  byte[] encodeBinary(Type type, Object value, TypeEnvironment environment);

  @SuppressWarnings("unchecked") // A codec whose values are not Comparable overrides this method.
  default int compare(Type type, Object left, Object right) {
    return ((Comparable<Object>) left).compareTo(right);
  }

  default Object toHashKey(Type type, Object value) {
    return value;
  }

  static SqlException newInvalidTextError(Type type, String text) {
    return new SqlException(
        type.getCategory() == 'D' || type.getCategory() == 'T'
            ? SqlState.INVALID_DATETIME_FORMAT
            : SqlState.INVALID_TEXT_REPRESENTATION,
        "invalid input syntax for type " + type + ": \"" + text + "\"");
  }

  static SqlException newInvalidBinaryError(Type type) {
    return new SqlException(
        SqlState.INVALID_BINARY_REPRESENTATION, "incorrect binary data format for type " + type);
  }
}
