package io.seqgate.sql.setting;

import static java.util.stream.Collectors.joining;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An integer parameter type. A value may be written with a unit; its canonical form is in the base
 * unit.
 *
 * @param units in descending order of size; empty for a unitless integer
 */
record IntegerType(long min, long max, List<Unit> units) implements ParameterType {
  private static final Pattern VALUE_PATTERN =
      Pattern.compile("\\s*([-+]?(?:\\d{1,30}(?:\\.\\d{0,30})?|\\.\\d{1,30}))\\s*([a-zA-Z]*)\\s*");

  private static final List<Unit> TIME_UNITS =
      List.of(
          new Unit("d", 86_400_000),
          new Unit("h", 3_600_000),
          new Unit("min", 60_000),
          new Unit("s", 1000),
          new Unit("ms", 1),
          new Unit("us", 0.001));

  private static final List<Unit> MEMORY_UNITS =
      List.of(
          new Unit("TB", 1 << 30),
          new Unit("GB", 1 << 20),
          new Unit("MB", 1 << 10),
          new Unit("kB", 1),
          new Unit("B", 1.0 / 1024));

  static final IntegerType TIMEOUT = ofMillis(0, Integer.MAX_VALUE);
  static final IntegerType KILOBYTES = new IntegerType(64, Integer.MAX_VALUE, MEMORY_UNITS);

  /** A unit of time or memory. {@code size} is in base units. */
  record Unit(String symbol, double size) {}

  static IntegerType ofRange(long min, long max) {
    return new IntegerType(min, max, List.of());
  }

  static IntegerType ofMillis(long min, long max) {
    return new IntegerType(min, max, TIME_UNITS);
  }

  /** Returns the symbol of the base unit, or an empty string for a unitless integer. */
  String getBaseUnit() {
    return units.stream().filter(unit -> unit.size == 1).map(Unit::symbol).findAny().orElse("");
  }

  @Override
  public String parse(String name, String text, String current) {
    Matcher matcher = VALUE_PATTERN.matcher(text);
    if (!matcher.matches()) {
      throw ParameterType.newInvalidValueError(name, text);
    }
    BigDecimal value =
        new BigDecimal(matcher.group(1))
            .multiply(BigDecimal.valueOf(getUnitSize(matcher.group(2), name, text)))
            .setScale(0, RoundingMode.HALF_EVEN);
    if (value.compareTo(BigDecimal.valueOf(min)) < 0
        || value.compareTo(BigDecimal.valueOf(max)) > 0) {
      String unit = units.isEmpty() ? "" : " " + getBaseUnit();
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "%s%s is outside the valid range for parameter \"%s\" (%s%s .. %s%s)"
              .formatted(value, unit, name, min, unit, max, unit));
    }
    return value.toPlainString();
  }

  @Override
  public String getTypeName() {
    return "integer";
  }

  @Override
  public String formatValue(String value) {
    long number = Long.parseLong(value);
    return units.stream()
        .filter(unit -> number > 0 && unit.size >= 1 && number % (long) unit.size == 0)
        .map(unit -> number / (long) unit.size + unit.symbol)
        .findFirst()
        .orElse(value);
  }

  private double getUnitSize(String symbol, String name, String text) {
    if (symbol.isEmpty()) {
      return 1;
    }
    return units.stream()
        .filter(unit -> unit.symbol.equals(symbol))
        .findAny()
        .orElseThrow(() -> newInvalidUnitError(name, text))
        .size;
  }

  private SqlException newInvalidUnitError(String name, String text) {
    SqlException error = ParameterType.newInvalidValueError(name, text);
    String validUnits = units.stream().map(Unit::symbol).collect(joining("\", \"", "\"", "\"."));
    return units.isEmpty()
        ? error
        : error.withHint("Valid units for this parameter are " + validUnits);
  }
}
