package io.seqgate.store.simulation;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.history.Allocation;
import io.seqgate.store.history.HistoryChecker;
import io.seqgate.store.history.HistoryChecker.Change;
import io.seqgate.store.history.HistoryChecker.Observation;
import io.seqgate.store.history.HistoryChecker.ValueRange;
import java.util.ArrayList;
import java.util.List;

/**
 * The sequences that the clients use, the results that they observed, and the checks that apply to
 * each sequence.
 */
final class SimulationHistory {
  final TrackedSequence orders = createSequence("orders", 8, true);
  final TrackedSequence busy = createSequence("busy", SequenceOptions.DEFAULT_BLOCK_SIZE, true);
  final TrackedSequence invoices = createSequence("invoices", 1, true);
  final TrackedSequence events = createSequence("events", 6, false);

  /** Clients occasionally advance these by 1000 values, so their skipped values are not checked. */
  final List<TrackedSequence> advancedSequences =
      List.of(createSequence("jumps", 8, true), createSequence("hops", 8, false));

  final List<TrackedSequence> counters = List.of(createCounter("a"), createCounter("b"));
  final List<TrackedSequence> sequences =
      List.of(orders, busy, invoices, events, advancedSequences.get(0), advancedSequences.get(1));

  /** The changes of the attribute {@code version} of {@link #orders}. */
  final List<Change> definitionChanges = new ArrayList<>();

  final List<Observation> definitionObservations = new ArrayList<>();

  /**
   * A sequence or a counter. An observation is a value allocated from a sequence, or read from a
   * counter.
   */
  record TrackedSequence(
      EntryName name,
      SequenceOptions options,
      List<Allocation> allocations,
      List<Change> changes,
      List<Observation> observations) {
    TrackedSequence(EntryName name, SequenceOptions options) {
      this(name, options, new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
  }

  long countAllocations() {
    return sequences.stream()
        .flatMap(tracked -> tracked.allocations().stream())
        .filter(Allocation::isOutcomeKnown)
        .count();
  }

  void checkAll(CatalogView store) {
    for (List<TrackedSequence> group : List.of(sequences, counters)) {
      for (TrackedSequence sequence : group) {
        try {
          checkSequence(sequence, store);
        } catch (AssertionError violation) {
          throw new AssertionError(
              sequence.name().text() + ": " + violation.getMessage(), violation);
        }
      }
    }
    HistoryChecker.checkNoStaleReads(definitionChanges, definitionObservations);
  }

  private void checkSequence(TrackedSequence sequence, CatalogView store) {
    HistoryChecker.checkUnique(sequence.allocations());
    HistoryChecker.checkOneResultPerKey(sequence.allocations());
    HistoryChecker.checkNoStaleReads(sequence.changes(), sequence.observations());
    if (sequence.options().ordered()) {
      HistoryChecker.checkOrdered(sequence.allocations());
    }
    if (sequence.options().blockSize() == 1) {
      HistoryChecker.checkGapless(sequence.allocations());
    } else if (!advancedSequences.contains(sequence)) {
      CatalogEntry entry = store.findEntry(sequence.name());
      HistoryChecker.checkAccountedFor(
          sequence.allocations(),
          store
              .listGaps(entry.id())
              .map(gap -> new ValueRange(gap.range().first(), gap.range().getLast()))
              .toList());
    }
  }

  private static TrackedSequence createSequence(String name, long blockSize, boolean ordered) {
    return new TrackedSequence(
        new EntryName(EntryName.PUBLIC_SCHEMA_ID, name),
        new SequenceOptions(64, 1, 1, 1, Long.MAX_VALUE, false, blockSize, ordered));
  }

  private static TrackedSequence createCounter(String name) {
    return new TrackedSequence(
        new EntryName(EntryName.NONCE_SCHEMA_ID, name), SequenceOptions.COUNTER);
  }
}
