package io.seqgate.sql.analyzer;

import io.seqgate.sql.execution.BoundExpression;
import java.util.ArrayList;
import java.util.List;

/**
 * Lets a construct such as BETWEEN use an operand several times while evaluating it only once.
 * Confined to the thread that compiles the statement.
 */
final class CommonSubexpressions {
  private final AnalysisContext analysis;
  private final List<BoundExpression> values = new ArrayList<>();
  private final List<BoundExpression.SlotReference> references = new ArrayList<>();

  CommonSubexpressions(AnalysisContext analysis) {
    this.analysis = analysis;
  }

  /**
   * Returns the expression to use in place of {@code value}. A column, constant or parameter is
   * returned unchanged, so that predicate pushdown can recognize it.
   */
  BoundExpression shareValue(BoundExpression value) {
    if (value.stripRelabeling().operands.isEmpty() && !value.hasTrait(BoundExpression.FALLIBLE)) {
      return value;
    }
    BoundExpression.SlotReference reference =
        new BoundExpression.SlotReference(value.type, analysis.allocateSlot());
    values.add(value);
    references.add(reference);
    return reference;
  }

  List<BoundExpression> shareValues(List<BoundExpression> expressions) {
    return expressions.stream().map(this::shareValue).toList();
  }

  /** Returns an expression that evaluates the shared values, and then {@code body}. */
  BoundExpression wrapBody(BoundExpression body) {
    if (values.isEmpty()) {
      return body;
    }
    List<BoundExpression> operands = new ArrayList<>(values);
    operands.add(body);
    int[] slots = references.stream().mapToInt(reference -> reference.slot).toArray();
    return BoundExpression.of(
        body.type,
        "shared",
        operands,
        frame -> {
          for (int i = 0; i < slots.length; i++) {
            frame.slots[slots[i]] = operands.get(i).evaluate(frame);
          }
          return body.evaluate(frame);
        });
  }
}
