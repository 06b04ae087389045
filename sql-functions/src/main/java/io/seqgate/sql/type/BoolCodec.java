package io.seqgate.sql.type;

import java.nio.ByteBuffer;
import java.util.Locale;

/** The codec of boolean. */
final class BoolCodec implements TypeCodec {
  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "t", "tr", "tru", "true", "y", "ye", "yes", "on", "1" -> true;
      case "f", "fa", "fal", "fals", "false", "n", "no", "of", "off", "0" -> false;
      default -> throw TypeCodec.newInvalidTextError(type, text);
    };
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    return (Boolean) value ? "t" : "f";
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    return input.get() != 0;
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    return new byte[] {(byte) ((Boolean) value ? 1 : 0)};
  }
}
