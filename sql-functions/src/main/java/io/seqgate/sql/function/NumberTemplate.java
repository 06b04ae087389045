package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/**
 * Implements {@code to_char} for numbers. Supports 9, 0, period, comma, D, G, S, MI, FM, RN, and
 * double-quoted text. An instance is used once, by one thread.
 */
final class NumberTemplate {
  private static final List<String> CODES =
      List.of(
          "FM", "MI", "RN", "PL", "SG", "PR", "TH", "EEEE", "9", "0", ".", ",", "D", "G", "S", "L",
          "V");
  private static final List<String> UNSUPPORTED_CODES =
      List.of("PL", "SG", "PR", "TH", "EEEE", "L", "V");
  private static final String[] ROMAN_NUMERALS = "M CM D CD C XC L XL X IX V IV I".split(" ", -1);
  private static final int[] ROMAN_NUMERAL_VALUES = {
    1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1
  };

  private final List<TemplateTokenizer.Part> parts;
  private final boolean fillMode;

  /** The 9 and 0 codes before the decimal point. */
  private final StringBuilder integerCodes = new StringBuilder();

  private final StringBuilder fractionCodes = new StringBuilder();
  private boolean hasDecimalPoint;

  private NumberTemplate(String template) {
    parts = TemplateTokenizer.splitTemplate(template, CODES);
    fillMode = hasCode("FM");
    for (TemplateTokenizer.Part part : parts) {
      if (UNSUPPORTED_CODES.contains(part.code())) {
        throw SqlException.newUnsupportedError("\"" + part.text() + "\" in a number format");
      } else if (part.hasCode("9") || part.hasCode("0")) {
        (hasDecimalPoint ? fractionCodes : integerCodes).append(part.code());
      } else if (part.hasCode(".") || part.hasCode("D")) {
        if (hasDecimalPoint) {
          throw new SqlException(SqlState.SYNTAX_ERROR, "multiple decimal points");
        }
        hasDecimalPoint = true;
      }
    }
  }

  static String formatNumber(BigDecimal value, String template) {
    return new NumberTemplate(template).formatNumber(value);
  }

  private boolean hasCode(String code) {
    return parts.stream().anyMatch(part -> part.hasCode(code));
  }

  private String formatNumber(BigDecimal value) {
    BigDecimal rounded = value.setScale(fractionCodes.length(), RoundingMode.HALF_UP);
    boolean negative = rounded.signum() < 0;
    String digits = formatDigits(rounded.abs());
    boolean hasTrailingSign = hasTrailingSign();
    String sign = hasCode("S") ? (negative ? "-" : "+") : negative ? "-" : fillMode ? "" : " ";
    String leadingSign = hasTrailingSign || hasCode("MI") ? "" : sign;
    String padding = fillMode ? "" : " ";
    StringBuilder output = new StringBuilder();
    boolean hasPrintedDigit = false;
    int digitIndex = 0;
    for (TemplateTokenizer.Part part : parts) {
      switch (part.code()) {
        case "9", "0", ".", "D" -> {
          char digit = digits.charAt(digitIndex++);
          if (digit != ' ') {
            output.append(hasPrintedDigit ? "" : leadingSign).append(digit);
            hasPrintedDigit = true;
          } else {
            output.append(padding);
          }
          output.append(hasTrailingSign && digitIndex == digits.length() ? sign : "");
        }
        case ",", "G" -> output.append(hasPrintedDigit ? "," : padding);
        case "MI" -> output.append(negative ? "-" : padding);
        case "RN" ->
            output.append(
                TextOperations.padToLength(
                    part.applyLetterCase(formatRoman(rounded)), 15, padding, true));
        case "FM", "S" -> {}
        default -> output.append(part.text());
      }
    }
    return output.toString();
  }

  private boolean hasTrailingSign() {
    List<String> codes =
        parts.stream()
            .map(TemplateTokenizer.Part::code)
            .filter(List.of("9", "0", "S")::contains)
            .toList();
    return codes.indexOf("S") > 0;
  }

  /**
   * Returns one character for each 9, 0 and decimal point of the template. A suppressed zero is a
   * space.
   */
  private String formatDigits(BigDecimal value) {
    String point = hasDecimalPoint ? "." : "";
    int digitCount = integerCodes.length() + fractionCodes.length();
    String unscaledDigits = value.signum() == 0 ? "" : value.unscaledValue().toString();
    if (unscaledDigits.length() > digitCount) {
      return "#".repeat(integerCodes.length()) + point + "#".repeat(fractionCodes.length());
    }
    char[] digits =
        ("0".repeat(digitCount - unscaledDigits.length()) + unscaledDigits).toCharArray();
    int lastPrintedIndex = digitCount - 1;
    int lastRequiredIndex = integerCodes.length() + fractionCodes.lastIndexOf("0");
    while (fillMode && lastPrintedIndex > lastRequiredIndex && digits[lastPrintedIndex] == '0') {
      digits[lastPrintedIndex--] = ' ';
    }
    // If no fractional digit is printed, the units digit is kept, so that zero is not blank.
    int suppressibleCount =
        integerCodes.length() - (lastPrintedIndex < integerCodes.length() ? 1 : 0);
    for (int i = 0;
        i < suppressibleCount && digits[i] == '0' && integerCodes.charAt(i) == '9';
        i++) {
      digits[i] = ' ';
    }
    return new StringBuilder().append(digits).insert(integerCodes.length(), point).toString();
  }

  static String formatRoman(BigDecimal value) {
    if (value.signum() <= 0 || value.compareTo(BigDecimal.valueOf(3999)) > 0) {
      return "#".repeat(15);
    }
    StringBuilder output = new StringBuilder();
    int remainingValue = value.intValue();
    for (int i = 0; i < ROMAN_NUMERALS.length; i++) {
      output.append(ROMAN_NUMERALS[i].repeat(remainingValue / ROMAN_NUMERAL_VALUES[i]));
      remainingValue %= ROMAN_NUMERAL_VALUES[i];
    }
    return output.toString();
  }
}
