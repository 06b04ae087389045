package io.seqgate.gateway.backup;

import static java.util.Objects.requireNonNull;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.terminal.Progress;
import io.seqgate.store.RaftStore;
import io.seqgate.store.api.ShellWords;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code seqgate restore}. */
@Command(
    name = "restore",
    sortOptions = false,
    description = "Make a new one-node store from a backup. Keep the old cluster down for good.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
public final class RestoreCommand implements Callable<Integer> {
  @Spec private CommandSpec command;

  @Parameters(
      paramLabel = "FILE",
      description = "What 'seqgate backup' wrote, or - for standard input.")
  private Path file;

  @Option(names = "--data", paramLabel = "DIR", description = "A new or empty directory.")
  private @Nullable Path data;

  @Option(
      names = "--skip",
      paramLabel = "[PATTERN=]N",
      description = {
        "Skip N values of each sequence and counter, and record them as gaps. Repeatable.",
        "PATTERN is [SCHEMA.]NAME with * and ?, as in psql; counters are in the schema nonce. The"
            + " most specific pattern applies, and N alone covers the rest."
      })
  private List<String> skipArguments = new ArrayList<>();

  @Option(names = "--exact", description = "Skip nothing: no number was issued after the backup.")
  private boolean exact;

  @Option(
      names = "--accept-unverified",
      description = "Restore a backup of corrupt tables, whose positions you will check yourself.")
  private boolean acceptUnverified;

  @Option(names = "--dry-run", description = "Show each sequence's next value, and create nothing.")
  private boolean dryRun;

  @Option(names = "--check", description = "Only test that the file is whole.")
  private boolean check;

  @Override
  public Integer call() throws IOException {
    BackupInput input = new BackupInput(file);
    if (check) {
      checkBackup(input);
      return ExitCode.OK;
    }
    if (data == null && !dryRun) {
      throw newUsageError("name the new store's directory with --data DIR");
    }
    SkipRules rules = parseSkipRules();
    try (FileChannel channel = input.openSeekable(getErr())) {
      RestoreJob job = RestoreJob.verify(input.getName(), channel, rules, getErr());
      requireConsent(input.getName(), job.getCompleteness());
      if (dryRun) {
        job.printNextValues(getOut());
      } else {
        restoreBackup(job, requireNonNull(data));
      }
    }
    return ExitCode.OK;
  }

  private void checkBackup(BackupInput input) throws IOException {
    BackupReader.Summary summary;
    try (InputStream stream = input.openStream();
        Progress progress = new Progress(getErr(), "checked", 0)) {
      summary = BackupReader.read(input.getName(), stream, _ -> progress.add(1));
    }
    getOut()
        .printf(
            "%s is whole: %s records, taken at %s.%n",
            input.getName(), summary.recordCount(), summary.takenAt());
    if (summary.completeness() != Completeness.COMPLETE) {
      getErr().println(RecoveryReport.describeCompleteness(summary.completeness(), true));
    }
  }

  /** The warning of {@code backup --data} may never have been read, for example in a pipeline. */
  private void requireConsent(String inputName, Completeness completeness) {
    boolean isSafe =
        switch (completeness) {
          case COMPLETE -> true;
          case MAY_LAG -> !exact;
          case UNVERIFIED -> !exact && (acceptUnverified || dryRun);
        };
    if (!isSafe) {
      throw new CommandException(
          "%s was read from a stopped node's directory. %s"
              .formatted(inputName, RecoveryReport.describeCompleteness(completeness, true)));
    }
  }

  private SkipRules parseSkipRules() {
    if (exact != skipArguments.isEmpty()) {
      throw newUsageError(
          "numbers may have been issued since the backup. Give either --skip N, with N above what"
              + " any sequence can have issued since, or --exact if none was");
    }
    try {
      return new SkipRules(skipArguments);
    } catch (IllegalArgumentException e) {
      throw newUsageError(String.valueOf(e.getMessage()));
    }
  }

  private void restoreBackup(RestoreJob job, Path directory) {
    AtomicReference<String> report = new AtomicReference<>();
    RaftStore.create(directory, store -> report.set(job.loadInto(store)));
    getOut().println(report.get());
    if (!exact) {
      getOut()
          .println(
              "next_nonce refuses a counter that is not in the backup, until you create it with"
                  + " advance_to('nonce.NAME', highest_used_value).");
    }
    getOut().println("Start it with: seqgate serve --data " + ShellWords.quote(directory));
  }

  private ParameterException newUsageError(String message) {
    return new ParameterException(command.commandLine(), message);
  }

  private PrintWriter getOut() {
    return command.commandLine().getOut();
  }

  private PrintWriter getErr() {
    return command.commandLine().getErr();
  }
}
