package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Concat;
import io.seqgate.sql.execution.KeyColumns;
import io.seqgate.sql.execution.Limit;
import io.seqgate.sql.execution.LimitClause;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SingleRow;
import io.seqgate.sql.execution.Sort;
import io.seqgate.sql.type.Cast;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Binds a query: its WITH clause, its body, ORDER BY, LIMIT and OFFSET. */
record QueryBinder(AnalysisContext analysis) {
  /** Binds a nested query, and resolves its columns of unknown type to text. */
  BoundQuery bindNestedQuery(Query query, Scope scope) {
    return bindQuery(query, scope, false).resolveUnknownTypes(new TypeCoercer(analysis));
  }

  /** Binds the query of EXISTS. Its root may omit whatever cannot affect whether there is a row. */
  BoundQuery bindExistsQuery(Query query, Scope scope) {
    return bindQuery(query, scope, false, true).resolveUnknownTypes(new TypeCoercer(analysis));
  }

  BoundQuery bindQuery(Query query, Scope outerScope, boolean isOutermost) {
    return bindQuery(query, outerScope, isOutermost, false);
  }

  private BoundQuery bindQuery(
      Query query, Scope outerScope, boolean isOutermost, boolean isExistsQuery) {
    Scope scope = outerScope;
    List<WithQuery> withQueries = new ArrayList<>();
    for (Query.CommonTableExpression with : query.withQueries()) {
      if (withQueries.stream().anyMatch(previous -> previous.name.equals(with.name()))) {
        throw new SqlException(
                SqlState.DUPLICATE_ALIAS,
                "WITH query name \"" + with.name() + "\" specified more than once")
            .withPosition(with.position());
      }
      WithQuery bound = WithQuery.bindDefinition(with, scope, analysis);
      withQueries.add(bound);
      scope = scope.newChildScope(bound);
    }
    LimitClause limit =
        query.limit() == null && query.offset() == null
            ? null
            : new LimitClause(
                bindRowCount("LIMIT", query.limit(), scope),
                bindRowCount("OFFSET", query.offset(), scope),
                analysis.allocateSlot());
    BoundQuery body =
        switch (query.body()) {
          case Query.Select select ->
              new SelectBinder(analysis, select, query.orderBy(), scope)
                  .bindSelect(
                      limit, isExistsQuery && query.offset() == null && allowsFirstRow(limit));
          case Query.SetOperation operation ->
              bindOrderBy(bindSetOperation(operation, scope), query.orderBy(), limit);
          case Query.Values values ->
              bindOrderBy(bindValues(values, scope), query.orderBy(), limit);
        };
    RowSource rowSource = limit == null ? body.root() : new Limit(body.root(), limit, isOutermost);
    for (WithQuery with : withQueries) {
      rowSource = with.wrapBody(rowSource);
    }
    return body.withRoot(rowSource);
  }

  private static boolean allowsFirstRow(@Nullable LimitClause limit) {
    return limit == null
        || (limit.count() instanceof BoundExpression.Constant constant
            && !(constant.value instanceof Long count && count <= 0));
  }

  private BoundExpression bindRowCount(String clause, @Nullable Expression count, Scope scope) {
    return count == null
        ? new BoundExpression.Constant(Type.INT8, null, 0)
        : new ExpressionBinder(analysis, scope, clause).bindWithType(Type.INT8, clause, count);
  }

  private BoundQuery bindSetOperation(Query.SetOperation operation, Scope scope) {
    BoundQuery left = bindQuery(operation.left(), scope, false);
    BoundQuery right = bindQuery(operation.right(), scope, false);
    return SetOperationBinder.bindSetOperation(operation, left, right, analysis);
  }

  private BoundQuery bindValues(Query.Values values, Scope scope) {
    ExpressionBinder binder = new ExpressionBinder(analysis, scope, "VALUES");
    int columnCount = values.rows().getFirst().size();
    AnalysisContext.checkColumnCount(columnCount);
    List<List<BoundExpression>> rows = new ArrayList<>();
    for (List<Expression> row : values.rows()) {
      if (row.size() != columnCount) {
        throw new SqlException(SqlState.SYNTAX_ERROR, "VALUES lists must all be the same length")
            .withPosition(row.getFirst().position());
      }
      rows.add(binder.bindExpressions(row));
    }
    List<String> names = new ArrayList<>();
    for (int i = 0; i < columnCount; i++) {
      int columnIndex = i;
      Type type =
          Cast.resolveCommonType(
              "VALUES", rows.stream().map(row -> row.get(columnIndex).type).toList());
      rows.forEach(row ->
          row.set(columnIndex, binder.getCoercer().coerceToType(row.get(columnIndex), type)));
      names.add("column" + (columnIndex + 1));
    }
    return new BoundQuery(
        names,
        rows.getFirst(),
        new Concat(
            rows.stream().<RowSource>map(row -> new Project(new SingleRow(), row)).toList()));
  }

  /** Applies ORDER BY to a set operation or VALUES, where each key must be an output column. */
  private BoundQuery bindOrderBy(
      BoundQuery query, List<Query.SortKey> orderBy, @Nullable LimitClause limit) {
    if (orderBy.isEmpty()) {
      return query;
    }
    List<KeyColumns.Key> sortKeys = new ArrayList<>();
    for (Query.SortKey key : orderBy) {
      int index =
          SelectBinder.findOutputColumnIndex(
              "ORDER BY", key.expression(), query.columnNames(), query.outputs());
      if (index < 0 && key.expression() instanceof Expression.ColumnName) {
        new ExpressionBinder(analysis, Scope.EMPTY, "ORDER BY").bindExpression(key.expression());
      }
      if (index < 0) {
        throw SqlException.newUnsupportedError(
                "ORDER BY an expression after a set operation or VALUES")
            .withHint("Order by a column's name or position, or move the query into a FROM clause.")
            .withPosition(key.expression().position());
      }
      sortKeys.add(
          new KeyColumns.Key(
              index, query.listColumnTypes().get(index), key.descending(), key.nullsFirst()));
    }
    return query.withRoot(
        new Sort(query.root(), new KeyColumns(sortKeys), limit, analysis.allocateSlot()));
  }
}
