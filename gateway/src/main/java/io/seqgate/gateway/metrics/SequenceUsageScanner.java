package io.seqgate.gateway.metrics;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceState;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * Finds the sequences that are closest to exhaustion. It returns a fixed number, which bounds the
 * metric's label cardinality. A scan reads every sequence, so its result is cached for a time
 * proportional to the scan's duration. Thread-safe.
 */
final class SequenceUsageScanner {
  private static final int MAX_RESULTS = 10;

  /** The interval between scans, as a multiple of the last scan's duration. */
  private static final int SCAN_INTERVAL_FACTOR = 100;

  record Usage(String schema, String name, double ratio) {}

  private static final Comparator<Usage> LOWEST_USAGE_FIRST =
      Comparator.comparingDouble(Usage::ratio)
          .thenComparing(Usage::schema)
          .thenComparing(Usage::name);

  private final CatalogView store;
  private List<Usage> cachedResults = List.of();
  private long nextScanNanos = System.nanoTime();

  SequenceUsageScanner(CatalogView store) {
    this.store = store;
  }

  synchronized List<Usage> getHighestUsage() {
    long startNanos = System.nanoTime();
    if (startNanos - nextScanNanos >= 0) {
      NavigableSet<Usage> highestUsage = new TreeSet<>(LOWEST_USAGE_FIRST);
      store
          .listChildren(EntryName.SCHEMAS_PARENT_ID, "")
          .forEach(schema ->
              store
                  .listChildren(schema.id(), "")
                  .forEach(entry -> addUsage(schema, entry, highestUsage)));
      cachedResults = List.copyOf(highestUsage);
      nextScanNanos = startNanos + (System.nanoTime() - startNanos) * SCAN_INTERVAL_FACTOR;
    }
    return cachedResults;
  }

  private static void addUsage(
      CatalogEntry schema, CatalogEntry entry, NavigableSet<Usage> highestUsage) {
    SequenceState sequence = entry.sequence();
    if (sequence != null && !sequence.options().cycle()) {
      highestUsage.add(
          new Usage(schema.name().text(), entry.name().text(), sequence.getPercentUsed() / 100));
      if (highestUsage.size() > MAX_RESULTS) {
        highestUsage.pollFirst();
      }
    }
  }
}
