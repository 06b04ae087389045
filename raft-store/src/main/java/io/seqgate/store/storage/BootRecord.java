package io.seqgate.store.storage;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * The content of the file {@code boot}. The file also holds its own {@link FileFingerprint}, and
 * each write creates a new file. So content that was copied, whether to a new file or back into the
 * current one, names another file than the one that holds it.
 *
 * @param directoryId that of the identity file
 * @param peerBoots by node name, the latest state in which this node has seen each peer
 * @param rejection why the cluster has rejected this directory, or empty
 */
record BootRecord(
    String directoryId, BootHistory history, Map<String, Boot> peerBoots, String rejection) {

  /** A record as it was read, with the fingerprint of the file in which it was written. */
  record Stored(BootRecord content, FileFingerprint fingerprint) {}

  BootRecord {
    peerBoots = Map.copyOf(peerBoots);
  }

  static Stored read(Path file) throws IOException {
    return TextFields.readFile(
        file,
        fields -> {
          Map<String, Boot> peerBoots = new TreeMap<>();
          fields.getPairs("peers").forEach((peer, boot) -> peerBoots.put(peer, Boot.parse(boot)));
          return new Stored(
              new BootRecord(
                  fields.getString("directory"),
                  BootHistory.parse(fields.getString("boots")),
                  peerBoots,
                  fields.getString("rejection")),
              new FileFingerprint(
                  fields.getLong("inode"),
                  fields.getLong("birth_time"),
                  fields.getLong("directory_inode")));
        });
  }

  /**
   * Replaces {@code file} durably. The content and the inode that it names change in one rename, so
   * the file is valid after a crash at any step.
   */
  void write(Path file) throws IOException {
    Path temporaryFile = file.resolveSibling(file.getFileName() + ".new");
    // A file that a crash left behind may have been copied or linked, so its inode is not reused.
    Files.deleteIfExists(temporaryFile);
    FileFingerprint fingerprint = FileFingerprint.of(Files.createFile(temporaryFile));
    Files.write(temporaryFile, encode(fingerprint));
    // Where the modification time stands in for the birth time, the write has just changed it.
    Files.setLastModifiedTime(
        temporaryFile, FileTime.from(fingerprint.birthTimeNanos(), TimeUnit.NANOSECONDS));
    if (Files.notExists(file)) {
      DurableFiles.moveAtomically(temporaryFile, file);
      return;
    }
    try (FileChannel replacedFile = FileChannel.open(file, WRITE)) {
      DurableFiles.moveAtomically(temporaryFile, file);
      // A hard link ("cp -al") keeps the replaced file alive with a matching fingerprint.
      replacedFile.truncate(0);
    }
  }

  private byte[] encode(FileFingerprint fingerprint) {
    Map<String, String> peers = new TreeMap<>();
    peerBoots.forEach((peer, boot) -> peers.put(peer, boot.format()));
    return TextFields.encode(
        "inode=" + fingerprint.inode(),
        "birth_time=" + fingerprint.birthTimeNanos(),
        "directory_inode=" + fingerprint.directoryInode(),
        "directory=" + directoryId,
        "boots=" + history.format(),
        "peers=" + Membership.formatPairs(peers),
        "rejection=" + rejection);
  }
}
