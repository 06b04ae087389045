package io.seqgate.sql.execution;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.RoutineCall;
import org.jspecify.annotations.Nullable;

/**
 * Applies LIMIT and OFFSET. Each run evaluates them once, before it reads any input.
 *
 * @param isOutermost whether this is the root of the plan, and so bounds {@link
 *     RoutineCall#getGuaranteedCallCount}
 */
public record Limit(RowSource input, LimitClause clause, boolean isOutermost) implements RowSource {
  @Override
  public RowIterator open(Frame frame) {
    RowIterator rows = input.open(frame);
    return new RowIterator() {
      private long rowsToSkip;

      // Includes the rows to skip. Negative until the clause has been evaluated.
      private long rowsToRead = -1;

      @Override
      public @Nullable Object @Nullable [] next() {
        if (rowsToRead < 0) {
          evaluateClause();
        }
        while (rowsToRead > 0) {
          if (isOutermost) {
            frame.rowsUntilLimit = rowsToRead;
          }
          @Nullable Object[] row = rows.next();
          rowsToRead--;
          if (row == null || rowsToSkip == 0) {
            return row;
          }
          rowsToSkip--;
        }
        return null;
      }

      private void evaluateClause() {
        rowsToSkip = clause.offset().evaluate(frame) instanceof Long offset ? offset : 0;
        long rowCount =
            clause.count().evaluate(frame) instanceof Long count ? count : Long.MAX_VALUE;
        if (rowsToSkip < 0) {
          throw new SqlException(
              SqlState.INVALID_ROW_COUNT_IN_RESULT_OFFSET_CLAUSE, "OFFSET must not be negative");
        }
        if (rowCount < 0) {
          throw new SqlException(
              SqlState.INVALID_ROW_COUNT_IN_LIMIT_CLAUSE, "LIMIT must not be negative");
        }
        rowsToRead = rowCount == 0 ? 0 : rowCount + Math.min(rowsToSkip, Long.MAX_VALUE - rowCount);
        frame.slots[clause.slot()] = rowsToRead;
      }
    };
  }
}
