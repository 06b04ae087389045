package io.seqgate.store.api;

import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The state of a sequence, as PostgreSQL defines it, and all arithmetic on that state.
 *
 * @param lastValue the last value reserved if {@code called}, otherwise the next value
 * @param called PostgreSQL's {@code is_called}
 * @param incarnation the scope within which values are unique and receipts are valid
 */
public record SequenceState(
    SequenceOptions options, long lastValue, boolean called, long incarnation) {
  public SequenceState {
    if (!options.contains(lastValue)) {
      throw new IllegalArgumentException(
          "lastValue (%d) must be between minValue (%d) and maxValue (%d)"
              .formatted(lastValue, options.minValue(), options.maxValue()));
    }
  }

  /** Returns the state of a new sequence, whose first value is the start value. */
  public static SequenceState of(SequenceOptions options) {
    return new SequenceState(options, options.start(), false, 1);
  }

  /** Returns the number of values before the end bound, capped at {@link Long#MAX_VALUE}. */
  public long getRemainingCount() {
    long stepCount = countStepsTo(options.getEndBound());
    return stepCount < 0 || stepCount == Long.MAX_VALUE
        ? Long.MAX_VALUE
        : called ? stepCount : stepCount + 1;
  }

  /**
   * Returns the next {@code maxCount} values, or as many as remain, or null if fewer than {@code
   * minCount} remain. A cycling sequence restarts only once it is exhausted, so a range never wraps
   * around.
   */
  public @Nullable Range computeNextRange(long minCount, long maxCount) {
    long remainingCount = getRemainingCount();
    if (remainingCount == 0 && options.cycle()) {
      return withPosition(options.getStartBound(), false).computeNextRange(minCount, maxCount);
    }
    if (remainingCount < minCount) {
      return null;
    }
    long first = called ? lastValue + options.increment() : lastValue;
    return new Range(first, options.increment(), Math.min(maxCount, remainingCount));
  }

  /** Returns the state after {@code range} is allocated. */
  public SequenceState withAllocated(Range range) {
    return withPosition(range.getLast(), true);
  }

  /** Returns the state at another position in the same incarnation. */
  public SequenceState withPosition(long value, boolean isCalled) {
    return new SequenceState(options, value, isCalled, incarnation);
  }

  /** Returns the state at another position in the next incarnation. */
  public SequenceState withNewIncarnation(
      SequenceOptions newOptions, long value, boolean isCalled) {
    return new SequenceState(newOptions, value, isCalled, incarnation + 1);
  }

  /**
   * Returns the same position with {@code newOptions}. Reversing the direction starts a new
   * incarnation.
   */
  public SequenceState withOptions(SequenceOptions newOptions) {
    return newOptions.isAscending() == options.isAscending()
        ? new SequenceState(newOptions, lastValue, called, incarnation)
        : withNewIncarnation(newOptions, lastValue, called);
  }

  /**
   * Returns the state whose next value is the first step of this sequence past {@code value}, or
   * null if {@code value} is beyond the end bound. Never moves the sequence backwards.
   */
  public @Nullable SequenceState advancePast(long value) {
    if (options.isAscending() ? value < lastValue : value > lastValue) {
      return this;
    }
    return options.contains(value)
        ? withPosition(lastValue + countStepsTo(value) * options.increment(), true)
        : null;
  }

  /**
   * Returns the values of {@code range} that are behind this position, or null if all are ahead of
   * it. The range may have any increment, in either direction.
   */
  public @Nullable Range retainPassedValues(Range range) {
    boolean isFirstPassed = hasPassed(range.first());
    if (isFirstPassed == hasPassed(range.getLast())) {
      return isFirstPassed ? range : null;
    }
    // The values are monotonic, so the position splits them once. It lies between the indexes low
    // and high.
    long low = 0;
    long high = range.count() - 1;
    while (high - low > 1) {
      long middle = (low + high) >>> 1;
      if (hasPassed(range.getValue(middle)) == isFirstPassed) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return isFirstPassed ? range.slice(0, high) : range.slice(high, range.count() - high);
  }

  private boolean hasPassed(long value) {
    return value == lastValue ? called : (value < lastValue) == options.isAscending();
  }

  /**
   * Returns the next value minus the increment. Before the first allocation it may not fit a long.
   */
  public BigInteger getCurrentValue() {
    return called ? BigInteger.valueOf(lastValue) : subtractIncrement(lastValue);
  }

  /** Returns the start value minus the increment. It may not fit a long. */
  public BigInteger getInitialValue() {
    return subtractIncrement(options.start());
  }

  /** Returns how much of the span between the two bounds is used, from 0 to 100. */
  public double getPercentUsed() {
    double usedSpan =
        toUnsignedDouble(computeDistance(options.getStartBound(), lastValue)) + (called ? 1 : 0);
    double totalSpan =
        toUnsignedDouble(computeDistance(options.getStartBound(), options.getEndBound())) + 1;
    return getRemainingCount() == 0 ? 100 : 100 * (usedSpan / totalSpan);
  }

  private BigInteger subtractIncrement(long value) {
    return BigInteger.valueOf(value).subtract(BigInteger.valueOf(options.increment()));
  }

  /**
   * Returns the unsigned number of whole increments from {@code lastValue} forward to {@code
   * value}.
   */
  private long countStepsTo(long value) {
    // Negating Long.MIN_VALUE leaves it unchanged, which is the correct 2^63 when read as
    // unsigned.
    long step = options.isAscending() ? options.increment() : -options.increment();
    return Long.divideUnsigned(computeDistance(lastValue, value), step);
  }

  /** Returns an unsigned distance, because two longs can differ by more than Long.MAX_VALUE. */
  private long computeDistance(long from, long to) {
    return options.isAscending() ? to - from : from - to;
  }

  private static double toUnsignedDouble(long value) {
    return value >= 0 ? (double) value : 0x1p64 + (double) value;
  }
}
