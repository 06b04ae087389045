package io.seqgate.sql.planner;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.Concat;
import io.seqgate.sql.execution.Filter;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.execution.SubqueryScan;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tests the conditions on a subquery in FROM before its volatile columns are evaluated. As in
 * PostgreSQL, a row that they reject then allocates no value.
 *
 * @param slot the slot from which {@code conditions} read the subquery's row
 */
record SubqueryPushdown(int slot, List<PushedCondition> conditions) {
  /**
   * Bounds the plan's size, since each branch of a UNION or VALUES gets a copy of the conditions.
   */
  private static final int MAX_PUSHED_CONDITIONS = 8;

  /** A condition, and the indexes of the subquery's columns that it reads. */
  private record PushedCondition(BoundExpression condition, List<Integer> columnIndexes) {}

  /**
   * Returns a replacement for {@code scan}. The caller must still filter by {@code conditions}.
   *
   * @param joinedSlots the slots of the other FROM items. Conditions that read them are not pushed.
   */
  static SubqueryScan pushIntoScan(
      SubqueryScan scan, List<BoundExpression> conditions, SlotSet joinedSlots) {
    List<PushedCondition> ownConditions =
        conditions.stream()
            .filter(condition -> !condition.referencedSlots.overlaps(joinedSlots))
            .limit(MAX_PUSHED_CONDITIONS)
            .map(condition ->
                new PushedCondition(
                    condition, streamColumnIndexes(condition, scan.slot()).distinct().toList()))
            .toList();
    return ownConditions.isEmpty()
        ? scan
        : new SubqueryScan(
            new SubqueryPushdown(scan.slot(), ownConditions).pushIntoQuery(scan.input()),
            scan.slot());
  }

  private RowSource pushIntoQuery(RowSource query) {
    return switch (query) {
      case Concat union -> new Concat(union.inputs().stream().map(this::pushIntoQuery).toList());
      case Project select -> pushIntoSelect(select);
      case RowSource _ -> query;
    };
  }

  private RowSource pushIntoSelect(Project select) {
    List<BoundExpression> targets = select.targets();
    boolean isVolatile = BoundExpression.anyHasTrait(targets, BoundExpression.VOLATILE);
    if (!isVolatile && !(select.input() instanceof SubqueryScan)) {
      return select;
    }
    List<BoundExpression> inputConditions =
        conditions.stream()
            .map(condition -> translateCondition(condition, targets))
            .filter(condition -> !condition.hasTrait(BoundExpression.VOLATILE))
            .toList();
    SlotSource input =
        select.input() instanceof SubqueryScan scan
            ? pushIntoScan(scan, inputConditions, SlotSet.EMPTY)
            : select.input();
    return new Project(isVolatile ? Filter.of(input, inputConditions) : input, targets);
  }

  /**
   * Returns a condition that evaluates only the {@code targets} that {@code pushed} reads, and then
   * tests it.
   */
  private BoundExpression translateCondition(
      PushedCondition pushed, List<BoundExpression> targets) {
    BoundExpression condition = pushed.condition();
    List<Integer> indexes = pushed.columnIndexes();
    return BoundExpression.of(
        condition.type,
        condition,
        indexes.stream().map(targets::get).toList(),
        frame -> {
          @Nullable Object[] row = new Object[targets.size()];
          for (int index : indexes) {
            row[index] = targets.get(index).evaluate(frame);
          }
          frame.slots[slot] = row;
          return condition.evaluate(frame);
        });
  }

  private static Stream<Integer> streamColumnIndexes(BoundExpression expression, int slot) {
    return expression instanceof ColumnReference column && column.slot == slot
        ? Stream.of(column.index)
        : expression.operands.stream().flatMap(operand -> streamColumnIndexes(operand, slot));
  }
}
