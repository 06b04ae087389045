package io.seqgate.store.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.store.api.FormatVersion;
import java.nio.ByteBuffer;

/** Reads what {@link BinaryWriter} wrote. Confined to the thread that creates it. */
final class BinaryReader {
  private final ByteBuffer buffer;
  final long formatVersion;

  /**
   * Reads the format version that starts the input.
   *
   * @param description names the input in the error for an unsupported version
   */
  BinaryReader(ByteBuffer buffer, String description) {
    this.buffer = buffer;
    formatVersion = readLong();
    FormatVersion.rejectIfNewer(formatVersion, description);
    if (formatVersion < FormatVersion.INITIAL) {
      throw new Codec.MalformedDataException("invalid format version " + formatVersion);
    }
  }

  long readLong() {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE && buffer.hasRemaining(); shift += 7) {
      byte next = buffer.get();
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new Codec.MalformedDataException("unterminated varint at offset " + buffer.position());
  }

  /** Reads a value from 0 (inclusive) to {@code limit} (exclusive). */
  int readBoundedInt(int limit) {
    long value = readLong();
    if (value < 0 || value >= limit) {
      throw new Codec.MalformedDataException(
          "value %d is outside the range 0 to %d".formatted(value, limit - 1));
    }
    return (int) value;
  }

  boolean readBoolean() {
    return readBoundedInt(2) == 1;
  }

  /**
   * Reads the length of a string, list or map. Every element takes at least one byte, so a length
   * above the remaining bytes is rejected before it can cause a large allocation.
   */
  int readLength() {
    int length = readBoundedInt(Integer.MAX_VALUE);
    if (length > buffer.remaining()) {
      throw new Codec.MalformedDataException(
          "length %d exceeds the %d remaining bytes".formatted(length, buffer.remaining()));
    }
    return length;
  }

  String readString() {
    byte[] utf8 = new byte[readLength()];
    buffer.get(utf8);
    return new String(utf8, UTF_8);
  }
}
