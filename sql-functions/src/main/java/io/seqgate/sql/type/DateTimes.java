package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;

/**
 * Converts date, time, timestamp and timestamptz values to and from {@link ZonedDateTime}, so that
 * one implementation serves all four types. Years range from 1 to 9999. {@link Instant#MAX} and
 * {@link Instant#MIN} represent the infinite timestamptz values, which can be formatted and
 * compared but not used in arithmetic.
 */
public final class DateTimes {
  private static final int MAX_YEAR = 9999;
  private static final LocalDate REFERENCE_DATE = LocalDate.of(2000, 1, 1);

  private DateTimes() {}

  /**
   * Converts a value of any of the four types. A timestamptz gets the session's time zone. The
   * other types get UTC, in which every day has 24 hours.
   */
  public static ZonedDateTime toZonedDateTime(Object value, TypeEnvironment environment) {
    return switch (value) {
      case Instant instant when isInfinite(instant) -> throw newOutOfRangeError();
      case Instant instant -> instant.atZone(environment.getTimeZone());
      case LocalDate date -> date.atStartOfDay(ZoneOffset.UTC);
      case LocalTime time -> time.atDate(REFERENCE_DATE).atZone(ZoneOffset.UTC);
      default -> ((LocalDateTime) value).atZone(ZoneOffset.UTC);
    };
  }

  /**
   * Converts {@code dateTime} to a value of {@code type}. The inverse of {@link #toZonedDateTime}.
   */
  public static Object fromZonedDateTime(Type type, ZonedDateTime dateTime) {
    if (type == Type.TIME) {
      return dateTime.toLocalTime();
    }
    if (dateTime.getYear() < 1 || dateTime.getYear() > MAX_YEAR) {
      throw newOutOfRangeError();
    }
    if (type == Type.DATE) {
      return dateTime.toLocalDate();
    }
    return type == Type.TIMESTAMP ? dateTime.toLocalDateTime() : dateTime.toInstant();
  }

  /**
   * Interprets a local time in {@code zone}. As in PostgreSQL, an ambiguous time at a daylight
   * saving transition resolves to the later instant.
   */
  public static ZonedDateTime resolveInZone(LocalDateTime local, ZoneId zone) {
    return local.atZone(zone).withLaterOffsetAtOverlap();
  }

  public static Instant ofEpochMicros(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }

  /** Returns the number of whole microseconds from {@code start} to {@code end}. */
  public static long computeMicrosBetween(Instant start, Instant end) {
    return (end.getEpochSecond() - start.getEpochSecond()) * 1_000_000
        + (end.getNano() - start.getNano()) / 1000;
  }

  static boolean isInfinite(Object value) {
    return value.equals(Instant.MAX) || value.equals(Instant.MIN);
  }

  public static SqlException newOutOfRangeError() {
    return new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "timestamp out of range");
  }
}
