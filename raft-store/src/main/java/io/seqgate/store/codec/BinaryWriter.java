package io.seqgate.store.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Appends numbers and strings to a growing buffer. Confined to the thread that creates it. */
final class BinaryWriter {
  private static final int MAX_VARINT_BYTES = 10;

  final int formatVersion;
  private byte[] buffer = new byte[128];
  private int size;

  /** Starts the output with {@code formatVersion}. */
  BinaryWriter(int formatVersion) {
    this.formatVersion = formatVersion;
    writeLong(formatVersion);
  }

  /** Writes a zigzag varint, seven bits per byte, so small values of either sign are short. */
  void writeLong(long value) {
    ensureCapacity(MAX_VARINT_BYTES);
    long remainingBits = (value << 1) ^ (value >> 63);
    for (; (remainingBits & ~0x7FL) != 0; remainingBits >>>= 7) {
      buffer[size++] = (byte) (remainingBits | 0x80);
    }
    buffer[size++] = (byte) remainingBits;
  }

  void writeBoolean(boolean value) {
    writeLong(value ? 1 : 0);
  }

  void writeString(String value) {
    byte[] utf8 = value.getBytes(UTF_8);
    writeLong(utf8.length);
    ensureCapacity(utf8.length);
    System.arraycopy(utf8, 0, buffer, size, utf8.length);
    size += utf8.length;
  }

  byte[] toByteArray() {
    return Arrays.copyOf(buffer, size);
  }

  private void ensureCapacity(int additionalBytes) {
    if (size + additionalBytes > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.max(size + additionalBytes, 2 * buffer.length));
    }
  }
}
