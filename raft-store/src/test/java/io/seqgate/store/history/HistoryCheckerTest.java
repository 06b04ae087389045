package io.seqgate.store.history;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.history.HistoryChecker.Change;
import io.seqgate.store.history.HistoryChecker.Observation;
import io.seqgate.store.history.HistoryChecker.ValueRange;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Each check must accept a valid history and reject a minimally different invalid one. */
class HistoryCheckerTest {
  @Test
  void checkUniqueRejectsOverlappingRanges() {
    assertPasses(() -> HistoryChecker.checkUnique(List.of(createRange(1, 5), createRange(6, 1))));
    assertFails(
        "issued twice",
        () -> HistoryChecker.checkUnique(List.of(createRange(1, 5), createRange(5, 1))));
    assertPasses(
        () -> HistoryChecker.checkUnique(List.of(createKeyed("a", 1L), createKeyed("a", 1L))));
    assertFails(
        "issued twice",
        () -> HistoryChecker.checkUnique(List.of(createKeyed("a", 1L), createKeyed("b", 1L))));
  }

  @Test
  void checkOrderedConstrainsOnlyNonConcurrentRequests() {
    assertPasses(
        () -> HistoryChecker.checkOrdered(List.of(createTimed(0, 10, 2), createTimed(5, 20, 1))));
    assertFails(
        "out of order",
        () ->
            HistoryChecker.checkOrdered(
                List.of(createTimed(0, 10, 3), createTimed(0, 30, 2), createTimed(11, 20, 1))));
  }

  @Test
  void checkOrderedAllowsOldValueForRetriedKey() {
    Allocation lost = new Allocation(0, 1, "a", 1, null);
    Allocation retry = new Allocation(20, 21, "a", 1, 1L);
    assertPasses(() -> HistoryChecker.checkOrdered(List.of(lost, createTimed(5, 6, 2), retry)));
    assertFails(
        "out of order", () -> HistoryChecker.checkOrdered(List.of(createTimed(5, 6, 2), retry)));
  }

  @Test
  void checkOneResultPerKeyRejectsDifferentResults() {
    assertPasses(() ->
        HistoryChecker.checkOneResultPerKey(List.of(createKeyed("a", null), createKeyed("a", 1L))));
    assertFails(
        "two results",
        () ->
            HistoryChecker.checkOneResultPerKey(
                List.of(createKeyed("a", 1L), createKeyed("a", 2L))));
  }

  @Test
  void checkGaplessAllowsOnlyValuesOfUnknownOutcomes() {
    assertPasses(() ->
        HistoryChecker.checkGapless(
            List.of(createRange(1, 1), createKeyed("a", null), createRange(3, 1))));
    assertFails(
        "skipped 2",
        () ->
            HistoryChecker.checkGapless(
                List.of(createRange(1, 1), createKeyed("a", null), createRange(4, 1))));
    assertFails(
        "skipped 1",
        () -> HistoryChecker.checkGapless(List.of(createKeyed("a", null), createKeyed("a", 2L))));
  }

  @Test
  void checkAccountedForRejectsPartlyRecordedGap() {
    List<Allocation> history = List.of(createRange(1, 3), createRange(11, 1));
    assertPasses(() ->
        HistoryChecker.checkAccountedFor(
            history, List.of(new ValueRange(2, 10), new ValueRange(50, 60))));
    assertFails(
        "skipped 1",
        () -> HistoryChecker.checkAccountedFor(history, List.of(new ValueRange(2, 9))));
  }

  @Test
  void checkNoStaleReadsAppliesAfterChangeReturned() {
    List<Change> changes = List.of(new Change(10, 100));
    assertPasses(() ->
        HistoryChecker.checkNoStaleReads(
            changes, List.of(new Observation(9, 5), new Observation(11, 100))));
    assertFails(
        "stale", () -> HistoryChecker.checkNoStaleReads(changes, List.of(new Observation(11, 99))));
  }

  @Test
  void checkReplicasEqualRejectsDivergentReplica() {
    assertPasses(() -> HistoryChecker.checkReplicasEqual(Map.of("n1", 7, "n2", 7)));
    assertFails(
        "differ", () -> HistoryChecker.checkReplicasEqual(Map.of("n1", 7, "n2", 7, "n3", 8)));
  }

  private static Allocation createRange(long first, long count) {
    return new Allocation(0, 1, null, count, first);
  }

  private static Allocation createKeyed(String key, Long value) {
    return new Allocation(0, 1, key, 1, value);
  }

  private static Allocation createTimed(long start, long end, long value) {
    return new Allocation(start, end, null, 1, value);
  }

  private static void assertPasses(ThrowingCallable check) {
    assertThatCode(check).doesNotThrowAnyException();
  }

  private static void assertFails(String message, ThrowingCallable check) {
    assertThatThrownBy(check).isInstanceOf(AssertionError.class).hasMessageContaining(message);
  }
}
