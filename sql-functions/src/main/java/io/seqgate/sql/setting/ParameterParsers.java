package io.seqgate.sql.setting;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.type.TimeZones;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** Parses the values of the parameters that have their own syntax. */
final class ParameterParsers {
  private static final int MAX_APPLICATION_NAME_BYTES = 63;

  private static final Pattern UNSUPPORTED_ENCODING =
      Pattern.compile(
          "(latin|iso8859|win|windows)\\d+|euc[a-z0-9]+|koi8[ru]?"
              + "|sjis|shiftjis(2004)?|big5|gbk|gb18030|uhc|johab|muleinternal");

  /** A UTC offset in hours, positive to the east. */
  private static final Pattern HOUR_OFFSET = Pattern.compile("[-+]?\\d{1,2}(\\.\\d+)?");

  private ParameterParsers() {}

  /**
   * Truncates {@code text} and escapes it to printable ASCII, so that it is safe in the log and in
   * {@code pg_stat_activity}.
   */
  static String parseApplicationName(String text) {
    StringBuilder name = new StringBuilder();
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    for (int i = 0; i < Math.min(bytes.length, MAX_APPLICATION_NAME_BYTES); i++) {
      byte b = bytes[i];
      name.append(b >= ' ' && b <= '~' ? (char) b : "\\x" + HexFormat.of().toHexDigits(b));
    }
    return name.toString();
  }

  static String parseEncoding(String text) {
    String name = text.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
    if (name.equals("utf8") || name.equals("unicode")) {
      return "UTF8";
    }
    if (name.equals("sqlascii")) {
      return "SQL_ASCII";
    }
    throw UNSUPPORTED_ENCODING.matcher(name).matches()
        ? SqlException.newUnsupportedError("client encoding \"" + text + "\"").withHint("Use UTF8.")
        : ParameterType.newInvalidValueError("client_encoding", text);
  }

  /**
   * Parses an output format, a field order, or both. An omitted component keeps its value from
   * {@code current}.
   */
  static String parseDateStyle(String text, String current) {
    String[] components = current.split(", ", 2);
    for (String item : text.split(",", -1)) {
      String keyword = item.strip().toUpperCase(Locale.ROOT);
      switch (keyword) {
        case "ISO", "SQL" -> components[0] = keyword;
        case "POSTGRES", "POSTGRESQL" -> components[0] = "Postgres";
        case "GERMAN" -> components = new String[] {"German", "DMY"};
        case "YMD" -> components[1] = keyword;
        case "DMY", "EURO", "EUROPEAN" -> components[1] = "DMY";
        case "MDY", "US", "NONEURO", "NONEUROPEAN" -> components[1] = "MDY";
        case "DEFAULT" -> components = new String[] {"ISO", "MDY"};
        default ->
            throw ParameterType.newInvalidValueError("DateStyle", text)
                .withDetail("Unrecognized key word: \"" + item.strip() + "\".");
      }
    }
    return String.join(", ", components);
  }

  static String parseTimeZone(String text) {
    try {
      if (HOUR_OFFSET.matcher(text).matches()) {
        int seconds = (int) Math.round(Double.parseDouble(text) * 3600);
        return "<" + formatOffset(seconds) + ">" + formatOffset(-seconds);
      }
      String id = TimeZones.parseSetting(text).getId();
      return id.equalsIgnoreCase(text) ? id : text.toUpperCase(Locale.ROOT);
    } catch (DateTimeException | SqlException _) {
      throw ParameterType.newInvalidValueError("TimeZone", text);
    }
  }

  private static String formatOffset(int seconds) {
    return seconds == 0 ? "+00" : ZoneOffset.ofTotalSeconds(seconds).getId().replace(":00", "");
  }
}
