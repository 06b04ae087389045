package io.seqgate.sql.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/** The codec of the types whose values are represented as plain strings. */
enum TextCodec implements TypeCodec {
  TEXT,
  /** Blank-padded text: comparisons ignore trailing spaces. */
  PADDED,
  /** The type {@code "char"}: at most one character, and one byte in the binary format. */
  CHAR,
  /** A type that has no binary format. */
  OPAQUE,
  /** A type that exists only as a row of {@code pg_type}. All input is rejected. */
  CATALOG_ONLY;

  /** Decodes the remaining bytes of {@code input} as UTF-8. As in PostgreSQL, NUL is rejected. */
  static String decodeUtf8(ByteBuffer input) {
    ByteBuffer strictInput = input.duplicate();
    String text =
        new String(input.array(), input.arrayOffset() + input.position(), input.remaining(), UTF_8);
    input.position(input.limit());
    if (text.indexOf(0) >= 0) {
      throw newInvalidByteError((byte) 0);
    }
    // The String constructor is fast, but replaces malformed input with U+FFFD. The strict decoder
    // therefore runs only if that character is present.
    if (text.indexOf(0xFFFD) >= 0) {
      try {
        UTF_8.newDecoder().decode(strictInput);
      } catch (CharacterCodingException _) {
        throw newInvalidByteError(strictInput.get());
      }
    }
    return text;
  }

  private static SqlException newInvalidByteError(byte value) {
    return new SqlException(
        SqlState.CHARACTER_NOT_IN_REPERTOIRE,
        "invalid byte sequence for encoding \"UTF8\": 0x" + HexFormat.of().toHexDigits(value));
  }

  static String stripPadding(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    if (this == CATALOG_ONLY) {
      throw SqlException.newUnsupportedError("type " + type);
    }
    return this == CHAR && text.length() > 1 ? Character.toString(text.codePointAt(0)) : text;
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    return switch (this) {
      case TEXT, PADDED -> decodeUtf8(input);
      case CHAR -> decodeChar(input.get());
      case OPAQUE, CATALOG_ONLY -> throw newNoBinaryFormatError(type, "input");
    };
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    return switch (this) {
      case TEXT, PADDED -> ((String) value).getBytes(UTF_8);
      case CHAR -> new byte[] {encodeChar((String) value)};
      case OPAQUE, CATALOG_ONLY -> throw newNoBinaryFormatError(type, "output");
    };
  }

  static String decodeChar(byte code) {
    return code == 0 ? "" : Character.toString(code & 0xFF);
  }

  static byte encodeChar(String character) {
    return (byte) (character.isEmpty() ? 0 : character.charAt(0));
  }

  private static SqlException newNoBinaryFormatError(Type type, String direction) {
    return new SqlException(
        SqlState.UNDEFINED_FUNCTION,
        "no binary " + direction + " function available for type " + type);
  }

  /**
   * Compares by code point, which matches UTF-8 byte order. Comparing UTF-16 code units would not.
   */
  @Override
  public int compare(Type type, Object left, Object right) {
    String leftText = (String) toHashKey(type, left);
    String rightText = (String) toHashKey(type, right);
    for (int i = 0, commonLength = Math.min(leftText.length(), rightText.length());
        i < commonLength;
        i++) {
      if (leftText.charAt(i) != rightText.charAt(i)) {
        return Integer.compare(leftText.codePointAt(i), rightText.codePointAt(i));
      }
    }
    return Integer.compare(leftText.length(), rightText.length());
  }

  @Override
  public Object toHashKey(Type type, Object value) {
    return this == PADDED ? stripPadding((String) value) : value;
  }
}
