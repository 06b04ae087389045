package io.seqgate.sql.function;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Splits a {@code to_char} template into format codes and literal text. */
final class TemplateTokenizer {
  private TemplateTokenizer() {}

  /**
   * A format code or a literal character.
   *
   * @param code the format code in upper case, or empty for literal text
   * @param text the source text in the template
   */
  record Part(String code, String text) {
    boolean hasCode(String expectedCode) {
      return code.equals(expectedCode);
    }

    /**
     * Converts {@code word} to the letter case in which this code is written: MONTH, Month or
     * month.
     */
    String applyLetterCase(String word) {
      if (Character.isLowerCase(text.charAt(0))) {
        return TextOperations.toLowerCase(word);
      }
      return text.equals(code)
          ? TextOperations.toUpperCase(word)
          : TextOperations.capitalizeWords(word);
    }
  }

  /** At each offset, selects the longest of {@code codes} that matches case-insensitively. */
  static List<Part> splitTemplate(String template, Collection<String> codes) {
    ComplexityLimit.checkSearchCost(template.length(), 1024);
    List<Part> parts = new ArrayList<>();
    boolean inQuotes = false;
    for (int offset = 0; offset < template.length(); ) {
      String code = inQuotes ? "" : findLongestCode(template, offset, codes);
      if (template.charAt(offset) == '"') {
        inQuotes = !inQuotes;
        offset++;
        continue;
      }
      boolean canEscape =
          inQuotes ? offset + 1 < template.length() : template.startsWith("\"", offset + 1);
      offset += template.charAt(offset) == '\\' && canEscape ? 1 : 0;
      int end = offset + Math.max(code.length(), 1);
      parts.add(new Part(code, template.substring(offset, end)));
      offset = end;
    }
    return parts;
  }

  private static String findLongestCode(String template, int offset, Collection<String> codes) {
    String longest = "";
    for (String code : codes) {
      if (code.length() > longest.length()
          && template.regionMatches(true, offset, code, 0, code.length())) {
        longest = code;
      }
    }
    return longest;
  }
}
