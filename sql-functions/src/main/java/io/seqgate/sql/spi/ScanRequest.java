package io.seqgate.sql.spi;

import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One scan of a relation, with the predicates that were pushed down to it. A scanner may ignore any
 * of them, because the engine filters every row again.
 */
public interface ScanRequest {
  QueryContext getContext();

  /**
   * Returns the only values of {@code column} that can match, none of them NULL, or null if any
   * value can.
   */
  @Nullable Set<Object> getAllowedValues(String column);

  /** Returns a prefix of every matching value of a text column. It is empty if none is known. */
  String getPrefix(String column);

  /** Returns a filter that accepts at least the matching values of a text column. */
  Predicate<String> getFilter(String column);

  /**
   * Returns whether the query reads {@code column}, so that the scanner can skip fetching an
   * expensive one.
   */
  boolean isColumnReferenced(String column);
}
