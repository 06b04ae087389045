package io.seqgate.store.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.TimeUnit;

/**
 * The attributes of a file that a copy cannot reproduce, and that a rename, chown, chmod or remount
 * does not change. That excludes the device id and the ctime. The inode number alone would not do,
 * because ext4 gives a freed one to the next file.
 *
 * @param birthTimeNanos on a file system that reports none, Java returns the modification time
 *     instead
 * @param directoryInode tells a file from its hard link in another directory
 */
record FileFingerprint(long inode, long birthTimeNanos, long directoryInode) {
  static FileFingerprint of(Path file) throws IOException {
    return new FileFingerprint(
        readInode(file),
        Files.readAttributes(file, BasicFileAttributes.class)
            .creationTime()
            .to(TimeUnit.NANOSECONDS),
        readInode(file.resolveSibling(".")));
  }

  private static long readInode(Path path) throws IOException {
    return (Long) Files.getAttribute(path, "unix:ino");
  }

  /**
   * Returns whether {@code file} is the file from which this fingerprint was taken. A file with one
   * link may have been moved to another directory.
   */
  boolean matches(Path file) throws IOException {
    FileFingerprint actual = of(file);
    return inode == actual.inode
        && birthTimeNanos == actual.birthTimeNanos
        && (directoryInode == actual.directoryInode
            || (Integer) Files.getAttribute(file, "unix:nlink") == 1);
  }
}
