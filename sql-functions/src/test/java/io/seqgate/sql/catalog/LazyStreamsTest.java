package io.seqgate.sql.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LazyStreamsTest {
  /** Backups and {@code pg_sequences} rely on this to hold only one page of sequences in memory. */
  @Test
  void flatMapOverPagesReadsOnePageAtATime() {
    AtomicInteger readCount = new AtomicInteger();
    Stream<Integer> values =
        LazyStreams.flatMap(
            Stream.of(7), count -> Stream.generate(readCount::incrementAndGet).limit(count));
    Iterator<Integer> iterator =
        LazyStreams.flatMap(values.gather(Gatherers.windowFixed(3)), List::stream).iterator();

    assertThat(iterator.next()).isEqualTo(1);
    assertThat(readCount).hasValue(3);
    assertThat(iterator).toIterable().containsExactly(2, 3, 4, 5, 6, 7);
  }
}
