package io.seqgate.sql.session;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The format codes of a Bind message, as a predicate that tells whether the value at an index is
 * binary. There are no codes (all text), one code for all values, or one for each value.
 */
record FormatCodes(List<Integer> codes) implements IntPredicate {
  static final FormatCodes TEXT = new FormatCodes(List.of());

  /**
   * Returns whether the number of codes is valid for {@code valueCount} values. Throws for an
   * unknown code, so that the statement fails before it has any effect.
   */
  boolean isValidFor(int valueCount) {
    for (int i = 0; i < Math.min(valueCount, codes.size()); i++) {
      int code = codes.get(i);
      if (code != 0 && code != 1) {
        throw new SqlException(
            SqlState.INVALID_PARAMETER_VALUE, "unsupported format code: " + code);
      }
    }
    return codes.size() <= 1 || codes.size() == valueCount;
  }

  @Override
  public boolean test(int index) {
    return !codes.isEmpty() && codes.get(codes.size() == 1 ? 0 : index) == 1;
  }
}
