package io.seqgate.sql.function;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.spi.PatternPrefix;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PatternsTest {
  private final Random random = new Random(1);

  @Test
  void likeMatchesSameTextAsEquivalentRegex() {
    for (int i = 0; i < 20_000; i++) {
      String pattern = generateRandomText("a", "b", "%", "_", "\\_");
      String text = generateRandomText("a", "b", "_", "😀");
      String regex = pattern.replace("%", ".*").replaceAll("(?<!\\\\)_", ".");
      assertThat(LikePatterns.matchesPattern(text, pattern))
          .as("%s LIKE %s", text, pattern)
          .isEqualTo(text.matches(regex));
      if (text.matches(regex)) {
        assertPrefixCoversMatch(LikePatterns.extractPrefix(pattern), text, pattern);
      }
    }
  }

  /** An index lookup with an incorrect prefix would silently omit rows. */
  @Test
  void extractRegexPrefixCoversEveryMatch() {
    int matchCount = 0;
    for (int i = 0; i < 20_000; i++) {
      String inner =
          generateRandomText("a", "b", "\\.", ".", "a*", "b?", "a{0,1}", "|", "(a)", "\\w", "[)]");
      String pattern = i % 2 == 0 ? "^(" + inner + ")$" : "^" + inner + (i % 3 == 0 ? "$" : "");
      String text = generateRandomText("a", "b", ".");
      if (RegexPatterns.createMatcher(text, pattern, "").find()) {
        assertPrefixCoversMatch(RegexPatterns.extractPrefix(pattern), text, pattern);
        matchCount++;
      }
    }
    assertThat(matchCount).isGreaterThan(1000);
  }

  @Test
  void extractPrefixFromPsqlPatternReturnsLiteralText() {
    assertThat(RegexPatterns.extractPrefix("^(tenant-a/in\\.v)$"))
        .isEqualTo(new PatternPrefix("tenant-a/in.v", true));
    assertThat(RegexPatterns.extractPrefix("^(ord.*)$")).isEqualTo(new PatternPrefix("ord", false));
    assertThat(LikePatterns.extractPrefix("my\\_ord%"))
        .isEqualTo(new PatternPrefix("my_ord", false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"((a{1000}){1000}){1000}", "(?i)\u1c80", "(?i)[\\x{1000}-\\x{2000}]", "(?i)[a-龥]"})
  void compileNonTerminatingPatternThrows(String pattern) {
    assertThatExceptionOfType(SqlException.class)
        .isThrownBy(() -> RegexPatterns.createMatcher("a", pattern, ""))
        .withMessageStartingWith("invalid regular expression");
  }

  @Test
  void caseInsensitiveMatchFoldsNonAsciiLetters() {
    assertThat(RegexPatterns.createMatcher("ĐẶT 注文", "đặt 注文", "i").matches()).isTrue();
  }

  @Test
  void likeAboveComplexityLimitThrows() {
    String text = "a".repeat(1_000_000);
    assertThatExceptionOfType(SqlException.class)
        .isThrownBy(() -> LikePatterns.matchesPattern(text, "%" + "a".repeat(10_000) + "b"))
        .withMessage("search is too large");
  }

  private static void assertPrefixCoversMatch(PatternPrefix prefix, String match, String pattern) {
    assertThat(prefix.isExact() ? match.equals(prefix.text()) : match.startsWith(prefix.text()))
        .as("%s matches %s, whose prefix is %s", match, pattern, prefix)
        .isTrue();
  }

  private String generateRandomText(String... fragments) {
    return random
        .ints(random.nextInt(5), 0, fragments.length)
        .mapToObj(i -> fragments[i])
        .collect(Collectors.joining());
  }
}
