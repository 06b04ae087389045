package io.seqgate.sql.spi;

import io.seqgate.sql.type.Type;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One overload of a function or an operator. The name of an operator is its symbol.
 *
 * @param variadic whether the last parameter accepts one or more arguments
 * @param outputs the fields of a {@code record} result, which the body returns as an {@code
 *     Object[]}; or one column that names a scalar result in FROM; or empty
 * @param strict whether a NULL argument skips the body. The result is then NULL for a scalar
 *     routine and empty for a set, and an aggregate ignores the row.
 */
public record Routine(
    String schema,
    String name,
    List<Parameter> parameters,
    boolean variadic,
    Type result,
    List<Column> outputs,
    Volatility volatility,
    boolean strict,
    Body body) {

  /**
   * A parameter.
   *
   * @param name empty if the parameter has no name
   * @param defaultValue the value of an optional parameter whose argument is omitted
   */
  public record Parameter(String name, Type type, boolean optional, @Nullable Object defaultValue) {

    public static Parameter of(String name, Type type) {
      return new Parameter(name, type, false, null);
    }

    public static Parameter optional(String name, Type type, @Nullable Object defaultValue) {
      return new Parameter(name, type, true, defaultValue);
    }
  }

  /**
   * The same categories as in PostgreSQL. Only a volatile routine may have side effects or wait.
   */
  public enum Volatility {
    IMMUTABLE,
    STABLE,
    VOLATILE
  }

  /** The implementation of a routine. Its kind determines where the routine may be called. */
  public sealed interface Body {}

  /** Returns one value. */
  @FunctionalInterface
  public non-sealed interface Scalar extends Body {
    @Nullable Object apply(RoutineCall call);
  }

  /**
   * The body of a volatile scalar routine that never blocks, so that it may run on the event loop.
   * It returns its value or, if it has to wait, a {@link Deferred}. Any other volatile routine is
   * assumed to block, and runs on a worker.
   */
  @FunctionalInterface
  public interface NonBlocking extends Scalar {}

  /** Returns any number of values. The iterator itself must not wait. */
  @FunctionalInterface
  public non-sealed interface SetReturning extends Body {
    Iterator<?> apply(RoutineCall call);
  }

  /**
   * An iterator that knows how many values remain and cannot fail. Calls of {@code nextval} over
   * such a set allocate their values in batches.
   */
  public interface SizedIterator {
    long getRemainingCount();
  }

  /** Reduces the rows of a group or a window to one value. {@code count(*)} has no parameters. */
  @FunctionalInterface
  public non-sealed interface Aggregate extends Body {
    Accumulator newAccumulator();
  }

  /** The state of an aggregate for one group. */
  public interface Accumulator {
    void addRow(RoutineCall call);

    /**
     * Returns the result for the rows added so far. In a window, more rows may be added afterwards.
     */
    @Nullable Object getResult();
  }

  /** A window function that depends only on a row's one-based position in its partition. */
  @FunctionalInterface
  public non-sealed interface Ranking extends Body {
    Object apply(long rowNumber, long rank, long denseRank);
  }
}
