package io.seqgate.sql.planner;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SlotSource;
import java.util.List;

/** The join tree of a FROM clause as it was written, before {@link JoinPlanner} reorders it. */
public sealed interface JoinTree {
  /** Returns the slots that this subtree fills. */
  SlotSet slots();

  /**
   * Returns the slots outside this subtree that its items read. Join conditions are not included.
   */
  SlotSet dependencies();

  /**
   * An item that the join planner does not split: a relation, a subquery, a function or a FULL
   * JOIN.
   */
  record Leaf(SlotSource source, SlotSet slots, SlotSet dependencies) implements JoinTree {}

  /** An inner join, whose sides may be joined in either order. */
  record Inner(
      JoinTree left,
      JoinTree right,
      List<BoundExpression> conditions,
      SlotSet slots,
      SlotSet dependencies)
      implements JoinTree {

    public static Inner of(JoinTree left, JoinTree right, List<BoundExpression> conditions) {
      SlotSet slots = left.slots().union(right.slots());
      return new Inner(
          left,
          right,
          conditions,
          slots,
          left.dependencies().union(right.dependencies()).difference(slots));
    }
  }

  /** An outer join, which keeps every row of its preserved side. */
  record Outer(
      JoinTree preserved,
      JoinTree nullable,
      List<BoundExpression> conditions,
      SlotSet slots,
      SlotSet dependencies)
      implements JoinTree {

    public static Outer of(
        JoinTree preserved, JoinTree nullable, List<BoundExpression> conditions) {
      Inner bothSides = Inner.of(preserved, nullable, conditions);
      return new Outer(
          preserved, nullable, conditions, bothSides.slots(), bothSides.dependencies());
    }
  }
}
