package io.seqgate.gateway.terminal;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * Prints a progress count: on a terminal as one line that is updated in place, and otherwise as a
 * line every two seconds. A short task prints nothing. Thread-safe.
 */
public final class Progress implements AutoCloseable {
  private static final long LINE_INTERVAL_NANOS = Duration.ofSeconds(2).toNanos();
  private static final long TERMINAL_INTERVAL_NANOS = Duration.ofMillis(500).toNanos();
  private static final String ERASE_TO_END_OF_LINE = "\033[K";

  private final PrintWriter err;
  private final String label;
  private final long total;
  private final boolean isTerminal;
  private final LongSupplier nanoTime;
  private long completedCount;
  private long printedAtNanos;
  private boolean needsErase;

  /**
   * Starts the first interval.
   *
   * @param err the process's standard error
   * @param total the expected count, or 0 if it is unknown
   */
  public Progress(PrintWriter err, String label, long total) {
    this(err, label, total, isStandardErrorTerminal(), System::nanoTime);
  }

  Progress(PrintWriter err, String label, long total, boolean isTerminal, LongSupplier nanoTime) {
    this.err = err;
    this.label = label;
    this.total = total;
    this.isTerminal = isTerminal;
    this.nanoTime = nanoTime;
    printedAtNanos = nanoTime.getAsLong();
  }

  /** {@link System#console} tests standard input and output, which may carry the backup. */
  private static boolean isStandardErrorTerminal() {
    try {
      return Path.of("/dev/stderr").toRealPath().toString().matches("/dev/(pts/|tty).*")
          && !"dumb".equals(System.getenv("TERM"));
    } catch (IOException _) {
      return false; // A pipe or a socket has no path.
    }
  }

  public synchronized void add(long count) {
    completedCount += count;
    long nowNanos = nanoTime.getAsLong();
    if (nowNanos - printedAtNanos < (isTerminal ? TERMINAL_INTERVAL_NANOS : LINE_INTERVAL_NANOS)) {
      return;
    }
    printedAtNanos = nowNanos;
    String text = label + ": " + completedCount + (total > 0 ? " of " + total : "");
    if (isTerminal) {
      // The cursor returns to the start of the line, so any other output overwrites the count.
      err.append(text + ERASE_TO_END_OF_LINE + "\r").flush();
      needsErase = true;
    } else {
      err.println(text);
    }
  }

  /** Removes the count from the terminal. */
  @Override
  public synchronized void close() {
    if (needsErase) {
      err.append(ERASE_TO_END_OF_LINE).flush();
    }
  }
}
