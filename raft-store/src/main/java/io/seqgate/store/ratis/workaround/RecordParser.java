package io.seqgate.store.ratis.workaround;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses the bytes of one copy of a segment: Ratis's own, or the {@link SegmentMirror}. Ratis's
 * reader cannot tell an interrupted write from corruption.
 *
 * <p>Records are followed by preallocated zeros. A record is a varint length, a protobuf message
 * that starts with the term and the index, and a CRC32C of both.
 */
final class RecordParser {
  static final int SECTOR_BYTES = 512;

  private static final int TERM_TAG = 0x08;
  private static final int INDEX_TAG = 0x10;

  private final byte[] bytes;

  /** The offset after the last byte that is not zero. */
  private final int dataLength;

  /** A valid record. {@code message} is the encoded {@code LogEntryProto}. */
  record LogRecord(long term, long index, int startOffset, int endOffset, ByteBuffer message) {}

  RecordParser(byte[] bytes) {
    this.bytes = bytes;
    int length = bytes.length;
    while (length > 0 && bytes[length - 1] == 0) {
      length--;
    }
    dataLength = length;
  }

  int getDataLength() {
    return dataLength;
  }

  /** Returns null unless a valid record starts at {@code offset}. */
  @Nullable LogRecord parseRecord(int offset) {
    if (offset >= dataLength || bytes[offset] == 0) {
      return null;
    }
    CodedInputStream in = CodedInputStream.newInstance(bytes, offset, bytes.length - offset);
    try {
      int length = in.readRawVarint32();
      int messageOffset = offset + in.getTotalBytesRead();
      if (length <= 0
          || length > bytes.length - messageOffset - Integer.BYTES
          || in.readRawByte() != TERM_TAG) {
        return null;
      }
      long term = in.readUInt64();
      // Protobuf omits a field whose value is 0.
      long index = in.readRawByte() == INDEX_TAG ? in.readUInt64() : 0;
      int crcOffset = messageOffset + length;
      CRC32C crc = new CRC32C();
      crc.update(bytes, offset, crcOffset - offset);
      if ((int) crc.getValue() != ByteBuffer.wrap(bytes).getInt(crcOffset)) {
        return null;
      }
      ByteBuffer message = ByteBuffer.wrap(bytes, messageOffset, length);
      return new LogRecord(term, index, offset, crcOffset + Integer.BYTES, message);
    } catch (IOException _) {
      return null;
    }
  }

  /**
   * Returns whether the record at {@code offset} is absent or was written only in part. The sectors
   * of one write reach the disk in any order. One that was lost or torn still holds preallocated
   * zeros, from some byte of the record to the end of the sector.
   */
  boolean isUnwrittenAt(int offset) {
    int endOffset = findRecordEnd(offset);
    for (int sectorEnd = (offset / SECTOR_BYTES + 1) * SECTOR_BYTES;
        sectorEnd - SECTOR_BYTES < endOffset;
        sectorEnd += SECTOR_BYTES) {
      if (isZero(Math.min(endOffset, sectorEnd) - 1, sectorEnd)) {
        return true;
      }
    }
    return false;
  }

  /** The declared length may be corrupt, so the next valid record also ends an invalid one. */
  private int findRecordEnd(int offset) {
    long declaredEnd = offset + 1L;
    if (offset < dataLength && bytes[offset] != 0) {
      CodedInputStream in = CodedInputStream.newInstance(bytes, offset, bytes.length - offset);
      try {
        long length = Integer.toUnsignedLong(in.readRawVarint32());
        declaredEnd = offset + length + in.getTotalBytesRead() + Integer.BYTES;
      } catch (IOException _) {
        // The length is malformed, or the file ends within it.
        declaredEnd = offset + (long) Integer.BYTES;
      }
    }
    int endOffset = offset + 1;
    while (endOffset < declaredEnd && endOffset <= bytes.length && parseRecord(endOffset) == null) {
      endOffset++;
    }
    return endOffset;
  }

  /** Bytes past the end of the file count as zeros. */
  private boolean isZero(int startOffset, int endOffset) {
    for (int offset = startOffset; offset < Math.min(endOffset, dataLength); offset++) {
      if (bytes[offset] != 0) {
        return false;
      }
    }
    return true;
  }
}
