package io.seqgate.tests.faults;

import io.seqgate.store.history.Allocation;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A restore with {@code --skip}, as the history checks see it.
 *
 * @param backupNanos the backup contains every call that returned before this time
 * @param restoreNanos a time after the old store has stopped and before the new one starts
 */
record Restore(long backupNanos, long restoreNanos) {
  /** The {@code backupNanos} of a backup that may lack any call. */
  static final long UNKNOWN_BACKUP_NANOS = Long.MIN_VALUE;

  /**
   * Returns {@code history} with a new name for each key that this restore lost. A key that first
   * returned after the backup may get one more result; any other key keeps its name, and so must
   * keep its result.
   */
  List<Allocation> renameLostKeys(Collection<Allocation> history) {
    Map<String, Allocation> firstBefore = new HashMap<>();
    Map<String, Allocation> firstAfter = new HashMap<>();
    history.stream()
        .filter(call -> call.key() != null && call.isOutcomeKnown())
        .sorted(Comparator.comparingLong(Allocation::endNanos))
        .forEach(call -> (isAfter(call) ? firstAfter : firstBefore).putIfAbsent(call.key(), call));
    Set<String> lostKeys = new HashSet<>();
    firstAfter.forEach((key, after) -> {
      Allocation before = firstBefore.get(key);
      if (before != null
          && before.endNanos() >= backupNanos
          && !before.first().equals(after.first())) {
        lostKeys.add(key);
      }
    });
    return history.stream()
        .map(call ->
            isAfter(call) && lostKeys.contains(call.key())
                ? new Allocation(
                    call.startNanos(),
                    call.endNanos(),
                    call.key() + "'",
                    call.count(),
                    call.first())
                : call)
        .toList();
  }

  /**
   * Returns an unkeyed call with an unknown outcome for each key that had only such attempts before
   * this restore. The backup may have the values of an attempt without its key.
   */
  List<Allocation> listUnresolvedCalls(Collection<Allocation> history) {
    Map<String, Allocation> attempts = new HashMap<>();
    history.stream()
        .filter(call -> call.key() != null && !isAfter(call))
        .forEach(call -> attempts.merge(call.key(), call, (a, b) -> a.isOutcomeKnown() ? a : b));
    return attempts.values().stream()
        .filter(call -> !call.isOutcomeKnown())
        .map(call -> new Allocation(call.startNanos(), call.endNanos(), null, call.count(), null))
        .toList();
  }

  private boolean isAfter(Allocation call) {
    return call.endNanos() > restoreNanos;
  }
}
