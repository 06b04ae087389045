package io.seqgate.sql.backup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IdleTimeoutIteratorTest {
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  @Test
  void stalledReaderLosesSnapshotAndGetsError() {
    try (IdleTimeoutIterator<Integer> rows = openIterator(Duration.ofMillis(10))) {
      released.orTimeout(1, TimeUnit.MINUTES).join();

      assertThatThrownBy(rows::hasNext).hasMessageContaining("nothing was read");
    }
  }

  @Test
  void eachReadRestartsTimeout() {
    try (IdleTimeoutIterator<Integer> rows = openIterator(Duration.ofDays(1))) {
      for (int expected = 1; expected <= 3; expected++) {
        for (int i = 1; i < IdleTimeoutIterator.MAX_IDLE_CHECKS; i++) {
          rows.checkIdle();
        }
        assertThat(rows.next()).isEqualTo(expected);
      }
      assertThat(released).isNotDone();
    }
    assertThat(released).isDone();
  }

  private IdleTimeoutIterator<Integer> openIterator(Duration timeout) {
    return new IdleTimeoutIterator<>(
        Stream.of(1, 2, 3).iterator(),
        () -> released.complete(null),
        timeout,
        ForkJoinPool.commonPool());
  }
}
