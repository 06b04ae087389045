package io.seqgate.sql.planner;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.Distinct;
import io.seqgate.sql.execution.KeyColumns;
import io.seqgate.sql.execution.LimitClause;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.RestoreSlots;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.execution.Sort;
import io.seqgate.sql.execution.SubqueryScan;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans the last operators of a SELECT: the projection, DISTINCT and ORDER BY.
 *
 * @param expressions the select list, followed by the sort and DISTINCT keys that are not in it
 * @param outputCount the length of the select list
 * @param distinctKeys null without DISTINCT
 */
public record OutputPlanner(
    SlotAllocator slotAllocator,
    List<BoundExpression> expressions,
    int outputCount,
    KeyColumns sortKeys,
    @Nullable KeyColumns distinctKeys) {
  /**
   * As in PostgreSQL, a volatile expression that is not a key is evaluated after the sort. Sequence
   * values then follow the sort order, and rows beyond the limit allocate none.
   *
   * @param sourceSlots the slots that {@code source} fills
   */
  public RowSource planOutput(SlotSource source, SlotSet sourceSlots, @Nullable LimitClause limit) {
    if (sortKeys.isEmpty() && distinctKeys == null) {
      return new Project(source, List.copyOf(expressions));
    }
    int sortedSlot = slotAllocator.allocateSlot();
    List<BoundExpression> beforeSort = new ArrayList<>(expressions);
    List<BoundExpression> afterSort = new ArrayList<>();
    List<Integer> keyIndexes =
        Stream.concat(
                sortKeys.keys().stream(),
                distinctKeys == null ? Stream.empty() : distinctKeys.keys().stream())
            .map(KeyColumns.Key::index)
            .toList();
    List<BoundExpression> keys = keyIndexes.stream().map(expressions::get).toList();
    List<BoundExpression> keyValues =
        keyIndexes.stream()
            .<BoundExpression>map(
                i -> ColumnReference.ofElement(sortedSlot, i, "", expressions.get(i)))
            .toList();
    for (int i = 0; i < outputCount; i++) {
      BoundExpression expression = expressions.get(i);
      boolean isPostponed =
          !sortKeys.isEmpty()
              && expression.hasTrait(BoundExpression.VOLATILE)
              && !keyIndexes.contains(i);
      afterSort.add(
          isPostponed ? expression : ColumnReference.ofElement(sortedSlot, i, "", expression));
      if (isPostponed) {
        ReplaceableExpression.replaceKeys(expression, keys, keyValues);
        beforeSort.set(i, new BoundExpression.Constant(expression.type, null, 0));
      }
    }
    if (beforeSort.equals(expressions)) {
      RowSource sorted = planSortAndDistinct(new Project(source, beforeSort), limit);
      return expressions.size() == outputCount
          ? sorted
          : new Project(new SubqueryScan(sorted, sortedSlot), afterSort);
    }
    // The postponed expressions read the source's slots, so their contents pass through the sort.
    BoundExpression saveSlots =
        BoundExpression.of(
            Type.RECORD, "save slots", List.of(), frame -> frame.saveSlots(sourceSlots));
    BoundExpression savedRow =
        ColumnReference.ofElement(sortedSlot, beforeSort.size(), "", saveSlots);
    beforeSort.add(saveSlots);
    SlotSource sorted =
        new SubqueryScan(planSortAndDistinct(new Project(source, beforeSort), limit), sortedSlot);
    return new Project(new RestoreSlots(sorted, sourceSlots, savedRow), afterSort);
  }

  private RowSource planSortAndDistinct(RowSource input, @Nullable LimitClause limit) {
    // DISTINCT ON keeps the first row in sort order, so it follows the sort. It removes rows, so
    // the limit does not apply to the sort.
    RowSource sorted =
        sortKeys.isEmpty()
            ? input
            : new Sort(
                input, sortKeys, distinctKeys == null ? limit : null, slotAllocator.allocateSlot());
    return distinctKeys == null
        ? sorted
        : new Distinct(sorted, distinctKeys, slotAllocator.allocateSlot());
  }
}
