package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.LargeOperations;

/**
 * Limits the running time of a function call. A call cannot be interrupted, so a function whose
 * cost is the product of two input sizes checks that product before it starts.
 */
final class ComplexityLimit {
  private static final long MAX_STEPS = 1 << 24;
  private static final long MAX_FAST_STEPS = 1 << 14;

  private ComplexityLimit() {}

  static void checkSearchCost(long textLength, long patternLength) {
    if (textLength * patternLength > MAX_STEPS) {
      throw new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "search is too large")
          .withDetail(
              "The input size (%d) multiplied by the pattern size (%d) exceeds the limit of %d steps."
                  .formatted(textLength, patternLength, MAX_STEPS));
    }
    if (textLength * patternLength > MAX_FAST_STEPS) {
      LargeOperations.reportSlowOperation();
    }
  }
}
