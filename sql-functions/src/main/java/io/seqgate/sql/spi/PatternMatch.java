package io.seqgate.sql.spi;

import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * The body of a routine that matches its first argument against the pattern in its second. It also
 * describes the possible matches, so that a scanner can look them up.
 *
 * @param predicate tests a text against a pattern
 * @param prefixExtractor returns the literal prefix of a pattern
 */
public record PatternMatch(
    BiPredicate<String, String> predicate, Function<String, PatternPrefix> prefixExtractor)
    implements Routine.Scalar {
  @Override
  public Object apply(RoutineCall call) {
    return predicate.test(call.getString(0), call.getString(1));
  }
}
