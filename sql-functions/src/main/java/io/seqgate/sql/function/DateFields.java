package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.CalendarUnit;
import io.seqgate.sql.type.DateTimes;
import io.seqgate.sql.type.Interval;
import io.seqgate.sql.type.Type;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;

/** Implements {@code extract} and {@code date_trunc}. */
final class DateFields {
  private DateFields() {}

  static BigDecimal extractField(Type type, String field, ZonedDateTime dateTime) {
    long epochMicros = DateTimes.computeMicrosBetween(Instant.EPOCH, dateTime.toInstant());
    return switch (TextOperations.toLowerCase(field)) {
      case "epoch" ->
          type == Type.DATE
              ? BigDecimal.valueOf(dateTime.toEpochSecond())
              : BigDecimal.valueOf(epochMicros, 6);
      case "dow" -> BigDecimal.valueOf(dateTime.get(ChronoField.DAY_OF_WEEK) % 7);
      case "isodow" -> BigDecimal.valueOf(dateTime.get(ChronoField.DAY_OF_WEEK));
      case "doy" -> BigDecimal.valueOf(dateTime.getDayOfYear());
      case "isoyear" -> BigDecimal.valueOf(dateTime.get(IsoFields.WEEK_BASED_YEAR));
      case "timezone" -> BigDecimal.valueOf(dateTime.getOffset().getTotalSeconds());
      default -> extractField(parseUnit(type, field), dateTime);
    };
  }

  private static BigDecimal extractField(CalendarUnit unit, ZonedDateTime dateTime) {
    return switch (unit) {
      case MICROSECOND, MILLISECOND, SECOND, MINUTE, HOUR ->
          extractField(unit, Interval.ofMicros(dateTime.getLong(ChronoField.MICRO_OF_DAY)));
      case DAY -> BigDecimal.valueOf(dateTime.getDayOfMonth());
      case WEEK -> BigDecimal.valueOf(dateTime.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR));
      case MONTH -> BigDecimal.valueOf(dateTime.getMonthValue());
      case QUARTER -> BigDecimal.valueOf(dateTime.get(IsoFields.QUARTER_OF_YEAR));
      case YEAR -> BigDecimal.valueOf(dateTime.getYear());
      case DECADE -> BigDecimal.valueOf(dateTime.getYear() / 10);
      case CENTURY -> BigDecimal.valueOf((dateTime.getYear() + 99) / 100);
      case MILLENNIUM -> BigDecimal.valueOf((dateTime.getYear() + 999) / 1000);
    };
  }

  static BigDecimal extractField(String field, LocalTime time) {
    if (!field.equalsIgnoreCase("epoch")
        && parseUnit(Type.TIME, field).toInterval().micros() == 0) {
      throw SqlException.newUnsupportedError("unit \"" + field + "\" for type " + Type.TIME);
    }
    return extractField(field, Interval.ofMicros(time.getLong(ChronoField.MICRO_OF_DAY)));
  }

  static BigDecimal extractField(String field, Interval interval) {
    if (!field.equalsIgnoreCase("epoch")) {
      return extractField(parseUnit(Type.INTERVAL, field), interval);
    }
    // For the epoch field a year has 365.25 days, which is 5.25 days (453,600 seconds) more than
    // twelve months of 30 days.
    BigDecimal extraSeconds = BigDecimal.valueOf(interval.months() / 12 * 453_600L);
    return interval.toTotalMicros().movePointLeft(6).add(extraSeconds);
  }

  private static BigDecimal extractField(CalendarUnit unit, Interval interval) {
    long microsOfMinute = interval.micros() % 60_000_000;
    return switch (unit) {
      case MICROSECOND -> BigDecimal.valueOf(microsOfMinute);
      case MILLISECOND -> BigDecimal.valueOf(microsOfMinute, 3);
      case SECOND -> BigDecimal.valueOf(microsOfMinute, 6);
      case MINUTE -> BigDecimal.valueOf(interval.micros() / 60_000_000 % 60);
      case HOUR -> BigDecimal.valueOf(interval.micros() / unit.toInterval().micros());
      case DAY, WEEK -> BigDecimal.valueOf(interval.days() / unit.toInterval().days());
      case MONTH -> BigDecimal.valueOf(interval.months() % 12);
      case QUARTER ->
          BigDecimal.valueOf(interval.months() % 12 / 3 + (interval.months() < 0 ? -1 : 1));
      case YEAR, DECADE, CENTURY, MILLENNIUM ->
          BigDecimal.valueOf(interval.months() / unit.toInterval().months());
    };
  }

  static ZonedDateTime truncateToField(Type type, String field, ZonedDateTime dateTime) {
    LocalDate date = dateTime.toLocalDate();
    LocalDate startOfYear = date.withDayOfYear(1);
    int year = date.getYear();
    return switch (parseUnit(type, field)) {
      case MICROSECOND -> dateTime;
      case MILLISECOND -> dateTime.truncatedTo(ChronoUnit.MILLIS);
      case SECOND -> dateTime.truncatedTo(ChronoUnit.SECONDS);
      case MINUTE -> dateTime.truncatedTo(ChronoUnit.MINUTES);
      case HOUR -> dateTime.truncatedTo(ChronoUnit.HOURS);
      case DAY -> date.atStartOfDay(dateTime.getZone());
      case WEEK -> date.with(DayOfWeek.MONDAY).atStartOfDay(dateTime.getZone());
      case MONTH -> date.withDayOfMonth(1).atStartOfDay(dateTime.getZone());
      case QUARTER -> date.with(IsoFields.DAY_OF_QUARTER, 1).atStartOfDay(dateTime.getZone());
      case YEAR -> startOfYear.atStartOfDay(dateTime.getZone());
      case DECADE -> startOfYear.minusYears(year % 10).atStartOfDay(dateTime.getZone());
      case CENTURY -> startOfYear.minusYears((year - 1) % 100).atStartOfDay(dateTime.getZone());
      case MILLENNIUM -> startOfYear.minusYears((year - 1) % 1000).atStartOfDay(dateTime.getZone());
    };
  }

  private static CalendarUnit parseUnit(Type type, String field) {
    CalendarUnit unit = CalendarUnit.findByName(field);
    if (unit == null) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "unit \"" + field + "\" not recognized for type " + type);
    }
    return unit;
  }
}
