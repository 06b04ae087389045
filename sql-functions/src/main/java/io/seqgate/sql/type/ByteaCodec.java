package io.seqgate.sql.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/** The codec of bytea. Text input is in hex or escape format; text output is in hex format. */
final class ByteaCodec implements TypeCodec {
  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    try {
      return text.startsWith("\\x")
          ? HexFormat.of().parseHex(text.substring(2).replace(" ", ""))
          : decodeEscapeFormat(text.getBytes(UTF_8));
    } catch (IllegalArgumentException | IndexOutOfBoundsException _) {
      throw TypeCodec.newInvalidTextError(type, text);
    }
  }

  /**
   * Decodes the escape format, in which a backslash precedes another backslash or three octal
   * digits.
   */
  private static byte[] decodeEscapeFormat(byte[] text) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    for (int i = 0; i < text.length; i++) {
      if (text[i] != '\\') {
        output.write(text[i]);
      } else if (text[++i] == '\\') {
        output.write('\\');
      } else {
        output.write(Integer.parseUnsignedInt(new String(text, i, 3, UTF_8), 8));
        i += 2;
      }
    }
    return output.toByteArray();
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    return "\\x" + HexFormat.of().formatHex((byte[]) value);
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    byte[] bytes = new byte[input.remaining()];
    input.get(bytes);
    return bytes;
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    return (byte[]) value;
  }

  @Override
  public int compare(Type type, Object left, Object right) {
    return Arrays.compareUnsigned((byte[]) left, (byte[]) right);
  }

  @Override
  public Object toHashKey(Type type, Object value) {
    return ByteBuffer.wrap((byte[]) value);
  }
}
