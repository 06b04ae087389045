package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Frame;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.LogicalOperation;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds operators, and the constructs that compare values or rows. */
record ComparisonBinder(ExpressionBinder binder) {
  private static final Set<String> ROW_OPERATORS = Set.of("=", "<>", "<", "<=", ">", ">=");

  BoundExpression bindOperator(Expression.OperatorCall operation) {
    List<Expression> operands = operation.operands();
    if (operands.size() == 2 && operands.get(0) instanceof Expression.RowConstructor left) {
      if (operands.get(1) instanceof Expression.RowConstructor right) {
        return bindComparison(operation.operator(), bindFields(left), bindFields(right));
      }
      if (operands.get(1) instanceof Expression.Subquery right
          && right.kind() == Expression.Subquery.Kind.SCALAR) {
        return compareRowWithSubquery(operation.operator(), bindFields(left), right.query());
      }
    }
    return resolveAndFoldOperator(operation.operator(), binder.bindExpressions(operands));
  }

  private BoundExpression compareRowWithSubquery(
      QualifiedName operator, List<BoundExpression> left, Query query) {
    SubqueryBinder subquery = new SubqueryBinder(binder, query);
    CommonSubexpressions subexpressions = new CommonSubexpressions(binder.analysis());
    // An uncorrelated subquery is cached, and runs when the first of its fields is read.
    BoundExpression row =
        subquery.isCorrelated()
            ? subexpressions.shareValue(subquery.bindAsRow())
            : subquery.bindAsRow();
    List<BoundExpression> right = new ArrayList<>();
    for (Type type : subquery.listColumnTypes()) {
      right.add(CompositeBinder.selectFieldAt(row, right.size(), type));
    }
    return subexpressions.wrapBody(bindComparison(operator, left, right));
  }

  /**
   * Binds the fields of a row constructor. Any other expression is treated as a row with one field.
   */
  List<BoundExpression> bindFields(Expression operand) {
    return binder.bindExpressions(
        operand instanceof Expression.RowConstructor row ? row.fields() : List.of(operand));
  }

  private BoundExpression resolveAndFoldOperator(
      QualifiedName operator, List<BoundExpression> operands) {
    return binder.foldCall(OverloadResolver.resolveOperator(operator, operands, binder.analysis()));
  }

  Invocation resolveEquality(BoundExpression left, BoundExpression right, int position) {
    return OverloadResolver.resolveOperator(
        QualifiedName.of("=", position), List.of(left, right), binder.analysis());
  }

  /** Compares two values, or two rows field by field. */
  BoundExpression bindComparison(
      QualifiedName operator, List<BoundExpression> left, List<BoundExpression> right) {
    checkSameFieldCount(left, right);
    if (left.isEmpty() || (left.size() > 1 && !ROW_OPERATORS.contains(operator.name()))) {
      throw SqlException.newUnsupportedError("this comparison of rows");
    }
    boolean isLexicographic = left.size() > 1 && !Set.of("=", "<>").contains(operator.name());
    List<BoundExpression> comparisons = new ArrayList<>();
    List<BoundExpression> equalities = new ArrayList<>();
    for (int i = 0; i < left.size(); i++) {
      List<BoundExpression> pair = List.of(left.get(i), right.get(i));
      if (isLexicographic && i < left.size() - 1) {
        // The equality evaluates the pair, and the comparison that may follow it reads the values.
        CommonSubexpressions subexpressions = new CommonSubexpressions(binder.analysis());
        pair = subexpressions.shareValues(pair);
        equalities.add(
            subexpressions.wrapBody(
                resolveEquality(pair.get(0), pair.get(1), operator.position())));
      }
      BoundExpression comparison = resolveAndFoldOperator(operator, pair);
      if (comparison.type != Type.BOOL) {
        throw new SqlException(
            SqlState.DATATYPE_MISMATCH, "operator " + operator + " must yield type boolean");
      }
      comparisons.add(comparison);
    }
    return isLexicographic
        ? newLexicographicComparison(comparisons, equalities)
        : LogicalOperation.of(operator.name().equals("="), comparisons);
  }

  private static BoundExpression newLexicographicComparison(
      List<BoundExpression> comparisons, List<BoundExpression> equalities) {
    return BoundExpression.of(
        Type.BOOL,
        "row order",
        Stream.concat(equalities.stream(), comparisons.stream()).toList(),
        frame -> {
          int fieldIndex = 0;
          while (fieldIndex < equalities.size() && equalities.get(fieldIndex).isTrue(frame)) {
            fieldIndex++;
          }
          return comparisons.get(fieldIndex).evaluate(frame);
        });
  }

  BoundExpression bindBetween(Expression.Between between) {
    CommonSubexpressions subexpressions = new CommonSubexpressions(binder.analysis());
    RepeatedOperand operand = new RepeatedOperand(this, between.operand());
    RepeatedOperand lowerBound = new RepeatedOperand(this, between.lowerBound());
    RepeatedOperand upperBound = new RepeatedOperand(this, between.upperBound());
    operand.shareEvaluation(subexpressions);
    if (!between.symmetric()) {
      return subexpressions.wrapBody(
          bindRangeTest(operand, lowerBound, upperBound, between.position()));
    }
    lowerBound.shareEvaluation(subexpressions);
    upperBound.shareEvaluation(subexpressions);
    BoundExpression ascending = bindRangeTest(operand, lowerBound, upperBound, between.position());
    BoundExpression descending = bindRangeTest(operand, upperBound, lowerBound, between.position());
    return subexpressions.wrapBody(LogicalOperation.of(false, List.of(ascending, descending)));
  }

  private BoundExpression bindRangeTest(
      RepeatedOperand operand,
      RepeatedOperand lowerBound,
      RepeatedOperand upperBound,
      int position) {
    return LogicalOperation.of(
        true,
        List.of(
            bindComparison(
                QualifiedName.of(">=", position),
                operand.bindOccurrence(),
                lowerBound.bindOccurrence()),
            bindComparison(
                QualifiedName.of("<=", position),
                operand.bindOccurrence(),
                upperBound.bindOccurrence())));
  }

  BoundExpression bindIsDistinctFrom(Expression.IsDistinctFrom test) {
    if (!(test.left() instanceof Expression.RowConstructor
        && test.right() instanceof Expression.RowConstructor)) {
      return newIsDistinctFrom(
          resolveEquality(
              binder.bindExpression(test.left()),
              binder.bindExpression(test.right()),
              test.position()));
    }
    List<BoundExpression> left = bindFields(test.left());
    List<BoundExpression> right = bindFields(test.right());
    checkSameFieldCount(left, right);
    List<BoundExpression> differences = new ArrayList<>();
    for (int i = 0; i < left.size(); i++) {
      differences.add(
          newIsDistinctFrom(resolveEquality(left.get(i), right.get(i), test.position())));
    }
    return LogicalOperation.of(false, differences);
  }

  private static void checkSameFieldCount(List<BoundExpression> left, List<BoundExpression> right) {
    if (left.size() != right.size()) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "unequal number of entries in row expressions");
    }
  }

  private static BoundExpression newIsDistinctFrom(Invocation equality) {
    return BoundExpression.of(
        Type.BOOL,
        "IS DISTINCT FROM",
        equality.operands,
        frame -> {
          Object left = equality.operands.get(0).evaluate(frame);
          Object right = equality.operands.get(1).evaluate(frame);
          return (left != null || right != null) && !areEqual(equality, left, right, frame);
        });
  }

  static boolean areEqual(
      Invocation equality, @Nullable Object left, @Nullable Object right, Frame frame) {
    return left != null
        && right != null
        && equality.applyOperator(frame, left, right) instanceof Boolean isEqual
        && isEqual;
  }
}
