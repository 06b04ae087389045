package io.seqgate.sql.setting;

import static java.util.stream.Collectors.joining;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.Identifiers;
import java.util.List;
import java.util.Locale;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The type of a configuration parameter: which values it accepts, and their canonical form. */
sealed interface ParameterType
    permits ParameterType.StringType,
        ParameterType.ListType,
        ParameterType.BooleanType,
        ParameterType.EnumType,
        IntegerType {

  /**
   * Validates {@code text} as a value of the parameter {@code name}, and returns its canonical
   * form.
   *
   * @param current the parameter's current value, which supplies any part that {@code text} omits
   */
  String parse(String name, String text, String current);

  /** Returns the value of {@code pg_settings.vartype}. */
  String getTypeName();

  /** Formats a canonical value as SHOW prints it. */
  default String formatValue(String value) {
    return value;
  }

  /** Joins the comma-separated arguments of SET into one value. */
  default String joinArguments(String name, List<String> values) {
    if (values.size() != 1) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "SET " + name + " takes only one argument");
    }
    return values.getFirst();
  }

  static ParameterType ofEnum(String... values) {
    return new EnumType(List.of(values));
  }

  static SqlException newInvalidValueError(String name, String text) {
    return new SqlException(
        SqlState.INVALID_PARAMETER_VALUE,
        "invalid value for parameter \"" + name + "\": \"" + text + "\"");
  }

  /** A string. {@code normalizer} validates it and returns its canonical form. */
  record StringType(UnaryOperator<String> normalizer) implements ParameterType {
    @Override
    public String parse(String name, String text, String current) {
      return normalizer.apply(text);
    }

    @Override
    public String getTypeName() {
      return "string";
    }
  }

  /**
   * A comma-separated list.
   *
   * @param quotesItems whether the items are identifiers, which are quoted where necessary
   * @param normalizer validates the new value, given also the current one, and returns its
   *     canonical form
   */
  record ListType(boolean quotesItems, BinaryOperator<String> normalizer) implements ParameterType {
    @Override
    public String parse(String name, String text, String current) {
      if (IdentifierListParser.split(text, ',') == null) {
        throw newInvalidValueError(name, text).withDetail("List syntax is invalid.");
      }
      return normalizer.apply(text, current);
    }

    @Override
    public String getTypeName() {
      return "string";
    }

    @Override
    public String joinArguments(String name, List<String> values) {
      return values.stream()
          .map(item -> quotesItems ? Identifiers.quoteIdentifier(item) : item)
          .collect(joining(", "));
    }
  }

  record BooleanType() implements ParameterType {
    @Override
    public String parse(String name, String text, String current) {
      String value = parseBoolean(text);
      if (value == null) {
        throw new SqlException(
            SqlState.INVALID_PARAMETER_VALUE,
            "parameter \"" + name + "\" requires a Boolean value");
      }
      return value;
    }

    @Override
    public String getTypeName() {
      return "bool";
    }

    /**
     * Returns "on" or "off", or null if {@code text} is not an unambiguous prefix of a Boolean
     * keyword.
     */
    static @Nullable String parseBoolean(String text) {
      String prefix = text.toLowerCase(Locale.ROOT);
      boolean matchesOn =
          Stream.of("on", "true", "yes", "1").anyMatch(word -> word.startsWith(prefix));
      boolean matchesOff =
          Stream.of("off", "false", "no", "0").anyMatch(word -> word.startsWith(prefix));
      return matchesOn == matchesOff ? null : matchesOn ? "on" : "off";
    }
  }

  record EnumType(List<String> values) implements ParameterType {
    @Override
    public String parse(String name, String text, String current) {
      String lowerCase = text.toLowerCase(Locale.ROOT);
      String value = values.contains(lowerCase) ? lowerCase : BooleanType.parseBoolean(lowerCase);
      if (value == null || !values.contains(value)) {
        throw newInvalidValueError(name, text)
            .withHint("Available values: " + String.join(", ", values) + ".");
      }
      return value;
    }

    @Override
    public String getTypeName() {
      return "enum";
    }
  }
}
