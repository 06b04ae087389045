package io.seqgate.sql.catalog;

import static java.util.stream.Collectors.joining;

import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.Routine.Parameter;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row of {@code pg_proc}. The OID is derived from the routine's index in the list of all
 * routines, so it is the same on every node that runs the same version.
 */
record Procedure(long oid, Routine routine) {
  private static final long FIRST_OID = 14_000;

  /**
   * The input, output, receive and send functions that {@code pg_type} references. Drivers
   * recognize array types by these names. The functions cannot be called.
   */
  private static final List<Routine> SUPPORT_FUNCTIONS =
      Type.listAll().stream()
          .flatMap(type ->
              Stream.of("in", "out", "recv", "send")
                  .map(suffix -> getSupportFunctionName(type, suffix)))
          .distinct()
          .map(Procedure::createUncallableRoutine)
          .toList();

  private static final List<String> SUPPORT_NAMES =
      SUPPORT_FUNCTIONS.stream().map(Routine::name).toList();

  /**
   * An argument as {@code pg_proc} lists it. {@code mode} is "i" for IN, "o" for OUT or "v" for
   * VARIADIC.
   */
  record Argument(String name, Type type, String mode, @Nullable Parameter parameter) {}

  static Stream<Procedure> streamAll(SessionContext session) {
    return IntStream.range(0, SUPPORT_FUNCTIONS.size() + session.listRoutines().size())
        .mapToObj(index -> findByOid(session, FIRST_OID + index))
        .flatMap(Stream::ofNullable);
  }

  /**
   * Returns the function with this {@code oid}, or null. As in PostgreSQL, operators are not
   * listed.
   */
  static @Nullable Procedure findByOid(SessionContext session, long oid) {
    long index = oid - FIRST_OID;
    int supportCount = SUPPORT_FUNCTIONS.size();
    if (index < 0 || index >= supportCount + session.listRoutines().size()) {
      return null;
    }
    Routine routine =
        index < supportCount
            ? SUPPORT_FUNCTIONS.get((int) index)
            : session.listRoutines().get((int) index - supportCount);
    return Character.isJavaIdentifierStart(routine.name().charAt(0))
        ? new Procedure(oid, routine)
        : null;
  }

  /**
   * Returns the OID of a support function of {@code type}. {@code suffix} is "in", "out", "recv" or
   * "send".
   */
  static long getSupportFunctionOid(Type type, String suffix) {
    return FIRST_OID + SUPPORT_NAMES.indexOf(getSupportFunctionName(type, suffix));
  }

  private static String getSupportFunctionName(Type type, String suffix) {
    if (type.getName().startsWith("_")) {
      return "array_" + suffix;
    }
    boolean omitsUnderscore =
        "DTIP".indexOf(type.getCategory()) < 0
            && !type.getName().matches("numeric|uuid|json.*|pg_.*");
    return type.getName() + (omitsUnderscore ? "" : "_") + suffix;
  }

  private static Routine createUncallableRoutine(String name) {
    Routine.Scalar body =
        _ -> {
          throw SqlException.newUnsupportedError(name);
        };
    return new Routine(
        Schemas.PG_CATALOG,
        name,
        List.of(),
        false,
        Type.VOID,
        List.of(),
        Routine.Volatility.STABLE,
        true,
        body);
  }

  String getName() {
    return routine.name();
  }

  boolean isVisible(SessionContext session) {
    return routine.schema().equals(Schemas.PG_CATALOG)
        || session.findRoutines(null, getName()).contains(routine);
  }

  boolean returnsSet() {
    return routine.body() instanceof Routine.SetReturning;
  }

  /** Returns the value of {@code pg_proc.prokind}. */
  String getKind() {
    return switch (routine.body()) {
      case Routine.Aggregate _ -> "a";
      case Routine.Ranking _ -> "w";
      case Routine.Scalar _, Routine.SetReturning _ -> "f";
    };
  }

  /** Lists the input parameters, followed by the fields of the result if it is a record. */
  List<Argument> listArguments() {
    List<Argument> arguments = new ArrayList<>();
    for (Parameter parameter : routine.parameters()) {
      boolean variadic = routine.variadic() && arguments.size() == routine.parameters().size() - 1;
      arguments.add(
          new Argument(parameter.name(), parameter.type(), variadic ? "v" : "i", parameter));
    }
    for (Column output : routine.result() == Type.RECORD ? routine.outputs() : List.<Column>of()) {
      arguments.add(new Argument(output.name(), output.type(), "o", null));
    }
    return arguments;
  }

  /** Formats the arguments as they would appear in CREATE FUNCTION. */
  String formatArguments(boolean withDefaults) {
    return listArguments().stream()
        .map(argument -> formatArgument(argument, withDefaults))
        .collect(joining(", "));
  }

  private static String formatArgument(Argument argument, boolean withDefault) {
    String mode = argument.mode.equals("o") ? "OUT " : argument.mode.equals("v") ? "VARIADIC " : "";
    String name = argument.name.isEmpty() ? "" : Identifiers.quoteIdentifier(argument.name) + " ";
    String text = mode + name + argument.type;
    Parameter parameter = argument.parameter;
    if (!withDefault || parameter == null || !parameter.optional()) {
      return text;
    }
    return text
        + " DEFAULT "
        + switch (parameter.defaultValue()) {
          case null -> "NULL";
          case String string -> Identifiers.quoteLiteral(string);
          case Object value -> value.toString();
        };
  }
}
