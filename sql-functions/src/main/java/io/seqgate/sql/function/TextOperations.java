package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.SizeLimits;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** String operations with SQL semantics. Lengths count code points, and positions are 1-based. */
final class TextOperations {
  private TextOperations() {}

  static long countCharacters(String text) {
    return text.codePointCount(0, text.length());
  }

  static String concatText(String left, String right) {
    SizeLimits.checkTextLength((long) left.length() + right.length());
    return left.concat(right);
  }

  static String joinParts(String separator, List<String> parts) {
    long length = parts.stream().mapToLong(part -> (long) part.length() + separator.length()).sum();
    SizeLimits.checkTextLength(length - separator.length());
    return String.join(separator, parts);
  }

  static String repeatText(String text, long count) {
    SizeLimits.checkTextLength(text.length() * count);
    return text.repeat((int) Math.max(count, 0));
  }

  static String toLowerCase(String text) {
    return mapCodePoints(text, Character::toLowerCase);
  }

  static String toUpperCase(String text) {
    return mapCodePoints(text, Character::toUpperCase);
  }

  static String capitalizeWords(String text) {
    StringBuilder output = new StringBuilder();
    boolean inWord = false;
    for (int c : text.codePoints().toArray()) {
      output.appendCodePoint(inWord ? Character.toLowerCase(c) : Character.toUpperCase(c));
      inWord = Character.isLetterOrDigit(c);
    }
    return output.toString();
  }

  static String translateCharacters(
      String text, String sourceCharacters, String replacementCharacters) {
    ComplexityLimit.checkSearchCost(text.length(), sourceCharacters.length());
    int[] replacements = replacementCharacters.codePoints().toArray();
    return mapCodePoints(
        text,
        c -> {
          int index = (int) findPosition(sourceCharacters, Character.toString(c)) - 1;
          return index < 0 ? c : index < replacements.length ? replacements[index] : -1;
        });
  }

  /** Maps each code point. A code point that maps to a negative value is removed. */
  private static String mapCodePoints(String text, IntUnaryOperator mapping) {
    int[] mapped = text.codePoints().map(mapping).filter(c -> c >= 0).toArray();
    return new String(mapped, 0, mapped.length);
  }

  /**
   * Returns the first {@code count} characters, or all but the last {@code -count} if it is
   * negative.
   */
  static String takeLeft(String text, long count) {
    return text.substring(0, toCharOffset(text, count < 0 ? countCharacters(text) + count : count));
  }

  static String takeRight(String text, long count) {
    return text.substring(toCharOffset(text, count < 0 ? -count : countCharacters(text) - count));
  }

  static String takeSubstring(String text, long start) {
    return text.substring(toCharOffset(text, start - 1));
  }

  static String takeSubstring(String text, long start, long count) {
    if (count < 0) {
      throw new SqlException(SqlState.SUBSTRING_ERROR, "negative substring length not allowed");
    }
    return text.substring(toCharOffset(text, start - 1), toCharOffset(text, start - 1 + count));
  }

  private static int toCharOffset(String text, long codePointCount) {
    return text.offsetByCodePoints(0, Math.clamp(codePointCount, 0, (int) countCharacters(text)));
  }

  /** Returns the position of the first occurrence of {@code substring}, or 0 if there is none. */
  static long findPosition(String text, String substring) {
    ComplexityLimit.checkSearchCost(text.length(), substring.length());
    int index = text.indexOf(substring);
    return index < 0 ? 0 : text.codePointCount(0, index) + 1L;
  }

  /** Pads {@code text} to {@code length}. As in PostgreSQL, longer text is truncated. */
  static String padToLength(String text, long length, String fill, boolean onLeft) {
    String truncated = takeLeft(text, SizeLimits.checkTextLength(Math.max(length, 0)));
    long paddingLength = Math.max(length, 0) - countCharacters(truncated);
    if (fill.isEmpty() || paddingLength == 0) {
      return truncated;
    }
    String padding =
        fill.repeat((int) (paddingLength / countCharacters(fill)))
            + takeLeft(fill, paddingLength % countCharacters(fill));
    return onLeft ? padding + truncated : truncated + padding;
  }

  static String trimStart(String text, String characters) {
    ComplexityLimit.checkSearchCost(text.length(), characters.length());
    int start = 0;
    while (start < text.length() && characters.indexOf(text.codePointAt(start)) >= 0) {
      start = text.offsetByCodePoints(start, 1);
    }
    return text.substring(start);
  }

  static String trimEnd(String text, String characters) {
    return reverseText(trimStart(reverseText(text), characters));
  }

  static String reverseText(String text) {
    return new StringBuilder(text).reverse().toString();
  }

  /** Splits at each {@code separator}. An empty separator returns {@code text} as the only part. */
  static List<String> splitText(String text, String separator) {
    ComplexityLimit.checkSearchCost(text.length(), separator.length());
    List<String> parts = new ArrayList<>();
    int start = 0;
    for (int end; !separator.isEmpty() && (end = text.indexOf(separator, start)) >= 0; ) {
      parts.add(text.substring(start, end));
      SizeLimits.checkArrayLength(parts.size());
      start = end + separator.length();
    }
    parts.add(text.substring(start));
    return parts;
  }

  static String getSplitPart(String text, String separator, long position) {
    if (position == 0) {
      throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "field position must not be zero");
    }
    List<String> parts = splitText(text, separator);
    long index = position > 0 ? position - 1 : parts.size() + position;
    return index >= 0 && index < parts.size() ? parts.get((int) index) : "";
  }

  static String fromCodePoint(long codePoint) {
    if (codePoint <= 0
        || codePoint > Character.MAX_CODE_POINT
        || (codePoint >= 0xD800 && codePoint <= 0xDFFF)) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "requested character not valid for encoding: " + codePoint);
    }
    return Character.toString((int) codePoint);
  }
}
