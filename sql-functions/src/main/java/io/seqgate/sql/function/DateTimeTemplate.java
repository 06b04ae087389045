package io.seqgate.sql.function;

import static java.time.temporal.ChronoField.ALIGNED_WEEK_OF_MONTH;
import static java.time.temporal.ChronoField.ALIGNED_WEEK_OF_YEAR;
import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_WEEK;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MICRO_OF_SECOND;
import static java.time.temporal.ChronoField.MILLI_OF_SECOND;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.SECOND_OF_DAY;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;
import static java.time.temporal.IsoFields.QUARTER_OF_YEAR;
import static java.time.temporal.IsoFields.WEEK_BASED_YEAR;
import static java.time.temporal.IsoFields.WEEK_OF_WEEK_BASED_YEAR;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.JulianFields;
import java.time.temporal.TemporalField;
import java.time.temporal.WeekFields;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Implements {@code to_char} for dates and times, with English month and day names. */
final class DateTimeTemplate {
  private static final Map<String, CodeFormatter> FORMATTERS = new HashMap<>();

  private interface CodeFormatter {
    String formatField(ZonedDateTime dateTime, TemplateTokenizer.Part part, boolean fillMode);
  }

  static {
    for (int codeLength = 1; codeLength <= 4; codeLength++) {
      addTrailingDigitsCode("YYYY".substring(0, codeLength), YEAR);
      addTrailingDigitsCode("IYYY".substring(0, codeLength), WEEK_BASED_YEAR);
    }
    for (int codeLength = 1; codeLength <= 6; codeLength++) {
      int digitCount = codeLength;
      FORMATTERS.put(
          "FF" + digitCount,
          (dateTime, _, _) -> padWithZeros(dateTime.getNano(), 9, false).substring(0, digitCount));
    }
    addNumberCode("Q", 1, QUARTER_OF_YEAR);
    addNumberCode("MM", 2, MONTH_OF_YEAR);
    addNumberCode("WW", 2, ALIGNED_WEEK_OF_YEAR);
    addNumberCode("IW", 2, WEEK_OF_WEEK_BASED_YEAR);
    addNumberCode("W", 1, ALIGNED_WEEK_OF_MONTH);
    addNumberCode("DDD", 3, DAY_OF_YEAR);
    addNumberCode("DD", 2, DAY_OF_MONTH);
    addNumberCode("D", 1, WeekFields.SUNDAY_START.dayOfWeek());
    addNumberCode("ID", 1, DAY_OF_WEEK);
    addNumberCode("J", 1, JulianFields.JULIAN_DAY);
    addNumberCode("HH24", 2, HOUR_OF_DAY);
    addNumberCode("HH12", 2, CLOCK_HOUR_OF_AMPM);
    addNumberCode("HH", 2, CLOCK_HOUR_OF_AMPM);
    addNumberCode("MI", 2, MINUTE_OF_HOUR);
    addNumberCode("SS", 2, SECOND_OF_MINUTE);
    addNumberCode("SSSS", 1, SECOND_OF_DAY);
    addNumberCode("SSSSS", 1, SECOND_OF_DAY);
    FORMATTERS.put("MS", (dateTime, _, _) -> padWithZeros(dateTime.get(MILLI_OF_SECOND), 3, false));
    FORMATTERS.put("US", (dateTime, _, _) -> padWithZeros(dateTime.get(MICRO_OF_SECOND), 6, false));
    FORMATTERS.put(
        "CC",
        (dateTime, _, fillMode) -> padWithZeros((dateTime.getYear() + 99) / 100, 2, fillMode));
    addWordCode("MONTH", 9, dateTime -> dateTime.getMonth().name());
    addWordCode("MON", 3, dateTime -> dateTime.getMonth().name().substring(0, 3));
    addWordCode(
        "RM",
        4,
        dateTime -> NumberTemplate.formatRoman(BigDecimal.valueOf(dateTime.getMonthValue())));
    addWordCode("DAY", 9, dateTime -> dateTime.getDayOfWeek().name());
    addWordCode("DY", 3, dateTime -> dateTime.getDayOfWeek().name().substring(0, 3));
    addWordCode("AM", 2, dateTime -> dateTime.getHour() < 12 ? "AM" : "PM");
    addWordCode("PM", 2, dateTime -> dateTime.getHour() < 12 ? "AM" : "PM");
    FORMATTERS.put(
        "TZ",
        (dateTime, part, _) ->
            dateTime.getZone().equals(ZoneOffset.UTC)
                ? ""
                : part.applyLetterCase(formatWithPattern("zzz", dateTime)));
    FORMATTERS.put("OF", (dateTime, _, _) -> formatWithPattern("xxx", dateTime).replace(":00", ""));
    FORMATTERS.put("TZH", (dateTime, _, _) -> formatWithPattern("xxx", dateTime).substring(0, 3));
    FORMATTERS.put("TZM", (dateTime, _, _) -> formatWithPattern("xxx", dateTime).substring(4));
    // FM modifies the next code, and TH modifies the previous one. Neither is a field itself.
    FORMATTERS.put("FM", (_, _, _) -> "");
    FORMATTERS.put("TH", (_, _, _) -> "");
  }

  private DateTimeTemplate() {}

  static String formatDateTime(ZonedDateTime dateTime, String template) {
    StringBuilder output = new StringBuilder();
    boolean fillMode = false;
    String previousField = "";
    for (TemplateTokenizer.Part part :
        TemplateTokenizer.splitTemplate(template, FORMATTERS.keySet())) {
      CodeFormatter formatter = FORMATTERS.get(part.code());
      String text =
          formatter == null ? part.text() : formatter.formatField(dateTime, part, fillMode);
      output.append(part.hasCode("TH") ? getOrdinalSuffix(previousField, part) : text);
      previousField = formatter == null ? "" : text;
      fillMode = part.hasCode("FM");
    }
    return output.toString();
  }

  private static String getOrdinalSuffix(String field, TemplateTokenizer.Part part) {
    if (field.isEmpty() || !Character.isDigit(field.charAt(0))) {
      return part.text();
    }
    int number = Integer.parseInt(field);
    int suffixIndex = number % 100 / 10 == 1 || number % 10 > 3 ? 0 : number % 10;
    return part.applyLetterCase("thstndrd".substring(2 * suffixIndex, 2 * suffixIndex + 2));
  }

  private static void addNumberCode(String code, int width, TemporalField field) {
    FORMATTERS.put(
        code, (dateTime, _, fillMode) -> padWithZeros(dateTime.getLong(field), width, fillMode));
  }

  private static void addTrailingDigitsCode(String code, TemporalField field) {
    long modulus = (long) Math.pow(10, code.length());
    FORMATTERS.put(
        code,
        (dateTime, _, fillMode) ->
            padWithZeros(dateTime.getLong(field) % modulus, code.length(), fillMode));
  }

  private static void addWordCode(
      String code, int width, Function<ZonedDateTime, String> wordFunction) {
    FORMATTERS.put(
        code,
        (dateTime, part, fillMode) ->
            TextOperations.padToLength(
                part.applyLetterCase(wordFunction.apply(dateTime)),
                width,
                fillMode ? "" : " ",
                false));
  }

  private static String padWithZeros(long number, int width, boolean fillMode) {
    String digits = Long.toString(number);
    return fillMode ? digits : "0".repeat(Math.max(width - digits.length(), 0)) + digits;
  }

  private static String formatWithPattern(String pattern, ZonedDateTime dateTime) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(dateTime);
  }
}
