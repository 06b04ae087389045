package io.seqgate.sql.function;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.spi.PatternMatch;
import io.seqgate.sql.spi.PatternPrefix;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.RoutineCall;
import java.util.List;

/** LIKE, SIMILAR TO and regular expressions. */
final class PatternFunctions {
  private PatternFunctions() {}

  static void declareRoutines(RoutineListBuilder routines) {
    for (String type : List.of("text", "name", "bpchar")) {
      String operands = "(" + type + ", text) bool";
      addOperatorAndNegation(
          routines,
          "~~" + operands,
          new PatternMatch(LikePatterns::matchesPattern, LikePatterns::extractPrefix));
      addOperatorAndNegation(routines, "~~*" + operands, PatternFunctions::matchesIgnoringCase);
      addOperatorAndNegation(
          routines,
          "~" + operands,
          new PatternMatch(
              (text, pattern) -> RegexPatterns.createMatcher(text, pattern, "").find(),
              RegexPatterns::extractPrefix));
      addOperatorAndNegation(routines, "~*" + operands, call -> containsMatch(call, "i"));
    }
    routines.addScalar(
        "starts_with, ^@(text, text) bool",
        new PatternMatch(String::startsWith, pattern -> new PatternPrefix(pattern, false)));
    routines.addScalar(
        "like_escape(text, text) text",
        call -> LikePatterns.normalizeEscapes(call.getString(0), call.getString(1)));
    routines.addScalar(
        "similar_to_escape(text) text",
        call -> LikePatterns.convertSimilarToRegex(call.getString(0)));
    routines.addScalar(
        "similar_to_escape(text, text) text",
        call ->
            LikePatterns.convertSimilarToRegex(
                LikePatterns.normalizeEscapes(call.getString(0), call.getString(1))));
    routines.addScalar(
        "substring(text, text) text",
        call -> RegexPatterns.findFirstGroup(call.getString(0), call.getString(1)));
    for (String flagsParameter : List.of("", ", text")) {
      routines.addScalar(
          "regexp_like(text, text" + flagsParameter + ") bool",
          call -> containsMatch(call, getFlags(call, 2)));
      routines.addScalar(
          "regexp_match(text, text" + flagsParameter + ") _text",
          call ->
              RegexPatterns.findGroups(call.getString(0), call.getString(1), getFlags(call, 2)));
      routines.addScalar(
          "regexp_replace(text, text, text" + flagsParameter + ") text",
          call ->
              RegexPatterns.replaceMatches(
                  call.getString(0), call.getString(1), call.getString(2), getFlags(call, 3)));
    }
  }

  /** Declares an operator, and its negation, whose symbol has the prefix {@code !}. */
  private static void addOperatorAndNegation(
      RoutineListBuilder routines, String signature, Routine.Scalar body) {
    routines.addScalar(signature, body);
    routines.addScalar("!" + signature, call -> !(Boolean) requireNonNull(body.apply(call)));
  }

  private static boolean matchesIgnoringCase(RoutineCall call) {
    return LikePatterns.matchesPattern(
        TextOperations.toLowerCase(call.getString(0)),
        TextOperations.toLowerCase(call.getString(1)));
  }

  private static boolean containsMatch(RoutineCall call, String flags) {
    return RegexPatterns.createMatcher(call.getString(0), call.getString(1), flags).find();
  }

  private static String getFlags(RoutineCall call, int index) {
    return call.getArgumentCount() > index ? call.getString(index) : "";
  }
}
