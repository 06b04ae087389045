package io.seqgate.store.ratis.workaround;

import io.seqgate.store.ratis.workaround.RecordParser.LogRecord;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogFormat;

/**
 * The records of a segment file, from both its copies: the primary, which Ratis reads, and the
 * {@link SegmentMirror}. Decides whether an interrupted write can explain the way that they end.
 */
final class SegmentContent {
  private static final int HEADER_BYTES = SegmentedRaftLogFormat.getHeaderLength();

  /** Ratis preallocates at least this much, with any {@code RatisConfig}. */
  private static final int MIN_PREALLOCATED_BYTES = 16 << 10;

  private final LogSegmentFile segment;
  private final byte[] bytes;
  private final RecordParser primary;
  private final RecordParser mirror;
  private final int matchingHeaderBytes;

  /** Every record that is valid in either copy, in ascending order of index. */
  private final List<LogRecord> records = new ArrayList<>();

  /** The number of leading {@link #records} with none missing between them. */
  private int consecutiveCount;

  /** The number of leading {@link #records} that Ratis can read. */
  private int primaryCount;

  SegmentContent(LogSegmentFile segment, byte[] bytes) {
    this.segment = segment;
    this.bytes = bytes;
    int mirrorOffset = Math.min(bytes.length, SegmentMirror.OFFSET);
    primary = new RecordParser(Arrays.copyOf(bytes, mirrorOffset));
    mirror = new RecordParser(Arrays.copyOfRange(bytes, mirrorOffset, bytes.length));
    matchingHeaderBytes =
        SegmentedRaftLogFormat.matchHeader(Arrays.copyOf(bytes, HEADER_BYTES), 0, HEADER_BYTES);
    parseRecords();
  }

  private void parseRecords() {
    long previousIndex = segment.firstIndex() - 1;
    int dataLength = Math.max(primary.getDataLength(), mirror.getDataLength());
    for (int offset = HEADER_BYTES; offset < dataLength; ) {
      LogRecord primaryRecord = primary.parseRecord(offset);
      LogRecord logRecord = primaryRecord != null ? primaryRecord : mirror.parseRecord(offset);
      if (logRecord == null
          || logRecord.index() <= previousIndex
          || logRecord.index() > segment.lastIndex()) {
        offset++;
        continue;
      }
      if (offset == getEndOffset(consecutiveCount) && logRecord.index() == getLastIndex() + 1) {
        if (primaryRecord != null && primaryCount == consecutiveCount && hasHeader()) {
          primaryCount++;
        }
        consecutiveCount++;
      }
      records.add(logRecord);
      previousIndex = logRecord.index();
      offset = logRecord.endOffset();
    }
  }

  List<LogRecord> listRecords() {
    return records;
  }

  /** Returns the index of the last entry that Ratis can read. */
  long getPrimaryLastIndex() {
    return segment.firstIndex() - 1 + primaryCount;
  }

  /** Returns the index of the last entry before the first that is in neither copy. */
  long getLastIndex() {
    return segment.firstIndex() - 1 + consecutiveCount;
  }

  long getLastTerm() {
    return consecutiveCount == 0 ? 0 : records.get(consecutiveCount - 1).term();
  }

  int getPrimaryEndOffset() {
    return getEndOffset(primaryCount);
  }

  /** Returns the bytes that complete the primary copy, from {@link #getPrimaryEndOffset} on. */
  byte[] getRestoredBytes() {
    ByteBuffer restored =
        ByteBuffer.allocate(getEndOffset(consecutiveCount) - getPrimaryEndOffset());
    for (LogRecord logRecord : records.subList(primaryCount, consecutiveCount)) {
      int offset = logRecord.startOffset();
      int copyOffset = primary.parseRecord(offset) != null ? 0 : SegmentMirror.OFFSET;
      restored.put(bytes, copyOffset + offset, logRecord.endOffset() - offset);
    }
    return restored.array();
  }

  /** Returns whether the primary copy has any data after its last valid record. */
  boolean isTorn() {
    return primary.getDataLength() > getPrimaryEndOffset();
  }

  /** Returns whether the file ends with its last record, as Ratis's truncation leaves it. */
  boolean isTrimmed() {
    return hasHeader() && bytes.length == getPrimaryEndOffset();
  }

  /**
   * Returns whether a closed segment holds every entry that its name promises. Bytes after the last
   * entry are ignored: Ratis truncated them, but the truncation may not have been synced.
   */
  boolean isComplete() {
    return getPrimaryLastIndex() == segment.lastIndex();
  }

  boolean isValid(WritePattern pattern) {
    return segment.isOpen() ? isExplainedBy(pattern) : isComplete();
  }

  String describeCorruption() {
    return "entry " + (getPrimaryLastIndex() + 1) + " is unreadable";
  }

  /**
   * Returns whether a running node, a crash or a power loss can leave an open segment like this.
   */
  private boolean isExplainedBy(WritePattern pattern) {
    if (!hasHeader()) {
      // Ratis syncs the header before it writes any record.
      return primary.getDataLength() <= matchingHeaderBytes && !hasMirror() && isPreallocated();
    }
    long highestIndex = records.isEmpty() ? getLastIndex() : records.getLast().index();
    return isTrimmed()
        || (primary.isUnwrittenAt(getPrimaryEndOffset())
            && highestIndex - getPrimaryLastIndex() <= pattern.maxEntryCount()
            && hasUnwrittenEnd(pattern));
  }

  /**
   * Returns whether an open segment had no acknowledged entry after {@link #getLastIndex}. That can
   * hold even if one copy is corrupt.
   */
  boolean isEndCertain(WritePattern pattern) {
    return hasMirror()
        ? primary.isUnwrittenAt(getEndOffset(consecutiveCount)) && hasUnwrittenEnd(pattern)
        : isExplainedBy(pattern) && !isTorn();
  }

  /**
   * Returns whether the file still has its preallocated space, and the mirror lacks at most the
   * last write. The whole mirror can be lost with the segment's first write, which creates it.
   */
  private boolean hasUnwrittenEnd(WritePattern pattern) {
    int lastSyncedPosition = consecutiveCount - pattern.maxEntryCount() - 1;
    boolean isMirrorCurrent =
        lastSyncedPosition < 0
            || !(hasMirror() || pattern.mirrored())
            || records.subList(lastSyncedPosition, consecutiveCount).stream()
                .anyMatch(logRecord -> mirror.parseRecord(logRecord.startOffset()) != null);
    return isPreallocated()
        && isMirrorCurrent
        && mirror.isUnwrittenAt(getEndOffset(consecutiveCount));
  }

  /** An interrupted preallocation leaves a whole number of sectors. */
  private boolean isPreallocated() {
    return bytes.length >= MIN_PREALLOCATED_BYTES || bytes.length % RecordParser.SECTOR_BYTES == 0;
  }

  private boolean hasHeader() {
    return matchingHeaderBytes == HEADER_BYTES;
  }

  private boolean hasMirror() {
    return bytes.length > SegmentMirror.OFFSET;
  }

  private int getEndOffset(int recordCount) {
    return recordCount == 0 ? HEADER_BYTES : records.get(recordCount - 1).endOffset();
  }
}
