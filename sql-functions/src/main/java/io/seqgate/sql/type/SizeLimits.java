package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;

/**
 * Limits on the size of a single value. Code that builds a value checks the length before it
 * allocates the value, or while the value grows.
 */
public final class SizeLimits {
  public static final int MAX_TEXT_LENGTH = 4 << 20;
  public static final int MAX_ARRAY_LENGTH = 1 << 20;

  private SizeLimits() {}

  public static int checkTextLength(long length) {
    checkLength(length, MAX_TEXT_LENGTH, "text", "characters");
    LargeOperations.reportText(length);
    return (int) length;
  }

  public static int checkArrayLength(long length) {
    checkLength(length, MAX_ARRAY_LENGTH, "array", "elements");
    LargeOperations.reportArray(length);
    return (int) length;
  }

  private static void checkLength(long length, int maxLength, String valueKind, String units) {
    if (length > maxLength) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          valueKind + " size exceeds the maximum allowed (" + maxLength + " " + units + ")");
    }
  }
}
