package io.seqgate.sql.function;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.DateTimes;
import io.seqgate.sql.type.Interval;
import io.seqgate.sql.type.Numbers;
import io.seqgate.sql.type.TimeZones;
import io.seqgate.sql.type.Type;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;

/** Operators and functions on dates, times and intervals. */
final class DateTimeFunctions {
  private DateTimeFunctions() {}

  static void declareRoutines(RoutineListBuilder routines) {
    addDateTimeRoutine(
        routines,
        "now, transaction_timestamp() timestamptz",
        DateTimeFunctions::getTransactionStart);
    addDateTimeRoutine(routines, "current_date() date", DateTimeFunctions::getTransactionStart);
    addDateTimeRoutine(routines, "localtime() time", DateTimeFunctions::getTransactionStart);
    addDateTimeRoutine(
        routines, "localtimestamp() timestamp", DateTimeFunctions::getTransactionStart);
    routines.addNonBlocking(
        "clock_timestamp() timestamptz volatile",
        _ -> Instant.now().truncatedTo(ChronoUnit.MICROS));
    addDateTimeRoutine(
        routines,
        "to_timestamp(float8) timestamptz",
        call ->
            toZonedDateTime(call, Instant.EPOCH).plus(getSecondsAsMicros(call), ChronoUnit.MICROS));
    addDateTimeRoutine(
        routines,
        "make_date(year int4, month int4, day int4) date",
        call -> toZonedDateTime(call, makeDate(call)));
    addDateTimeRoutine(
        routines,
        "timezone(text, timestamptz) timestamp",
        call -> getDateTime(call, 1).withZoneSameInstant(getTimeZone(call)));
    addDateTimeRoutine(
        routines,
        "timezone(text, timestamp) timestamptz",
        call -> DateTimes.resolveInZone((LocalDateTime) call.getValue(1), getTimeZone(call)));

    addDateTimeRoutine(
        routines, "+(date, int4) date", call -> getDateTime(call, 0).plusDays(call.getLong(1)));
    addDateTimeRoutine(
        routines, "+(int4, date) date", call -> getDateTime(call, 1).plusDays(call.getLong(0)));
    addDateTimeRoutine(
        routines, "-(date, int4) date", call -> getDateTime(call, 0).minusDays(call.getLong(1)));
    routines.addScalar(
        "-(date, date) int4",
        call -> ChronoUnit.DAYS.between(getDateTime(call, 1), getDateTime(call, 0)));
    for (String type : List.of("date", "time", "timestamp", "timestamptz")) {
      String resultType = type.equals("date") ? "timestamp" : type;
      addDateTimeRoutine(
          routines,
          "+(" + type + ", interval) " + resultType,
          call -> addInterval(getDateTime(call, 0), getInterval(call, 1)));
      addDateTimeRoutine(
          routines,
          "+(interval, " + type + ") " + resultType,
          call -> addInterval(getDateTime(call, 1), getInterval(call, 0)));
      addDateTimeRoutine(
          routines,
          "-(" + type + ", interval) " + resultType,
          call -> addInterval(getDateTime(call, 0), getInterval(call, 1).negate()));
    }
    for (String type : List.of("date", "timestamp", "timestamptz")) {
      addExtractRoutines(
          routines,
          type,
          call ->
              DateFields.extractField(
                  call.getArgumentType(1), call.getString(0), getDateTime(call, 1)));
    }
    addExtractRoutines(
        routines,
        "time",
        call -> DateFields.extractField(call.getString(0), (LocalTime) call.getValue(1)));
    addDateTimeRoutine(
        routines,
        "+(date, time) timestamp",
        call -> getDateTime(call, 0).with((LocalTime) call.getValue(1)));
    routines.addScalar(
        "-(time, time) interval",
        call -> computeInterval(getDateTime(call, 1), getDateTime(call, 0)));
    for (String type : List.of("timestamp", "timestamptz")) {
      routines.addScalar(
          "-(" + type + ", " + type + ") interval stable",
          call -> computeInterval(getDateTime(call, 1), getDateTime(call, 0)));
      routines.addScalar(
          "to_char(" + type + ", text) text stable",
          call ->
              call.getString(1).isEmpty()
                  ? null
                  : DateTimeTemplate.formatDateTime(getDateTime(call, 0), call.getString(1)));
      addDateTimeRoutine(
          routines,
          "date_trunc(text, " + type + ") " + type,
          call ->
              DateFields.truncateToField(
                  call.getArgumentType(1), call.getString(0), getDateTime(call, 1)));
    }

    routines.addScalar(
        "+(interval, interval) interval", call -> getInterval(call, 0).plus(getInterval(call, 1)));
    routines.addScalar(
        "-(interval, interval) interval",
        call -> getInterval(call, 0).plus(getInterval(call, 1).negate()));
    routines.addScalar("-(interval) interval", call -> getInterval(call, 0).negate());
    routines.addScalar(
        "*(interval, float8) interval",
        call -> getInterval(call, 0).multiplyBy(getFiniteDecimal(call, 1)));
    routines.addScalar(
        "*(float8, interval) interval",
        call -> getInterval(call, 1).multiplyBy(getFiniteDecimal(call, 0)));
    routines.addScalar(
        "/(interval, float8) interval",
        call -> getInterval(call, 0).multiplyBy(computeReciprocal(getFiniteDecimal(call, 1))));
    addExtractRoutines(
        routines,
        "interval",
        call -> DateFields.extractField(call.getString(0), getInterval(call, 1)));
  }

  /** Declares a stable routine whose result is converted to the declared date/time type. */
  private static void addDateTimeRoutine(
      RoutineListBuilder routines, String signature, Function<RoutineCall, ZonedDateTime> body) {
    routines.addScalar(
        signature + " stable",
        call -> {
          try {
            return DateTimes.fromZonedDateTime(call.getResultType(), body.apply(call));
          } catch (DateTimeException _) {
            throw DateTimes.newOutOfRangeError();
          }
        });
  }

  private static void addExtractRoutines(
      RoutineListBuilder routines, String type, Function<RoutineCall, BigDecimal> body) {
    routines.addScalar("extract(text, " + type + ") numeric stable", body::apply);
    routines.addScalar(
        "date_part(text, " + type + ") float8 stable", call -> body.apply(call).doubleValue());
  }

  private static ZonedDateTime getTransactionStart(RoutineCall call) {
    return toZonedDateTime(
        call, call.getContext().getTransactionStart().truncatedTo(ChronoUnit.MICROS));
  }

  private static ZonedDateTime getDateTime(RoutineCall call, int index) {
    return toZonedDateTime(call, call.getValue(index));
  }

  private static ZonedDateTime toZonedDateTime(RoutineCall call, Object value) {
    return DateTimes.toZonedDateTime(value, call.getContext());
  }

  private static Interval getInterval(RoutineCall call, int index) {
    return (Interval) call.getValue(index);
  }

  private static ZoneId getTimeZone(RoutineCall call) {
    return TimeZones.parseFunctionArgument(call.getString(0));
  }

  private static BigDecimal getFiniteDecimal(RoutineCall call, int index) {
    double value = (Double) call.getValue(index);
    if (!Double.isFinite(value)) {
      throw Interval.newOutOfRangeError();
    }
    return BigDecimal.valueOf(value);
  }

  private static BigDecimal computeReciprocal(BigDecimal value) {
    return NumericArithmetic.divideNumerics(BigDecimal.ONE.setScale(40), value);
  }

  private static long getSecondsAsMicros(RoutineCall call) {
    return Numbers.roundToInteger(Type.INT8, getFiniteDecimal(call, 0).movePointRight(6));
  }

  private static LocalDate makeDate(RoutineCall call) {
    try {
      return LocalDate.of((int) call.getLong(0), (int) call.getLong(1), (int) call.getLong(2));
    } catch (DateTimeException _) {
      throw new SqlException(SqlState.DATETIME_FIELD_OVERFLOW, "date field value out of range");
    }
  }

  /**
   * Months and days are added to the local date, so they preserve the time of day across a daylight
   * saving transition.
   */
  private static ZonedDateTime addInterval(ZonedDateTime dateTime, Interval interval) {
    return dateTime
        .plusMonths(interval.months())
        .plusDays(interval.days())
        .plus(interval.micros(), ChronoUnit.MICROS);
  }

  private static Interval computeInterval(ZonedDateTime start, ZonedDateTime end) {
    long micros = DateTimes.computeMicrosBetween(start.toInstant(), end.toInstant());
    return new Interval(
        0, (int) (micros / Interval.MICROS_PER_DAY), micros % Interval.MICROS_PER_DAY);
  }
}
