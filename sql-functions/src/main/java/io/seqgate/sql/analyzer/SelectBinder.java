package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.Filter;
import io.seqgate.sql.execution.FunctionScan;
import io.seqgate.sql.execution.KeyColumns;
import io.seqgate.sql.execution.LimitClause;
import io.seqgate.sql.execution.NestedLoopJoin;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.SingleRow;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.execution.Window;
import io.seqgate.sql.execution.WindowCall;
import io.seqgate.sql.planner.JoinPlanner;
import io.seqgate.sql.planner.JoinTree;
import io.seqgate.sql.planner.OutputPlanner;
import io.seqgate.sql.spi.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Binds one SELECT with its ORDER BY, and stacks the operators of its clauses in evaluation order.
 * Confined to the thread that compiles the statement.
 */
final class SelectBinder {
  private final AnalysisContext analysis;
  private final Query.Select select;
  private final List<Query.SortKey> orderBy;
  private final JoinTree from;
  private final Scope scope;
  private final GroupingBinder grouping;
  private final List<WindowCall> windows = new ArrayList<>();
  private final List<FunctionScan> setScans = new ArrayList<>();
  private final List<FunctionScan> recordScans = new ArrayList<>();
  private final ExpressionBinder binder;
  private final List<String> columnNames = new ArrayList<>();

  /** The select list, followed by the sort and DISTINCT keys that are not in it. */
  private final List<BoundExpression> expressions = new ArrayList<>();

  SelectBinder(
      AnalysisContext analysis,
      Query.Select select,
      List<Query.SortKey> orderBy,
      Scope outerScope) {
    this.analysis = analysis;
    this.select = select;
    this.orderBy = orderBy;
    FromBinder.BoundItem items = new FromBinder(analysis, outerScope).bindItems(select.from());
    from = items.joinTree();
    scope = outerScope.newChildScope(items.qualifiers(), items.columns());
    grouping = new GroupingBinder(analysis, from.slots());
    binder =
        new ExpressionBinder(
            analysis,
            scope,
            "SELECT",
            new CallCollector(grouping, windows, setScans, null),
            !orderBy.isEmpty() || !select.groupBy().isEmpty());
  }

  /**
   * Binds the SELECT.
   *
   * @param isExistenceTest whether it matters only if there is a row. As in PostgreSQL, only FROM
   *     and WHERE are then evaluated, unless there is an aggregate, window or set-returning call or
   *     HAVING.
   */
  BoundQuery bindSelect(@Nullable LimitClause limit, boolean isExistenceTest) {
    select.targets().forEach(this::addTarget);
    List<BoundExpression> where =
        new ArrayList<>(
            new ExpressionBinder(analysis, scope, "WHERE").bindConjuncts("WHERE", select.where()));
    List<BoundExpression> having =
        binder
            .forClause("HAVING", binder.callCollector().allowOnlyAggregates())
            .bindConjuncts("HAVING", select.having());
    KeyColumns sortKeys = bindSortKeys("ORDER BY", orderBy);
    List<BoundExpression> knownExpressions = new ArrayList<>(expressions);
    List<BoundExpression> groupBy =
        select.groupBy().stream()
            .flatMap(SelectBinder::flattenRowConstructor)
            .map(key -> bindGroupKey(key, knownExpressions))
            .distinct()
            .toList();
    AnalysisContext.checkColumnCount(groupBy.size());
    KeyColumns distinctKeys = bindDistinctKeys(sortKeys);
    boolean omitsOutput =
        isExistenceTest
            && !grouping.hasAggregates()
            && windows.isEmpty()
            && setScans.isEmpty()
            && select.having() == null;
    setScans.addAll(recordScans);
    // A condition on the keys alone also filters the input, so a rejected group allocates nothing.
    having.stream()
        .filter(condition ->
            !condition.hasTrait(BoundExpression.VOLATILE | BoundExpression.SUBQUERY)
                && !grouping.isReferencedBy(List.of(condition)))
        .forEach(where::add);

    SlotSource filteredInput =
        select.from().isEmpty()
            ? Filter.of(new SingleRow(), where)
            : JoinPlanner.planJoins(from, where, analysis.slotAllocator);
    boolean isGrouped = grouping.hasAggregates() || !groupBy.isEmpty() || select.having() != null;
    SlotSource source = isGrouped ? planGrouping(filteredInput, groupBy, having) : filteredInput;
    SlotSet sourceSlots = grouping.getOutputSlots();
    for (WindowCall window : windows) {
      sourceSlots = sourceSlots.union(SlotSet.of(window.slot()));
      source = new Window(source, sourceSlots, window, analysis.allocateSlot());
    }
    for (FunctionScan setScan : setScans) {
      source = new NestedLoopJoin(source, setScan);
      sourceSlots = sourceSlots.union(SlotSet.of(setScan.slot()));
    }

    OutputPlanner output =
        new OutputPlanner(
            analysis.slotAllocator, expressions, columnNames.size(), sortKeys, distinctKeys);
    return new BoundQuery(
        columnNames,
        List.copyOf(expressions.subList(0, columnNames.size())),
        omitsOutput
            ? new Project(filteredInput, List.of())
            : output.planOutput(source, sourceSlots, limit));
  }

  private void addTarget(Query.Target target) {
    switch (target.value()) {
      case Expression.Star star -> {
        try {
          scope
              .expandStar(star.qualifiers())
              .forEach(column -> addOutput(column.name(), column.expression().get()));
        } catch (SqlException e) {
          throw e.withPosition(star.position());
        }
      }
      case Expression.FieldSelection field when field.name() == null -> {
        BoundExpression recordValue = evaluateOncePerRow(binder.bindExpression(field));
        for (int i = 0; i < recordValue.getFields().size(); i++) {
          Column column = recordValue.getFields().get(i);
          addOutput(column.name(), CompositeBinder.selectFieldAt(recordValue, i, column.type()));
        }
      }
      case Expression expression -> {
        BoundExpression value = binder.bindExpression(expression);
        addOutput(ColumnNames.deriveName(target), value);
      }
    }
  }

  private void addOutput(String name, BoundExpression value) {
    columnNames.add(name);
    expressions.add(value);
    AnalysisContext.checkColumnCount(expressions.size());
  }

  /**
   * Evaluates the record of {@code (f()).*} once per row. PostgreSQL evaluates it once per field,
   * which for {@code reserve} would mix the fields of different ranges.
   */
  private BoundExpression evaluateOncePerRow(BoundExpression recordValue) {
    if (recordValue.getFields().isEmpty()) {
      throw new SqlException(SqlState.WRONG_OBJECT_TYPE, "record type has not been registered");
    }
    if (recordValue instanceof ColumnReference) {
      return recordValue;
    }
    FunctionScan scan = new FunctionScan(List.of(recordValue), analysis.allocateSlot(), false);
    recordScans.add(scan);
    return ColumnReference.ofElement(scan.slot(), 0, "", recordValue);
  }

  private KeyColumns bindSortKeys(String clause, List<Query.SortKey> keys) {
    List<KeyColumns.Key> sortKeys = new ArrayList<>();
    for (Query.SortKey key : keys) {
      int index = findOutputColumnIndex(clause, key.expression(), columnNames, expressions);
      if (index < 0) {
        index = binder.bindExpression(key.expression()).addIfAbsentTo(expressions);
        AnalysisContext.checkColumnCount(expressions.size());
      }
      sortKeys.add(
          new KeyColumns.Key(
              index, resolveExpressionType(index).type, key.descending(), key.nullsFirst()));
    }
    return new KeyColumns(sortKeys);
  }

  private BoundExpression resolveExpressionType(int index) {
    expressions.set(index, binder.getCoercer().resolveUnknownType(expressions.get(index)));
    return expressions.get(index);
  }

  /**
   * Returns the index of the output column that {@code key} refers to by position or unqualified
   * name, or -1.
   */
  static int findOutputColumnIndex(
      String clause, Expression key, List<String> columnNames, List<BoundExpression> outputs) {
    if (key instanceof Expression.Literal literal && literal.value() instanceof Long position) {
      if (position < 1 || position > columnNames.size()) {
        throw new SqlException(
                SqlState.INVALID_COLUMN_REFERENCE,
                clause + " position " + position + " is not in select list")
            .withPosition(key.position());
      }
      return position.intValue() - 1;
    }
    if (key instanceof Expression.Literal || key instanceof Expression.NumericLiteral) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "non-integer constant in " + clause)
          .withPosition(key.position());
    }
    if (!(key instanceof Expression.ColumnName column) || column.parts().size() > 1) {
      return -1;
    }
    String name = column.parts().getFirst();
    int firstIndex = columnNames.indexOf(name);
    for (int i = firstIndex + 1; firstIndex >= 0 && i < columnNames.size(); i++) {
      if (columnNames.get(i).equals(name)
          && !outputs.get(i).isEquivalentTo(outputs.get(firstIndex))) {
        throw new SqlException(SqlState.AMBIGUOUS_COLUMN, clause + " \"" + name + "\" is ambiguous")
            .withPosition(key.position());
      }
    }
    return firstIndex;
  }

  private static Stream<Expression> flattenRowConstructor(Expression key) {
    return key instanceof Expression.RowConstructor row ? row.fields().stream() : Stream.of(key);
  }

  /**
   * In GROUP BY, unlike in ORDER BY, an input column takes precedence over an output column of the
   * same name. A key that is equivalent to one of {@code knownExpressions} is that expression.
   */
  private BoundExpression bindGroupKey(Expression key, List<BoundExpression> knownExpressions) {
    if (key instanceof Expression.FunctionCall call
        && Set.of("rollup", "cube").contains(call.name().toString())) {
      throw SqlException.newUnsupportedError("ROLLUP or CUBE").withPosition(key.position());
    }
    boolean isInputColumn =
        key instanceof Expression.ColumnName column
            && Scope.findColumn(scope.columns(), column.parts().getFirst()) != null;
    int index =
        isInputColumn ? -1 : findOutputColumnIndex("GROUP BY", key, columnNames, expressions);
    if (index < 0) {
      BoundExpression bound =
          binder
              .getCoercer()
              .resolveUnknownType(
                  binder.forClause("GROUP BY", CallCollector.NONE_ALLOWED).bindExpression(key));
      int knownIndex = bound.addIfAbsentTo(knownExpressions);
      AnalysisContext.checkColumnCount(knownExpressions.size() - expressions.size());
      return knownExpressions.get(knownIndex);
    }
    BoundExpression output = resolveExpressionType(index);
    if (Stream.concat(
            windows.stream().map(WindowCall::slot),
            Stream.concat(setScans.stream(), recordScans.stream()).map(FunctionScan::slot))
        .anyMatch(slot -> output.referencedSlots.overlaps(SlotSet.of(slot)))) {

      throw SqlException.newUnsupportedError("GROUP BY a window function or a set")
          .withPosition(key.position());
    }
    if (grouping.isReferencedBy(List.of(output))) {
      throw new SqlException(
          SqlState.GROUPING_ERROR, "aggregate functions are not allowed in GROUP BY");
    }
    return output;
  }

  private @Nullable KeyColumns bindDistinctKeys(KeyColumns sortKeys) {
    if (!select.distinct()) {
      return null;
    }
    if (select.distinctOn().isEmpty()) {
      if (expressions.size() > columnNames.size()) {
        throw new SqlException(
            SqlState.INVALID_COLUMN_REFERENCE,
            "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
      }
      expressions.replaceAll(binder.getCoercer()::resolveUnknownType);
      return KeyColumns.of(BoundExpression.listTypes(expressions));
    }
    KeyColumns distinctOnKeys =
        bindSortKeys(
            "DISTINCT ON",
            select.distinctOn().stream().map(key -> new Query.SortKey(key, false, false)).toList());
    Set<Integer> distinctOnIndexes =
        distinctOnKeys.keys().stream().map(KeyColumns.Key::index).collect(Collectors.toSet());
    if (!sortKeys.keys().stream()
        .map(KeyColumns.Key::index)
        .distinct()
        .limit(distinctOnIndexes.size())
        .allMatch(distinctOnIndexes::contains)) {
      throw new SqlException(
          SqlState.INVALID_COLUMN_REFERENCE,
          "SELECT DISTINCT ON expressions must match initial ORDER BY expressions");
    }
    return distinctOnKeys;
  }

  private SlotSource planGrouping(
      SlotSource input, List<BoundExpression> keys, List<BoundExpression> having) {
    expressions.replaceAll(expression -> grouping.rewriteAfterGrouping(expression, keys));
    List<BoundExpression> groupedExpressions = new ArrayList<>(having);
    windows.forEach(window -> groupedExpressions.addAll(window.inputs()));
    setScans.forEach(setScan -> groupedExpressions.addAll(setScan.calls()));
    groupedExpressions.forEach(expression -> grouping.checkGrouped(expression, keys));
    groupedExpressions.addAll(expressions);
    grouping.replaceRepeatedKeys(groupedExpressions, keys);
    return Filter.of(grouping.planAggregation(input, keys), having);
  }
}
