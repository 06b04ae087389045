package io.seqgate.sql.type;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses time zones case-insensitively, as PostgreSQL does. The same text can denote different
 * zones in a setting, a function argument and a literal.
 */
public final class TimeZones {
  private static final Pattern OFFSET =
      Pattern.compile("(?:[A-Za-z]{3,}|<[^>]*>)?([-+]?)(\\d{1,2})(?::(\\d\\d))?");
  private static final Map<String, String> ZONE_IDS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  static {
    ZoneId.getAvailableZoneIds().forEach(id -> ZONE_IDS.put(id, id));
  }

  private TimeZones() {}

  /**
   * Parses a value of the {@code TimeZone} setting. Zone names take precedence over abbreviations,
   * so CET is the zone with daylight saving time.
   */
  public static ZoneId parseSetting(String text) {
    String name = ZONE_IDS.get(text);
    return name != null ? ZoneId.of(name) : parseFunctionArgument(text);
  }

  /** Parses the argument of AT TIME ZONE. As in POSIX, a positive offset is west of Greenwich. */
  public static ZoneId parseFunctionArgument(String text) {
    return parseZone(text, false);
  }

  /**
   * Parses the zone of a date/time literal. As in ISO 8601, a positive offset without a name prefix
   * is east of Greenwich.
   */
  static ZoneId parseLiteralSuffix(String text) {
    return parseZone(text, text.startsWith("+") || text.startsWith("-"));
  }

  private static ZoneId parseZone(String text, boolean isEastPositive) {
    Integer hours = findAbbreviationOffsetHours(text.toUpperCase(Locale.ROOT));
    if (hours != null) {
      return ZoneOffset.ofHours(hours);
    }
    Matcher offset = OFFSET.matcher(text);
    try {
      if (offset.matches()) {
        int minutes = offset.group(3) == null ? 0 : Integer.parseInt(offset.group(3));
        int seconds = Integer.parseInt(offset.group(2)) * 3600 + minutes * 60;
        return ZoneOffset.ofTotalSeconds(
            offset.group(1).equals("-") == isEastPositive ? -seconds : seconds);
      }
      return isEastPositive ? ZoneOffset.of(text) : ZoneId.of(ZONE_IDS.getOrDefault(text, ""));
    } catch (DateTimeException _) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "time zone \"" + text + "\" not recognized");
    }
  }

  /**
   * Returns the fixed UTC offset of an abbreviation in hours east of Greenwich, or null if it is
   * unknown.
   */
  private static @Nullable Integer findAbbreviationOffsetHours(String text) {
    return switch (text) {
      case "HST" -> -10;
      case "PST" -> -8;
      case "PDT", "MST" -> -7;
      case "MDT", "CST" -> -6;
      case "CDT", "EST" -> -5;
      case "EDT" -> -4;
      case "Z", "WET" -> 0;
      case "BST", "CET", "MET" -> 1;
      case "CEST", "EET" -> 2;
      case "EEST" -> 3;
      case "JST" -> 9;
      default -> null;
    };
  }
}
