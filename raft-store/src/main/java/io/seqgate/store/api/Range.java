package io.seqgate.store.api;

import java.math.BigInteger;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A non-empty run of {@code count} values, from {@code first} in steps of {@code increment}. Every
 * value fits a long, so an intermediate product that overflows wraps back to the correct result.
 */
public record Range(long first, long increment, long count) {
  public Range {
    if (count < 1) {
      throw new IllegalArgumentException("count (%d) must be at least 1".formatted(count));
    }
  }

  /** Returns the value at {@code index}. An index outside the range extrapolates. */
  public long getValue(long index) {
    return first + index * increment;
  }

  public long getLast() {
    return getValue(count - 1);
  }

  /** Returns {@code length} of these values, starting at index {@code offset}. */
  public Range slice(long offset, long length) {
    return new Range(getValue(offset), increment, length);
  }

  /**
   * Returns whether {@code next} continues this range, so that the two can be merged without
   * overflow.
   */
  public boolean isFollowedBy(Range next) {
    return next.increment == increment
        && next.first == getValue(count)
        && (increment > 0 ? next.first > first : next.first < first)
        && count + next.count > 0;
  }

  /**
   * Returns the shortest range, in the direction of {@code other}, that has all the values of both,
   * or null if its count or increment would overflow.
   */
  public @Nullable Range computeCover(Range other) {
    LongSummaryStatistics ends =
        LongStream.of(first, getLast(), other.first, other.getLast()).summaryStatistics();
    BigInteger step =
        BigInteger.valueOf(first)
            .subtract(BigInteger.valueOf(other.first))
            .gcd(BigInteger.valueOf(increment))
            .gcd(BigInteger.valueOf(other.increment));
    BigInteger coverCount =
        BigInteger.valueOf(ends.getMax())
            .subtract(BigInteger.valueOf(ends.getMin()))
            .divide(step)
            .add(BigInteger.ONE);
    if (step.bitLength() >= Long.SIZE || coverCount.bitLength() >= Long.SIZE) {
      return null;
    }
    return other.increment > 0
        ? new Range(ends.getMin(), step.longValue(), coverCount.longValue())
        : new Range(ends.getMax(), -step.longValue(), coverCount.longValue());
  }

  /** Returns this range with {@code additionalCount} more values at its end. */
  public Range extend(long additionalCount) {
    return new Range(first, increment, count + additionalCount);
  }
}
