package io.seqgate.gateway.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SkippedSequenceTest {
  @Test
  void skipEqualsRepeatedNextval() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      long increment = random.nextInt(1, 4) * (random.nextBoolean() ? 1L : -1L);
      SequenceOptions options =
          new SequenceOptions(64, 0, increment, -5, 6, random.nextBoolean(), 1, true);
      assertSkip(
          new SequenceState(options, random.nextInt(-5, 7), random.nextBoolean(), 1),
          random.nextInt(30));
    }
  }

  @Test
  void maximumSkipDoesNotOverflow() {
    SequenceOptions options = new SequenceOptions(64, 1, 1, 1, Long.MAX_VALUE, true, 1, true);

    SkippedSequence skipped =
        SkippedSequence.of("public", "s", new SequenceState(options, 10, true, 1), Long.MAX_VALUE);

    assertThat(skipped.findNextValue()).isEqualTo(11);
  }

  private static void assertSkip(SequenceState saved, int skipCount) {
    SequenceState expectedState = saved;
    List<Long> expectedValues = new ArrayList<>();
    while (expectedValues.size() < skipCount && expectedState.computeNextRange(1, 1) != null) {
      Range next = expectedState.computeNextRange(1, 1);
      expectedValues.add(next.first());
      expectedState = expectedState.withAllocated(next);
    }

    SkippedSequence skipped = SkippedSequence.of("public", "s", saved, skipCount);

    assertThat(skipped.state()).as("%s, skip %d", saved, skipCount).isEqualTo(expectedState);
    assertThat(skipped.skippedCount()).isEqualTo(expectedValues.size());
    assertThat(
            skipped.skippedRanges().stream()
                .flatMap(range -> LongStream.range(0, range.count()).mapToObj(range::getValue)))
        .hasSameElementsAs(expectedValues);
  }
}
