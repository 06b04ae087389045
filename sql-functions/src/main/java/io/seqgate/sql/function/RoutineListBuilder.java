package io.seqgate.sql.function;

import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.Routine.Parameter;
import io.seqgate.sql.spi.Routine.Volatility;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;

/**
 * Builds a list of routines from signatures such as these:
 *
 * <pre>
 * lpad(text, int4) text
 * length, char_length(text) int4
 * concat(any...) text stable nullable
 * pg_get_keywords() record(word text, catcode char) stable
 * </pre>
 *
 * <p>A signature with several comma-separated names declares one routine for each of them. Types
 * are specified by their names in {@code pg_type}. A routine is in {@code pg_catalog} unless its
 * name is schema-qualified. It is immutable unless it has the modifier {@code stable} or {@code
 * volatile}, and strict unless it has the modifier {@code nullable}. Any other modifier is an
 * {@link IllegalArgumentException}.
 *
 * <p>Confined to the thread that adds the routines.
 */
public final class RoutineListBuilder {
  private static final List<String> MODIFIERS = List.of("stable", "volatile", "nullable");

  private final List<Routine> routines = new ArrayList<>();

  public void addScalar(String signature, Routine.Scalar body) {
    addRoutine(signature, body);
  }

  /** Adds a scalar routine that never blocks, so it may run on an event loop even if volatile. */
  public void addNonBlocking(String signature, Routine.NonBlocking body) {
    addRoutine(signature, body);
  }

  public void addSetReturning(String signature, Routine.SetReturning body) {
    addRoutine(signature, body);
  }

  void addAggregate(String signature, Routine.Aggregate body) {
    addRoutine(signature, body);
  }

  void addRanking(String signature, Routine.Ranking body) {
    addRoutine(signature, body);
  }

  public List<Routine> toList() {
    return List.copyOf(routines);
  }

  private void addRoutine(String signature, Routine.Body body) {
    String parameters = extractParenthesized(signature);
    String result = signature.substring(signature.indexOf(')') + 2);
    String outputs = result.contains("(") ? extractParenthesized(result) : "";
    List<String> words = List.of(result.replace("(" + outputs + ")", "").split(" ", -1));
    List<String> modifiers = words.subList(1, words.size());
    for (String name : signature.substring(0, signature.indexOf('(')).split(", ", -1)) {
      int dotIndex = name.indexOf('.');
      routines.add(
          new Routine(
              dotIndex < 0 ? "pg_catalog" : name.substring(0, dotIndex),
              name.substring(dotIndex + 1),
              parseColumns(parameters.replace("...", "")).stream()
                  .map(column -> Parameter.of(column.name(), column.type()))
                  .toList(),
              parameters.endsWith("..."),
              parseType(words.getFirst()),
              parseColumns(outputs),
              parseVolatility(modifiers, signature),
              !modifiers.contains("nullable"),
              body));
    }
  }

  /** Returns the declared volatility, after validating all of {@code modifiers}. */
  private static Volatility parseVolatility(List<String> modifiers, String signature) {
    for (String modifier : modifiers) {
      if (!MODIFIERS.contains(modifier)) {
        throw new IllegalArgumentException(
            "unknown modifier \"%s\" in signature \"%s\"; expected one of %s"
                .formatted(modifier, signature, MODIFIERS));
      }
    }
    if (!modifiers.contains("volatile")) {
      return modifiers.contains("stable") ? Volatility.STABLE : Volatility.IMMUTABLE;
    }
    if (modifiers.contains("stable")) {
      throw new IllegalArgumentException(
          "conflicting modifiers \"stable\" and \"volatile\" in signature \"%s\""
              .formatted(signature));
    }
    return Volatility.VOLATILE;
  }

  private static String extractParenthesized(String text) {
    return text.substring(text.indexOf('(') + 1, text.indexOf(')'));
  }

  /** Parses a comma-separated list in which each item is a type, or a name followed by a type. */
  private static List<Column> parseColumns(String commaSeparatedColumns) {
    List<Column> columns = new ArrayList<>();
    for (String column :
        commaSeparatedColumns.isEmpty() ? new String[0] : commaSeparatedColumns.split(",", -1)) {
      int typeOffset = column.lastIndexOf(' ') + 1;
      columns.add(
          new Column(
              column.substring(0, typeOffset).strip(), parseType(column.substring(typeOffset))));
    }
    return List.copyOf(columns);
  }

  private static Type parseType(String name) {
    Type type = Type.findByName(name);
    if (type == null) {
      throw new IllegalArgumentException("unknown type \"%s\" in a signature".formatted(name));
    }
    return type;
  }
}
