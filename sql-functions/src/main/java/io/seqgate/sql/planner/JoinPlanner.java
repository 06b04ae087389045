package io.seqgate.sql.planner;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.Filter;
import io.seqgate.sql.execution.FullJoin;
import io.seqgate.sql.execution.HashLookup;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.KeyColumns;
import io.seqgate.sql.execution.NestedLoopJoin;
import io.seqgate.sql.execution.NullExtension;
import io.seqgate.sql.execution.RelationScan;
import io.seqgate.sql.execution.ResultCache;
import io.seqgate.sql.execution.SingleRow;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.execution.SubqueryScan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Chooses the join order for one FROM clause, and applies each condition as early as possible.
 *
 * <p>Every join is a nested loop. If the inner side is a relation that can look up rows by the join
 * key, it is scanned for each outer row. Otherwise it is read once into a hash table, unless it is
 * lateral.
 *
 * @param clauseSlots the slots that the whole FROM clause fills
 */
public record JoinPlanner(SlotAllocator slotAllocator, SlotSet clauseSlots) {
  /** If there are more items than this, they are joined in the order in which they were written. */
  private static final int MAX_REORDERED_ITEMS = 16;

  private static final double DEFAULT_ROW_COUNT = 100;
  private static final double EQUALITY_SELECTIVITY = 0.02;
  private static final double OTHER_SELECTIVITY = 0.5;

  public static SlotSource planJoins(
      JoinTree tree, List<BoundExpression> conditions, SlotAllocator slotAllocator) {
    // A condition that is the same for all rows is tested before any FROM item can allocate a
    // value.
    List<BoundExpression> rowConditions = new ArrayList<>(conditions);
    List<BoundExpression> oneTimeConditions =
        extractConditions(
            rowConditions,
            condition ->
                !condition.hasTrait(BoundExpression.VOLATILE)
                    && !condition.referencedSlots.overlaps(tree.slots()));
    SlotSource joined =
        new JoinPlanner(slotAllocator, tree.slots()).planJoins(tree, rowConditions, false);
    return oneTimeConditions.isEmpty()
        ? joined
        : new NestedLoopJoin(new Filter(new SingleRow(), oneTimeConditions), joined);
  }

  private SlotSource planJoins(
      JoinTree tree, List<BoundExpression> conditions, boolean isRescanned) {
    List<JoinTree> items = new ArrayList<>();
    List<BoundExpression> pendingConditions = new ArrayList<>(conditions);
    flattenInnerJoins(tree, items, pendingConditions);
    List<BoundExpression> volatileConditions =
        extractConditions(
            pendingConditions, condition -> condition.hasTrait(BoundExpression.VOLATILE));
    SlotSet unjoinedSlots = tree.slots();
    SlotSource joined = null;
    while (!items.isEmpty()) {
      JoinTree item = items.remove(findCheapestItemIndex(items, pendingConditions, unjoinedSlots));
      SlotSet laterSlots = unjoinedSlots.difference(item.slots());
      List<BoundExpression> applicableConditions =
          extractConditions(
              pendingConditions, condition -> !condition.referencedSlots.overlaps(laterSlots));
      boolean isItemRescanned = isRescanned || joined != null;
      SlotSource source =
          switch (item) {
            case JoinTree.Leaf leaf -> planLeaf(leaf, applicableConditions, isItemRescanned);
            case JoinTree.Outer outer ->
                planOuterJoin(outer, applicableConditions, isItemRescanned);
            case JoinTree.Inner _ ->
                throw new IllegalStateException("inner join was not flattened");
          };
      joined = joined == null ? source : new NestedLoopJoin(joined, source);
      unjoinedSlots = laterSlots;
    }
    return Filter.of(requireNonNull(joined), volatileConditions);
  }

  private static void flattenInnerJoins(
      JoinTree tree, List<JoinTree> items, List<BoundExpression> conditions) {
    switch (tree) {
      case JoinTree.Inner inner -> {
        conditions.addAll(0, inner.conditions());
        flattenInnerJoins(inner.left(), items, conditions);
        flattenInnerJoins(inner.right(), items, conditions);
      }
      case JoinTree.Outer outer
          when conditions.stream()
              .anyMatch(condition -> isNullRejecting(condition, outer.nullable().slots())) -> {
        // A condition rejects every null-extended row, so this is equivalent to an inner join.
        flattenInnerJoins(
            JoinTree.Inner.of(outer.preserved(), outer.nullable(), outer.conditions()),
            items,
            conditions);
      }
      case JoinTree.Outer _, JoinTree.Leaf _ -> items.add(tree);
    }
  }

  private static boolean isNullRejecting(BoundExpression expression, SlotSet nullableSlots) {
    if (expression.stripRelabeling() instanceof Invocation call && call.routine.strict()) {
      return call.operands.stream().anyMatch(operand -> isNullRejecting(operand, nullableSlots));
    }
    return expression.stripRelabeling() instanceof ColumnReference reference
        && reference.referencedSlots.overlaps(nullableSlots);
  }

  private static int findCheapestItemIndex(
      List<JoinTree> items, List<BoundExpression> conditions, SlotSet unjoinedSlots) {
    if (items.size() > MAX_REORDERED_ITEMS) {
      return 0;
    }
    return IntStream.range(0, items.size())
        .filter(i -> !items.get(i).dependencies().overlaps(unjoinedSlots))
        .boxed()
        .min(
            Comparator.comparingDouble(
                i -> estimateRowCount(items.get(i), conditions, unjoinedSlots)))
        .orElse(0);
  }

  /** Estimates how many rows {@code item} produces for each row of the items joined before it. */
  private static double estimateRowCount(
      JoinTree item, List<BoundExpression> conditions, SlotSet unjoinedSlots) {
    return switch (item) {
      case JoinTree.Outer outer -> estimateRowCount(outer.preserved(), conditions, unjoinedSlots);
      case JoinTree.Inner inner ->
          Math.min(
              estimateRowCount(inner.left(), conditions, unjoinedSlots),
              estimateRowCount(inner.right(), conditions, unjoinedSlots));
      case JoinTree.Leaf leaf -> estimateLeafRowCount(leaf, conditions, unjoinedSlots);
    };
  }

  private static double estimateLeafRowCount(
      JoinTree.Leaf item, List<BoundExpression> conditions, SlotSet unjoinedSlots) {
    SlotSet laterSlots = unjoinedSlots.difference(item.slots());
    List<BoundExpression> applicableConditions =
        conditions.stream()
            .filter(candidate ->
                candidate.referencedSlots.overlaps(item.slots())
                    && !candidate.referencedSlots.overlaps(laterSlots))
            .toList();
    double rowCount =
        item.source() instanceof RelationScan scan
            ? PredicatePushdown.pushIntoScan(scan, applicableConditions).estimateRowCount()
            : DEFAULT_ROW_COUNT;
    for (BoundExpression condition : applicableConditions) {
      boolean isEquality = condition instanceof Invocation call && call.isEquality();
      rowCount *= isEquality ? EQUALITY_SELECTIVITY : OTHER_SELECTIVITY;
    }
    return rowCount;
  }

  private SlotSource planOuterJoin(
      JoinTree.Outer join, List<BoundExpression> conditions, boolean isRescanned) {
    SlotSet nullableSlots = join.nullable().slots();
    List<BoundExpression> postJoinConditions =
        extractConditions(
            conditions, condition -> condition.referencedSlots.overlaps(nullableSlots));
    SlotSource outerSide = planJoins(join.preserved(), conditions, isRescanned);
    SlotSource innerSide =
        new NullExtension(planJoins(join.nullable(), join.conditions(), true), nullableSlots);
    return Filter.of(new NestedLoopJoin(outerSide, innerSide), postJoinConditions);
  }

  private SlotSource planLeaf(
      JoinTree.Leaf leaf, List<BoundExpression> conditions, boolean isRescanned) {
    SlotSet leafSlots = leaf.slots().union(leaf.dependencies());
    List<BoundExpression> buildKeys = new ArrayList<>();
    List<BoundExpression> probeKeys = new ArrayList<>();
    for (BoundExpression condition : conditions) {
      if (condition instanceof Invocation call
          && call.isEquality()
          && !call.referencedSlots.isSubsetOf(leafSlots)) {
        int buildSideIndex = call.operands.get(0).referencedSlots.overlaps(leaf.slots()) ? 0 : 1;
        BoundExpression buildSide = call.operands.get(buildSideIndex);
        BoundExpression probeSide = call.operands.get(1 - buildSideIndex);
        if (buildSide.referencedSlots.overlaps(leaf.slots())
            && buildSide.referencedSlots.isSubsetOf(leafSlots)
            && !probeSide.referencedSlots.overlaps(leaf.slots())) {
          buildKeys.add(buildSide);
          probeKeys.add(probeSide);
        }
      }
    }
    // If there are probe keys but no enclosing loop, the keys come from an outer query, which runs
    // this one again for each of its rows.
    boolean isWorthHashing = isRescanned || !probeKeys.isEmpty();
    boolean isLateral = leaf.dependencies().overlaps(clauseSlots);
    if (!isWorthHashing
        || isLateral
        || (leaf.source() instanceof RelationScan scan
            && PredicatePushdown.pushIntoScan(scan, conditions).isIndexJoin())) {
      return planScan(leaf, conditions);
    }
    SlotSource buildSide =
        planScan(
            leaf,
            extractConditions(
                conditions, condition -> condition.referencedSlots.isSubsetOf(leafSlots)));
    return Filter.of(
        planHashLookup(leaf, buildSide, buildKeys, probeKeys, slotAllocator), conditions);
  }

  private SlotSource planScan(JoinTree.Leaf leaf, List<BoundExpression> conditions) {
    SlotSource source =
        switch (leaf.source()) {
          case RelationScan scan -> PredicatePushdown.pushIntoScan(scan, conditions);
          case SubqueryScan scan ->
              SubqueryPushdown.pushIntoScan(scan, conditions, clauseSlots.difference(leaf.slots()));
          case SlotSource other -> other;
        };
    return Filter.of(source, conditions);
  }

  /**
   * Reads {@code source} into a hash table, which is reused while the leaf's dependencies are
   * unchanged.
   */
  private static SlotSource planHashLookup(
      JoinTree.Leaf leaf,
      SlotSource source,
      List<BoundExpression> buildKeys,
      List<BoundExpression> probeKeys,
      SlotAllocator slotAllocator) {
    return new HashLookup(
        source,
        leaf.slots(),
        buildKeys,
        probeKeys,
        KeyColumns.of(BoundExpression.listTypes(buildKeys)),
        new ResultCache<>(slotAllocator.allocateSlot(), leaf.dependencies(), false),
        slotAllocator.allocateSlot());
  }

  /**
   * Plans {@code join} as a FULL JOIN. Both sides are materialized, because each is read twice and
   * must produce the same rows both times, even if it allocates sequence values.
   *
   * @param dependencies the slots outside the join that it reads
   */
  public static SlotSource planFullJoin(
      JoinTree.Outer join, SlotSet dependencies, SlotAllocator slotAllocator) {
    JoinTree.Leaf left = materializeSide(join.preserved(), dependencies, slotAllocator);
    JoinTree.Leaf right = materializeSide(join.nullable(), dependencies, slotAllocator);
    return new FullJoin(
        planJoins(JoinTree.Outer.of(left, right, join.conditions()), List.of(), slotAllocator),
        right.source(),
        planJoins(left, join.conditions(), slotAllocator),
        left.slots());
  }

  private static JoinTree.Leaf materializeSide(
      JoinTree side, SlotSet dependencies, SlotAllocator slotAllocator) {
    JoinTree.Leaf leaf =
        new JoinTree.Leaf(planJoins(side, List.of(), slotAllocator), side.slots(), dependencies);
    return new JoinTree.Leaf(
        planHashLookup(leaf, leaf.source(), List.of(), List.of(), slotAllocator),
        side.slots(),
        dependencies);
  }

  /**
   * Removes the elements of {@code conditions} that satisfy {@code predicate}, and returns them.
   */
  private static List<BoundExpression> extractConditions(
      List<BoundExpression> conditions, Predicate<BoundExpression> predicate) {
    List<BoundExpression> extracted = new ArrayList<>();
    conditions.removeIf(condition -> predicate.test(condition) && extracted.add(condition));
    return extracted;
  }
}
