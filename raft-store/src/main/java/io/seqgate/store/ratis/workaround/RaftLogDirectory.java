package io.seqgate.store.ratis.workaround;

import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.jspecify.annotations.Nullable;

/**
 * The directory in which Ratis stores its log segments, its term and vote, and its configuration.
 * Corrects these behaviours of Ratis:
 *
 * <ul>
 *   <li>It formats a missing directory, so a voter would forget its log: see {@link #create}.
 *   <li>It never syncs the directory, so a power loss can undo the creation or renaming of a file:
 *       see {@link #sync} and {@link #onSegmentCreated}.
 *   <li>It truncates the log in several steps that a crash can separate: see {@link
 *       #markTruncation}.
 *   <li>It replaces the vote file even if writing the new content failed: see {@link VoteFile}.
 *   <li>Its vote and configuration files have no checksum: see {@link VoteFile} and {@link
 *       #restoreConfiguration}.
 * </ul>
 */
public final class RaftLogDirectory {
  static final String SEGMENT_DIRECTORY = "current";

  private static final String TRUNCATION_MARKER_FILE = "truncating";
  final Path path;
  final VoteFile voteFile;

  RaftLogDirectory(DataDirectory directory, String clusterId) {
    path = directory.getLogDirectory().resolve(clusterId).resolve(SEGMENT_DIRECTORY);
    voteFile = new VoteFile(path);
  }

  /**
   * Creates an empty log and its applied-index file. This happens once, when the node is
   * initialized or first admitted, so a directory that is missing later is reported as corruption.
   */
  public static void create(DataDirectory directory, String clusterId) throws IOException {
    Path path = new RaftLogDirectory(directory, clusterId).path;
    DurableFiles.deleteRecursively(directory.getLogDirectory());
    Files.createDirectories(path);
    new VoteFile(path).create();
    DurableFiles.sync(directory.getLogDirectory().resolve(clusterId));
    DurableFiles.sync(directory.getLogDirectory());
    AppliedIndexFile.create(directory.getAppliedIndexFile());
    DurableFiles.sync(directory.getAppliedIndexFile());
  }

  /** Returns the segments in ascending order of index. */
  List<LogSegmentFile> listSegments() throws IOException {
    return LogSegmentFile.listSegments(path);
  }

  /**
   * Replaces Ratis's stored configuration with the one from the identity file, which has a
   * checksum. Ratis would accept an altered member list, and fail to start from an unreadable one.
   *
   * @param configuration null before the cluster's first commit, when Ratis takes the initial
   *     members from its builder and stores them in the bootstrap file
   */
  public void restoreConfiguration(@Nullable LogEntryProto configuration) throws IOException {
    Path file = path.resolve("raft-meta.conf");
    Files.deleteIfExists(file);
    Files.deleteIfExists(path.resolve("raft-meta.bootstrap"));
    if (configuration != null) {
      Files.write(file, configuration.toByteArray());
    }
  }

  /** Makes created and renamed files durable, including the vote. Halts the process on failure. */
  public void sync() {
    voteFile.sync();
  }

  /**
   * Records durably that Ratis is about to remove entries that conflict with a leader's. It deletes
   * the later segments, truncates one, and renames that. A crash in between leaves files that would
   * otherwise be rejected as corrupt.
   */
  public void markTruncation() {
    try {
      Files.write(path.resolve(TRUNCATION_MARKER_FILE), new byte[0]);
      DurableFiles.sync(path);
    } catch (IOException e) {
      throw DurableFiles.haltProcess("cannot write the log in " + path, e);
    }
  }

  boolean isTruncationMarked() {
    return Files.exists(path.resolve(TRUNCATION_MARKER_FILE));
  }

  void clearTruncationMark() throws IOException {
    Files.deleteIfExists(path.resolve(TRUNCATION_MARKER_FILE));
  }

  /**
   * Syncs the directory before the first entry of a new segment is acknowledged. Otherwise a power
   * loss could remove the segment together with its entries. Ratis starts a new segment after every
   * truncation, so no truncation mark outlives this call.
   */
  void onSegmentCreated() throws IOException {
    clearTruncationMark();
    sync();
  }

  /**
   * Closes the segment that Ratis has left open when it stopped. Ratis has truncated the mirror, so
   * only the segment's name can show later that entries are missing from its end.
   */
  public void close() throws IOException {
    for (LogSegmentFile segment : listSegments()) {
      if (segment.isOpen()) {
        SegmentContent content = segment.readContent();
        if (content.isTrimmed()) {
          segment.closeAt(content.getLastIndex());
        }
      }
    }
  }
}
