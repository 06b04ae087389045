package io.seqgate.sql.execution;

import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** AND or OR of two or more operands, in SQL's three-valued logic. Evaluation short-circuits. */
public final class LogicalOperation extends BoundExpression {
  public final boolean isConjunction;

  private LogicalOperation(boolean isConjunction, List<BoundExpression> operands) {
    super(Type.BOOL, isConjunction ? "AND" : "OR", operands, SlotSet.EMPTY, FALLIBLE);
    this.isConjunction = isConjunction;
  }

  /**
   * Combines {@code conditions}, omitting constants that cannot affect the result. Drivers build
   * conditions such as {@code false OR ...}, and the constant would prevent pushdown of the rest.
   */
  public static BoundExpression of(boolean isConjunction, List<BoundExpression> conditions) {
    List<BoundExpression> operands = new ArrayList<>(conditions);
    operands.removeIf(operand ->
        operand instanceof Constant constant
            && Boolean.valueOf(isConjunction).equals(constant.value));
    return switch (operands.size()) {
      case 0 -> new Constant(Type.BOOL, isConjunction, 0);
      case 1 -> operands.getFirst();
      default -> new LogicalOperation(isConjunction, operands);
    };
  }

  /** Flattens nested ANDs into the conditions that must all be true. */
  public static List<BoundExpression> listConjuncts(BoundExpression condition) {
    return condition instanceof LogicalOperation operation && operation.isConjunction
        ? condition.operands.stream().flatMap(operand -> listConjuncts(operand).stream()).toList()
        : List.of(condition);
  }

  @Override
  public @Nullable Object evaluate(Frame frame) {
    Boolean result = isConjunction;
    for (BoundExpression operand : operands) {
      Boolean value = (Boolean) operand.evaluate(frame);
      if (value == null) {
        result = null;
      } else if (value != isConjunction) {
        return value;
      }
    }
    return result;
  }
}
