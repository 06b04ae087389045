package io.seqgate.gateway.backup;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.remote.ConnectionOptions;
import io.seqgate.store.recovery.StoppedStore;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import io.seqgate.store.storage.DurableFiles;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code seqgate backup}. */
@Command(
    name = "backup",
    description =
        "Take a consistent backup from a running node, or from a stopped node's directory.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class BackupCommand implements Callable<Integer> {
  @Spec private CommandSpec command;
  @Mixin private ConnectionOptions remote;

  @Parameters(paramLabel = "FILE", description = "The file to write, or - for standard output.")
  private Path file;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "Read a stopped node's directory instead, even one that 'serve' refuses. Needs no quorum,"
              + " and changes nothing there.")
  private @Nullable Path data;

  @Option(
      names = "--format",
      paramLabel = "jsonl|sql",
      description = "jsonl, the default, is for 'seqgate restore'; sql is for plain PostgreSQL.")
  private BackupFormat format = BackupFormat.JSONL;

  /** The source of a backup. {@code X} is its checked exception, besides {@link IOException}. */
  private interface Source<X extends Exception> {
    void exportTo(BackupExporter exporter) throws IOException, X;
  }

  @Override
  public Integer call() throws IOException, SQLException {
    if (data != null) {
      return backUpDirectory(data);
    }
    writeBackup(exporter -> {
      try (Connection connection = remote.connect()) {
        exporter.exportFromNode(connection);
      }
    });
    return ExitCode.OK;
  }

  private int backUpDirectory(Path directory) throws IOException {
    if (command.commandLine().getParseResult().hasMatchedOption("--url")) {
      throw new ParameterException(
          command.commandLine(),
          "specify --url for a running node or --data for a stopped one, not both");
    }
    return StoppedStore.read(
        directory,
        store -> {
          if (!isStandardOutput()) {
            requireSafeTarget(directory, store.completeness());
          }
          writeBackup(exporter -> exporter.exportFromDirectory(store));
          return RecoveryReport.print(directory, store, format, command.commandLine().getErr());
        });
  }

  private void requireSafeTarget(Path directory, Completeness completeness) throws IOException {
    if (resolveTarget().startsWith(directory.toRealPath())) {
      throw new CommandException(
          "%s is inside the data directory %s: write the backup elsewhere"
              .formatted(file, directory));
    }
    if (completeness != Completeness.COMPLETE && Files.exists(file)) {
      throw new CommandException(
          "%s exists, and may be a better backup than %s can give: specify a new file"
              .formatted(file, directory));
    }
  }

  private <X extends Exception> void writeBackup(Source<X> source) throws IOException, X {
    if (isStandardOutput()) {
      // Not System.out, which would hide a full disk or a closed pipe.
      source.exportTo(newExporter(new FileOutputStream(FileDescriptor.out)));
    } else {
      replaceFile(resolveTarget(), source);
      command.commandLine().getOut().println("Wrote " + file + ".");
    }
  }

  private boolean isStandardOutput() {
    return file.toString().equals("-");
  }

  /** Returns the real path of the file to write, which need not exist. */
  private Path resolveTarget() throws IOException {
    Path directory = file.toAbsolutePath().getParent();
    if (directory == null || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw new CommandException(file + " is not a regular file; for standard output, write -");
    }
    if (!Files.isDirectory(directory)) {
      throw new CommandException("the directory " + directory + " does not exist");
    }
    return Files.exists(file)
        ? file.toRealPath()
        : directory.toRealPath().resolve(file.getFileName());
  }

  /** Writes to a temporary file and renames it, so {@code target} is never a partial backup. */
  private <X extends Exception> void replaceFile(Path target, Source<X> source)
      throws IOException, X {
    Path directory = requireNonNull(target.getParent());
    // A temporary file is readable only by its owner, which protects the password verifiers.
    Path partial = Files.createTempFile(directory, ".seqgate-backup-", ".partial");
    partial.toFile().deleteOnExit();
    try (FileOutputStream out = new FileOutputStream(partial.toFile())) {
      source.exportTo(newExporter(out));
      out.getFD().sync();
    }
    Files.move(partial, target, ATOMIC_MOVE);
    DurableFiles.sync(directory);
  }

  private BackupExporter newExporter(OutputStream out) {
    return new BackupExporter(format, out, command.commandLine().getErr());
  }
}
