package io.seqgate.sql.type;

import com.google.re2j.Pattern;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.UUID;

/**
 * The codec of uuid. A value is represented as its canonical text, which sorts in the same order as
 * its bytes.
 */
final class UuidCodec implements TypeCodec {
  private static final Pattern SYNTAX = Pattern.compile("(?i)([\\da-f]{4}-?){7}[\\da-f]{4}");

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    if (!SYNTAX.matches(text)) {
      throw TypeCodec.newInvalidTextError(type, text);
    }
    return decodeBinary(type, ByteBuffer.wrap(encodeBinary(type, text, environment)), environment);
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    return new UUID(input.getLong(), input.getLong()).toString();
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    return HexFormat.of().parseHex(((String) value).replace("-", ""));
  }
}
