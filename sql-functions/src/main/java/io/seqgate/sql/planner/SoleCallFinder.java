package io.seqgate.sql.planner;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Frame;
import io.seqgate.sql.execution.FunctionScan;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.Limit;
import io.seqgate.sql.execution.LimitClause;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SingleRow;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.execution.SoleCall;
import io.seqgate.sql.spi.Routine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@link SoleCall} of a plan. Only a select list over at most one function, with no other
 * clause except LIMIT and OFFSET, can have one.
 *
 * <p>A plan with a subquery has none: a function in the subquery's FROM clause would replace {@link
 * Frame#drivingSet} with a set whose size says nothing about the call.
 */
public final class SoleCallFinder {
  private SoleCallFinder() {}

  public static SoleCall findSoleCall(RowSource root) {
    return root
                instanceof
                Limit(
                    RowSource input,
                    LimitClause(BoundExpression count, BoundExpression offset, _),
                    _)
            && !BoundExpression.anyHasTrait(List.of(count, offset), BoundExpression.SUBQUERY)
        ? findInSelect(input, true)
        : findInSelect(root, false);
  }

  private static SoleCall findInSelect(RowSource select, boolean hasLimit) {
    if (!(select instanceof Project(SlotSource source, List<BoundExpression> targets))
        || BoundExpression.anyHasTrait(targets, BoundExpression.SUBQUERY)) {
      return SoleCall.NONE;
    }
    List<BoundExpression> fallibleTargets =
        targets.stream().filter(target -> target.hasTrait(BoundExpression.FALLIBLE)).toList();
    Invocation targetCall =
        fallibleTargets.size() == 1 ? findVolatileCall(fallibleTargets.getFirst()) : null;
    if (source instanceof SingleRow && !hasLimit) {
      return new SoleCall(targetCall, null);
    }
    if (source instanceof FunctionScan(List<BoundExpression> calls, _, _)
        && calls.size() == 1
        && calls.getFirst() instanceof Invocation fromCall
        && !fromCall.hasTrait(BoundExpression.SUBQUERY)) {
      return fallibleTargets.isEmpty() && !hasLimit
          ? new SoleCall(findVolatileCall(fromCall), null)
          : new SoleCall(null, targetCall);
    }
    return SoleCall.NONE;
  }

  /**
   * Looks through casts that cannot fail for a volatile scalar call whose arguments are the same
   * for every row. Returns null if {@code expression} is anything else.
   */
  private static @Nullable Invocation findVolatileCall(BoundExpression expression) {
    BoundExpression inner = expression.stripRelabeling();
    while (inner instanceof Invocation cast && !cast.canBodyFail) {
      inner = cast.operands.getFirst().stripRelabeling();
    }
    return inner instanceof Invocation call
            && call.routine.volatility() == Routine.Volatility.VOLATILE
            && call.routine.body() instanceof Routine.Scalar
            && call.referencedSlots.isEmpty()
            && !BoundExpression.anyHasTrait(call.operands, BoundExpression.VOLATILE)
        ? call
        : null;
  }
}
