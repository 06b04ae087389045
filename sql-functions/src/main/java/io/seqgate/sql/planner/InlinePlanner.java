package io.seqgate.sql.planner;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.FunctionScan;
import io.seqgate.sql.execution.InlineProgram;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.NestedLoopJoin;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SingleRow;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.spi.Routine;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a plan runs inline, on the event loop, and if so builds its {@link
 * InlineProgram}.
 *
 * <p>A plan runs inline if its calls are known in advance: it is a select list over at most one
 * function, it has no subquery and no blocking routine, and every call that may wait is evaluated
 * unconditionally. Any other plan runs on a worker. Confined to the thread that compiles the
 * statement.
 */
public final class InlinePlanner {
  private int slotCount;

  private InlinePlanner(int slotCount) {
    this.slotCount = slotCount;
  }

  /**
   * Returns null if the plan must run on a worker.
   *
   * @param slotCount the number of slots that {@code root} uses
   */
  public static @Nullable InlineProgram tryBuildProgram(RowSource root, int slotCount) {
    if (!(root instanceof Project(SlotSource input, List<BoundExpression> targets))) {
      return null;
    }
    // Without FROM, a function scan for the select list, as in (reserve(...)).*, is the only
    // source.
    SlotSource source =
        input instanceof NestedLoopJoin(SingleRow _, SlotSource inner) ? inner : input;
    return canRunInline(source) && canRunInline(targets)
        ? new InlinePlanner(slotCount).buildProgram(source, targets)
        : null;
  }

  private static boolean canRunInline(SlotSource source) {
    // A step stores a value, not a set, so a set-returning call must not depend on one that waits.
    return source instanceof SingleRow
        || (source instanceof FunctionScan(List<BoundExpression> calls, _, _)
            && calls.size() == 1
            && canRunInline(calls)
            && !(calls.getFirst() instanceof Invocation call
                && call.returnsSet()
                && call.hasTrait(BoundExpression.DEFERRABLE)));
  }

  /**
   * A routine call always evaluates all of its arguments. Other expressions, such as CASE and AND,
   * may skip an operand, so a call inside them cannot become a step.
   */
  private static boolean canRunInline(List<BoundExpression> expressions) {
    for (BoundExpression expression : expressions) {
      if (expression.hasTrait(BoundExpression.BLOCKING | BoundExpression.SUBQUERY)
          || (expression.hasTrait(BoundExpression.DEFERRABLE)
              && !(expression.stripRelabeling() instanceof Invocation call
                  && canRunInline(call.operands)))) {
        return false;
      }
    }
    return true;
  }

  private InlineProgram buildProgram(SlotSource source, List<BoundExpression> targets) {
    List<InlineProgram.Assignment> setupSteps = new ArrayList<>();
    List<InlineProgram.Assignment> rowSteps = new ArrayList<>();
    SlotSource inlineSource =
        source
                instanceof
                FunctionScan(List<BoundExpression> calls, int slot, boolean withOrdinality)
            ? new FunctionScan(extractSteps(calls, setupSteps), slot, withOrdinality)
            : source;
    List<BoundExpression> inlineTargets = extractSteps(targets, rowSteps);
    return new InlineProgram(
        setupSteps, inlineSource, rowSteps, inlineTargets, slotCount, computesValues(targets));
  }

  private static boolean computesValues(List<BoundExpression> expressions) {
    return expressions.stream()
        .map(BoundExpression::stripRelabeling)
        .anyMatch(expression ->
            (expression instanceof Invocation call
                    && call.routine.body() instanceof Routine.NonBlocking)
                ? computesValues(call.operands)
                : !expression.operands.isEmpty());
  }

  /**
   * Moves expressions into {@code steps}, and returns {@code expressions} with a slot reference in
   * place of each one that was moved. Everything up to the last expression that may wait is moved,
   * so the order of evaluation stays left to right.
   */
  private List<BoundExpression> extractSteps(
      List<BoundExpression> expressions, List<InlineProgram.Assignment> steps) {
    int movedCount = expressions.size();
    while (movedCount > 0
        && !expressions.get(movedCount - 1).hasTrait(BoundExpression.DEFERRABLE)) {
      movedCount--;
    }
    List<BoundExpression> remaining = new ArrayList<>(expressions);
    for (int i = 0; i < movedCount; i++) {
      BoundExpression expression = expressions.get(i).stripRelabeling();
      if (expression instanceof Invocation call
          && BoundExpression.anyHasTrait(call.operands, BoundExpression.DEFERRABLE)) {
        expression = call.withArguments(extractSteps(call.operands, steps));
      }
      int slot = slotCount++;
      steps.add(new InlineProgram.Assignment(slot, expression));
      remaining.set(i, new BoundExpression.SlotReference(expressions.get(i).type, slot));
    }
    return remaining;
  }
}
