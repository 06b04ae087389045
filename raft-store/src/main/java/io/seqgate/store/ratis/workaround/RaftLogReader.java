package io.seqgate.store.ratis.workaround;

import io.seqgate.store.ratis.workaround.RecordParser.LogRecord;
import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.jspecify.annotations.Nullable;

/**
 * Reads every entry that is readable in a stopped node's log, including those after a corrupt one.
 * It holds one segment in memory at a time, and writes nothing.
 */
public final class RaftLogReader {
  private final List<LogSegmentFile> segments = new ArrayList<>();
  private final WritePattern writePattern;
  private final Consumer<String> warningConsumer;

  /** Receives entries in ascending order of index. An unreadable entry's index is skipped. */
  public interface EntryConsumer {
    /**
     * {@code entry} is null for Ratis's own entries, and for all but the last chunk of an entry.
     */
    void accept(long term, long index, @Nullable ByteBuffer entry);
  }

  /** {@code logDirectory} is Ratis's storage directory, which has a subdirectory for the group. */
  public RaftLogReader(Path logDirectory, int formatVersion, Consumer<String> warningConsumer)
      throws IOException {
    this.warningConsumer = warningConsumer;
    writePattern = WritePattern.of(false, formatVersion);
    if (Files.isDirectory(logDirectory)) {
      for (Path groupDirectory : DurableFiles.listFiles(logDirectory)) {
        Path segmentDirectory = groupDirectory.resolve(RaftLogDirectory.SEGMENT_DIRECTORY);
        if (Files.isDirectory(segmentDirectory)) {
          segments.addAll(LogSegmentFile.listSegments(segmentDirectory));
        }
      }
    }
  }

  /** Returns whether the log has not been purged. */
  public boolean hasFirstSegment() {
    return !segments.isEmpty() && segments.getFirst().firstIndex() == 0;
  }

  /**
   * Passes the entries after {@code afterIndex} to {@code consumer}. Returns false if the log may
   * have had acknowledged entries after the last of them.
   */
  public boolean readEntries(long afterIndex, EntryConsumer consumer) throws IOException {
    EntryChunker chunker = new EntryChunker();
    long lastIndex = afterIndex;
    boolean isEndCertain = true;
    for (LogSegmentFile segment : segments) {
      if (segment.lastIndex() <= lastIndex) {
        continue;
      }
      SegmentContent content = readContent(segment);
      for (LogRecord logRecord : content.listRecords()) {
        if (logRecord.index() > lastIndex) {
          lastIndex = logRecord.index();
          consumer.accept(logRecord.term(), lastIndex, reassembleEntry(chunker, logRecord));
        }
      }
      isEndCertain =
          segment.isOpen()
              ? content.isEndCertain(writePattern) && lastIndex >= segment.firstIndex() - 1
              : lastIndex == segment.lastIndex();
    }
    return isEndCertain;
  }

  private SegmentContent readContent(LogSegmentFile segment) throws IOException {
    SegmentContent content;
    try {
      content = segment.readContent();
    } catch (AccessDeniedException e) {
      throw e;
    } catch (IOException e) {
      warningConsumer.accept("cannot read %s: %s".formatted(segment.file(), e.getMessage()));
      return new SegmentContent(segment, new byte[1]); // No header: corrupt, and not merely empty.
    }
    if (!content.isValid(writePattern)) {
      warningConsumer.accept(
          "%s is corrupt: %s".formatted(segment.file(), content.describeCorruption()));
    } else if (content.getPrimaryLastIndex() < content.getLastIndex()) {
      warningConsumer.accept(
          "%s is corrupt or half-written: %s, and was read from its mirror"
              .formatted(segment.file(), content.describeCorruption()));
    }
    return content;
  }

  private static @Nullable ByteBuffer reassembleEntry(EntryChunker chunker, LogRecord logRecord)
      throws IOException {
    LogEntryProto entry = LogEntryProto.parseFrom(logRecord.message());
    StateMachineLogEntryProto chunk = entry.getStateMachineLogEntry();
    return entry.hasStateMachineLogEntry()
        ? chunker.addChunk(entry.getTerm(), chunk.getCallId(), chunk.getLogData())
        : null;
  }
}
