package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.PatternPrefix;
import io.seqgate.sql.type.SizeLimits;

/**
 * LIKE patterns: {@code %} matches any text, {@code _} matches any character, and a backslash
 * escapes the next character.
 */
final class LikePatterns {
  private LikePatterns() {}

  /**
   * On a mismatch, backtracks only to the most recent {@code %}. That is sufficient because it can
   * match any text that an earlier {@code %} could have matched.
   */
  static boolean matchesPattern(String text, String pattern) {
    ComplexityLimit.checkSearchCost(text.length(), pattern.length());
    int textOffset = 0;
    int patternOffset = 0;
    int backtrackTextOffset = -1;
    int backtrackPatternOffset = -1;
    while (textOffset < text.length()) {
      int expected = patternOffset < pattern.length() ? pattern.charAt(patternOffset) : -1;
      if (expected == '%') {
        backtrackPatternOffset = ++patternOffset;
        backtrackTextOffset = textOffset;
      } else if (expected == '_') {
        patternOffset++;
        textOffset = text.offsetByCodePoints(textOffset, 1);
      } else if (text.charAt(textOffset)
          == (expected == '\\' ? getEscapedCharacter(pattern, ++patternOffset) : expected)) {
        patternOffset++;
        textOffset++;
      } else if (backtrackPatternOffset < 0) {
        return false;
      } else {
        patternOffset = backtrackPatternOffset;
        backtrackTextOffset = text.offsetByCodePoints(backtrackTextOffset, 1);
        textOffset = backtrackTextOffset;
      }
    }
    while (patternOffset < pattern.length() && pattern.charAt(patternOffset) == '%') {
      patternOffset++;
    }
    return patternOffset == pattern.length();
  }

  private static char getEscapedCharacter(String pattern, int offset) {
    if (offset == pattern.length()) {
      throw new SqlException(
          SqlState.INVALID_ESCAPE_SEQUENCE, "LIKE pattern must not end with escape character");
    }
    return pattern.charAt(offset);
  }

  static PatternPrefix extractPrefix(String pattern) {
    StringBuilder prefix = new StringBuilder();
    int patternOffset = 0;
    for (;
        patternOffset < pattern.length() && "%_".indexOf(pattern.charAt(patternOffset)) < 0;
        patternOffset++) {
      prefix.append(
          pattern.charAt(patternOffset) == '\\'
              ? getEscapedCharacter(pattern, ++patternOffset)
              : pattern.charAt(patternOffset));
    }
    return new PatternPrefix(prefix.toString(), patternOffset == pattern.length());
  }

  /**
   * Converts a SIMILAR TO pattern, which mixes LIKE wildcards with regular expression operators, to
   * a regular expression.
   */
  static String convertSimilarToRegex(String pattern) {
    StringBuilder regex = new StringBuilder("^(?:");
    boolean inBrackets = false;
    for (int patternOffset = 0; patternOffset < pattern.length(); patternOffset++) {
      char c = pattern.charAt(patternOffset);
      if (c == '\\') {
        regex.append(c).append(getEscapedCharacter(pattern, ++patternOffset));
      } else if (inBrackets) {
        regex.append(c);
        inBrackets = c != ']';
      } else {
        regex.append(
            switch (c) {
              case '%' -> ".*";
              case '_' -> ".";
              case '(' -> "(?:";
              case '.', '^', '$' -> "\\" + c;
              default -> String.valueOf(c);
            });
        inBrackets = c == '[';
      }
      SizeLimits.checkTextLength(regex.length());
    }
    return regex + ")$";
  }

  /** Rewrites a pattern that has an ESCAPE clause so that its escape character is the backslash. */
  static String normalizeEscapes(String pattern, String escape) {
    if (escape.codePointCount(0, escape.length()) > 1) {
      throw new SqlException(SqlState.INVALID_ESCAPE_SEQUENCE, "invalid escape string")
          .withHint("Escape string must be empty or one character.");
    }
    StringBuilder output = new StringBuilder();
    boolean afterEscape = false;
    for (int c : pattern.codePoints().toArray()) {
      boolean isEscape = !afterEscape && escape.indexOf(c) == 0;
      if (isEscape || (c == '\\' && !afterEscape)) {
        output.append('\\');
      }
      if (!isEscape) {
        output.appendCodePoint(c);
      }
      afterEscape = isEscape;
      SizeLimits.checkTextLength(output.length());
    }
    return output.toString();
  }
}
