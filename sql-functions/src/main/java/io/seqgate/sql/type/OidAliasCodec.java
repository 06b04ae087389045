package io.seqgate.sql.type;

import java.nio.ByteBuffer;

/**
 * The codec of the OID alias types, such as regclass. The binary format is the OID; the text format
 * is the object's name.
 */
enum OidAliasCodec implements TypeCodec {
  INSTANCE;

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    if (text.equals("-")) {
      return 0L;
    }
    return IntegerCodec.isAsciiDigits(text)
        ? Type.OID.parseText(text, environment)
        : environment.resolveOid(type, text);
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    return (Long) value == 0 ? "-" : environment.formatOid(type, (Long) value);
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    return IntegerCodec.OID.decodeBinary(type, input, environment);
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    return IntegerCodec.OID.encodeBinary(type, value, environment);
  }
}
