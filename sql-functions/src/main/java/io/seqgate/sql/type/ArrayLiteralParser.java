package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses an array literal such as {@code {a, "b c", NULL}} into the text of its elements. An
 * instance is used once, by one thread.
 */
final class ArrayLiteralParser {
  private final String text;
  private int offset;

  ArrayLiteralParser(String text) {
    this.text = text;
  }

  List<@Nullable String> parseElements() {
    List<@Nullable String> elements = new ArrayList<>();
    checkSyntax(consumeIfMatches('{'));
    if (!consumeIfMatches('}')) {
      do {
        if (consumeIfMatches('{')) {
          throw ArrayCodec.newMultidimensionalError();
        }
        elements.add(consumeIfMatches('"') ? parseQuotedElement() : parseUnquotedElement());
        SizeLimits.checkArrayLength(elements.size());
      } while (consumeIfMatches(','));
      checkSyntax(consumeIfMatches('}'));
    }
    checkSyntax(text.substring(offset).isBlank());
    return elements;
  }

  private String parseQuotedElement() {
    StringBuilder element = new StringBuilder();
    for (char c = readCharacter(); c != '"'; c = readCharacter()) {
      element.append(c == '\\' ? readCharacter() : c);
    }
    return element.toString();
  }

  /** Parses an unquoted element, without its trailing whitespace. Returns null for NULL. */
  private @Nullable String parseUnquotedElement() {
    StringBuilder element = new StringBuilder();
    int startOffset = offset;
    int trimmedLength = 0;
    for (char c = readCharacter(); c != ',' && c != '}'; c = readCharacter()) {
      checkSyntax(c != '"' && c != '{');
      element.append(c == '\\' ? readCharacter() : c);
      trimmedLength = Character.isWhitespace(c) ? trimmedLength : element.length();
    }
    offset--;
    checkSyntax(trimmedLength > 0);
    return text.substring(startOffset, offset).strip().equalsIgnoreCase("null")
        ? null
        : element.substring(0, trimmedLength);
  }

  /**
   * Skips whitespace, then consumes the next character if it is {@code expected}. Returns whether
   * it was.
   */
  private boolean consumeIfMatches(char expected) {
    char c = readCharacter();
    while (Character.isWhitespace(c)) {
      c = readCharacter();
    }
    offset -= c == expected ? 0 : 1;
    return c == expected;
  }

  private char readCharacter() {
    checkSyntax(offset < text.length());
    return text.charAt(offset++);
  }

  private void checkSyntax(boolean wellFormed) {
    if (!wellFormed) {
      throw new SqlException(
          SqlState.INVALID_TEXT_REPRESENTATION, "malformed array literal: \"" + text + "\"");
    }
  }
}
