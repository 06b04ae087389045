package io.seqgate.gateway.backup;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A pattern {@code [schema.]name} for sequences, with the syntax of psql's {@code \ds}: {@code *}
 * matches any text and {@code ?} any character, and ASCII letters are folded to lower case. Text in
 * double quotes is literal. Without a schema it matches in every schema.
 */
final class NamePattern {
  /** Orders patterns from the least specific to the most specific. */
  static final Comparator<NamePattern> BY_SPECIFICITY =
      Comparator.<NamePattern, Part>comparing(pattern -> pattern.name, Part.BY_SPECIFICITY)
          .thenComparing(pattern -> pattern.schema, Part.BY_SPECIFICITY);

  /** The pattern for one identifier. */
  private record Part(Pattern regex, boolean isExact, int literalCount) {
    static final Part ANY = new Part(Pattern.compile(".*", Pattern.DOTALL), false, 0);
    static final Comparator<Part> BY_SPECIFICITY =
        Comparator.comparing(Part::isExact).thenComparingInt(Part::literalCount);

    boolean matches(String identifier) {
      return regex.matcher(identifier).matches();
    }
  }

  private final Part schema;
  private final Part name;

  private NamePattern(Part schema, Part name) {
    this.schema = schema;
    this.name = name;
  }

  /** Throws {@link IllegalArgumentException} if the syntax is invalid. */
  static NamePattern parse(String text) {
    if (text.chars().filter(c -> c == '"').count() % 2 != 0) {
      throw new IllegalArgumentException("a double quote is not closed");
    }
    // Splits at each dot that is followed by an even number of quotes, and so is outside them.
    String[] parts = text.split("\\.(?=[^\"]*+(?:\"[^\"]*+\"[^\"]*+)*+$)", -1);
    if (parts.length > 2 || List.of(parts).contains("")) {
      throw new IllegalArgumentException(
          "expected NAME or SCHEMA.NAME; put a name that contains a dot in double quotes");
    }
    return new NamePattern(
        parts.length == 2 ? parsePart(parts[0]) : Part.ANY, parsePart(parts[parts.length - 1]));
  }

  boolean matches(String schemaName, String sequenceName) {
    return name.matches(sequenceName) && schema.matches(schemaName);
  }

  private static Part parsePart(String text) {
    StringBuilder regex = new StringBuilder();
    boolean isQuoted = false;
    boolean isExact = true;
    int literalCount = 0;
    int previous = 0;
    for (int c : text.codePoints().toArray()) {
      // A quote that directly follows a closing quote reopens it, and stands for one quote.
      boolean isEscapedQuote = c == '"' && previous == '"' && !isQuoted;
      isQuoted ^= c == '"';
      if (!isQuoted && (c == '*' || c == '?')) {
        regex.append(c == '*' ? ".*" : ".");
        isExact = false;
      } else if (c != '"' || isEscapedQuote) {
        boolean isFolded = !isQuoted && c >= 'A' && c <= 'Z';
        regex.append("\\x{%x}".formatted(isFolded ? Character.toLowerCase(c) : c));
        literalCount++;
      }
      previous = c;
    }
    return new Part(Pattern.compile(regex.toString(), Pattern.DOTALL), isExact, literalCount);
  }
}
