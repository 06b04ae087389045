package io.seqgate.gateway.backup;

import io.seqgate.store.recovery.StoppedStore;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.ExitCode;

/** Tells the operator what a backup of a stopped node's directory may lack, and how to use it. */
final class RecoveryReport {
  private static final int MAX_WARNINGS = 50;

  private RecoveryReport() {}

  /** Returns the exit code, which is not 0 if no {@code --skip} makes the backup safe. */
  static int print(Path directory, StoppedStore store, BackupFormat format, PrintWriter err) {
    err.printf(
        "Read %s up to log entry %d of term %d.%n", directory, store.lastIndex(), store.lastTerm());
    store.warnings().stream()
        .limit(MAX_WARNINGS)
        .forEach(warning -> err.println("Warning: " + warning + "."));
    if (store.warnings().size() > MAX_WARNINGS) {
      err.printf(
          "Warning: %d more warnings are omitted.%n", store.warnings().size() - MAX_WARNINGS);
    }
    err.println(describeCompleteness(store.completeness(), format == BackupFormat.JSONL));
    return store.completeness() == StoppedStore.Completeness.UNVERIFIED
        ? ExitCode.SOFTWARE
        : ExitCode.OK;
  }

  static String describeCompleteness(StoppedStore.Completeness completeness, boolean isForRestore) {
    return switch (completeness) {
      case COMPLETE ->
          "Nothing that this directory issued is missing."
              + (isForRestore
                  ? " Restore with --exact, unless a copy of it has served since; then use --skip."
                  : "");
      case MAY_LAG ->
          "Numbers may have been issued that this backup lacks. "
              + (isForRestore
                  ? "Restore with --skip; --exact is not safe."
                  : "Advance every sequence past its highest used value after loading the script.");
      case UNVERIFIED ->
          "Sequences may be missing from this backup, and any position may be wrong by any amount."
              + " Prefer another member's directory or an earlier backup; otherwise check every"
              + " sequence against your own data after restoring"
              + (isForRestore ? " with --skip and --accept-unverified." : ".");
    };
  }
}
