package io.seqgate.sql.type;

import static java.util.Objects.requireNonNullElseGet;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/**
 * The codec of the date and time types. The text format is ISO 8601. The binary format is the
 * number of days (for date) or microseconds since 2000-01-01 00:00 UTC.
 */
enum DateTimeCodec implements TypeCodec {
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ;

  private static final Instant YEAR_2000 = Instant.parse("2000-01-01T00:00:00Z");
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?:(?P<year>\\d{4})(?:[-/](?P<month>\\d\\d?)[-/](?P<day>\\d\\d?)|(?P<packed>\\d{4}))["
              + " T]*)?"
              + "(?:(?P<hour>\\d\\d?):(?P<minute>\\d\\d?)(?::(?P<second>\\d\\d?(?:\\.\\d{0,20})?))?)?"
              + " *(?P<zone>[-+A-Za-z]\\S*)?");
  private static final DateTimeFormatter TIME_FORMATTER =
      new DateTimeFormatterBuilder()
          .appendPattern("HH:mm:ss")
          .appendFraction(ChronoField.MICRO_OF_SECOND, 0, 6, true)
          .toFormatter(Locale.ROOT);
  private static final DateTimeFormatter OFFSET_FORMATTER =
      new DateTimeFormatterBuilder().appendOffset("+HH:mm:ss", "+00").toFormatter(Locale.ROOT);

  @Override
  public Object parseText(Type type, String text, TypeEnvironment environment) {
    String normalizedText = text.strip().toLowerCase(Locale.ROOT);
    if (this == TIMESTAMPTZ
        && (normalizedText.equals("infinity") || normalizedText.equals("-infinity"))) {
      return normalizedText.equals("infinity") ? Instant.MAX : Instant.MIN;
    }
    ZonedDateTime dateTime =
        switch (normalizedText) {
          case "epoch" -> Instant.EPOCH.atZone(ZoneOffset.UTC);
          case "now" -> DateTimes.toZonedDateTime(environment.getTransactionStart(), environment);
          case "today" -> getStartOfToday(environment);
          case "tomorrow" -> getStartOfToday(environment).plusDays(1);
          case "yesterday" -> getStartOfToday(environment).minusDays(1);
          default -> parseFields(type, text, environment);
        };
    return DateTimes.fromZonedDateTime(type, dateTime);
  }

  private static ZonedDateTime getStartOfToday(TypeEnvironment environment) {
    return DateTimes.toZonedDateTime(environment.getTransactionStart(), environment)
        .truncatedTo(ChronoUnit.DAYS);
  }

  private ZonedDateTime parseFields(Type type, String text, TypeEnvironment environment) {
    Matcher fields = SYNTAX.matcher(text.strip());
    if (!fields.matches() || fields.group(this == TIME ? "hour" : "year") == null) {
      throw TypeCodec.newInvalidTextError(type, text);
    }
    // Only timestamptz uses the zone, but it must be valid for every type.
    ZoneId zone =
        fields.group("zone") == null ? null : TimeZones.parseLiteralSuffix(fields.group("zone"));
    try {
      LocalDate date = this == TIME ? LocalDate.EPOCH : parseDate(fields);
      LocalDateTime local =
          date.atTime(LocalTime.of(parseIntGroup(fields, "hour"), parseIntGroup(fields, "minute")))
              .plus(parseSecondsAsMicros(fields), ChronoUnit.MICROS);
      return DateTimes.resolveInZone(
          local,
          this == TIMESTAMPTZ
              ? requireNonNullElseGet(zone, environment::getTimeZone)
              : ZoneOffset.UTC);
    } catch (DateTimeException _) {
      throw new SqlException(
          SqlState.DATETIME_FIELD_OVERFLOW, "date/time field value out of range: \"" + text + "\"");
    }
  }

  private static LocalDate parseDate(Matcher fields) {
    int monthAndDay = parseIntGroup(fields, "packed");
    return LocalDate.of(
        parseIntGroup(fields, "year"),
        parseIntGroup(fields, "month") + monthAndDay / 100,
        parseIntGroup(fields, "day") + monthAndDay % 100);
  }

  private static long parseSecondsAsMicros(Matcher fields) {
    String digits = fields.group("second");
    BigDecimal seconds = digits == null ? BigDecimal.ZERO : new BigDecimal(digits);
    if (seconds.intValue() > 60) {
      throw new DateTimeException("seconds must be at most 60, but is " + seconds);
    }
    return seconds.movePointRight(6).setScale(0, RoundingMode.HALF_EVEN).longValue();
  }

  private static int parseIntGroup(Matcher fields, String groupName) {
    return fields.group(groupName) == null ? 0 : Integer.parseInt(fields.group(groupName));
  }

  @Override
  public String formatText(Type type, Object value, TypeEnvironment environment) {
    if (DateTimes.isInfinite(value)) {
      return value.equals(Instant.MAX) ? "infinity" : "-infinity";
    }
    ZonedDateTime dateTime = DateTimes.toZonedDateTime(value, environment);
    return switch (this) {
      case DATE -> dateTime.toLocalDate().toString();
      case TIME -> TIME_FORMATTER.format(dateTime);
      case TIMESTAMP -> dateTime.toLocalDate() + " " + TIME_FORMATTER.format(dateTime);
      case TIMESTAMPTZ ->
          dateTime.toLocalDate()
              + " "
              + TIME_FORMATTER.format(dateTime)
              + OFFSET_FORMATTER.format(dateTime);
    };
  }

  @Override
  public Object decodeBinary(Type type, ByteBuffer input, TypeEnvironment environment) {
    long amount = this == DATE ? input.getInt() : input.getLong();
    if (this == TIMESTAMPTZ && (amount == Long.MAX_VALUE || amount == Long.MIN_VALUE)) {
      return amount > 0 ? Instant.MAX : Instant.MIN;
    }
    Instant instant = YEAR_2000.plus(amount, this == DATE ? ChronoUnit.DAYS : ChronoUnit.MICROS);
    return DateTimes.fromZonedDateTime(type, instant.atZone(ZoneOffset.UTC));
  }

  @Override
  public byte[] encodeBinary(Type type, Object value, TypeEnvironment environment) {
    ByteBuffer output = ByteBuffer.allocate(type.getLength());
    if (DateTimes.isInfinite(value)) {
      return output.putLong(value.equals(Instant.MAX) ? Long.MAX_VALUE : Long.MIN_VALUE).array();
    }
    long micros =
        DateTimes.computeMicrosBetween(
            YEAR_2000, DateTimes.toZonedDateTime(value, environment).toInstant());
    return (this == DATE
            ? output.putInt((int) (micros / Interval.MICROS_PER_DAY))
            : output.putLong(micros))
        .array();
  }
}
