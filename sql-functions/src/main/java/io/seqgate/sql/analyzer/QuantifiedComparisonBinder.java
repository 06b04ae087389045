package io.seqgate.sql.analyzer;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.CandidateRows;
import io.seqgate.sql.execution.Frame;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.LogicalOperation;
import io.seqgate.sql.execution.ResultCache;
import io.seqgate.sql.type.Cast;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Binds IN, ANY and ALL. */
record QuantifiedComparisonBinder(ExpressionBinder binder) {
  /**
   * The largest array to index. It must be bounded, because an array's index is not charged to the
   * memory tracker, and it must fit the longest IN list.
   */
  private static final int MAX_INDEXED_ARRAY_LENGTH = 100_000;

  /**
   * Compares with an array of the values if they have a common type, and otherwise with each value
   * in turn. PostgreSQL leaves values that read columns out of the array, which matters only if the
   * expression is volatile.
   */
  BoundExpression bindInList(Expression.InList inList) {
    ComparisonBinder comparisons = new ComparisonBinder(binder);
    QualifiedName equalsOperator = QualifiedName.of("=", inList.position());
    RepeatedOperand left = new RepeatedOperand(comparisons, inList.operand());
    List<List<BoundExpression>> values =
        inList.values().stream().map(comparisons::bindFields).toList();
    List<BoundExpression> valueFields = values.stream().flatMap(List::stream).toList();
    boolean isVolatile =
        BoundExpression.anyHasTrait(left.getFields(), BoundExpression.VOLATILE)
            || BoundExpression.anyHasTrait(valueFields, BoundExpression.VOLATILE);
    Predicate<BoundExpression> isArrayElement =
        value -> !isVolatile || value.referencedSlots.isEmpty();
    BoundExpression array =
        left.getFields().size() == 1 && valueFields.size() == values.size()
            ? tryBuildArray(
                left.getFields().getFirst(), valueFields.stream().filter(isArrayElement).toList())
            : null;
    List<List<BoundExpression>> otherValues =
        array == null
            ? values
            : valueFields.stream().filter(isArrayElement.negate()).map(List::of).toList();

    CommonSubexpressions subexpressions = new CommonSubexpressions(binder.analysis());
    if (otherValues.size() + (array == null ? 0 : 1) > 1) {
      left.shareEvaluation(subexpressions);
    }
    List<BoundExpression> alternatives = new ArrayList<>();
    if (array != null) {
      alternatives.add(
          bindArrayComparison(left.bindOccurrence().getFirst(), equalsOperator, false, array));
    }
    for (List<BoundExpression> value : otherValues) {
      alternatives.add(comparisons.bindComparison(equalsOperator, left.bindOccurrence(), value));
    }
    return subexpressions.wrapBody(LogicalOperation.of(false, alternatives));
  }

  /**
   * Returns null unless there are several {@code elements}, with a type in common with {@code
   * left}.
   */
  private @Nullable BoundExpression tryBuildArray(
      BoundExpression left, List<BoundExpression> elements) {
    List<Type> types = BoundExpression.listTypes(elements);
    types.addFirst(left.type);
    if (elements.size() < 2 || !Signature.haveCommonType(types)) {
      return null;
    }
    Type commonType = Cast.resolveCommonType("IN", types);
    return commonType.hasArrayType() && !commonType.isArray()
        ? CompositeBinder.newArrayConstructor(
            commonType.getArrayType(),
            elements.stream()
                .map(element -> binder.getCoercer().coerceToType(element, commonType))
                .toList())
        : null;
  }

  BoundExpression bindArrayComparison(Expression.ArrayComparison comparison) {
    BoundExpression left = binder.bindExpression(comparison.left());
    BoundExpression array = binder.bindExpression(comparison.array());
    if (array.type == Type.UNKNOWN) {
      left = binder.getCoercer().resolveUnknownType(left);
      // The type of the operator's right operand determines the element type.
      List<BoundExpression> sampleOperands =
          List.of(left, new BoundExpression.Constant(Type.UNKNOWN, null, 0));
      Invocation rowComparison =
          OverloadResolver.resolveOperator(
              comparison.operator(), sampleOperands, binder.analysis());
      array =
          binder
              .getCoercer()
              .coerceToType(array, rowComparison.operands.get(1).type.getArrayType());
    }
    if (!array.type.isArray()) {
      throw new SqlException(
          SqlState.WRONG_OBJECT_TYPE, "op ANY/ALL (array) requires array on right side");
    }
    return bindArrayComparison(left, comparison.operator(), comparison.all(), array);
  }

  private BoundExpression bindArrayComparison(
      BoundExpression left, QualifiedName operator, boolean isAll, BoundExpression array) {
    CommonSubexpressions subexpressions = new CommonSubexpressions(binder.analysis());
    CandidateRows.RowComparison rowComparison =
        bindRowComparison(
            subexpressions.shareValues(List.of(left)),
            operator,
            isAll,
            List.of(array.type.getElementType()));
    Function<Frame, @Nullable CandidateRows> elements =
        frame ->
            array.evaluate(frame) instanceof List<?> list
                ? new CandidateRows(
                    rowComparison,
                    list.size(),
                    i -> new Object[] {list.get(i)},
                    list.size() <= MAX_INDEXED_ARRAY_LENGTH)
                : null;
    ResultCache<@Nullable CandidateRows> cache =
        new ResultCache<>(binder.analysis().allocateSlot(), array.referencedSlots, false);
    BoundExpression result =
        BoundExpression.of(
            Type.BOOL,
            isAll ? "ALL" : "ANY",
            List.of(rowComparison.condition(), array),
            frame -> {
              CandidateRows candidates =
                  array.hasTrait(BoundExpression.VOLATILE)
                      ? elements.apply(frame)
                      : cache.getOrCompute(frame, elements);
              return candidates == null ? null : candidates.evaluateComparison(frame);
            });
    result = subexpressions.wrapBody(result);
    if (!isAll
        && rowComparison.condition() instanceof Invocation call
        && call.isEquality()
        && call.operands.get(1).stripRelabeling() instanceof BoundExpression.SlotReference) {
      return new BoundExpression.ArrayMembership(call.operands.get(0), array, result);
    }
    return result;
  }

  /**
   * Evaluates volatile calls as often as PostgreSQL does. It hashes an uncorrelated subquery of IN,
   * and then evaluates the left side once, unless there is no row. For any other subquery it
   * evaluates the left side for each row, and reads only until one decides the result.
   */
  BoundExpression bindSubqueryComparison(Expression.SubqueryComparison comparison) {
    List<BoundExpression> left = new ComparisonBinder(binder).bindFields(comparison.left());
    SubqueryBinder subquery = new SubqueryBinder(binder, comparison.query());
    List<Type> rightTypes = subquery.listColumnTypes();
    if (left.size() != rightTypes.size()) {
      String quantity = left.size() < rightTypes.size() ? "many" : "few";
      throw new SqlException(SqlState.SYNTAX_ERROR, "subquery has too " + quantity + " columns");
    }
    boolean isAll = comparison.all();
    boolean isHashed =
        !isAll && comparison.operator().name().equals("=") && !subquery.isCorrelated();
    if (!isHashed
        && (subquery.part().isVolatile()
            || BoundExpression.anyHasTrait(left, BoundExpression.VOLATILE))) {
      return subquery.bindAsRowByRowComparison(
          bindRowComparison(left, comparison.operator(), isAll, rightTypes));
    }
    CommonSubexpressions subexpressions = new CommonSubexpressions(binder.analysis());
    CandidateRows.RowComparison rowComparison =
        bindRowComparison(
            subexpressions.shareValues(left), comparison.operator(), isAll, rightTypes);
    BoundExpression rows = subquery.bindAsCandidateRows(rowComparison);
    Function<Frame, CandidateRows> getRows =
        frame -> (CandidateRows) requireNonNull(rows.evaluate(frame));
    BoundExpression search =
        subexpressions.wrapBody(
            BoundExpression.of(
                Type.BOOL,
                "search",
                List.of(rowComparison.condition()),
                frame -> getRows.apply(frame).evaluateComparison(frame)));
    return BoundExpression.of(
        Type.BOOL,
        isAll ? "ALL" : "ANY",
        List.of(search, rows),
        frame -> getRows.apply(frame).isEmpty() ? Boolean.valueOf(isAll) : search.evaluate(frame));
  }

  private CandidateRows.RowComparison bindRowComparison(
      List<BoundExpression> left, QualifiedName operator, boolean isAll, List<Type> rightTypes) {
    List<BoundExpression.SlotReference> right =
        rightTypes.stream()
            .map(type -> new BoundExpression.SlotReference(type, binder.analysis().allocateSlot()))
            .toList();
    BoundExpression condition =
        new ComparisonBinder(binder).bindComparison(operator, left, List.copyOf(right));

    return new CandidateRows.RowComparison(condition, right, isAll);
  }
}
