package io.seqgate.sql.ddl;

import static io.seqgate.sql.spi.Routine.Parameter.optional;

import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.SequenceOption;
import io.seqgate.sql.ast.SequenceOption.Numeric.Kind;
import io.seqgate.sql.catalog.SequencesView;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.Routine.Parameter;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Numbers;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The function equivalents of CREATE, ALTER and DROP SEQUENCE, for sequence names that are computed
 * from data.
 */
public final class DefinitionFunctions {
  private static final Pattern QUOTED_IDENTIFIER = Pattern.compile("\"[^\"]*\"");

  /**
   * Matches an unquoted name that would resolve to a different one: upper case is folded,
   * whitespace is trimmed, and digits or a single hyphen are read as an OID.
   */
  private static final Pattern NEEDS_QUOTES = Pattern.compile("[\\p{Lu}\\s]|^\\d+$|^-$");

  public static final List<Routine> ALL =
      List.of(
          createRoutine(
              "create_sequence",
              SequencesView.COLUMNS,
              DefinitionFunctions::createSequence,
              Parameter.of("name", Type.TEXT),
              optional("initial_value", Type.INT8, 0L),
              optional("increment", Type.INT8, 1L),
              optional("max_value", Type.INT8, null),
              optional("block_size", Type.INT8, null),
              optional("if_not_exists", Type.BOOL, false)),
          createRoutine(
              "update_sequence",
              SequencesView.COLUMNS,
              DefinitionFunctions::updateSequence,
              Parameter.of("name", Type.TEXT),
              optional("current_value", Type.INT8, null),
              optional("increment", Type.INT8, null),
              optional("initial_value", Type.INT8, null),
              optional("max_value", Type.INT8, null),
              optional("remove_max_value", Type.BOOL, false),
              optional("block_size", Type.INT8, null),
              optional("remove_block_size", Type.BOOL, false)),
          createRoutine(
              "drop_sequence",
              List.of(),
              DefinitionFunctions::dropSequence,
              Parameter.of("name", Type.TEXT),
              optional("if_exists", Type.BOOL, false)));

  /** The arguments of one call, by parameter name. A NULL argument is treated as omitted. */
  private record Arguments(Map<String, Object> values) {
    String getName() {
      return String.valueOf(values.get("name"));
    }

    boolean getBoolean(String name) {
      return values.getOrDefault(name, false).equals(true);
    }

    @Nullable BigInteger getNumber(String name) {
      return values.get(name) instanceof Long value ? BigInteger.valueOf(value) : null;
    }

    BigInteger getNumber(String name, BigInteger defaultValue) {
      return Objects.requireNonNullElse(getNumber(name), defaultValue);
    }

    /**
     * Returns the options that {@code create_sequence} and {@code update_sequence} both pass
     * through unchanged.
     */
    List<SequenceOption> toOptions() {
      List<SequenceOption> options = new ArrayList<>();
      addOption(options, Kind.INCREMENT, "increment");
      addOption(options, Kind.MAXVALUE, "max_value");
      addOption(options, Kind.BLOCK_SIZE, "block_size");
      return options;
    }

    private void addOption(List<SequenceOption> options, Kind kind, String name) {
      BigInteger value = getNumber(name);
      boolean remove = getBoolean("remove_" + name);
      if (value != null && remove) {
        throw SequenceOptionResolver.newInvalidOptionError(
            name + " and remove_" + name + " cannot both be given");
      }
      if (value != null || remove) {
        options.add(createOption(kind, value));
      }
    }
  }

  private DefinitionFunctions() {}

  private static Object createSequence(CatalogEditor editor, Arguments arguments) {
    if (NEEDS_QUOTES
        .matcher(QUOTED_IDENTIFIER.matcher(arguments.getName()).replaceAll("q"))
        .find()) {
      throw new SqlException(
              SqlState.INVALID_NAME, "sequence name \"" + arguments.getName() + "\" needs quotes")
          .withDetail(
              "In an unquoted name, upper case is folded, whitespace is trimmed and digits are read"
                  + " as an OID.")
          .withHint("Pass the name through quote_ident(), here and wherever it is used.");
    }
    BigInteger increment = arguments.getNumber("increment", BigInteger.ONE);
    BigInteger start = arguments.getNumber("initial_value", BigInteger.ZERO).add(increment);
    List<SequenceOption> options = arguments.toOptions();
    options.add(createOption(Kind.START, start));
    // The function has no argument for the bound behind the start value, so widen that bound to
    // include it.
    if (increment.signum() > 0) {
      options.add(createOption(Kind.MINVALUE, start.min(BigInteger.ONE)));
    } else if (arguments.getNumber("max_value") == null) {
      options.add(createOption(Kind.MAXVALUE, start.max(BigInteger.ONE.negate())));
    }
    boolean ifNotExists = arguments.getBoolean("if_not_exists");
    CatalogEntry sequence =
        SequenceCommands.createSequence(
            editor,
            new DdlStatement.CreateSequence(parseName(editor, arguments), ifNotExists, options));
    return SequencesView.toRow(editor.session(), sequence);
  }

  private static Object updateSequence(CatalogEditor editor, Arguments arguments) {
    SessionContext session = editor.session();
    CatalogEntry entry = SequenceCommands.requireSequence(editor, parseName(editor, arguments));
    editor.getPrivileges().requireOwner(entry);
    boolean isCounter = entry.name().parentId() == EntryName.NONCE_SCHEMA_ID;
    CompletableFuture<CatalogEntry> adjustment =
        session
            .getStoreTransaction()
            .adjustSequence(
                entry.id(),
                previous -> computeUpdatedState(previous, arguments, isCounter, session));
    CatalogEntry updated = session.await(session.watchRequest(adjustment));
    session.onDefinitionsChanged();
    session.logAuditEvent("updated " + editor.describeObject(updated));
    return SequencesView.toRow(session, updated);
  }

  private static SequenceState computeUpdatedState(
      SequenceState previous, Arguments arguments, boolean isCounter, SessionContext session) {
    BigInteger increment =
        arguments.getNumber("increment", BigInteger.valueOf(previous.options().increment()));
    List<SequenceOption> optionList = arguments.toOptions();
    if (arguments.getBoolean("remove_max_value")) {
      BigInteger limit = BigInteger.valueOf(Numbers.getMaxValue(previous.options().bitWidth()));
      optionList.set(
          optionList.indexOf(createOption(Kind.MAXVALUE, null)),
          createOption(Kind.MAXVALUE, limit));
    }
    // When the increment changes, move the start value so that initial_value is preserved, if the
    // bounds allow it.
    BigInteger start =
        arguments.getNumber("initial_value", previous.getInitialValue()).add(increment);
    if (arguments.getNumber("initial_value") != null
        || isWithinBounds(
            new SequenceOptionResolver(optionList, isCounter, session)
                .resolveOptions(previous.options()),
            start)) {
      optionList.add(createOption(Kind.START, start));
    }
    SequenceOptions options =
        new SequenceOptionResolver(optionList, isCounter, session)
            .resolveOptions(previous.options());

    BigInteger current = arguments.getNumber("current_value", previous.getCurrentValue());
    BigInteger next = current.add(increment);
    boolean isUnused = !previous.called() && arguments.getNumber("current_value") == null;
    if (isWithinBounds(options, next) && (isUnused || !isWithinBounds(options, current))) {
      return previous.withNewIncarnation(options, next.longValue(), false);
    }
    if (!isWithinBounds(options, current)) {
      throw SequenceOptionResolver.newInvalidOptionError(
          "current_value (%d) is outside the bounds of the sequence (%d..%d)"
              .formatted(current, options.minValue(), options.maxValue()));
    }
    return previous.withNewIncarnation(options, current.longValue(), true);
  }

  private static Object dropSequence(CatalogEditor editor, Arguments arguments) {
    List<QualifiedName> names = List.of(parseName(editor, arguments));
    return SequenceCommands.dropSequences(
        editor, new DdlStatement.DropSequence(names, arguments.getBoolean("if_exists")));
  }

  private static boolean isWithinBounds(SequenceOptions options, BigInteger value) {
    return value.bitLength() < Long.SIZE && options.contains(value.longValue());
  }

  private static QualifiedName parseName(CatalogEditor editor, Arguments arguments) {
    NameResolver.RelationName name =
        editor.getNameResolver().toRelationName(NameResolver.splitName(arguments.getName()));
    return new QualifiedName(null, name.schema(), name.name(), 0);
  }

  private static SequenceOption createOption(Kind kind, @Nullable BigInteger value) {
    return new SequenceOption.Numeric(kind, value == null ? null : value.toString(), 0);
  }

  private static Routine createRoutine(
      String name,
      List<Column> outputs,
      BiFunction<CatalogEditor, Arguments, Object> body,
      Parameter... parameters) {
    Routine.Scalar scalar =
        call -> {
          if (call.getNullable(0) == null) {
            return null;
          }
          SessionContext session = SessionContext.of(call);
          session.requireWritable(name + "()");
          return body.apply(new CatalogEditor(session), readArguments(call, parameters));
        };
    Type resultType = outputs.isEmpty() ? Type.BOOL : Type.RECORD;
    return new Routine(
        "public",
        name,
        List.of(parameters),
        false,
        resultType,
        outputs,
        Routine.Volatility.VOLATILE,
        false,
        scalar);
  }

  private static Arguments readArguments(RoutineCall call, Parameter[] parameters) {
    Map<String, Object> values = new HashMap<>();
    for (int i = 0; i < parameters.length; i++) {
      Object value = call.getNullable(i);
      if (value != null) {
        values.put(parameters[i].name(), value);
      }
    }
    return new Arguments(values);
  }
}
