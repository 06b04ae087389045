package io.seqgate.sql.analyzer;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.AggregateCall;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.HashAggregate;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.planner.ReplaceableExpression;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Collects the aggregate calls of one SELECT while it is bound, and validates its expressions
 * against GROUP BY. Confined to the thread that compiles the statement.
 */
final class GroupingBinder {
  private final AnalysisContext analysis;
  private final SlotSet inputSlots;
  private final List<AggregateCall> aggregates = new ArrayList<>();
  private int resultSlot = -1;

  GroupingBinder(AnalysisContext analysis, SlotSet inputSlots) {
    this.analysis = analysis;
    this.inputSlots = inputSlots;
  }

  private int getResultSlot() {
    if (resultSlot < 0) {
      resultSlot = analysis.allocateSlot();
    }
    return resultSlot;
  }

  boolean hasAggregates() {
    return !aggregates.isEmpty();
  }

  /**
   * Returns the slots of the FROM clause and, if the query is grouped, the slot of the aggregates'
   * results.
   */
  SlotSet getOutputSlots() {
    return resultSlot < 0 ? inputSlots : inputSlots.union(SlotSet.of(resultSlot));
  }

  boolean isReferencedBy(List<BoundExpression> expressions) {
    return resultSlot >= 0
        && SlotSet.collectReferencedBy(expressions).overlaps(SlotSet.of(resultSlot));
  }

  BoundExpression addAggregate(AggregateCall aggregate) {
    SlotSet referencedSlots = SlotSet.collectReferencedBy(aggregate.inputs());
    if (!referencedSlots.isEmpty() && !referencedSlots.overlaps(inputSlots)) {
      throw SqlException.newUnsupportedError("an aggregate of an outer query's columns");
    }
    int index = 0;
    while (index < aggregates.size() && !aggregates.get(index).isEquivalentTo(aggregate)) {
      index++;
    }
    if (index == aggregates.size()) {
      aggregates.add(aggregate);
      AnalysisContext.checkColumnCount(aggregates.size());
    }
    return ColumnReference.ofElement(getResultSlot(), index, "", aggregate.call());
  }

  /**
   * Returns the form of {@code expression} to evaluate after grouping. Call it only after all
   * aggregates have been added.
   */
  BoundExpression rewriteAfterGrouping(BoundExpression expression, List<BoundExpression> keys) {
    // Two equivalent keys may have different values if they are volatile.
    int keyIndex =
        keys.contains(expression) ? keys.indexOf(expression) : expression.findIndexIn(keys);
    if (keyIndex >= 0) {
      return newKeyReference(keys, keyIndex);
    }
    checkGrouped(expression, keys);
    return expression;
  }

  /** Makes the parts of {@code expressions} that repeat a volatile key read the key's value. */
  void replaceRepeatedKeys(List<BoundExpression> expressions, List<BoundExpression> keys) {
    List<BoundExpression> keyValues =
        IntStream.range(0, keys.size()).mapToObj(i -> newKeyReference(keys, i)).toList();
    expressions.forEach(
        expression -> ReplaceableExpression.replaceKeys(expression, keys, keyValues));
  }

  private BoundExpression newKeyReference(List<BoundExpression> keys, int keyIndex) {
    return ColumnReference.ofElement(
        getResultSlot(), aggregates.size() + keyIndex, "", keys.get(keyIndex));
  }

  void checkGrouped(BoundExpression expression, List<BoundExpression> keys) {
    if (!expression.referencedSlots.overlaps(inputSlots) || expression.findIndexIn(keys) >= 0) {
      return;
    }
    if (expression instanceof ColumnReference column) {
      throw new SqlException(
          SqlState.GROUPING_ERROR,
          "column \"%s\" must appear in the GROUP BY clause or be used in an aggregate function"
              .formatted(column.name));
    }
    expression.operands.forEach(operand -> checkGrouped(operand, keys));
  }

  SlotSource planAggregation(SlotSource input, List<BoundExpression> keys) {
    return new HashAggregate(
        input, inputSlots, keys, List.copyOf(aggregates), getResultSlot(), analysis.allocateSlot());
  }
}
