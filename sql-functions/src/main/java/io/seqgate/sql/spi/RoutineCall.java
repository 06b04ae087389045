package io.seqgate.sql.spi;

import io.seqgate.sql.type.Type;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One evaluation of a routine. The instance is reused, so it is valid only until the body returns.
 */
public interface RoutineCall {
  QueryContext getContext();

  /**
   * Returns the number of arguments, including defaults, with each variadic argument counted
   * separately.
   */
  int getArgumentCount();

  @Nullable Object getNullable(int index);

  /** Returns the type of an argument, which is never polymorphic. */
  Type getArgumentType(int index);

  Type getResultType();

  /** Returns the state that the body last cached for this call site in this session, or null. */
  @Nullable Object getCachedState();

  /** Caches {@code state}, unless an argument of this call is a long text. */
  void setCachedState(@Nullable Object state);

  /**
   * Returns how many evaluations with the same arguments are certain to happen, including this one,
   * unless one of them fails or the statement is interrupted. The result is at least 1.
   */
  long getGuaranteedCallCount();

  /**
   * Returns whether the plan evaluates this call exactly once, and has nothing else that has a side
   * effect or can fail.
   */
  boolean isSoleEffect();

  /** Returns an argument that is not NULL. All arguments of a strict routine are non-null. */
  default Object getValue(int index) {
    return Objects.requireNonNull(getNullable(index));
  }

  default long getLong(int index) {
    return (Long) getValue(index);
  }

  default String getString(int index) {
    return (String) getValue(index);
  }

  default boolean getBoolean(int index) {
    return (Boolean) getValue(index);
  }

  default List<?> getArray(int index) {
    return (List<?>) getValue(index);
  }
}
