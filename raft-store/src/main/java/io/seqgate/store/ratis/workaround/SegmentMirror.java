package io.seqgate.store.ratis.workaround;

import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.jspecify.annotations.Nullable;

/**
 * Writes a second copy of each record of the open segment, {@link #OFFSET} bytes further on in the
 * same file. Ratis's sync covers both copies, and Ratis truncates the mirror when it closes the
 * segment, whose name then states its last index.
 *
 * <p>With one copy, an acknowledged entry can be lost without a trace:
 *
 * <ol>
 *   <li>The last entries are synced and acknowledged.
 *   <li>The power fails, so the {@link AppliedIndexFile} is stale.
 *   <li>Their sector reads as zeros. These are exactly the bytes of a write that never happened,
 *       and nothing says which values the entries allocated.
 * </ol>
 *
 * <p>With two, one bad sector leaves every acknowledged entry readable in one copy. So an entry
 * that is readable in neither was never acknowledged.
 *
 * <p>Ratis has no API for the bytes that it is about to write, so this class reads private fields.
 * If a release of Ratis lacks one, every start fails. Confined to Ratis's log writer thread.
 */
public final class SegmentMirror {
  /** Above the size of any segment, and a multiple of every sector and page size. */
  public static final int OFFSET = (1 << 20) + (64 << 10);

  private static final Field WORKER = findField(SegmentedRaftLog.class, "fileLogWorker");
  private static final Field WRITE_BUFFER = findField(WORKER.getType(), "writeBuffer");
  private static final Field OUTPUT_STREAM = findField(WORKER.getType(), "out");
  private static final Field BUFFERED_CHANNEL = findField(OUTPUT_STREAM.getType(), "out");
  private static final Field FILE_CHANNEL = findField(BUFFERED_CHANNEL.getType(), "fileChannel");
  private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(64 << 10);

  private final RaftServer.Division division;
  private final RaftLogDirectory logDirectory;
  private @Nullable FileChannel currentChannel;

  public SegmentMirror(RaftServer.Division division, RaftLogDirectory logDirectory) {
    this.division = division;
    this.logDirectory = logDirectory;
  }

  /**
   * Copies the records that Ratis is about to write and sync, and reports a new segment to the
   * {@link RaftLogDirectory}. Halts the process on failure.
   */
  @SuppressWarnings("ReferenceEquality") // Ratis opens one channel for each segment.
  public void copyPendingRecords() {
    try {
      Object worker = WORKER.get(division.getRaftLog());
      FileChannel channel =
          (FileChannel) FILE_CHANNEL.get(BUFFERED_CHANNEL.get(OUTPUT_STREAM.get(worker)));
      if (channel != currentChannel) {
        logDirectory.onSegmentCreated();
        preallocateMirror(channel);
        currentChannel = channel;
      }
      ByteBuffer records = ((ByteBuffer) WRITE_BUFFER.get(worker)).duplicate().flip();
      long position = channel.position();
      if (position + records.remaining() > OFFSET) {
        throw new IOException(
            "the segment size (%d bytes) exceeds the mirror offset (%d)"
                .formatted(position + records.remaining(), OFFSET));
      }
      writeFully(channel, records, OFFSET + position);
    } catch (IOException | IllegalAccessException e) {
      throw DurableFiles.haltProcess("cannot write the log in " + logDirectory.path, e);
    }
  }

  /** Otherwise a sync would also have to commit the file's size and block allocation. */
  private static void preallocateMirror(FileChannel channel) throws IOException {
    long segmentBytes = channel.size();
    for (long position = 0; position < segmentBytes; position += ZEROS.capacity()) {
      int length = (int) Math.min(ZEROS.capacity(), segmentBytes - position);
      writeFully(channel, ZEROS.slice(0, length), OFFSET + position);
    }
  }

  private static void writeFully(FileChannel channel, ByteBuffer buffer, long position)
      throws IOException {
    while (buffer.hasRemaining()) {
      channel.write(buffer, position + buffer.position());
    }
  }

  private static Field findField(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new LinkageError("Ratis has no field %s.%s".formatted(type.getSimpleName(), name), e);
    }
  }
}
