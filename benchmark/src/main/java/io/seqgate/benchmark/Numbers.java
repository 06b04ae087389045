package io.seqgate.benchmark;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Parses numbers from programs' output, and formats them for reports. */
final class Numbers {
  private Numbers() {}

  /** Returns the first group of each match of {@code regex}, and throws if there is no match. */
  static List<Double> findAll(String output, String regex) {
    List<Double> found =
        Pattern.compile(regex)
            .matcher(output)
            .results()
            .map(m -> Double.valueOf(m.group(1)))
            .toList();
    if (found.isEmpty()) {
      throw new IllegalStateException("expected " + regex + " in:\n" + output);
    }
    return found;
  }

  static double find(String output, String regex) {
    return findAll(output, regex).get(0);
  }

  /** Formats with three significant digits, since runs vary by more than a fourth digit. */
  static String formatRounded(double value) {
    return new DecimalFormat("#,##0.#####", DecimalFormatSymbols.getInstance(Locale.ROOT))
        .format(new BigDecimal(value, new MathContext(3)));
  }
}
