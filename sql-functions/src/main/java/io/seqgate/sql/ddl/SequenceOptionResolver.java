package io.seqgate.sql.ddl;

import io.seqgate.sql.analyzer.QueryCompiler;
import io.seqgate.sql.ast.SequenceOption;
import io.seqgate.sql.ast.SequenceOption.Numeric;
import io.seqgate.sql.ast.SequenceOption.Numeric.Kind;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.type.Numbers;
import io.seqgate.sql.type.Type;
import io.seqgate.sql.type.TypeEnvironment;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Validates the options of one CREATE or ALTER SEQUENCE and fills in the defaults. The checks run
 * in the same order as in PostgreSQL, and throw the same errors.
 */
final class SequenceOptionResolver {

  private final Map<Object, SequenceOption> optionsByKey = new HashMap<>();
  private final TypeEnvironment environment;
  private final boolean counter;

  /**
   * Indexes {@code options} by kind, and rejects duplicates.
   *
   * @param counter whether the sequence is in the schema {@code nonce}
   */
  SequenceOptionResolver(
      List<SequenceOption> options, boolean counter, TypeEnvironment environment) {
    this.environment = environment;
    this.counter = counter;
    for (SequenceOption option : options) {
      Object key = option instanceof Numeric numeric ? numeric.kind() : option.getClass();
      if (optionsByKey.put(key == Kind.CACHE ? Kind.BLOCK_SIZE : key, option) != null) {
        throw newConflictingOptionsError(option.position());
      }
    }
  }

  static SqlException newConflictingOptionsError(int position) {
    return new SqlException(SqlState.SYNTAX_ERROR, "conflicting or redundant options")
        .withPosition(position);
  }

  static SqlException newInvalidOptionError(String message) {
    return new SqlException(SqlState.INVALID_PARAMETER_VALUE, message);
  }

  SequenceState createState() {
    SequenceOptions options = resolveOptions(null);
    return new SequenceState(options, resolveRestartValue(options, options.start()), false, 1);
  }

  SequenceState alterState(SequenceState previous) {
    SequenceOptions options = resolveOptions(previous.options());
    long value = resolveRestartValue(options, previous.lastValue());
    return optionsByKey.containsKey(Kind.RESTART)
        ? previous.withNewIncarnation(options, value, false)
        : previous.withOptions(options);
  }

  /**
   * Returns the options of a new sequence if {@code previous} is null, and otherwise {@code
   * previous} with the changes applied.
   */
  SequenceOptions resolveOptions(@Nullable SequenceOptions previous) {
    int bits = resolveBits(previous);
    long increment = parseNumber(Kind.INCREMENT, previous == null ? 1 : previous.increment());
    if (increment == 0) {
      throw newInvalidOptionError("INCREMENT must not be zero");
    }
    long max = resolveBound(Kind.MAXVALUE, previous, bits, increment > 0);
    long min = resolveBound(Kind.MINVALUE, previous, bits, increment < 0);
    if (min >= max) {
      throw newInvalidOptionError(
          "MINVALUE (" + min + ") must be less than MAXVALUE (" + max + ")");
    }
    long start =
        parseNumber(Kind.START, previous != null ? previous.start() : increment > 0 ? min : max);
    checkWithinBounds("START", start, min, max);
    boolean cycle =
        optionsByKey.get(SequenceOption.Cycle.class) instanceof SequenceOption.Cycle option
            ? option.cycle()
            : previous != null && previous.cycle();
    return new SequenceOptions(
        bits,
        start,
        increment,
        min,
        max,
        cycle,
        resolveBlockSize(previous),
        resolveOrdered(previous));
  }

  private int resolveBits(@Nullable SequenceOptions previous) {
    if (!(optionsByKey.get(SequenceOption.As.class) instanceof SequenceOption.As dataType)) {
      return previous == null ? Long.SIZE : previous.bitWidth();
    }
    Type type = QueryCompiler.resolveType(dataType.type());
    if (type != Type.INT2 && type != Type.INT4 && type != Type.INT8) {
      throw newInvalidOptionError("sequence type must be smallint, integer, or bigint");
    }
    return type.getLength() * Byte.SIZE;
  }

  /**
   * Resolves MINVALUE or MAXVALUE. {@code isEndBound} is true if the sequence advances towards that
   * bound.
   */
  private long resolveBound(
      Kind kind, @Nullable SequenceOptions previous, int bits, boolean isEndBound) {
    boolean isUpper = kind == Kind.MAXVALUE;
    long defaultValue = isEndBound ? getTypeLimit(bits, isUpper) : isUpper ? -1 : 1;
    if (previous != null) {
      long previousBound = isUpper ? previous.maxValue() : previous.minValue();
      if (optionsByKey.containsKey(SequenceOption.As.class)
          && previousBound == getTypeLimit(previous.bitWidth(), isUpper)) {
        defaultValue = getTypeLimit(bits, isUpper);
      } else if (!optionsByKey.containsKey(kind)) {
        defaultValue = previousBound;
      }
    }
    long bound = parseNumber(kind, defaultValue);
    if (bound < getTypeLimit(bits, false) || bound > getTypeLimit(bits, true)) {
      throw newInvalidOptionError(
          (isUpper ? "MAXVALUE" : "MINVALUE")
              + " ("
              + bound
              + ") is out of range for sequence data type "
              + Numbers.getIntegerType(bits));
    }
    return bound;
  }

  private long resolveRestartValue(SequenceOptions options, long defaultValue) {
    long value =
        parseNumber(
            Kind.RESTART, optionsByKey.containsKey(Kind.RESTART) ? options.start() : defaultValue);
    checkWithinBounds("RESTART", value, options.minValue(), options.maxValue());
    return value;
  }

  private long resolveBlockSize(@Nullable SequenceOptions previous) {
    if (!(optionsByKey.get(Kind.BLOCK_SIZE) instanceof Numeric option)) {
      return counter
          ? 1
          : previous == null ? SequenceOptions.DEFAULT_BLOCK_SIZE : previous.blockSize();
    }
    long size = parseNumber(Kind.BLOCK_SIZE, counter ? 1 : SequenceOptions.DEFAULT_BLOCK_SIZE);
    if (size < 1 && option.number() != null) {
      String keyword = option.kind() == Kind.CACHE ? "CACHE" : "BLOCK SIZE";
      throw newInvalidOptionError(keyword + " (" + size + ") must be greater than zero");
    }
    if (counter && size != 1) {
      throw newInvalidOptionError("a counter in schema nonce must have block size 1");
    }
    return size;
  }

  private boolean resolveOrdered(@Nullable SequenceOptions previous) {
    if (!(optionsByKey.get(SequenceOption.Ordered.class)
        instanceof SequenceOption.Ordered option)) {
      return counter || previous == null || previous.ordered();
    }
    if (counter && !option.ordered()) {
      throw newInvalidOptionError("a counter in schema nonce cannot be NO ORDER");
    }
    return option.ordered();
  }

  private long parseNumber(Kind kind, long defaultValue) {
    String text = optionsByKey.get(kind) instanceof Numeric option ? option.number() : null;
    return text == null ? defaultValue : (Long) Type.INT8.parseText(text, environment);
  }

  private static long getTypeLimit(int bits, boolean isUpper) {
    return isUpper ? Numbers.getMaxValue(bits) : ~Numbers.getMaxValue(bits);
  }

  private static void checkWithinBounds(String keyword, long value, long min, long max) {
    if (value < min || value > max) {
      String bound = value < min ? "less than MINVALUE (" + min : "greater than MAXVALUE (" + max;
      throw newInvalidOptionError(keyword + " value (" + value + ") cannot be " + bound + ")");
    }
  }
}
