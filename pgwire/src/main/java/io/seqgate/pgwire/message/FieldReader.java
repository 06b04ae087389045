package io.seqgate.pgwire.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.pgwire.backend.ClientErrorException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/**
 * Reads the fields of one message in order, and throws a {@link ClientErrorException} if one is
 * malformed. Confined to one thread.
 */
public final class FieldReader {
  private final ByteBuffer body;

  public FieldReader(byte[] message, int offset) {
    body = ByteBuffer.wrap(message).position(offset);
  }

  public int readInt8() {
    requireRemaining(Byte.BYTES);
    return body.get();
  }

  public int readUint16() {
    requireRemaining(Short.BYTES);
    return Short.toUnsignedInt(body.getShort());
  }

  public int readInt32() {
    requireRemaining(Integer.BYTES);
    return body.getInt();
  }

  public byte[] readBytes(int count) {
    requireRemaining(count);
    byte[] bytes = new byte[count];
    body.get(bytes);
    return bytes;
  }

  /** Reads all remaining bytes. */
  public byte[] readRemaining() {
    return readBytes(body.remaining());
  }

  /** Reads a null-terminated UTF-8 string. */
  public String readString() {
    int end = body.position();
    while (end < body.limit() && body.get(end) != 0) {
      end++;
    }
    if (end == body.limit()) {
      throw new ClientErrorException(SqlStates.PROTOCOL_VIOLATION, "invalid string in message");
    }
    ByteBuffer text = body.slice(body.position(), end - body.position());
    body.position(end + 1);
    try {
      return UTF_8.newDecoder().decode(text).toString();
    } catch (CharacterCodingException e) {
      throw new ClientErrorException(
          SqlStates.CHARACTER_NOT_IN_REPERTOIRE,
          "invalid byte sequence for encoding \"UTF8\": 0x%02x".formatted(text.get()));
    }
  }

  /** Throws if any bytes remain. */
  public void requireEnd() {
    if (body.hasRemaining()) {
      throw new ClientErrorException(SqlStates.PROTOCOL_VIOLATION, "invalid message format");
    }
  }

  private void requireRemaining(int count) {
    if (count < 0 || count > body.remaining()) {
      throw new ClientErrorException(
          SqlStates.PROTOCOL_VIOLATION, "insufficient data left in message");
    }
  }
}
