package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.LogicalOperation;
import io.seqgate.sql.planner.ReplaceableExpression;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names and types of the expressions in one clause.
 *
 * @param clause the name of the clause, for error messages
 * @param callCollector receives the aggregate, window and set-returning calls that the clause
 *     allows
 * @param hasKeys whether the expressions may repeat a sort or grouping key
 */
record ExpressionBinder(
    AnalysisContext analysis,
    Scope scope,
    String clause,
    CallCollector callCollector,
    boolean hasKeys) {
  private static final Set<String> BYTE_ORDER_COLLATIONS =
      Set.of("default", "C", "POSIX", "ucs_basic", "pg_c_utf8");

  ExpressionBinder(AnalysisContext analysis, Scope scope, String clause) {
    this(analysis, scope, clause, CallCollector.NONE_ALLOWED, false);
  }

  ExpressionBinder forClause(String clauseName, CallCollector collector) {
    return new ExpressionBinder(analysis, scope, clauseName, collector, hasKeys);
  }

  TypeCoercer getCoercer() {
    return new TypeCoercer(analysis);
  }

  BoundExpression bindExpression(Expression expression) {
    try {
      BoundExpression bound = bindByKind(expression);
      return hasKeys && bound.hasTrait(BoundExpression.VOLATILE)
          ? new ReplaceableExpression(bound)
          : bound;
    } catch (SqlException e) {
      throw e.withPosition(expression.position());
    }
  }

  List<BoundExpression> bindExpressions(List<Expression> expressions) {
    List<BoundExpression> bound = new ArrayList<>(expressions.size());
    for (Expression expression : expressions) {
      bound.add(bindExpression(expression));
    }
    return bound;
  }

  /** Binds the argument of a {@code construct} that requires {@code type}. */
  BoundExpression bindWithType(Type type, String construct, Expression expression) {
    try {
      return getCoercer().coerceArgument(construct, bindByKind(expression), type);
    } catch (SqlException e) {
      throw e.withPosition(expression.position());
    }
  }

  /** Binds a condition and splits it into its conjuncts. An absent condition has none. */
  List<BoundExpression> bindConjuncts(String construct, @Nullable Expression condition) {
    return condition == null
        ? List.of()
        : LogicalOperation.listConjuncts(bindWithType(Type.BOOL, construct, condition));
  }

  /**
   * Simplifies a scalar call. As in PostgreSQL, a strict call with a NULL constant as an argument
   * does not evaluate its volatile arguments.
   */
  BoundExpression foldCall(Invocation call) {
    boolean isAlwaysNull =
        call.routine.strict()
            && call.getFields().isEmpty()
            && BoundExpression.anyHasTrait(call.operands, BoundExpression.VOLATILE)
            && call.operands.stream()
                .anyMatch(operand ->
                    operand instanceof BoundExpression.Constant constant && constant.value == null);
    return isAlwaysNull
        ? new BoundExpression.Constant(call.type, null, 0)
        : analysis.foldConstant(call);
  }

  private BoundExpression bindByKind(Expression expression) {
    analysis.trackExpression(expression);
    return switch (expression) {
      case Expression.Literal e ->
          new BoundExpression.Constant(inferLiteralType(e.value()), e.value(), e.position());
      case Expression.FunctionCall e -> new FunctionCallBinder(this).bindCall(e);
      case Expression.ColumnName e -> scope.resolveName(e.parts());
      case Expression.Parameter e -> analysis.bindParameter(e.number());
      case Expression.TypeCast e -> bindCast(e);
      case Expression.OperatorCall e -> new ComparisonBinder(this).bindOperator(e);
      case Expression.NumericLiteral e -> {
        Object number = Type.NUMERIC.parseText(e.text(), analysis.context);
        yield new BoundExpression.Constant(Type.NUMERIC, number, e.position());
      }
      case Expression.SqlValueFunction e -> bindExpression(e.call());
      case Expression.Star e ->
          CompositeBinder.newWholeRowReference(scope.expandStar(e.qualifiers()));
      case Expression.Collate e -> bindCollate(e);
      case Expression.LogicalExpression e -> new LogicalBinder(this).bindLogicalExpression(e);
      case Expression.Not e -> LogicalBinder.newNot(bindWithType(Type.BOOL, "NOT", e.operand()));
      case Expression.IsNull e -> new LogicalBinder(this).bindNullTest(e);
      case Expression.BooleanTest e -> new LogicalBinder(this).bindBooleanTest(e);
      case Expression.Case e -> new LogicalBinder(this).bindCase(e);
      case Expression.ConditionalFunction e -> new LogicalBinder(this).bindConditionalFunction(e);
      case Expression.IsDistinctFrom e -> new ComparisonBinder(this).bindIsDistinctFrom(e);
      case Expression.Between e -> new ComparisonBinder(this).bindBetween(e);
      case Expression.InList e -> new QuantifiedComparisonBinder(this).bindInList(e);
      case Expression.ArrayComparison e ->
          new QuantifiedComparisonBinder(this).bindArrayComparison(e);
      case Expression.SubqueryComparison e ->
          new QuantifiedComparisonBinder(this).bindSubqueryComparison(e);
      case Expression.Subquery e -> SubqueryBinder.bindSubquery(this, e);
      case Expression.ArrayConstructor e -> new CompositeBinder(this).bindArrayConstructor(e);
      case Expression.RowConstructor e -> new CompositeBinder(this).bindRowConstructor(e);
      case Expression.FieldSelection e ->
          CompositeBinder.selectField(bindExpression(e.record()), e.name());
      case Expression.Subscript e -> new CompositeBinder(this).bindSubscript(e);
      case Expression.Slice e -> new CompositeBinder(this).bindSlice(e);
    };
  }

  private static Type inferLiteralType(@Nullable Object literal) {
    return switch (literal) {
      case Long number -> number == number.intValue() ? Type.INT4 : Type.INT8;
      case Boolean _ -> Type.BOOL;
      case null, default -> Type.UNKNOWN;
    };
  }

  private BoundExpression bindCast(Expression.TypeCast cast) {
    Type type = QueryCompiler.resolveType(cast.type());
    BoundExpression value;
    if (cast.operand() instanceof Expression.ArrayConstructor array && type.isArray()) {
      List<BoundExpression> elements = bindExpressions(array.elements());
      elements.replaceAll(element -> getCoercer().coerceToType(element, type.getElementType()));
      value = CompositeBinder.newArrayConstructor(type, elements);
    } else {
      value = getCoercer().coerceToType(bindExpression(cast.operand()), type);
    }
    return getCoercer().applyModifiers(value, cast.type().modifiers());
  }

  /**
   * All text is compared by its bytes, so only collations with that order are accepted, and they
   * have no effect.
   */
  private BoundExpression bindCollate(Expression.Collate collate) {
    BoundExpression operand = bindExpression(collate.operand());
    Type type = operand.type.isArray() ? operand.type.getElementType() : operand.type;
    if (type != Type.UNKNOWN && !type.isString()) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH, "collations are not supported by type " + operand.type);
    }
    if (!BYTE_ORDER_COLLATIONS.contains(collate.collation().name())) {
      throw new SqlException(
          SqlState.UNDEFINED_OBJECT,
          "collation \"" + collate.collation() + "\" for encoding \"UTF8\" does not exist");
    }
    return operand;
  }
}
