package io.seqgate.sql.function;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.PatternPrefix;
import io.seqgate.sql.type.SizeLimits;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Regular expressions, implemented with re2j. Matching takes linear time, so backreferences and
 * lookahead are not supported.
 */
final class RegexPatterns {
  private static final int MAX_PATTERN_LENGTH = 2000;
  private static final int MAX_UNROLLED_LENGTH = 10_000;
  private static final String METACHARACTERS = "\\^$.|?*+()[]{}";
  private static final Pattern COUNTED_REPETITION =
      Pattern.compile("(\\)?)\\{(?:\\d*,)?(\\d{1,4}),?\\}");
  private static final Pattern CASE_INSENSITIVE_FLAG = Pattern.compile("\\(\\?[a-zA-Z]*i");
  private static final Pattern HEX_ESCAPE_OR_HIGH_RANGE =
      Pattern.compile("\\\\x\\{|-\\\\?[^\\x00-\\x{1C7F}]");
  private static final int MAX_CACHED_BYTES = 2 << 20;
  private static final Cache<CacheKey, Pattern> PATTERN_CACHE =
      Caffeine.newBuilder()
          .maximumWeight(MAX_CACHED_BYTES)
          .<CacheKey, Pattern>weigher((_, pattern) -> estimateBytes(pattern))
          .executor(Runnable::run)
          .build();

  private record CacheKey(String pattern, boolean ignoreCase) {}

  private RegexPatterns() {}

  static Matcher createMatcher(String text, String pattern, String flags) {
    if (!flags.chars().allMatch(flag -> flag == 'i' || flag == 'g')) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "invalid regular expression option: \"" + flags + "\"");
    }
    Pattern compiled =
        PATTERN_CACHE.get(
            new CacheKey(pattern, flags.contains("i")), RegexPatterns::compilePattern);
    ComplexityLimit.checkSearchCost(text.length(), 8L * compiled.programSize());
    return compiled.matcher(text);
  }

  /**
   * A pattern retains its instructions, and its matching machine. That has a thread for each
   * instruction at most, with the bounds of every group.
   */
  private static int estimateBytes(Pattern pattern) {
    return 1024 + pattern.programSize() * (128 + 8 * pattern.groupCount());
  }

  private static Pattern compilePattern(CacheKey key) {
    if (key.pattern.length() > MAX_PATTERN_LENGTH || exceedsUnrolledLength(key.pattern)) {
      throw newInvalidPatternError("regular expression is too complex");
    }
    if ((key.ignoreCase || CASE_INSENSITIVE_FLAG.matcher(key.pattern).find())
        && mayLoopInCaseFolding(key.pattern)) {
      throw newInvalidPatternError(
          "case-insensitive matching is not supported for some characters in the pattern");
    }
    try {
      return Pattern.compile(
          key.pattern, Pattern.DOTALL | (key.ignoreCase ? Pattern.CASE_INSENSITIVE : 0));
    } catch (PatternSyntaxException e) {
      throw newInvalidPatternError(e.getDescription());
    }
  }

  /**
   * Compilation unrolls counted repetitions, and the counts of nested groups multiply. The estimate
   * adds the count of each repeated atom and multiplies by the count of each repeated group.
   */
  private static boolean exceedsUnrolledLength(String pattern) {
    double length = pattern.length();
    double multiplier = 1;
    for (Matcher repetition = COUNTED_REPETITION.matcher(pattern); repetition.find(); ) {
      int count = Integer.parseInt(repetition.group(2));
      if (requireNonNull(repetition.group(1)).isEmpty()) {
        length += count;
      } else {
        multiplier *= Math.max(1, count);
      }
    }
    return length * multiplier > MAX_UNROLLED_LENGTH;
  }

  /**
   * Returns whether case-insensitive compilation of {@code pattern} might not terminate. re2j
   * iterates over the case variants of a letter until it returns to that letter. Some letters at or
   * above U+1C80 are not a case variant of any other letter, so for them the loop never ends. A
   * hexadecimal escape or a character range may include such a letter.
   */
  private static boolean mayLoopInCaseFolding(String pattern) {
    return HEX_ESCAPE_OR_HIGH_RANGE.matcher(pattern).find()
        || pattern
            .codePoints()
            .filter(c -> c >= 0x1C80 && Character.toUpperCase(c) != c)
            .anyMatch(c -> Character.toLowerCase(Character.toUpperCase(c)) != c);
  }

  private static SqlException newInvalidPatternError(String reason) {
    return new SqlException(
        SqlState.INVALID_REGULAR_EXPRESSION, "invalid regular expression: " + reason);
  }

  /**
   * Returns the literal prefix of an anchored pattern. Also handles the form {@code ^(orders)$},
   * which psql generates for an object name.
   */
  static PatternPrefix extractPrefix(String pattern) {
    if (!pattern.startsWith("^") || pattern.contains("|")) {
      return new PatternPrefix("", false);
    }
    boolean isParenthesized =
        pattern.startsWith("^(")
            && pattern.indexOf(')') == pattern.length() - 2
            && pattern.endsWith("$");
    StringBuilder prefix = new StringBuilder();
    int offset = isParenthesized ? 2 : 1;
    for (; offset < pattern.length(); offset++) {
      if (pattern.charAt(offset) == '\\'
          && offset + 1 < pattern.length()
          && isMetacharacter(pattern, offset + 1)) {
        offset++;
      } else if (isMetacharacter(pattern, offset)) {
        break;
      }
      prefix.append(pattern.charAt(offset));
    }
    boolean lastIsOptional =
        offset < pattern.length() && "?*{".indexOf(pattern.charAt(offset)) >= 0;
    return new PatternPrefix(
        lastIsOptional ? TextOperations.takeLeft(prefix.toString(), -1) : prefix.toString(),
        pattern.substring(offset).equals(isParenthesized ? ")$" : "$"));
  }

  private static boolean isMetacharacter(String pattern, int offset) {
    return METACHARACTERS.indexOf(pattern.charAt(offset)) >= 0;
  }

  /**
   * Returns the capture groups of the first match, the whole match if the pattern has no groups, or
   * null if there is no match.
   */
  static @Nullable List<@Nullable String> findGroups(String text, String pattern, String flags) {
    Matcher matcher = createMatcher(text, pattern, flags);
    if (!matcher.find()) {
      return null;
    }
    return IntStream.rangeClosed(Math.min(1, matcher.groupCount()), matcher.groupCount())
        .<@Nullable String>mapToObj(matcher::group)
        .toList();
  }

  static @Nullable String findFirstGroup(String text, String pattern) {
    List<@Nullable String> groups = findGroups(text, pattern, "");
    return groups == null ? null : groups.getFirst();
  }

  static String replaceMatches(String text, String pattern, String replacement, String flags) {
    Matcher matcher = createMatcher(text, pattern, flags);
    StringBuilder output = new StringBuilder();
    int copiedLength = 0;
    for (long matchCount = 1;
        (matchCount == 1 || flags.contains("g")) && matcher.find();
        matchCount++) {
      // Each search may scan the entire remaining text, so the total cost grows with the match
      // count.
      ComplexityLimit.checkSearchCost(matchCount, (long) text.length() + replacement.length());
      output.append(text, copiedLength, matcher.start());
      appendReplacement(replacement, matcher, output);
      copiedLength = matcher.end();
    }
    return output.append(text, copiedLength, text.length()).toString();
  }

  /**
   * Appends {@code replacement}, substituting a capture group for {@code \1} to {@code \9} and the
   * whole match for {@code \&}.
   */
  private static void appendReplacement(String replacement, Matcher match, StringBuilder output) {
    for (int i = 0; i < replacement.length(); i++) {
      char c = replacement.charAt(i);
      char next = c == '\\' && i + 1 < replacement.length() ? replacement.charAt(i + 1) : ' ';
      int group = "&123456789".indexOf(next);
      if (group < 0) {
        output.append(c);
      } else if (group <= match.groupCount() && match.group(group) != null) {
        output.append(match.group(group));
      }
      i += group >= 0 || next == '\\' ? 1 : 0;
      SizeLimits.checkTextLength(output.length());
    }
  }
}
