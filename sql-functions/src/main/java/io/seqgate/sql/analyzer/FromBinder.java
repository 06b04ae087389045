package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.FromItem;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.FunctionScan;
import io.seqgate.sql.execution.Invocation;
import io.seqgate.sql.execution.RelationScan;
import io.seqgate.sql.execution.SingleRow;
import io.seqgate.sql.execution.SlotSet;
import io.seqgate.sql.execution.SlotSource;
import io.seqgate.sql.execution.SubqueryScan;
import io.seqgate.sql.planner.JoinPlanner;
import io.seqgate.sql.planner.JoinTree;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds the items of one FROM clause. */
record FromBinder(AnalysisContext analysis, Scope outerScope) {
  private static final String UNNEST = "unnest";
  private static final long FROZEN_TRANSACTION_ID = 2;
  private static final int MAX_COLUMNS = 5000;

  /** A bound FROM item, with the table and column names that it adds to the scope. */
  record BoundItem(
      JoinTree joinTree, List<Scope.Qualifier> qualifiers, List<Scope.NamedColumn> columns) {
    /** The result of an absent FROM clause. */
    static final BoundItem EMPTY =
        new BoundItem(
            new JoinTree.Leaf(new SingleRow(), SlotSet.EMPTY, SlotSet.EMPTY), List.of(), List.of());

    BoundItem {
      if (columns.size() > MAX_COLUMNS) {
        throw new SqlException(
            SqlState.TOO_MANY_COLUMNS, "joins can have at most " + MAX_COLUMNS + " columns");
      }
    }
  }

  /** Binds a comma-separated list of items as a cross join. */
  BoundItem bindItems(List<FromItem> items) {
    Optional<FromItem> crossJoin =
        items.stream()
            .reduce((left, right) ->
                new FromItem.Join(
                    FromItem.Join.Kind.INNER, left, right, null, List.of(), false, null));
    return crossJoin.isEmpty() ? BoundItem.EMPTY : bindItem(crossJoin.get(), outerScope);
  }

  /** Binds one item. {@code lateralScope} also contains the items to its left. */
  private BoundItem bindItem(FromItem from, Scope lateralScope) {
    return switch (from) {
      case FromItem.Table table -> bindTable(table);
      case FromItem.FunctionTable functions -> bindFunctions(functions, lateralScope);
      case FromItem.DerivedTable derived -> {
        Scope scope = derived.lateral() ? lateralScope : outerScope;
        yield bindSubquery(
            analysis.bindPart(
                () -> new QueryBinder(analysis).bindNestedQuery(derived.query(), scope)),
            "",
            derived.alias());
      }
      case FromItem.Join join -> bindJoin(join, lateralScope);
    };
  }

  private BoundItem bindTable(FromItem.Table table) {
    QualifiedName name = table.name();
    WithQuery withQuery = name.schema() == null ? outerScope.findWithQuery(name.name()) : null;
    if (withQuery != null) {
      return bindSubquery(
          analysis.bindPart(() -> withQuery.bindReference(name.position())),
          withQuery.name,
          table.alias());
    }
    Relation<?> relation = analysis.resolveRelation(name);
    int slot = analysis.allocateSlot();
    String displayName = getDisplayName(name.name(), table.alias());
    Set<String> referencedColumns = new HashSet<>();
    List<Scope.NamedColumn> columns = new ArrayList<>();
    for (Relation.Attribute<?> attribute : relation.attributes()) {
      int index = columns.size();
      Supplier<BoundExpression> reference =
          () -> {
            referencedColumns.add(attribute.name());
            analysis.trackColumn(displayName);
            return analysis.recordReference(
                ColumnReference.ofAttribute(
                    slot, index, displayName + "." + attribute.name(), attribute));
          };
      columns.add(new Scope.NamedColumn(attribute.name(), reference));
    }
    for (Relation.Attribute<Object> attribute : listSystemColumns(relation)) {
      BoundExpression reference =
          ColumnReference.ofAttribute(slot, -columns.size() - 1, attribute.name(), attribute);
      columns.add(
          new Scope.NamedColumn(attribute.name(), () -> analysis.recordReference(reference), true));
    }
    SlotSource scan = new RelationScan(relation, slot, referencedColumns, List.of());
    JoinTree leaf = new JoinTree.Leaf(scan, SlotSet.of(slot), SlotSet.EMPTY);
    return applyAlias(
        leaf, new Scope.Qualifier(relation.schema(), name.name(), columns), table.alias());
  }

  /**
   * Returns the system columns that tools read from any catalog. Rows do not record the transaction
   * that wrote them, so {@code xmin} is constant.
   */
  private static List<Relation.Attribute<Object>> listSystemColumns(Relation<?> relation) {
    String name =
        Identifiers.quoteIdentifier(relation.schema())
            + "."
            + Identifiers.quoteIdentifier(relation.name());
    return List.of(
        new Relation.Attribute<>(
            "tableoid", Type.OID, (_, context) -> context.resolveOid(Type.REGCLASS, name)),
        new Relation.Attribute<>("xmin", Type.XID, (_, _) -> FROZEN_TRANSACTION_ID));
  }

  private BoundItem bindSubquery(
      AnalysisContext.BoundPart<BoundQuery> part, String name, FromItem.@Nullable Alias alias) {
    BoundQuery query = part.value();
    int slot = analysis.allocateSlot();
    List<Scope.NamedColumn> columns = new ArrayList<>();
    for (int i = 0; i < query.columnNames().size(); i++) {
      String column =
          alias != null && i < alias.columns().size()
              ? alias.columns().get(i)
              : query.columnNames().get(i);
      String displayName = getDisplayName(name, alias) + "." + column;
      analysis.trackColumn(displayName);
      BoundExpression reference =
          ColumnReference.ofElement(slot, i, displayName, query.outputs().get(i));
      columns.add(new Scope.NamedColumn(column, () -> analysis.recordReference(reference)));
    }
    JoinTree leaf =
        new JoinTree.Leaf(
            new SubqueryScan(query.root(), slot), SlotSet.of(slot), part.getDependencies());
    return applyAlias(leaf, new Scope.Qualifier(null, name, columns), alias);
  }

  private BoundItem bindFunctions(FromItem.FunctionTable from, Scope lateralScope) {
    ExpressionBinder binder = new ExpressionBinder(analysis, lateralScope, "functions in FROM");
    List<Expression> callExpressions =
        from.calls().stream().flatMap(FromBinder::expandUnnest).toList();
    List<BoundExpression> calls = new ArrayList<>();
    for (Expression call : callExpressions) {
      calls.add(
          call instanceof Expression.FunctionCall function
              ? new FunctionCallBinder(binder).bindInFrom(function)
              : binder.getCoercer().resolveUnknownType(binder.bindExpression(call)));
    }
    int slot = analysis.allocateSlot();
    String name =
        getDisplayName(
            ColumnNames.deriveName(new Query.Target(callExpressions.getFirst(), null)),
            from.alias());
    List<Scope.NamedColumn> columns = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      BoundExpression call = calls.get(i);
      String column =
          call instanceof Invocation invocation && invocation.routine.outputs().size() == 1
              ? invocation.routine.outputs().getFirst().name()
              : calls.size() == 1
                  ? name
                  : ColumnNames.deriveName(new Query.Target(callExpressions.get(i), null));
      addColumns(column, ColumnReference.ofElement(slot, i, name + "." + column, call), columns);
    }
    if (from.withOrdinality()) {
      BoundExpression ordinality = new BoundExpression.Constant(Type.INT8, null, 0);
      addColumns(
          "ordinality",
          ColumnReference.ofElement(slot, calls.size(), name + ".ordinality", ordinality),
          columns);
    }
    JoinTree leaf =
        new JoinTree.Leaf(
            new FunctionScan(calls, slot, from.withOrdinality()),
            SlotSet.of(slot),
            SlotSet.collectReferencedBy(calls));
    return applyAlias(leaf, new Scope.Qualifier(null, name, columns), from.alias());
  }

  /** Expands {@code unnest(a, b)} in FROM to one call per array, as the SQL standard specifies. */
  private static Stream<Expression> expandUnnest(Expression expression) {
    return expression instanceof Expression.FunctionCall call
            && call.name().name().equals(UNNEST)
            && call.arguments().size() > 1
        ? call.arguments().stream()
            .map(array -> Expression.FunctionCall.of(call.name(), List.of(array.value())))
        : Stream.of(expression);
  }

  private void addColumns(String name, BoundExpression result, List<Scope.NamedColumn> columns) {
    if (result.type != Type.RECORD) {
      columns.add(new Scope.NamedColumn(name, () -> analysis.recordReference(result)));
    } else if (result.getFields().isEmpty()) {
      throw SqlException.newUnsupportedError(
          "a function in FROM that returns records with unknown fields");
    }
    for (Column field : result.getFields()) {
      BoundExpression value = CompositeBinder.selectField(result, field.name());
      columns.add(new Scope.NamedColumn(field.name(), () -> analysis.recordReference(value)));
    }
  }

  private BoundItem bindJoin(FromItem.Join join, Scope lateralScope) {
    AnalysisContext.BoundPart<BoundItem> boundJoin =
        analysis.bindPart(() -> bindJoinSides(join, lateralScope));
    BoundItem item = boundJoin.value();
    if (join.kind() == FromItem.Join.Kind.FULL) {

      SlotSource source =
          JoinPlanner.planFullJoin(
              (JoinTree.Outer) item.joinTree(),
              boundJoin.getDependencies(),
              analysis.slotAllocator);
      item =
          new BoundItem(
              new JoinTree.Leaf(source, item.joinTree().slots(), boundJoin.getDependencies()),
              item.qualifiers(),
              item.columns());
    }
    return join.alias() == null
        ? item
        : applyAlias(item.joinTree(), new Scope.Qualifier(null, "", item.columns()), join.alias());
  }

  private BoundItem bindJoinSides(FromItem.Join join, Scope lateralScope) {
    BoundItem left = bindItem(join.left(), lateralScope);
    boolean preservesRight =
        join.kind() == FromItem.Join.Kind.RIGHT || join.kind() == FromItem.Join.Kind.FULL;
    BoundItem right =
        bindItem(
            join.right(),
            preservesRight
                ? lateralScope
                : lateralScope.newChildScope(left.qualifiers(), left.columns()));
    List<Scope.Qualifier> qualifiers = mergeQualifiers(left, right);
    List<Scope.NamedColumn> columns = concat(left.columns(), right.columns());
    ExpressionBinder binder =
        new ExpressionBinder(
            analysis, outerScope.newChildScope(qualifiers, columns), "JOIN conditions");
    List<BoundExpression> conditions =
        new ArrayList<>(binder.bindConjuncts("JOIN/ON", join.condition()));
    List<String> usingColumnNames =
        join.natural()
            ? Scope.listVisibleColumns(left.columns()).stream()
                .map(Scope.NamedColumn::name)
                .filter(name -> Scope.findColumn(right.columns(), name) != null)
                .toList()
            : join.usingColumns();
    List<Scope.NamedColumn> mergedColumns = new ArrayList<>();
    for (String name : usingColumnNames) {
      Scope.NamedColumn leftColumn = requireUsingColumn(left, "left", name);
      Scope.NamedColumn rightColumn = requireUsingColumn(right, "right", name);
      conditions.add(
          new ComparisonBinder(binder)
              .resolveEquality(leftColumn.expression().get(), rightColumn.expression().get(), 0));
      mergedColumns.add(
          new Scope.NamedColumn(
              name, () -> mergeUsingColumn(leftColumn, rightColumn, join.kind())));
    }
    mergedColumns.addAll(
        columns.stream().filter(column -> !usingColumnNames.contains(column.name())).toList());
    JoinTree joinTree =
        switch (join.kind()) {
          case INNER -> JoinTree.Inner.of(left.joinTree(), right.joinTree(), conditions);
          case LEFT, FULL -> JoinTree.Outer.of(left.joinTree(), right.joinTree(), conditions);
          case RIGHT -> JoinTree.Outer.of(right.joinTree(), left.joinTree(), conditions);
        };
    return new BoundItem(joinTree, qualifiers, mergedColumns);
  }

  private static Scope.NamedColumn requireUsingColumn(BoundItem item, String side, String name) {
    Scope.NamedColumn column = Scope.findColumn(item.columns(), name);
    if (column == null) {
      throw new SqlException(
          SqlState.UNDEFINED_COLUMN,
          "column \"%s\" specified in USING clause does not exist in %s table"
              .formatted(name, side));
    }
    return column;
  }

  private BoundExpression mergeUsingColumn(
      Scope.NamedColumn left, Scope.NamedColumn right, FromItem.Join.Kind kind) {
    List<BoundExpression> coerced =
        new TypeCoercer(analysis)
            .coerceToCommonType(
                "JOIN/USING", List.of(left.expression().get(), right.expression().get()));
    return switch (kind) {
      case INNER, LEFT -> coerced.get(0);
      case RIGHT -> coerced.get(1);
      case FULL -> LogicalBinder.newCoalesce(coerced);
    };
  }

  private static List<Scope.Qualifier> mergeQualifiers(BoundItem left, BoundItem right) {
    for (Scope.Qualifier leftQualifier : left.qualifiers()) {
      for (Scope.Qualifier rightQualifier : right.qualifiers()) {
        boolean isInDifferentSchemas =
            leftQualifier.schema() != null
                && rightQualifier.schema() != null
                && !leftQualifier.schema().equals(rightQualifier.schema());
        if (leftQualifier.name().equals(rightQualifier.name())
            && !isInDifferentSchemas
            && !leftQualifier.name().isEmpty()) {
          throw new SqlException(
              SqlState.DUPLICATE_ALIAS,
              "table name \"" + leftQualifier.name() + "\" specified more than once");
        }
      }
    }
    return concat(left.qualifiers(), right.qualifiers());
  }

  private static String getDisplayName(String name, FromItem.@Nullable Alias alias) {
    return alias == null ? name : alias.name();
  }

  private static BoundItem applyAlias(
      JoinTree joinTree, Scope.Qualifier qualifier, FromItem.@Nullable Alias alias) {
    if (alias == null) {
      return new BoundItem(joinTree, List.of(qualifier), qualifier.columns());
    }
    List<String> names =
        applyColumnAliases(
            "table \"" + alias.name() + '"',
            qualifier.columns().stream().map(Scope.NamedColumn::name).toList(),
            alias.columns());
    List<Scope.NamedColumn> columns = new ArrayList<>();
    for (Scope.NamedColumn column : qualifier.columns()) {
      columns.add(
          new Scope.NamedColumn(names.get(columns.size()), column.expression(), column.isHidden()));
    }

    return new BoundItem(
        joinTree, List.of(new Scope.Qualifier(null, alias.name(), columns)), columns);
  }

  static List<String> applyColumnAliases(
      String relationDescription, List<String> names, List<String> aliases) {
    if (aliases.size() > names.size()) {
      throw new SqlException(
          SqlState.INVALID_COLUMN_REFERENCE,
          "%s has %d columns available but %d columns specified"
              .formatted(relationDescription, names.size(), aliases.size()));
    }
    return concat(aliases, names.subList(aliases.size(), names.size()));
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    List<T> combined = new ArrayList<>(first);
    combined.addAll(second);
    return combined;
  }
}
