package io.seqgate.gateway.backup;

import io.seqgate.gateway.terminal.Progress;
import io.seqgate.store.api.Store;
import io.seqgate.store.recovery.StoppedStore.Completeness;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.function.Consumer;

/**
 * A restore in two passes over the backup. The first verifies the file and the skip rules, so that
 * either is rejected before anything is created or printed. Not thread-safe.
 */
final class RestoreJob {
  private final String inputName;
  private final FileChannel input;
  private final SkipRules rules;
  private final PrintWriter err;
  private long recordCount;
  private Completeness completeness = Completeness.COMPLETE;
  private int maxNameLength = "name".length();

  private RestoreJob(String inputName, FileChannel input, SkipRules rules, PrintWriter err) {
    this.inputName = inputName;
    this.input = input;
    this.rules = rules;
    this.err = err;
  }

  /** Runs the first pass. The caller keeps {@code input} open for the second. */
  static RestoreJob verify(String inputName, FileChannel input, SkipRules rules, PrintWriter err) {
    RestoreJob job = new RestoreJob(inputName, input, rules, err);
    BackupReader.Summary summary = job.readBackup("checked", job::measureName, _ -> {});
    rules.verifyCoverage();
    job.recordCount = summary.recordCount();
    job.completeness = summary.completeness();
    if (summary.version() == BackupFile.VERSION_WITHOUT_RECEIPTS) {
      err.println(
          "seqgate: %s has format version %d, which has no keys: a retry with an earlier key will get a new value"
              .formatted(inputName, summary.version()));
    }
    return job;
  }

  Completeness getCompleteness() {
    return completeness;
  }

  /** Prints a row for each sequence as it is read, so memory does not grow with their number. */
  void printNextValues(PrintWriter out) {
    String rowFormat = "%-" + maxNameLength + "s  %19s  %20s%n";
    out.printf(rowFormat, "name", "skipped", "next_value");
    readBackup(
        "listed",
        sequence -> {
          Long nextValue = sequence.findNextValue();
          out.printf(
              rowFormat,
              sequence.getDisplayName(),
              sequence.skippedCount(),
              nextValue == null ? "exhausted" : nextValue);
        },
        _ -> {});
  }

  /** Writes the backup to the new {@code store}, and returns a report for the user. */
  String loadInto(Store store) {
    BackupRestorer restorer = new BackupRestorer(store);
    BackupReader.Summary summary = readBackup("restored", this::warnIfBoundReached, restorer);
    return "Restored %d sequences and counters and %d keys as of %s."
        .formatted(restorer.getSequenceCount(), restorer.getReceiptCount(), summary.takenAt());
  }

  private void measureName(SkippedSequence sequence) {
    maxNameLength = Math.max(maxNameLength, sequence.getDisplayName().length());
  }

  private void warnIfBoundReached(SkippedSequence sequence) {
    long bound = sequence.state().options().getEndBound();
    if (sequence.findNextValue() == null) {
      err.printf(
          "seqgate: %s is exhausted: it has reached its bound (%s)%n",
          sequence.getDisplayName(), bound);
    } else if (sequence.hasWrapped()) {
      err.printf(
          "seqgate: %s has cycled: it passed its bound (%s), and continues at %s%n",
          sequence.getDisplayName(), bound, sequence.findNextValue());
    }
  }

  private BackupReader.Summary readBackup(
      String progressLabel, Consumer<SkippedSequence> listener, BackupSink sink) {
    SequenceSkipper skipper = new SequenceSkipper(rules, listener, sink);
    try (Progress progress = new Progress(err, progressLabel, recordCount)) {
      return BackupReader.read(
          inputName,
          Channels.newInputStream(input.position(0)),
          record -> {
            skipper.accept(record);
            progress.add(1);
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
