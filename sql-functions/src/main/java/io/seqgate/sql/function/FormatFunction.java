package io.seqgate.sql.function;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.sql.type.SizeLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Implements the SQL function {@code format}: %s, %I and %L, each with an optional argument
 * position and width.
 */
final class FormatFunction {
  private static final Pattern SPECIFIER =
      Pattern.compile("(?s)%(?:(\\d{1,9})\\$)?(-?)(\\d{0,9})(.?)");

  private FormatFunction() {}

  static String formatArguments(String format, List<@Nullable String> arguments) {
    ComplexityLimit.checkSearchCost(format.length(), 64);
    StringBuilder output = new StringBuilder();
    int copiedLength = 0;
    int argumentPosition = 0;
    for (Matcher specifier = SPECIFIER.matcher(format); specifier.find(); ) {
      output.append(format, copiedLength, specifier.start());
      copiedLength = specifier.end();
      String conversion = requireNonNull(specifier.group(4));
      if (conversion.equals("%")) {
        output.append('%');
        continue;
      }
      if (!List.of("s", "I", "L").contains(conversion)) {
        throw newInvalidFormatError("unrecognized format() type specifier \"" + conversion + "\"")
            .withHint("For a single \"%\" use \"%%\".");
      }
      argumentPosition =
          specifier.group(1) == null ? argumentPosition + 1 : Integer.parseInt(specifier.group(1));
      if (argumentPosition < 1 || argumentPosition > arguments.size()) {
        throw newInvalidFormatError("too few arguments for format()");
      }
      String text = formatArgument(conversion, arguments.get(argumentPosition - 1));
      long width =
          Math.max(Long.parseLong("0" + specifier.group(3)), TextOperations.countCharacters(text));
      output.append(
          TextOperations.padToLength(
              text, width, " ", requireNonNull(specifier.group(2)).isEmpty()));
      SizeLimits.checkTextLength(output.length());
    }
    return output.append(format, copiedLength, format.length()).toString();
  }

  private static String formatArgument(String conversion, @Nullable String value) {
    if (conversion.equals("s")) {
      return value == null ? "" : value;
    }
    if (conversion.equals("L")) {
      return quoteNullable(value);
    }
    if (value == null) {
      throw new SqlException(
          SqlState.NULL_VALUE_NOT_ALLOWED, "null values cannot be formatted as an SQL identifier");
    }
    return Identifiers.quoteIdentifier(value);
  }

  static String quoteNullable(@Nullable String value) {
    return value == null ? "NULL" : Identifiers.quoteLiteral(value);
  }

  private static SqlException newInvalidFormatError(String message) {
    return new SqlException(SqlState.INVALID_PARAMETER_VALUE, message);
  }
}
