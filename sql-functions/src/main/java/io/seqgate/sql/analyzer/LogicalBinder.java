package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.LogicalOperation;
import io.seqgate.sql.type.RecordValue;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Binds the boolean operators and tests, and the conditional expressions such as CASE and COALESCE.
 */
record LogicalBinder(ExpressionBinder binder) {

  BoundExpression bindLogicalExpression(Expression.LogicalExpression logical) {
    List<BoundExpression> operands = new ArrayList<>();
    for (Expression operand : logical.operands()) {
      operands.add(
          binder
              .analysis()
              .bindBranch(() ->
                  binder.bindWithType(Type.BOOL, logical.isConjunction() ? "AND" : "OR", operand)));
    }
    if (BoundExpression.anyHasTrait(operands, BoundExpression.VOLATILE)) {
      // As in PostgreSQL, a constant that decides the result keeps every call from being evaluated.
      operands.sort(
          Comparator.comparing(operand -> !(operand instanceof BoundExpression.Constant)));
    }
    return LogicalOperation.of(logical.isConjunction(), operands);
  }

  static BoundExpression newNot(BoundExpression operand) {
    return BoundExpression.of(
        Type.BOOL,
        "NOT",
        List.of(operand),
        frame -> operand.evaluate(frame) instanceof Boolean value ? !value : null);
  }

  /**
   * A row IS NULL if all of its fields are null, and IS NOT NULL if none of them is. The fields of
   * a row constructor are evaluated only until one decides the result.
   */
  BoundExpression bindNullTest(Expression.IsNull test) {
    boolean negated = test.negated();
    if (test.operand() instanceof Expression.RowConstructor row) {
      List<BoundExpression> fields = new CompositeBinder(binder).bindRowConstructor(row).operands;
      return BoundExpression.of(
          Type.BOOL,
          negated ? "fields IS NOT NULL" : "fields IS NULL",
          fields,
          frame -> fields.stream().allMatch(field -> (field.evaluate(frame) == null) != negated));
    }
    BoundExpression operand =
        binder.getCoercer().resolveUnknownType(binder.bindExpression(test.operand()));
    return BoundExpression.of(
        Type.BOOL,
        negated ? "IS NOT NULL" : "IS NULL",
        List.of(operand),
        frame -> {
          Object value = operand.evaluate(frame);
          return value instanceof RecordValue row
              ? row.fields().stream().allMatch(field -> (field == null) != negated)
              : (value == null) != negated;
        });
  }

  BoundExpression bindBooleanTest(Expression.BooleanTest test) {
    Boolean expectedValue = test.expectedValue();
    String construct =
        expectedValue == null ? "IS UNKNOWN" : expectedValue ? "IS TRUE" : "IS FALSE";
    BoundExpression operand = binder.bindWithType(Type.BOOL, construct, test.operand());
    return BoundExpression.of(
        Type.BOOL,
        construct,
        List.of(operand),
        frame -> Objects.equals(operand.evaluate(frame), expectedValue));
  }

  BoundExpression bindCase(Expression.Case caseExpression) {
    CommonSubexpressions subexpressions = new CommonSubexpressions(binder.analysis());
    ExpressionBinder branchBinder =
        binder.forClause(binder.clause(), binder.callCollector().forbidSets("CASE"));
    BoundExpression subject =
        caseExpression.operand() == null
            ? null
            : subexpressions.shareValue(
                binder
                    .getCoercer()
                    .resolveUnknownType(branchBinder.bindExpression(caseExpression.operand())));
    List<BoundExpression> conditions = new ArrayList<>();
    List<BoundExpression> uncoercedResults = new ArrayList<>();
    for (Expression.WhenClause when : caseExpression.whenClauses()) {
      conditions.add(
          binder
              .analysis()
              .bindBranch(() -> bindWhenCondition(subject, when.condition(), branchBinder)));
      uncoercedResults.add(
          binder.analysis().bindBranch(() -> branchBinder.bindExpression(when.result())));
    }
    // ELSE comes first, because PostgreSQL gives it precedence when it resolves the result type.
    Expression elseResult = caseExpression.elseResult();
    uncoercedResults.addFirst(
        elseResult == null
            ? new BoundExpression.Constant(Type.UNKNOWN, null, 0)
            : binder.analysis().bindBranch(() -> branchBinder.bindExpression(elseResult)));
    List<BoundExpression> results =
        binder.getCoercer().coerceToCommonType("CASE", uncoercedResults);
    List<BoundExpression> operands = new ArrayList<>(conditions);
    operands.addAll(results);
    return subexpressions.wrapBody(
        BoundExpression.of(
            results.getFirst().type,
            "CASE",
            operands,
            frame -> {
              for (int i = 0; i < conditions.size(); i++) {
                if (conditions.get(i).isTrue(frame)) {
                  return results.get(i + 1).evaluate(frame);
                }
              }
              return results.getFirst().evaluate(frame);
            }));
  }

  private static BoundExpression bindWhenCondition(
      @Nullable BoundExpression subject, Expression condition, ExpressionBinder branchBinder) {
    return subject == null
        ? branchBinder.bindWithType(Type.BOOL, "CASE/WHEN", condition)
        : new ComparisonBinder(branchBinder)
            .resolveEquality(subject, branchBinder.bindExpression(condition), condition.position());
  }

  BoundExpression bindConditionalFunction(Expression.ConditionalFunction function) {
    String construct = function.kind().name();
    return switch (function.kind()) {
      case NULLIF -> bindNullIf(binder.bindExpressions(function.operands()), function.position());
      case COALESCE -> {
        ExpressionBinder branchBinder =
            binder.forClause(binder.clause(), binder.callCollector().forbidSets(construct));
        List<BoundExpression> operands =
            binder.analysis().bindBranch(() -> branchBinder.bindExpressions(function.operands()));
        yield newCoalesce(binder.getCoercer().coerceToCommonType(construct, operands));
      }
      case GREATEST, LEAST ->
          newGreatestOrLeast(
              function.kind(),
              binder
                  .getCoercer()
                  .coerceToCommonType(construct, binder.bindExpressions(function.operands())));
    };
  }

  static BoundExpression newCoalesce(List<BoundExpression> operands) {
    return BoundExpression.of(
        operands.getFirst().type,
        Expression.ConditionalFunction.Kind.COALESCE,
        operands,
        frame -> {
          Object value = null;
          for (int i = 0; value == null && i < operands.size(); i++) {
            value = operands.get(i).evaluate(frame);
          }
          return value;
        });
  }

  private BoundExpression bindNullIf(List<BoundExpression> operands, int position) {
    Invocation equality =
        new ComparisonBinder(binder).resolveEquality(operands.get(0), operands.get(1), position);
    return BoundExpression.of(
        equality.operands.get(0).type,
        Expression.ConditionalFunction.Kind.NULLIF,
        equality.operands,
        frame -> {
          Object left = equality.operands.get(0).evaluate(frame);
          Object right = equality.operands.get(1).evaluate(frame);
          return ComparisonBinder.areEqual(equality, left, right, frame) ? null : left;
        });
  }

  private static BoundExpression newGreatestOrLeast(
      Expression.ConditionalFunction.Kind kind, List<BoundExpression> operands) {
    Type type = operands.getFirst().type;
    int sign = kind == Expression.ConditionalFunction.Kind.GREATEST ? 1 : -1;
    return BoundExpression.of(
        type,
        kind,
        operands,
        frame -> {
          Object best = null;
          for (BoundExpression operand : operands) {
            Object value = operand.evaluate(frame);
            if (value != null && (best == null || sign * type.compare(value, best) > 0)) {
              best = value;
            }
          }
          return best;
        });
  }
}
