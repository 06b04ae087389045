package io.seqgate.store.api;

import static java.math.BigInteger.ONE;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Random;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Compares the arithmetic near the limits of bigint with BigInteger, which cannot overflow. */
class SequenceStateTest {
  private static final int CASE_COUNT = 5000;

  private final Random random = new Random(1);

  @Test
  void computeNextRangeReturnsFollowingValuesOrNull() {
    for (int i = 0; i < CASE_COUNT; i++) {
      assertNextRange(
          generateSequence(), generateEdgeValue(n -> n > 0), generateEdgeValue(n -> n > 0));
    }
  }

  @Test
  void remainingCountSaturatesInsteadOfOverflowing() {
    for (int i = 0; i < CASE_COUNT; i++) {
      assertRemainingCount(generateSequence());
    }
  }

  @Test
  void advanceStopsAtFirstStepPastValue() {
    for (int i = 0; i < CASE_COUNT; i++) {
      assertAdvancedPosition(generateSequence(), generateEdgeValue());
    }
  }

  @Test
  void retainPassedValuesSplitsLongestRanges() {
    Range ascending = new Range(Long.MIN_VALUE, 2, Long.MAX_VALUE);
    Range descending = new Range(Long.MAX_VALUE, -2, Long.MAX_VALUE);
    SequenceOptions down =
        new SequenceOptions(64, 0, -2, Long.MIN_VALUE, Long.MAX_VALUE, false, 1, true);

    assertThat(new SequenceState(down, 1, true, 1).retainPassedValues(descending))
        .isEqualTo(descending.slice(0, 1L << 62));
    assertThat(new SequenceState(down, 1, false, 1).retainPassedValues(descending).getLast())
        .isEqualTo(3);
    assertThat(new SequenceState(down, 1, true, 1).retainPassedValues(ascending))
        .returns(2L, Range::first)
        .returns(ascending.getLast(), Range::getLast);
    assertThat(new SequenceState(down, Long.MAX_VALUE, false, 1).retainPassedValues(descending))
        .isNull();
  }

  private static void assertNextRange(SequenceState sequence, long firstCount, long secondCount) {
    long minCount = Math.min(firstCount, secondCount);
    long maxCount = Math.max(firstCount, secondCount);
    SequenceOptions options = sequence.options();
    BigInteger first = computeNextValue(sequence);
    if (options.cycle() && countValuesFrom(first, options).signum() == 0) {
      first = BigInteger.valueOf(options.getStartBound());
    }
    BigInteger count = countValuesFrom(first, options).min(BigInteger.valueOf(maxCount));

    Range range = sequence.computeNextRange(minCount, maxCount);

    if (count.compareTo(BigInteger.valueOf(minCount)) < 0) {
      assertThat(range).as("%s, count %d to %d", sequence, minCount, maxCount).isNull();
    } else {
      BigInteger last =
          first.add(count.subtract(ONE).multiply(BigInteger.valueOf(options.increment())));
      assertThat(range)
          .as("%s, count %d to %d", sequence, minCount, maxCount)
          .isEqualTo(
              new Range(first.longValueExact(), options.increment(), count.longValueExact()));
      assertThat(sequence.withAllocated(range).getCurrentValue()).isEqualTo(last);
    }
  }

  private static void assertRemainingCount(SequenceState sequence) {
    BigInteger remainingCount = countValuesFrom(computeNextValue(sequence), sequence.options());

    assertThat(sequence.getRemainingCount())
        .as("%s", sequence)
        .isEqualTo(remainingCount.min(BigInteger.valueOf(Long.MAX_VALUE)).longValueExact());
    assertThat(sequence.getPercentUsed()).isBetween(0.0, 100.0);
  }

  private static void assertAdvancedPosition(SequenceState sequence, long value) {
    SequenceOptions options = sequence.options();
    BigInteger step = BigInteger.valueOf(options.increment());
    BigInteger next = computeNextValue(sequence);
    BigInteger distanceFromNext = BigInteger.valueOf(value).subtract(next);
    if (distanceFromNext.signum() != -step.signum()) {
      next = next.add(distanceFromNext.divide(step).add(ONE).multiply(step));
    }
    boolean beyondBound =
        options.isAscending() ? value > options.getEndBound() : value < options.getEndBound();

    SequenceState advanced = sequence.advancePast(value);

    assertThat(advanced == null ? null : computeNextValue(advanced))
        .as("%s past %d", sequence, value)
        .isEqualTo(beyondBound ? null : next);
  }

  /**
   * Returns a value near either limit of bigint, near zero, or anywhere, with equal probability.
   */
  private long generateEdgeValue() {
    int offset = random.nextInt(13);
    return switch (random.nextInt(4)) {
      case 0 -> Long.MIN_VALUE + offset;
      case 1 -> Long.MAX_VALUE - offset;
      case 2 -> offset - 6L;
      default -> random.nextLong();
    };
  }

  private long generateEdgeValue(LongPredicate condition) {
    return LongStream.generate(this::generateEdgeValue).filter(condition).findFirst().orElseThrow();
  }

  private SequenceState generateSequence() {
    long[] sortedValues = LongStream.generate(this::generateEdgeValue).limit(3).sorted().toArray();
    if (sortedValues[0] == sortedValues[2]) {
      return generateSequence();
    }
    long increment = generateEdgeValue(value -> value != 0);
    SequenceOptions options =
        new SequenceOptions(
            64,
            sortedValues[1],
            increment,
            sortedValues[0],
            sortedValues[2],
            random.nextBoolean(),
            1,
            true);
    return new SequenceState(options, sortedValues[1], random.nextBoolean(), 1);
  }

  private static BigInteger computeNextValue(SequenceState sequence) {
    return BigInteger.valueOf(sequence.lastValue())
        .add(BigInteger.valueOf(sequence.called() ? sequence.options().increment() : 0));
  }

  private static BigInteger countValuesFrom(BigInteger first, SequenceOptions options) {
    BigInteger distanceToBound = BigInteger.valueOf(options.getEndBound()).subtract(first);
    BigInteger step = BigInteger.valueOf(options.increment());
    return distanceToBound.signum() == -step.signum()
        ? BigInteger.ZERO
        : distanceToBound.divide(step).add(ONE);
  }
}
