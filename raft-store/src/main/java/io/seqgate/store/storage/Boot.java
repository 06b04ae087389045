package io.seqgate.store.storage;

import java.util.Comparator;
import java.util.function.BinaryOperator;

/**
 * One run of a node on its data directory, and how far that run is known to have progressed.
 *
 * @param number increases from one run to the next, even after a revert, because it follows the
 *     wall clock. So it orders runs, but does not show that one descends from another
 * @param id random, so it distinguishes the runs of two copies of a directory
 * @param appliedIndex the index of a log entry that was applied, and is therefore durable
 */
public record Boot(long number, long id, long appliedIndex) {
  /** Selects the later of two states of one directory. */
  static final BinaryOperator<Boot> LATER =
      BinaryOperator.maxBy(
          Comparator.comparingLong(Boot::number).thenComparingLong(Boot::appliedIndex));

  public boolean isSameRun(Boot other) {
    return number == other.number && id == other.id;
  }

  String format() {
    return number + ":" + Long.toHexString(id) + ":" + appliedIndex;
  }

  static Boot parse(String text) {
    String[] parts = text.split(":", -1);
    if (parts.length != 3) {
      throw new IllegalArgumentException("expected NUMBER:ID:INDEX, but got " + text);
    }
    return new Boot(
        Long.parseLong(parts[0]), Long.parseUnsignedLong(parts[1], 16), Long.parseLong(parts[2]));
  }
}
