package io.seqgate.store;

import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Consumer;

/** Copies and damages the files of a data directory. */
final class TestFiles {
  static final int SECTOR_BYTES = 512;

  private TestFiles() {}

  /** A copy of an idle store's directory is what a process crash would leave. */
  static void copyDirectory(Path source, Path target) throws IOException {
    Files.createDirectories(target);
    for (Path file : DurableFiles.listFiles(source)) {
      if (Files.isDirectory(file)) {
        copyDirectory(file, target.resolve(file.getFileName()));
        continue;
      }
      try {
        Files.copy(file, target.resolve(file.getFileName()));
      } catch (NoSuchFileException _) {
        // The store has renamed a temporary file.
      }
    }
  }

  static void editFile(Path file, Consumer<byte[]> editor) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    editor.accept(bytes);
    Files.write(file, bytes);
  }

  static void truncateFile(Path file, int length) throws IOException {
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), length));
  }

  /** Zeroes the sector that contains {@code offset}. */
  static void zeroSector(byte[] bytes, int offset) {
    int startOffset = offset - offset % SECTOR_BYTES;
    Arrays.fill(bytes, startOffset, Math.min(bytes.length, startOffset + SECTOR_BYTES), (byte) 0);
  }
}
