package io.seqgate.sql.type;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The time units of interval literals, {@code extract} and {@code date_trunc}. The singular and
 * plural of each constant's name are valid in SQL.
 */
public enum CalendarUnit {
  MICROSECOND(0, 0, 1, "us", "usec", "usecs"),
  MILLISECOND(0, 0, 1000, "ms", "msec", "msecs"),
  SECOND(0, 0, 1_000_000, "s", "sec", "secs"),
  MINUTE(0, 0, 60_000_000, "m", "min", "mins"),
  HOUR(0, 0, 3_600_000_000L, "h", "hr", "hrs"),
  DAY(0, 1, 0, "d"),
  WEEK(0, 7, 0, "w"),
  MONTH(1, 0, 0, "mon", "mons"),
  QUARTER(3, 0, 0, "qtr"),
  YEAR(12, 0, 0, "y", "yr", "yrs"),
  DECADE(120, 0, 0, "dec", "decs"),
  CENTURY(1200, 0, 0, "c", "cent", "centuries"),
  MILLENNIUM(12_000, 0, 0, "mil", "mils", "millennia");

  private final int months;
  private final int days;
  private final long micros;
  private final String spaceSeparatedNames;

  CalendarUnit(int months, int days, long micros, String... abbreviations) {
    this.months = months;
    this.days = days;
    this.micros = micros;
    String name = name().toLowerCase(Locale.ROOT);
    this.spaceSeparatedNames = name + " " + name + "s " + String.join(" ", abbreviations);
  }

  /** Returns the unit that has the given case-insensitive name or abbreviation, or null. */
  public static @Nullable CalendarUnit findByName(String name) {
    String lowerCaseName = name.toLowerCase(Locale.ROOT);
    return Stream.of(values())
        .filter(unit -> List.of(unit.spaceSeparatedNames.split(" ", -1)).contains(lowerCaseName))
        .findFirst()
        .orElse(null);
  }

  public Interval toInterval() {
    return new Interval(months, days, micros);
  }
}
