package io.seqgate.store.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.seqgate.store.api.FormatVersion;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The last log entry whose effects are in the LMDB file. It is stored in that file, in the same
 * transaction as those effects.
 *
 * @param digest the sum of the hashes of all key-value pairs; equal on all replicas at the same
 *     index
 * @param installed whether the file is a peer's snapshot, in which case the local log may end
 *     before {@code index}
 */
public record Checkpoint(long term, long index, long digest, boolean installed) {
  static final Checkpoint EMPTY = new Checkpoint(0, -1, 0, false);
  static final byte[] KEY = "\377\377\377\377checkpoint".getBytes(ISO_8859_1);

  /**
   * The {@link FormatVersion} that last changed this record. Every version starts with this byte
   * and ends with a CRC, so that a newer one can be distinguished from corruption.
   */
  private static final byte LAYOUT_VERSION = 1;

  private static final int BODY_BYTES = 26;

  /** Returns the contribution of one key-value pair to the digest. */
  static long hashPair(byte[] key, byte[] value) {
    return mixCrcs(computeCrc(key, 0, key.length), computeCrc(value, 0, value.length));
  }

  /**
   * Applies SplitMix64's nonlinear mixing. CRCs are linear, so two errors could cancel in their
   * sum.
   */
  static long mixCrcs(int keyCrc, int valueCrc) {
    long bits = ((long) keyCrc << 32 | Integer.toUnsignedLong(valueCrc)) + 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }

  static int computeCrc(byte[] bytes, int offset, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }

  byte[] encode() {
    ByteBuffer buffer = ByteBuffer.allocate(BODY_BYTES + Integer.BYTES);
    buffer
        .put(LAYOUT_VERSION)
        .putLong(term)
        .putLong(index)
        .putLong(digest)
        .put((byte) (installed ? 1 : 0));
    return buffer.putInt(computeCrc(buffer.array(), 0, BODY_BYTES)).array();
  }

  /**
   * Returns null if {@code bytes} is corrupt. Throws, naming {@code file}, if its version is too
   * new.
   */
  static @Nullable Checkpoint decode(byte[] bytes, Path file) {
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    int crcOffset = bytes.length - Integer.BYTES;
    if (crcOffset < 1 || buffer.getInt(crcOffset) != computeCrc(bytes, 0, crcOffset)) {
      return null;
    }
    int formatVersion = Byte.toUnsignedInt(buffer.get());
    FormatVersion.rejectIfNewer(formatVersion, file);
    if (formatVersion != LAYOUT_VERSION || crcOffset != BODY_BYTES) {
      return null;
    }
    return new Checkpoint(buffer.getLong(), buffer.getLong(), buffer.getLong(), buffer.get() == 1);
  }
}
