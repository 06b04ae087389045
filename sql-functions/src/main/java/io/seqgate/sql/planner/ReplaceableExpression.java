package io.seqgate.sql.planner;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.spi.Column;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A volatile expression in a SELECT that has sort or grouping keys. If it repeats a key then, as in
 * PostgreSQL, it reads the key's value and is not evaluated again. The keys are known only after
 * the enclosing expression has been bound, and that expression cannot be rebuilt, so the
 * replacement is made in place, before the plan is published.
 */
public final class ReplaceableExpression extends BoundExpression.Construct {
  private final AtomicReference<BoundExpression> delegate;

  public ReplaceableExpression(BoundExpression original) {
    this(original, new AtomicReference<>(original));
  }

  private ReplaceableExpression(
      BoundExpression original, AtomicReference<BoundExpression> delegate) {
    super(
        original.type,
        "replaceable",
        List.of(original),
        0,
        frame -> requireNonNull(delegate.get()).evaluate(frame));
    this.delegate = delegate;
  }

  /**
   * Makes each volatile part of {@code expression} that is equivalent to one of {@code keys}
   * evaluate to the element of {@code keyValues} with the same index.
   */
  public static void replaceKeys(
      BoundExpression expression, List<BoundExpression> keys, List<BoundExpression> keyValues) {
    if (!expression.hasTrait(VOLATILE)) {
      return;
    }
    int keyIndex = expression.findIndexIn(keys);
    if (keyIndex >= 0 && expression instanceof ReplaceableExpression replaceable) {
      replaceable.delegate.set(keyValues.get(keyIndex));
    } else {
      expression.operands.forEach(operand -> replaceKeys(operand, keys, keyValues));
    }
  }

  @Override
  public List<Column> getFields() {
    return operands.getFirst().getFields();
  }
}
