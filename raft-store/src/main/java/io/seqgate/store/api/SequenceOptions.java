package io.seqgate.store.api;

/**
 * The declared options of a sequence. Callers validate user input before they construct one.
 *
 * @param bitWidth the width of the data type: 16, 32 or 64
 * @param blockSize the number of values to reserve at a time, or {@link #DEFAULT_BLOCK_SIZE}
 * @param ordered true if only the leader holds a block; false if each node holds its own
 */
public record SequenceOptions(
    int bitWidth,
    long start,
    long increment,
    long minValue,
    long maxValue,
    boolean cycle,
    long blockSize,
    boolean ordered) {

  /**
   * Selects {@link StoreSetting#BLOCK_SIZE} as the minimum size, and larger blocks at a high
   * allocation rate.
   */
  public static final long DEFAULT_BLOCK_SIZE = 0;

  /** The options of a counter, which issues 1, 2, 3 and so on without gaps. */
  public static final SequenceOptions COUNTER =
      new SequenceOptions(64, 1, 1, 1, Long.MAX_VALUE, false, 1, true);

  public SequenceOptions {
    boolean validBitWidth = bitWidth == 16 || bitWidth == 32 || bitWidth == 64;
    if (!validBitWidth || increment == 0 || minValue >= maxValue || blockSize < 0) {
      throw new IllegalArgumentException(
          ("invalid sequence options: bitWidth (%d) must be 16, 32 or 64, increment (%d) must not"
                  + " be 0, minValue (%d) must be less than maxValue (%d), and blockSize (%d) must not"
                  + " be negative")
              .formatted(bitWidth, increment, minValue, maxValue, blockSize));
    }
  }

  public boolean isAscending() {
    return increment > 0;
  }

  /** Returns the bound that the sequence moves towards. */
  public long getEndBound() {
    return isAscending() ? maxValue : minValue;
  }

  /** Returns the bound that the sequence moves away from, and at which a cycle restarts. */
  public long getStartBound() {
    return isAscending() ? minValue : maxValue;
  }

  public boolean contains(long value) {
    return value >= minValue && value <= maxValue;
  }
}
