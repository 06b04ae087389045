package io.seqgate.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(60)
class IdSourceTest {
  private final FakeSeqgate seqgate = new FakeSeqgate(1, 1, Long.MAX_VALUE);

  @Test
  void nextFromConcurrentThreadsReturnsEachValueOnce() {
    IdSource ids = IdSource.builder(seqgate, "s").rangeSize(100).build();

    List<CompletableFuture<long[]>> threads =
        Stream.generate(() ->
                CompletableFuture.supplyAsync(
                    () -> takeIds(ids, 25_000), Thread.ofPlatform()::start))
            .limit(8)
            .toList();

    long[] allIds =
        threads.stream().flatMapToLong(thread -> LongStream.of(thread.join())).sorted().toArray();
    assertThat(allIds).isEqualTo(LongStream.rangeClosed(1, 200_000).toArray());
  }

  @ParameterizedTest
  @CsvSource({
    "1, 1, 137",
    "10, 7, 1",
    "-1, -3, 60",
    "9223372036854775800, 1, 8",
    "-9223372036854775808, 4611686018427387904, 4",
    "9223372036854775807, -9223372036854775808, 2"
  })
  void nextReturnsEveryValueUpToSequenceBound(long first, long increment, int count) {
    IdSource ids = IdSource.builder(new FakeSeqgate(first, increment, count), "s").build();

    assertThat(takeIds(ids, count))
        .isEqualTo(LongStream.iterate(first, value -> value + increment).limit(count).toArray());
    assertThatThrownBy(ids::next)
        .isInstanceOfSatisfying(
            IdSourceException.class, e -> assertThat(e.sqlState()).isEqualTo("2200H"));
  }

  @Test
  void nextPastHalfOfRangePrefetchesNextRange() throws InterruptedException {
    takeIds(IdSource.builder(seqgate, "s").rangeSize(10).build(), 6);

    while (seqgate.reservedCounts.size() < 2 || seqgate.openConnections.get() > 0) {
      Thread.sleep(1);
    }
    assertThat(seqgate.reservedCounts).containsExactly(10L, 10L);
  }

  @Test
  void rangeSizeGrowsWithAllocationRate() {
    takeIds(IdSource.builder(seqgate, "s").build(), 1_000_000);

    assertThat(seqgate.reservedCounts).startsWith(50L).hasSizeLessThan(100);
  }

  @Test
  void nextAfterLostResponsesSkipsTheirRanges() {
    seqgate.loseResponses("08006", "40003", "57P01");

    assertThat(IdSource.builder(seqgate, "s").rangeSize(10).build().next()).isEqualTo(31);
  }

  @Test
  void nextAfterRejectionThrowsWithoutRetryAndRemainsUsable() {
    IdSource ids = IdSource.builder(seqgate, "s").rangeSize(10).build();
    seqgate.loseResponses("42501");

    assertThatThrownBy(ids::next).hasMessage("no ID from Seqgate's sequence s: reply lost");
    assertThat(ids.next()).isEqualTo(11);
  }

  @Test
  void nextWithHangingConnectionTimesOutAndLaterReconnects() {
    AtomicBoolean first = new AtomicBoolean(true);
    CompletableFuture<Void> released = new CompletableFuture<>();
    IdSource.Connections hanging =
        () -> {
          if (first.getAndSet(false)) {
            released.join();
            throw new SQLException("too late");
          }
          return seqgate.open();
        };
    IdSource ids = IdSource.builder(hanging, "s").timeout(Duration.ofSeconds(1)).build();

    assertThatThrownBy(ids::next).hasMessageEndingWith("no response within 1000 ms");
    assertThat(ids.next()).isEqualTo(1);
    released.complete(null);
  }

  private static long[] takeIds(IdSource ids, int count) {
    return LongStream.generate(ids::next).limit(count).toArray();
  }
}
