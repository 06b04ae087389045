package io.seqgate.sql.planner;

import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.LogicalOperation;
import io.seqgate.sql.execution.PushdownPredicate;
import io.seqgate.sql.execution.RelationScan;
import io.seqgate.sql.spi.PatternMatch;
import io.seqgate.sql.type.Type;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finds the conditions that a relation's scanner can use to skip rows. */
final class PredicatePushdown {
  private PredicatePushdown() {}

  /**
   * Returns {@code scan} with the predicates that {@code conditions}, which must all be true,
   * imply. The caller must still filter by the conditions, because a scanner may ignore a
   * predicate.
   */
  static RelationScan pushIntoScan(RelationScan scan, List<BoundExpression> conditions) {
    return new RelationScan(
        scan.relation(),
        scan.slot(),
        scan.referencedColumns(),
        extractPredicates(conditions, scan.slot()));
  }

  private static List<PushdownPredicate> extractPredicates(
      List<BoundExpression> conditions, int slot) {
    return conditions.stream()
        .map(condition -> extractPredicate(condition, slot))
        .filter(Objects::nonNull)
        .toList();
  }

  private static @Nullable PushdownPredicate extractPredicate(BoundExpression condition, int slot) {
    return switch (condition) {
      case LogicalOperation or when !or.isConjunction -> extractFromDisjunction(or.operands, slot);
      case BoundExpression.ArrayMembership membership -> {
        int columnIndex = findColumnIndex(membership.value, membership.array, slot);
        yield columnIndex < 0 ? null : new PushdownPredicate.InArray(columnIndex, membership.array);
      }
      case Invocation call when call.operands.size() == 2 -> extractFromComparison(call, slot);
      case BoundExpression _ -> null;
    };
  }

  private static @Nullable PushdownPredicate extractFromComparison(Invocation call, int slot) {
    BoundExpression left = call.operands.getFirst();
    BoundExpression right = call.operands.getLast();
    int leftIndex = findColumnIndex(left, right, slot);
    if (call.routine.body() instanceof PatternMatch matcher) {
      return leftIndex < 0 ? null : new PushdownPredicate.MatchesPattern(leftIndex, right, matcher);
    }
    if (!call.isEquality()) {
      return null;
    }
    if (leftIndex >= 0) {
      return new PushdownPredicate.EqualTo(leftIndex, right);
    }
    int rightIndex = findColumnIndex(right, left, slot);
    return rightIndex < 0 ? null : new PushdownPredicate.EqualTo(rightIndex, left);
  }

  /**
   * Finds a column that every branch restricts, as JDBC's {@code getTables} restricts {@code
   * relkind}.
   */
  private static @Nullable PushdownPredicate extractFromDisjunction(
      List<BoundExpression> branches, int slot) {
    List<List<PushdownPredicate>> predicatesByBranch =
        branches.stream()
            .map(branch -> extractPredicates(listSafeConjuncts(branch), slot))
            .toList();
    for (int columnIndex :
        predicatesByBranch.getFirst().stream()
            .map(PushdownPredicate::columnIndex)
            .distinct()
            .toList()) {
      List<PushdownPredicate> columnPredicates =
          predicatesByBranch.stream()
              .flatMap(predicates ->
                  predicates.stream()
                      .filter(predicate -> predicate.columnIndex() == columnIndex)
                      .limit(1))
              .toList();
      if (columnPredicates.size() == branches.size()) {
        return new PushdownPredicate.AnyOf(columnIndex, columnPredicates);
      }
    }
    return null;
  }

  /**
   * Returns the conjuncts whose operands cannot fail. Pushdown evaluates operands before the scan,
   * that is, before the conditions that would otherwise guard them.
   */
  private static List<BoundExpression> listSafeConjuncts(BoundExpression branch) {
    return LogicalOperation.listConjuncts(branch).stream()
        .filter(
            conjunct -> !BoundExpression.anyHasTrait(conjunct.operands, BoundExpression.FALLIBLE))
        .toList();
  }

  /**
   * Returns the index of {@code column} in the relation in {@code slot}, or -1 if it is not such a
   * column or {@code operand} cannot be evaluated before the scan.
   */
  private static int findColumnIndex(BoundExpression column, BoundExpression operand, int slot) {
    // Equal values of type character may differ in trailing spaces, so they cannot be looked up.
    return column.stripRelabeling() instanceof ColumnReference reference
            && reference.slot == slot
            && reference.index >= 0
            && column.type != Type.BPCHAR
            && !operand.referencedSlots.overlaps(reference.referencedSlots)
            && !operand.hasTrait(BoundExpression.VOLATILE)
        ? reference.index
        : -1;
  }
}
