package io.seqgate.sql.parser;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.function.Supplier;

/**
 * Limits the depth of one statement's AST, so that no recursive traversal of it overflows the
 * stack. Each operator in a chain such as {@code a || b || c} counts as one level, as does each
 * join and each set operation. A chain of AND or OR is stored as a flat list, so its length does
 * not count.
 *
 * <p>Confined to the thread that parses the statement.
 */
final class NestingDepthLimiter {
  static final int MAX_DEPTH = 250;

  private int depth;

  /** Calls {@code builder} with the current depth increased by {@code levelCount}. */
  <T> T buildNested(int levelCount, Supplier<T> builder) {
    depth += levelCount;
    if (depth > MAX_DEPTH) {
      throw newDepthLimitError();
    }
    T result = builder.get();
    depth -= levelCount;
    return result;
  }

  static SqlException newDepthLimitError() {
    return new SqlException(SqlState.STATEMENT_TOO_COMPLEX, "statement is nested too deeply")
        .withDetail(
            "The maximum nesting depth of expressions, joins and subqueries is " + MAX_DEPTH + ".");
  }
}
