package io.seqgate.tests.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Samples one node's memory and disk usage over time. Confined to one thread. */
final class ResourceUsageTracker {
  /**
   * The maximum ratio of the median of the later half of the samples to that of the earlier half.
   */
  private static final double MAX_GROWTH_RATIO = 1.15;

  /**
   * An allowance for a few log segments and database pages, which are a large fraction of so small
   * a data directory.
   */
  private static final long TOLERANCE_BYTES = 256 << 10;

  private record Sample(long memoryBytes, long diskBytes) {}

  private final List<Sample> samples = new ArrayList<>();

  void addSample(Host host) {
    samples.add(new Sample(host.getResidentBytes(), host.getFileSystem().getUsedBytes()));
  }

  boolean isEmpty() {
    return samples.isEmpty();
  }

  /** Asserts that neither memory nor disk usage grew, and returns a summary. */
  String assertNoGrowth() {
    return assertNoGrowth("memory", Sample::memoryBytes)
        + "; "
        + assertNoGrowth("disk", Sample::diskBytes);
  }

  private String assertNoGrowth(String resourceName, ToLongFunction<Sample> metric) {
    int half = samples.size() / 2;
    long earlierMedian = computeMedian(samples.subList(0, half), metric);
    long laterMedian = computeMedian(samples.subList(half, samples.size()), metric);
    String summary =
        "%s %.1f MB, then %.1f MB".formatted(resourceName, earlierMedian / 1e6, laterMedian / 1e6);
    if (laterMedian > earlierMedian * MAX_GROWTH_RATIO + TOLERANCE_BYTES) {
      throw new AssertionError("resource usage grew: " + summary);
    }
    return summary;
  }

  private static long computeMedian(List<Sample> window, ToLongFunction<Sample> metric) {
    return window.stream().mapToLong(metric).sorted().toArray()[window.size() / 2];
  }
}
