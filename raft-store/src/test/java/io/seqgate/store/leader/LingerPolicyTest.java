package io.seqgate.store.leader;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LingerPolicyTest {
  private static final long COMMIT_NANOS = 1_000_000;

  private final LingerPolicy lingerPolicy = new LingerPolicy();
  private long nowNanos;

  @Test
  void computeLingerWithSingleClientReturnsZero() {
    for (int i = 0; i < 100; i++) {
      commitBatch(COMMIT_NANOS, 1, 0);
      assertThat(lingerPolicy.computeLingerNanos(nowNanos, 1)).isZero();
    }
  }

  @Test
  void computeLingerBelowTargetBatchSizeIsPositive() {
    commitBatch(COMMIT_NANOS, 30, 30);

    assertThat(lingerPolicy.computeLingerNanos(nowNanos, 30)).isPositive();
    assertThat(lingerPolicy.computeLingerNanos(nowNanos, 50)).isZero();
  }

  @Test
  void computeLingerIsBoundedByCommitLatencyAndMaximum() {
    assertThat(measureSteadyStateLinger(COMMIT_NANOS)).isBetween(COMMIT_NANOS / 2, COMMIT_NANOS);
    assertThat(measureSteadyStateLinger(100 * COMMIT_NANOS))
        .isBetween(COMMIT_NANOS, 5 * COMMIT_NANOS);
  }

  @Test
  void computeLingerAfterRepeatedMissesOnlyProbes() {
    int lingerCount = 0;
    for (int i = 0; i < 100; i++) {
      commitBatch(COMMIT_NANOS, 30, 30);
      long nanos = lingerPolicy.computeLingerNanos(nowNanos, 30);
      if (nanos > 0) {
        lingerCount++;
        nowNanos += nanos;
        assertThat(lingerPolicy.computeLingerNanos(nowNanos, 31)).isZero();
      }
    }
    assertThat(lingerCount).isBetween(5, 10);
  }

  private long measureSteadyStateLinger(long commitNanos) {
    for (int i = 0; i < 100; i++) {
      commitBatch(commitNanos, 30, 30);
    }
    return lingerPolicy.computeLingerNanos(nowNanos, 30);
  }

  private void commitBatch(long nanos, int responseCount, int queuedCount) {
    nowNanos += nanos;
    lingerPolicy.onBatchCommitted(nowNanos, nanos, responseCount, queuedCount);
  }
}
