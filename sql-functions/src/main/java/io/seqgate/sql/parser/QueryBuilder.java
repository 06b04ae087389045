package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.FromItem;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.parser.grammar.SqlParser.AliasContext;
import io.seqgate.sql.parser.grammar.SqlParser.FromItemContext;
import io.seqgate.sql.parser.grammar.SqlParser.FromPrimaryContext;
import io.seqgate.sql.parser.grammar.SqlParser.JoinContext;
import io.seqgate.sql.parser.grammar.SqlParser.LimitContext;
import io.seqgate.sql.parser.grammar.SqlParser.OrderByContext;
import io.seqgate.sql.parser.grammar.SqlParser.QueryBodyContext;
import io.seqgate.sql.parser.grammar.SqlParser.QueryContext;
import io.seqgate.sql.parser.grammar.SqlParser.QueryTailContext;
import io.seqgate.sql.parser.grammar.SqlParser.QueryTermContext;
import io.seqgate.sql.parser.grammar.SqlParser.SelectContext;
import io.seqgate.sql.parser.grammar.SqlParser.SetOperationContext;
import io.seqgate.sql.parser.grammar.SqlParser.SortKeyContext;
import io.seqgate.sql.parser.grammar.SqlParser.TargetContext;
import io.seqgate.sql.parser.grammar.SqlParser.TargetsContext;
import io.seqgate.sql.parser.grammar.SqlParser.UnparenthesizedQueryContext;
import io.seqgate.sql.parser.grammar.SqlParser.WithClauseContext;
import java.util.List;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/**
 * Builds the AST of the queries in one statement. Confined to the thread that parses the statement.
 */
record QueryBuilder(ExpressionBuilder expressionBuilder, NestingDepthLimiter depthLimiter) {

  Query buildQuery(QueryContext query) {
    return buildQuery(query.withClause(), () -> buildTerm(query.queryTerm()), query.queryTail());
  }

  Query buildQuery(UnparenthesizedQueryContext query) {
    return buildQuery(
        query.withClause(),
        () ->
            query.queryBody() != null ? buildBody(query.queryBody()) : buildTerm(query.queryTerm()),
        query.queryTail());
  }

  /**
   * Builds a query from its WITH clause, first term and trailing clauses.
   *
   * <p>The query counts as three nesting levels, because a traversal makes several recursive calls
   * for it. So does each WITH query, because each may refer to the previous one and so form a
   * chain.
   */
  Query buildQuery(
      @Nullable WithClauseContext with, Supplier<Query> firstTerm, QueryTailContext tail) {
    int levelCount =
        3 + tail.setOperation().size() + (with == null ? 0 : 3 * with.withQuery().size());
    return depthLimiter.buildNested(
        levelCount,
        () ->
            applyClauses(
                buildWithQueries(with),
                applySetOperations(firstTerm.get(), tail.setOperation()),
                tail));
  }

  private Query buildTerm(QueryTermContext term) {
    return term.query() != null ? buildQuery(term.query()) : buildBody(term.queryBody());
  }

  /**
   * Applies set operations from left to right. INTERSECT has higher precedence than UNION and
   * EXCEPT, so a UNION or EXCEPT stays pending until its right operand is complete.
   */
  private Query applySetOperations(Query firstTerm, List<SetOperationContext> operations) {
    Query pendingLeft = null;
    SetOperationContext pendingOperation = null;
    Query operand = firstTerm;
    for (SetOperationContext operation : operations) {
      Query nextTerm = buildTerm(operation.queryTerm());
      if (operation.INTERSECT() != null) {
        operand = buildSetOperation(operand, operation, nextTerm);
      } else {
        pendingLeft = buildSetOperation(pendingLeft, pendingOperation, operand);
        pendingOperation = operation;
        operand = nextTerm;
      }
    }
    return buildSetOperation(pendingLeft, pendingOperation, operand);
  }

  private static Query buildSetOperation(
      @Nullable Query left, @Nullable SetOperationContext operation, Query right) {
    if (left == null || operation == null) {
      return right;
    }
    Query.SetOperation.Kind kind =
        ParseTrees.toEnumConstant(Query.SetOperation.Kind.class, operation.kind);
    return Query.of(new Query.SetOperation(kind, operation.ALL() != null, left, right));
  }

  /**
   * Adds the outer clauses to {@code inner}. If {@code inner} was parenthesized, it may already
   * have clauses, and the same clause must not appear both inside and outside.
   */
  private Query applyClauses(
      List<Query.CommonTableExpression> withQueries, Query inner, QueryTailContext tail) {
    rejectDuplicateClause("WITH", !inner.withQueries().isEmpty() && !withQueries.isEmpty());
    rejectDuplicateClause("ORDER BY", !inner.orderBy().isEmpty() && tail.orderBy() != null);
    rejectDuplicateClause("LIMIT", inner.limit() != null && tail.limit() != null);
    rejectDuplicateClause("OFFSET", inner.offset() != null && tail.offset() != null);
    return new Query(
        withQueries.isEmpty() ? inner.withQueries() : withQueries,
        inner.body(),
        tail.orderBy() == null ? inner.orderBy() : buildOrderBy(tail.orderBy()),
        tail.limit() == null ? inner.limit() : buildLimit(tail.limit()),
        tail.offset() == null
            ? inner.offset()
            : expressionBuilder.visit(tail.offset().expression()));
  }

  private static void rejectDuplicateClause(String clause, boolean isDuplicate) {
    if (isDuplicate) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "multiple " + clause + " clauses not allowed");
    }
  }

  private Expression buildLimit(LimitContext limit) {
    ParserRuleContext count = limit.LIMIT() != null ? limit.expression() : limit.value();
    return count != null
        ? expressionBuilder.visit(count)
        : new Expression.Literal(limit.ALL() != null ? null : 1L, ParseTrees.getPosition(limit));
  }

  List<Query.SortKey> buildOrderBy(@Nullable OrderByContext orderBy) {
    return orderBy == null ? List.of() : mapToList(orderBy.sortKey(), this::buildSortKey);
  }

  private Query.SortKey buildSortKey(SortKeyContext key) {
    boolean descending = key.DESC() != null;
    boolean nullsFirst = key.NULLS() == null ? descending : key.FIRST() != null;
    return new Query.SortKey(expressionBuilder.visit(key.expression()), descending, nullsFirst);
  }

  private List<Query.CommonTableExpression> buildWithQueries(@Nullable WithClauseContext with) {
    if (with == null) {
      return List.of();
    }
    return mapToList(
        with.withQuery(),
        withQuery ->
            new Query.CommonTableExpression(
                NameBuilder.readName(withQuery.name()),
                NameBuilder.readColumnNames(withQuery.columnNames()),
                with.RECURSIVE() != null,
                buildQuery(withQuery.query()),
                ParseTrees.getPosition(withQuery)));
  }

  private Query buildBody(QueryBodyContext body) {
    if (body.select() != null) {
      return Query.of(buildSelect(body.select()));
    }
    if (body.VALUES() != null) {
      return Query.of(
          new Query.Values(
              mapToList(body.valuesRow(), row -> expressionBuilder.visitAll(row.expressions()))));
    }
    Expression star = new Expression.Star(List.of(), ParseTrees.getPosition(body));
    FromItem table = new FromItem.Table(NameBuilder.buildQualifiedName(body.qualifiedName()), null);
    return Query.of(Query.Select.of(List.of(new Query.Target(star, null)), List.of(table)));
  }

  private Query.Select buildSelect(SelectContext select) {
    List<FromItemContext> fromItems = select.fromItem();
    return new Query.Select(
        select.getChildCount() > 1 && select.getChild(1).equals(select.DISTINCT(0)),
        expressionBuilder.visitAll(select.distinctOn),
        buildTargets(select.targets()),
        depthLimiter.buildNested(fromItems.size(), () -> mapToList(fromItems, this::buildFromItem)),
        expressionBuilder.visitOptional(select.where),
        expressionBuilder.visitAll(select.groupBy),
        expressionBuilder.visitOptional(select.having));
  }

  List<Query.Target> buildTargets(@Nullable TargetsContext targets) {
    return targets == null ? List.of() : mapToList(targets.target(), this::buildTarget);
  }

  private Query.Target buildTarget(TargetContext target) {
    if (target.STAR() != null) {
      return new Query.Target(new Expression.Star(List.of(), ParseTrees.getPosition(target)), null);
    }
    String alias = target.getChildCount() > 1 ? NameBuilder.readName(target.stop) : null;
    return new Query.Target(expressionBuilder.visit(target.expression()), alias);
  }

  private FromItem buildFromItem(FromItemContext item) {
    return depthLimiter.buildNested(
        1 + item.join().size(),
        () -> {
          FromItem joined = buildFromPrimary(item.fromPrimary());
          for (JoinContext join : item.join()) {
            joined = buildJoin(joined, join);
          }
          return joined;
        });
  }

  private FromItem buildJoin(FromItem left, JoinContext join) {
    return new FromItem.Join(
        join.joinKind() == null
            ? FromItem.Join.Kind.INNER
            : ParseTrees.toEnumConstant(FromItem.Join.Kind.class, join.joinKind().kind),
        left,
        join.fromItem() != null
            ? buildFromItem(join.fromItem())
            : buildFromPrimary(join.fromPrimary()),
        expressionBuilder.visitOptional(join.expression()),
        NameBuilder.readColumnNames(join.columnNames()),
        join.NATURAL() != null,
        null);
  }

  private FromItem buildFromPrimary(FromPrimaryContext item) {
    AliasContext aliasClause = item.alias();
    FromItem.Alias alias =
        aliasClause == null
            ? null
            : new FromItem.Alias(
                NameBuilder.readName(aliasClause.name()),
                NameBuilder.readColumnNames(aliasClause.columnNames()));
    boolean lateral = item.LATERAL() != null;
    if (item.qualifiedName() != null) {
      return new FromItem.Table(NameBuilder.buildQualifiedName(item.qualifiedName()), alias);
    }
    if (item.unparenthesizedQuery() != null) {
      return new FromItem.DerivedTable(buildQuery(item.unparenthesizedQuery()), lateral, alias);
    }
    if (item.fromItem() == null) {
      return new FromItem.FunctionTable(
          mapToList(item.function(), expressionBuilder::visit), item.ORDINALITY() != null, alias);
    }
    QueryTailContext tail = item.queryTail();
    return switch (buildFromItem(item.fromItem())) {
      case FromItem.DerivedTable derived when derived.alias() == null ->
          new FromItem.DerivedTable(buildQuery(null, derived::query, tail), lateral, alias);
      case FromItem.Join join when tail.getChildCount() == 0 && join.alias() == null ->
          new FromItem.Join(
              join.kind(),
              join.left(),
              join.right(),
              join.condition(),
              join.usingColumns(),
              join.natural(),
              alias);
      case FromItem.DerivedTable _, FromItem.Join _, FromItem.Table _, FromItem.FunctionTable _ ->
          throw Tokenizer.newSyntaxError(tail.start);
    };
  }
}
