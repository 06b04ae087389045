package io.seqgate.sql.setting;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses a list of identifiers from a string, such as a search path or the argument of {@code
 * nextval}.
 */
public final class IdentifierListParser {
  private static final String WHITESPACE = " \t\n\r\f\013";

  private IdentifierListParser() {}

  /**
   * Splits {@code text} at each {@code separator} outside quotes. Unquoted identifiers are folded
   * to lower case, and whitespace around an identifier is ignored. Returns null if the syntax is
   * invalid.
   */
  public static @Nullable List<String> split(String text, char separator) {
    List<String> names = new ArrayList<>();
    int index = skipWhitespace(text, 0);
    if (index == text.length()) {
      return names;
    }
    while (true) {
      StringBuilder name = new StringBuilder();
      index =
          text.startsWith("\"", index)
              ? readQuoted(text, index, name)
              : readUnquoted(text, index, separator, name);
      if (index < 0) {
        return null;
      }
      names.add(name.toString());
      index = skipWhitespace(text, index);
      if (index == text.length()) {
        return names;
      }
      if (text.charAt(index) != separator) {
        return null;
      }
      index = skipWhitespace(text, index + 1);
    }
  }

  /**
   * Appends a quoted identifier to {@code name}. Returns the index after it, or -1 if the closing
   * quote is missing.
   */
  private static int readQuoted(String text, int quoteIndex, StringBuilder name) {
    for (int index = quoteIndex + 1; index < text.length(); index++) {
      if (text.charAt(index) == '"' && !text.startsWith("\"", ++index)) {
        return index;
      }
      name.append(text.charAt(index));
    }
    return -1;
  }

  /**
   * Appends an unquoted identifier to {@code name}. Returns the index after it, or -1 if it is
   * empty.
   */
  private static int readUnquoted(String text, int startIndex, char separator, StringBuilder name) {
    int index = startIndex;
    for (;
        index < text.length() && text.charAt(index) != separator && !isWhitespace(text, index);
        index++) {
      char c = text.charAt(index);
      // PostgreSQL folds ASCII letters only.
      name.append(c < 0x80 ? Character.toLowerCase(c) : c);
    }
    return index == startIndex ? -1 : index;
  }

  private static int skipWhitespace(String text, int startIndex) {
    int index = startIndex;
    while (index < text.length() && isWhitespace(text, index)) {
      index++;
    }
    return index;
  }

  private static boolean isWhitespace(String text, int index) {
    return WHITESPACE.indexOf(text.charAt(index)) >= 0;
  }
}
