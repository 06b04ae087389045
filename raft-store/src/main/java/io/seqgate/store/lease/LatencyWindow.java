package io.seqgate.store.lease;

import java.util.Arrays;

/**
 * The lowest of the latest latency samples. It follows a slow network, but not a pause or a burst
 * of load. It is 0 until the window is full. Thread-safe.
 */
public final class LatencyWindow {
  private final long[] samples;
  private int nextIndex;

  public LatencyWindow(int sampleCount) {
    samples = new long[sampleCount];
  }

  public synchronized void addSample(long latencyNanos) {
    samples[nextIndex] = latencyNanos;
    nextIndex = (nextIndex + 1) % samples.length;
  }

  public synchronized long getMinNanos() {
    return Arrays.stream(samples).min().orElseThrow();
  }
}
