package io.seqgate.store.history;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks histories against the store's guarantees. Each check takes the history of one sequence
 * that starts at 1, runs in O(n log n) time, and throws an {@link AssertionError} that shows the
 * violating requests.
 */
public final class HistoryChecker {
  private HistoryChecker() {}

  /** A range of values, such as a row of {@code seqgate.gaps}. */
  public record ValueRange(long first, long last) {}

  /**
   * A change that returned at {@code returnedNanos}, after which no value below {@code minValue}
   * may be observed.
   */
  public record Change(long returnedNanos, long minValue) {}

  /**
   * The result of a request that started at {@code startNanos}: an allocated value or the version
   * of a definition.
   */
  public record Observation(long startNanos, long value) {}

  /** Checks that no value is issued to two requests, unless they have the same key. */
  public static void checkUnique(Collection<Allocation> history) {
    List<Allocation> allocations = sortKnownByValue(history);
    for (int i = 1; i < allocations.size(); i++) {
      if (allocations.get(i).first() <= allocations.get(i - 1).getLast()) {
        throw newViolation("issued twice", allocations.get(i - 1), allocations.get(i));
      }
    }
  }

  /** Checks that a request that starts after another has returned receives a higher value. */
  public static void checkOrdered(Collection<Allocation> history) {
    Allocation latestStarted = null;
    for (Allocation allocation : sortKnownByValue(history)) {
      if (latestStarted != null && allocation.endNanos() < latestStarted.startNanos()) {
        throw newViolation("out of order", allocation, latestStarted);
      }
      if (latestStarted == null || allocation.startNanos() > latestStarted.startNanos()) {
        latestStarted = allocation;
      }
    }
  }

  /** Checks that all requests with the same key return the same result. */
  public static void checkOneResultPerKey(Collection<Allocation> history) {
    Map<String, Allocation> resultsByKey = new HashMap<>();
    for (Allocation allocation : history) {
      Allocation other =
          allocation.key() != null && allocation.isOutcomeKnown()
              ? resultsByKey.putIfAbsent(allocation.key(), allocation)
              : null;
      if (other != null && !other.first().equals(allocation.first())) {
        throw newViolation("two results for one key", other, allocation);
      }
    }
  }

  /**
   * Checks that every value up to the highest was issued to a request, possibly one with an unknown
   * outcome. Together with {@link #checkUnique}, it shows that the committed nonces are 1 to N.
   */
  public static void checkGapless(Collection<Allocation> history) {
    checkAccountedFor(history, List.of());
  }

  /**
   * Like {@link #checkGapless}, but also accepts skipped values that lie in the recorded {@code
   * gaps}.
   */
  public static void checkAccountedFor(
      Collection<Allocation> history, Collection<ValueRange> gaps) {
    List<ValueRange> covered = new ArrayList<>(gaps);
    long highest = 0;
    long unknownCount = 0;
    for (Allocation allocation : mergeRetries(history)) {
      if (allocation.isOutcomeKnown()) {
        covered.add(new ValueRange(allocation.first(), allocation.getLast()));
        highest = Math.max(highest, allocation.getLast());
      } else {
        unknownCount += allocation.count();
      }
    }
    covered.sort(comparingLong(ValueRange::first));
    List<ValueRange> skippedRanges = new ArrayList<>();
    long nextValue = 1;
    for (ValueRange range : covered) {
      if (range.first() > nextValue && nextValue <= highest) {
        skippedRanges.add(new ValueRange(nextValue, range.first() - 1));
      }
      nextValue = Math.max(nextValue, range.last() + 1);
    }
    long skippedCount =
        skippedRanges.stream().mapToLong(skipped -> skipped.last() - skipped.first() + 1).sum();
    if (skippedCount > unknownCount) {
      throw newViolation(
          "skipped " + skippedCount + " values, of which unknown outcomes explain " + unknownCount,
          skippedRanges.stream().limit(10).toArray());
    }
  }

  /**
   * Checks that a request that starts after a change has returned observes that change or a later
   * state.
   */
  public static void checkNoStaleReads(
      Collection<Change> changes, Collection<Observation> observations) {
    List<Change> sortedChanges =
        changes.stream().sorted(comparingLong(Change::returnedNanos)).toList();
    Change highestChange = null;
    int changeIndex = 0;
    for (Observation observation :
        observations.stream().sorted(comparingLong(Observation::startNanos)).toList()) {
      for (;
          changeIndex < sortedChanges.size()
              && sortedChanges.get(changeIndex).returnedNanos() < observation.startNanos();
          changeIndex++) {
        if (highestChange == null
            || sortedChanges.get(changeIndex).minValue() > highestChange.minValue()) {
          highestChange = sortedChanges.get(changeIndex);
        }
      }
      if (highestChange != null && observation.value() < highestChange.minValue()) {
        throw newViolation("stale", highestChange, observation);
      }
    }
  }

  /** Checks that all replicas have equal state, in any representation that compares by value. */
  public static void checkReplicasEqual(Map<String, ?> stateByNode) {
    if (stateByNode.isEmpty() || Set.copyOf(stateByNode.values()).size() > 1) {
      throw newViolation("replicas differ", stateByNode);
    }
  }

  private static List<Allocation> sortKnownByValue(Collection<Allocation> history) {
    return mergeRetries(history).stream()
        .filter(Allocation::isOutcomeKnown)
        .sorted(comparingLong(Allocation::first))
        .toList();
  }

  /**
   * Merges the attempts with the same key into one request, which lasts from the first start to the
   * first result.
   */
  private static List<Allocation> mergeRetries(Collection<Allocation> history) {
    List<Allocation> allocations = new ArrayList<>();
    Map<String, Allocation> keyed = new HashMap<>();
    for (Allocation allocation : history) {
      if (allocation.key() == null) {
        allocations.add(allocation);
      } else {
        keyed.merge(allocation.key(), allocation, HistoryChecker::mergeAttempts);
      }
    }
    allocations.addAll(keyed.values());
    return allocations;
  }

  private static Allocation mergeAttempts(Allocation a, Allocation b) {
    Allocation completed =
        a.isOutcomeKnown() && (!b.isOutcomeKnown() || a.endNanos() < b.endNanos()) ? a : b;
    long startNanos = Math.min(a.startNanos(), b.startNanos());
    return new Allocation(
        startNanos, completed.endNanos(), a.key(), completed.count(), completed.first());
  }

  private static AssertionError newViolation(String description, Object... evidence) {
    return new AssertionError(description + ": " + List.of(evidence));
  }
}
