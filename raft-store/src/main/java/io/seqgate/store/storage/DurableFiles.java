package io.seqgate.store.storage;

import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** File operations that survive a power loss, and the response to an I/O failure. */
public final class DurableFiles {
  /** {@code EX_IOERR} of sysexits.h. */
  public static final int IO_ERROR_EXIT_STATUS = 74;

  private DurableFiles() {}

  /** Syncs a file's content, or a directory's entries, to disk. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  /** Replaces the file durably. After a crash it has either its old content or {@code content}. */
  public static void writeAtomically(Path file, byte[] content) throws IOException {
    Path temporaryFile = file.resolveSibling(file.getFileName() + ".new");
    Files.write(temporaryFile, content);
    moveAtomically(temporaryFile, file);
  }

  /**
   * Replaces {@code target} durably: syncs {@code source}, renames it, then syncs the directory.
   */
  public static void moveAtomically(Path source, Path target) throws IOException {
    sync(source);
    Files.move(source, target, StandardCopyOption.ATOMIC_MOVE);
    sync(target.resolveSibling("."));
  }

  public static List<Path> listFiles(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.toList();
    }
  }

  public static void deleteRecursively(Path root) throws IOException {
    if (Files.exists(root)) {
      try (Stream<Path> files = Files.walk(root)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }

  /**
   * Halts the process before the calling thread can acknowledge anything that is not durable. Never
   * returns; callers throw the result so that the compiler knows this.
   */
  public static Error haltProcess(String failedOperation, Throwable cause) {
    try {
      LoggerFactory.getLogger(DurableFiles.class)
          .error(
              "Halting: {}: {}. Nothing that was acknowledged is lost. Check the disk and"
                  + " its free space, then restart the node.",
              failedOperation,
              StoreException.getRootCauseMessage(cause));
    } finally {
      Runtime.getRuntime().halt(IO_ERROR_EXIT_STATUS);
    }
    return new AssertionError(cause);
  }
}
