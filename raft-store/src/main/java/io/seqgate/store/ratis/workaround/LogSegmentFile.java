package io.seqgate.store.ratis.workaround;

import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One segment file of Ratis's log, as its name describes it.
 *
 * @param lastIndex the index of the last entry, or {@link #OPEN} while the segment is being written
 */
record LogSegmentFile(Path file, long firstIndex, long lastIndex) {
  static final long OPEN = Long.MAX_VALUE;

  private static final Pattern FILE_NAME =
      Pattern.compile("log_(?:(\\d{1,18})-(\\d{1,18})|inprogress_(\\d{1,18}))");

  /** Returns the segments in {@code directory}, in ascending order of index. */
  static List<LogSegmentFile> listSegments(Path directory) throws IOException {
    return DurableFiles.listFiles(directory).stream()
        .map(LogSegmentFile::parseName)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparingLong(LogSegmentFile::firstIndex))
        .toList();
  }

  private static @Nullable LogSegmentFile parseName(Path file) {
    Matcher name = FILE_NAME.matcher(String.valueOf(file.getFileName()));
    if (!name.matches()) {
      return null;
    }
    return name.group(3) != null
        ? new LogSegmentFile(file, Long.parseLong(name.group(3)), OPEN)
        : new LogSegmentFile(file, Long.parseLong(name.group(1)), Long.parseLong(name.group(2)));
  }

  boolean isOpen() {
    return lastIndex == OPEN;
  }

  SegmentContent readContent() throws IOException {
    return new SegmentContent(this, Files.readAllBytes(file));
  }

  /**
   * Syncs the segment, and durably renames it to a closed one that ends at {@code newLastIndex}.
   * Ratis truncates any bytes after that entry when it loads the segment. A segment that would have
   * no entry is deleted.
   */
  void closeAt(long newLastIndex) throws IOException {
    if (newLastIndex < firstIndex) {
      Files.delete(file);
    } else {
      DurableFiles.moveAtomically(
          file, file.resolveSibling("log_" + firstIndex + "-" + newLastIndex));
    }
  }
}
