package io.seqgate.client;

import java.math.BigInteger;

/** {@code count} reserved values, from {@code first} in steps of {@code increment}. */
record Range(long first, long increment, long count) {
  static final Range EMPTY = new Range(0, 0, 0);

  /**
   * Creates a range from the result of {@code reserve}. {@code last - first} can overflow a long.
   */
  static Range fromBounds(long first, long last, long count) {
    BigInteger span = BigInteger.valueOf(last).subtract(BigInteger.valueOf(first));
    long increment = count == 1 ? 0 : span.divide(BigInteger.valueOf(count - 1)).longValueExact();
    return new Range(first, increment, count);
  }

  /**
   * Returns the value at {@code index}. The product may overflow, but the true result fits in a
   * long, so two's-complement wraparound yields it.
   */
  long getValue(long index) {
    return first + index * increment;
  }
}
