package io.seqgate.store.ratis.workaround;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.Checkpoint;
import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Verifies the log before Ratis loads it, and repairs what a crash or a power loss leaves.
 *
 * <p>Ratis starts without an error from a log whose end is lost, such as a missing or zeroed newest
 * segment, and values would then be issued twice. Conversely, it fails to start from a half-written
 * last entry, which a power loss legitimately leaves.
 *
 * <p>The log must be contiguous from the checkpoint to the last applied entry. Only its last write
 * may be incomplete, and only by sectors that were not written. Anything else is rejected.
 */
final class RaftLogVerifier {
  private static final Logger LOG = LoggerFactory.getLogger(RaftLogVerifier.class);

  private RaftLogVerifier() {}

  static void verifyAndRepair(
      RaftLogDirectory logDirectory,
      Checkpoint checkpoint,
      long appliedIndex,
      WritePattern writePattern)
      throws IOException {
    long persistedTerm = logDirectory.voteFile.readTerm();
    long requiredIndex = Math.max(appliedIndex, checkpoint.index());
    if (logDirectory.isTruncationMarked()) {
      finishTruncation(logDirectory, checkpoint.index(), requiredIndex);
    }
    List<LogSegmentFile> segments = logDirectory.listSegments();
    long firstIndex = checkpoint.index() + 1;
    long lastIndex = -1;
    long lastTerm = checkpoint.term();
    SegmentContent newestContent = null;

    // Scan from the newest segment backwards. A discontinuity at or before the checkpoint is
    // harmless, and an interrupted purge leaves one, because Ratis deletes the newer files first.
    // The segments before it are deleted below.
    int retainedFrom = segments.size();
    for (; retainedFrom > 0; retainedFrom--) {
      LogSegmentFile segment = segments.get(retainedFrom - 1);
      SegmentContent content = segment.readContent();
      boolean valid = content.isValid(writePattern);
      if (newestContent == null) {
        newestContent = content;
        lastIndex = content.getPrimaryLastIndex();
      } else if (segment.lastIndex() != firstIndex - 1 || !valid) {
        if (firstIndex <= checkpoint.index() + 1 && !segment.isOpen()) {
          break;
        }
        throw valid && !segment.isOpen()
            ? StoreException.forCorruptFile(
                logDirectory.path, "the entries before " + firstIndex + " are missing")
            : newUnreadableEntryError(segment, content);
      }
      if (!valid) {
        throw newUnreadableEntryError(segment, content);
      }
      firstIndex = segment.firstIndex();
      lastTerm = Math.max(lastTerm, content.getLastTerm());
    }

    requireValid(
        firstIndex <= checkpoint.index() + 1,
        logDirectory.path,
        describeMissingEntries(checkpoint.index(), firstIndex - 1));
    // Installing a snapshot makes it durable first and discards the log afterwards. A crash
    // between the two leaves a log that ends before the checkpoint, with nothing applied since.
    boolean superseded =
        checkpoint.installed() && requiredIndex == checkpoint.index() && lastIndex < requiredIndex;
    requireValid(
        superseded || lastIndex >= requiredIndex,
        logDirectory.path,
        describeMissingEntries(lastIndex, requiredIndex));
    requireValid(
        persistedTerm >= lastTerm,
        logDirectory.path,
        "the persisted term (%d) is less than the term of the last entry (%d)"
            .formatted(persistedTerm, lastTerm));

    for (LogSegmentFile segment : superseded ? segments : segments.subList(0, retainedFrom)) {
      Files.delete(segment.file());
    }
    if (newestContent != null && !superseded) {
      repairAndClose(segments.getLast(), newestContent);
    }
    logDirectory.clearTruncationMark();
    DurableFiles.sync(logDirectory.path);
  }

  /**
   * Ends the log at its first missing segment, or in the first segment that Ratis has truncated but
   * not renamed. Does nothing if that would remove an entry up to {@code requiredIndex}, because
   * Ratis truncates only uncommitted entries.
   */
  private static void finishTruncation(
      RaftLogDirectory logDirectory, long checkpointIndex, long requiredIndex) throws IOException {
    List<LogSegmentFile> segments = logDirectory.listSegments();
    long lastIndex = checkpointIndex;
    LogSegmentFile truncatedSegment = null;
    for (LogSegmentFile segment : segments) {
      if (segment.lastIndex() <= checkpointIndex) {
        continue;
      }
      if (segment.firstIndex() > lastIndex + 1) {
        break;
      }
      SegmentContent content = segment.readContent();
      if (content.isComplete()) {
        lastIndex = segment.lastIndex();
      } else if (content.isTrimmed()) {
        lastIndex = content.getLastIndex();
        truncatedSegment = segment;
        break;
      } else {
        return; // The segment is open or corrupt, so no truncation has ended the log here.
      }
    }
    if (lastIndex < requiredIndex) {
      return;
    }
    for (LogSegmentFile segment : segments.reversed()) {
      if (segment.equals(truncatedSegment)) {
        segment.closeAt(lastIndex);
      } else if (segment.firstIndex() > lastIndex) {
        Files.delete(segment.file());
      }
    }
  }

  /**
   * Completes the last write from the mirror, and closes the newest segment after it. What neither
   * copy holds was never acknowledged. Closing has two more effects:
   *
   * <ul>
   *   <li>It syncs the segment. After a process crash, entries may be only in the page cache, yet
   *       Ratis treats every entry that it loads as durable and acknowledges it.
   *   <li>It puts the last index in the file name, before Ratis truncates the mirror.
   * </ul>
   */
  private static void repairAndClose(LogSegmentFile newest, SegmentContent content)
      throws IOException {
    if (!newest.isOpen()) {
      DurableFiles.sync(newest.file());
      return;
    }
    if (content.isTorn()) {
      Path copy = newest.file().resolveSibling("torn-segment");
      Files.copy(newest.file(), copy, StandardCopyOption.REPLACE_EXISTING);
      LOG.warn(
          "Repaired a half-written end of the log, which ends at entry {}. A power loss can cause"
              + " this; if there was none, check the disk. The original segment is saved as {}",
          content.getLastIndex(),
          copy);
    }
    try (RandomAccessFile file = new RandomAccessFile(newest.file().toFile(), "rw")) {
      file.seek(content.getPrimaryEndOffset());
      file.write(content.getRestoredBytes());
    }
    newest.closeAt(content.getLastIndex());
  }

  private static StoreException newUnreadableEntryError(
      LogSegmentFile segment, SegmentContent content) {
    return StoreException.forCorruptFile(segment.file(), content.describeCorruption());
  }

  private static String describeMissingEntries(long afterIndex, long lastIndex) {
    return "entries " + (afterIndex + 1) + " to " + lastIndex + " are missing or unreadable";
  }

  private static void requireValid(boolean condition, Path file, String problem) {
    if (!condition) {
      throw StoreException.forCorruptFile(file, problem);
    }
  }
}
