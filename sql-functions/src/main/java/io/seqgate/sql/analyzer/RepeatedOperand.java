package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.execution.BoundExpression;
import java.util.List;

/**
 * An operand that occurs in several comparisons, such as {@code x} in {@code x BETWEEN a AND b}.
 * PostgreSQL copies it into each. The copies matter only if it is volatile, so any other operand
 * can be evaluated once. Confined to the thread that compiles the statement.
 */
final class RepeatedOperand {
  private final ComparisonBinder comparisons;
  private final Expression operand;
  private final boolean isVolatile;
  private List<BoundExpression> fields;
  private boolean hasOccurred;

  RepeatedOperand(ComparisonBinder comparisons, Expression operand) {
    this.comparisons = comparisons;
    this.operand = operand;
    AnalysisContext.BoundPart<List<BoundExpression>> part =
        comparisons.binder().analysis().bindPart(() -> comparisons.bindFields(operand));
    fields = part.value();
    isVolatile = part.isVolatile();
  }

  /** Returns the fields for type resolution. Use {@link #bindOccurrence} to evaluate them. */
  List<BoundExpression> getFields() {
    return fields;
  }

  /** Makes all occurrences share one evaluation, unless the operand is volatile. */
  void shareEvaluation(CommonSubexpressions subexpressions) {
    if (!isVolatile) {
      fields = subexpressions.shareValues(fields);
    }
  }

  List<BoundExpression> bindOccurrence() {
    if (isVolatile && hasOccurred) {
      return comparisons.binder().analysis().bindCopy(() -> comparisons.bindFields(operand));
    }
    hasOccurred = true;
    return fields;
  }
}
