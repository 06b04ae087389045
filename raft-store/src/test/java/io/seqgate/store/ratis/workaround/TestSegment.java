package io.seqgate.store.ratis.workaround;

import io.seqgate.store.ratis.workaround.RecordParser.LogRecord;
import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Locates the records of a real segment file, so that a test can damage them. */
public record TestSegment(Path file, long firstIndex, List<Extent> extents) {
  /** The offsets of one record in the primary copy. */
  public record Extent(int startOffset, int endOffset) {}

  /** Returns the segments of the data directory {@code root}, in ascending order of index. */
  public static List<TestSegment> listSegments(Path root) throws IOException {
    List<TestSegment> segments = new ArrayList<>();
    for (LogSegmentFile segment : LogSegmentFile.listSegments(getSegmentDirectory(root))) {
      List<LogRecord> records = segment.readContent().listRecords();
      segments.add(
          new TestSegment(
              segment.file(),
              segment.firstIndex(),
              records.stream()
                  .map(each -> new Extent(each.startOffset(), each.endOffset()))
                  .toList()));
    }
    return segments;
  }

  public static Path getSegmentDirectory(Path root) throws IOException {
    return DurableFiles.listFiles(root.resolve("log"))
        .getFirst()
        .resolve(RaftLogDirectory.SEGMENT_DIRECTORY);
  }

  /** Replaces the applied index of the data directory {@code root}. */
  public static void writeAppliedIndex(Path root, long index) throws IOException {
    AppliedIndexFile.create(root.resolve("applied"));
    AppliedIndexFile.open(root.resolve("applied")).advanceTo(index);
  }

  public long getLastIndex() {
    return firstIndex + extents.size() - 1;
  }

  public Extent getExtent(long index) {
    return extents.get(Math.toIntExact(index - firstIndex));
  }

  public byte[] readBytes() throws IOException {
    return Files.readAllBytes(file);
  }
}
