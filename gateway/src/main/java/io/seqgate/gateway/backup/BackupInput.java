package io.seqgate.gateway.backup;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.terminal.Progress;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.ReadableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The FILE argument of {@code seqgate restore}: a file, a pipe, or {@code -} for standard input.
 */
record BackupInput(Path file) {
  BackupInput {
    if (!isStandardInput(file) && Files.isDirectory(file)) {
      throw new CommandException(file + " is a directory; specify a backup file");
    }
  }

  private static boolean isStandardInput(Path file) {
    return file.toString().equals("-");
  }

  String getName() {
    return isStandardInput(file) ? "standard input" : file.toString();
  }

  InputStream openStream() throws IOException {
    return isStandardInput(file) ? System.in : Files.newInputStream(file);
  }

  /**
   * Opens the input for several passes, which all read the same bytes even if a newer backup
   * replaces the file. Input that can be read only once is first copied to a temporary file.
   */
  FileChannel openSeekable(PrintWriter err) throws IOException {
    if (!isStandardInput(file) && Files.isRegularFile(file)) {
      return FileChannel.open(file);
    }
    String directory = System.getenv().getOrDefault("TMPDIR", System.getProperty("java.io.tmpdir"));
    try (InputStream in = openStream()) {
      try (Progress copiedMegabytes = new Progress(err, "megabytes received", 0)) {
        return copyToTemporaryFile(in, Path.of(directory), copiedMegabytes);
      } catch (IOException e) {
        throw new CommandException(
            "cannot copy %s to a temporary file in %s: %s. Set TMPDIR to a writable directory with enough space"
                .formatted(getName(), directory, e.getMessage()),
            e);
      }
    }
  }

  /**
   * The file is readable only by its owner, and on Unix it is unlinked as soon as it is open, so
   * not even a killed process leaves the password verifiers behind.
   */
  private static FileChannel copyToTemporaryFile(
      InputStream in, Path directory, Progress copiedMegabytes) throws IOException {
    FileChannel copy =
        FileChannel.open(
            Files.createTempFile(directory, "seqgate-restore-", null),
            READ,
            WRITE,
            DELETE_ON_CLOSE);
    try {
      ReadableByteChannel source = Channels.newChannel(in);
      while (copy.transferFrom(source, copy.size(), 1_000_000) > 0) {
        copiedMegabytes.add(1);
      }
      return copy;
    } catch (IOException e) {
      copy.close();
      throw e;
    }
  }
}
