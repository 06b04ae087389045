package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.ParseTrees.getPosition;
import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.parser.grammar.SqlBaseVisitor;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.ArrayContext;
import io.seqgate.sql.parser.grammar.SqlParser.CallContext;
import io.seqgate.sql.parser.grammar.SqlParser.CaseContext;
import io.seqgate.sql.parser.grammar.SqlParser.CastCallContext;
import io.seqgate.sql.parser.grammar.SqlParser.ColumnContext;
import io.seqgate.sql.parser.grammar.SqlParser.ConjunctionContext;
import io.seqgate.sql.parser.grammar.SqlParser.CurrentTimeFunctionContext;
import io.seqgate.sql.parser.grammar.SqlParser.ExpressionContext;
import io.seqgate.sql.parser.grammar.SqlParser.ExpressionsContext;
import io.seqgate.sql.parser.grammar.SqlParser.ExtractContext;
import io.seqgate.sql.parser.grammar.SqlParser.IndirectionContext;
import io.seqgate.sql.parser.grammar.SqlParser.IntervalFieldsContext;
import io.seqgate.sql.parser.grammar.SqlParser.LiteralContext;
import io.seqgate.sql.parser.grammar.SqlParser.NamedCallContext;
import io.seqgate.sql.parser.grammar.SqlParser.OverlayContext;
import io.seqgate.sql.parser.grammar.SqlParser.ParameterContext;
import io.seqgate.sql.parser.grammar.SqlParser.ParenthesizedContext;
import io.seqgate.sql.parser.grammar.SqlParser.ParenthesizedPrimaryContext;
import io.seqgate.sql.parser.grammar.SqlParser.PositionContext;
import io.seqgate.sql.parser.grammar.SqlParser.PrimaryValueContext;
import io.seqgate.sql.parser.grammar.SqlParser.QueryTailContext;
import io.seqgate.sql.parser.grammar.SqlParser.RowContext;
import io.seqgate.sql.parser.grammar.SqlParser.SqlValueFunctionContext;
import io.seqgate.sql.parser.grammar.SqlParser.SubqueryContext;
import io.seqgate.sql.parser.grammar.SqlParser.SubscriptContext;
import io.seqgate.sql.parser.grammar.SqlParser.SubstringContext;
import io.seqgate.sql.parser.grammar.SqlParser.TrimContext;
import io.seqgate.sql.parser.grammar.SqlParser.TypedLiteralContext;
import io.seqgate.sql.parser.grammar.SqlParser.ValueConditionContext;
import io.seqgate.sql.parser.grammar.SqlParser.WindowContext;
import io.seqgate.sql.type.Numbers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/**
 * Builds the AST of primary expressions, which are the operands of operators. {@link
 * ExpressionBuilder} adds the operators. Confined to the thread that parses the statement.
 */
abstract class PrimaryExpressionBuilder extends SqlBaseVisitor<Expression> {
  private static final Map<String, Expression.ConditionalFunction.Kind> CONDITIONAL_FUNCTIONS =
      Map.of(
          "coalesce", Expression.ConditionalFunction.Kind.COALESCE,
          "nullif", Expression.ConditionalFunction.Kind.NULLIF,
          "greatest", Expression.ConditionalFunction.Kind.GREATEST,
          "least", Expression.ConditionalFunction.Kind.LEAST);

  final NestingDepthLimiter depthLimiter = new NestingDepthLimiter();

  abstract QueryBuilder newQueryBuilder();

  /**
   * Builds an expression one nesting level deeper. Rules that only wrap a single child make up most
   * of a parse tree; they are skipped in a loop, so they use no stack and do not count as levels.
   */
  @Override
  public Expression visit(ParseTree tree) {
    ParseTree rule = tree;
    while (rule instanceof ValueConditionContext
        || rule instanceof PrimaryValueContext
        || rule instanceof CallContext
        || ((rule instanceof ExpressionContext || rule instanceof ConjunctionContext)
            && rule.getChildCount() == 1)) {
      rule = rule.getChild(0);
    }
    ParseTree unwrappedRule = rule;
    return depthLimiter.buildNested(1, () -> unwrappedRule.accept(this));
  }

  @Nullable Expression visitOptional(@Nullable ParseTree tree) {
    return tree == null ? null : visit(tree);
  }

  List<Expression> visitAll(@Nullable ExpressionsContext list) {
    return list == null ? List.of() : mapToList(list.expression(), this::visit);
  }

  static Expression newFunctionCall(
      String functionName, Token keyword, List<Expression> arguments) {
    return Expression.FunctionCall.of(
        QualifiedName.of(functionName, getPosition(keyword)), arguments);
  }

  static Expression buildNumericLiteral(String sign, Token digits, int position) {
    String text = sign + digits.getText();
    Long integer = digits.getType() == SqlParser.INTEGER ? Numbers.parseBigint(text) : null;
    return integer == null
        ? new Expression.NumericLiteral(text, position)
        : new Expression.Literal(integer, position);
  }

  @Override
  public Expression visitLiteral(LiteralContext literal) {
    Token token = literal.token;
    return switch (token.getType()) {
      case SqlParser.STRING ->
          new Expression.Literal(Literals.readString(token), getPosition(token));
      case SqlParser.TRUE -> new Expression.Literal(true, getPosition(token));
      case SqlParser.FALSE -> new Expression.Literal(false, getPosition(token));
      case SqlParser.NULL -> new Expression.Literal(null, getPosition(token));
      default -> buildNumericLiteral("", token, getPosition(token));
    };
  }

  @Override
  public Expression visitTypedLiteral(TypedLiteralContext literal) {
    String text = Literals.readString(literal.STRING());
    IntervalFieldsContext fields = literal.intervalFields();
    if (fields != null && literal.start.getType() != SqlParser.INTERVAL) {
      throw Tokenizer.newSyntaxError(fields.start);
    }
    if (fields != null && (fields.TO() != null || !text.matches("[-+]?[0-9]+"))) {
      throw SqlException.newUnsupportedError("an interval with fields")
          .withPosition(getPosition(fields));
    }
    return new Expression.TypeCast(
        new Expression.Literal(
            fields == null ? text : text + " " + fields.getText(),
            getPosition(literal.STRING().getSymbol())),
        literal.keywordType() != null
            ? TypeNameBuilder.buildTypeName(literal.keywordType())
            : TypeNameBuilder.buildTypeName(literal.functionName(), List.of()),
        getPosition(literal));
  }

  @Override
  public Expression visitParameter(ParameterContext parameter) {
    Long number = Numbers.parseBigint(parameter.start.getText().substring(1));
    if (number == null || number > Integer.MAX_VALUE) {
      throw Tokenizer.newSyntaxError("parameter number too large", parameter.start);
    }
    return applyIndirections(
        () -> new Expression.Parameter(number.intValue(), getPosition(parameter)),
        parameter.indirection());
  }

  @Override
  public Expression visitColumn(ColumnContext column) {
    List<String> parts = new ArrayList<>(List.of(NameBuilder.readName(column.name())));
    parts.addAll(mapToList(column.label(), NameBuilder::readName));
    if (column.STAR() != null) {
      return new Expression.Star(parts, getPosition(column));
    }
    Expression name = new Expression.ColumnName(parts, getPosition(column));
    return column.subscript() == null
        ? name
        : applyIndirections(() -> buildSubscript(name, column.subscript()), column.indirection());
  }

  @Override
  public Expression visitParenthesizedPrimary(ParenthesizedPrimaryContext nested) {
    return applyIndirections(
        () -> {
          List<Expression> items = buildParenthesizedItems(nested.parenthesized());
          return items.size() == 1
              ? items.getFirst()
              : new Expression.RowConstructor(items, getPosition(nested));
        },
        nested.indirection());
  }

  /**
   * Builds the contents of a pair of parentheses. A query is returned as a list of one scalar
   * subquery.
   */
  List<Expression> buildParenthesizedItems(ParenthesizedContext parenthesized) {
    if (parenthesized.unparenthesizedQuery() != null) {
      return toScalarSubqueryList(
          newQueryBuilder().buildQuery(parenthesized.unparenthesizedQuery()), parenthesized);
    }
    QueryTailContext tail = parenthesized.queryTail();
    if (tail == null || tail.getChildCount() == 0) {
      return mapToList(parenthesized.expression(), this::visit);
    }
    Supplier<Query> firstTerm =
        () -> {
          Query query = extractQuery(List.of(visit(parenthesized.expression(0))));
          if (query == null) {
            throw Tokenizer.newSyntaxError(tail.start);
          }
          return query;
        };
    return toScalarSubqueryList(newQueryBuilder().buildQuery(null, firstTerm, tail), parenthesized);
  }

  private static List<Expression> toScalarSubqueryList(
      Query query, ParenthesizedContext parenthesized) {
    return List.of(
        new Expression.Subquery(
            Expression.Subquery.Kind.SCALAR, query, getPosition(parenthesized)));
  }

  /** Returns the query if {@code items} is a single scalar subquery, and otherwise null. */
  static @Nullable Query extractQuery(List<Expression> items) {
    return items.size() == 1
            && items.getFirst() instanceof Expression.Subquery subquery
            && subquery.kind() == Expression.Subquery.Kind.SCALAR
        ? subquery.query()
        : null;
  }

  /** Applies subscripts and field selections to {@code base}. Each counts as a nesting level. */
  private Expression applyIndirections(
      Supplier<Expression> base, List<IndirectionContext> indirections) {
    if (indirections.isEmpty()) {
      return base.get();
    }
    return depthLimiter.buildNested(
        indirections.size(),
        () -> {
          Expression value = base.get();
          for (IndirectionContext indirection : indirections) {
            value =
                indirection.subscript() != null
                    ? buildSubscript(value, indirection.subscript())
                    : new Expression.FieldSelection(
                        value, NameBuilder.readOptionalName(indirection.label()), value.position());
          }
          return value;
        });
  }

  private Expression buildSubscript(Expression array, SubscriptContext subscript) {
    return subscript.COLON() == null
        ? new Expression.Subscript(array, visit(subscript.from), array.position())
        : new Expression.Slice(
            array, visitOptional(subscript.from), visitOptional(subscript.to), array.position());
  }

  @Override
  public Expression visitCase(CaseContext caseExpression) {
    return new Expression.Case(
        visitOptional(caseExpression.operand),
        mapToList(
            caseExpression.whenClause(),
            whenClause ->
                new Expression.WhenClause(
                    visit(whenClause.expression(0)), visit(whenClause.expression(1)))),
        visitOptional(caseExpression.elseResult),
        getPosition(caseExpression));
  }

  @Override
  public Expression visitSubquery(SubqueryContext subquery) {
    return new Expression.Subquery(
        ParseTrees.toEnumConstant(Expression.Subquery.Kind.class, subquery.kind),
        newQueryBuilder().buildQuery(subquery.query()),
        getPosition(subquery));
  }

  @Override
  public Expression visitArray(ArrayContext array) {
    return new Expression.ArrayConstructor(visitAll(array.expressions()), getPosition(array));
  }

  @Override
  public Expression visitRow(RowContext row) {
    return new Expression.RowConstructor(visitAll(row.expressions()), getPosition(row));
  }

  @Override
  public Expression visitNamedCall(NamedCallContext call) {
    QualifiedName name = NameBuilder.buildQualifiedName(call.functionName());
    List<Expression.Argument> arguments =
        mapToList(
            call.argument(),
            argument ->
                new Expression.Argument(
                    NameBuilder.readOptionalName(argument.nonReservedWord()),
                    visit(argument.expression())));
    Expression.ConditionalFunction.Kind conditionalKind =
        NameBuilder.isUnquotedWord(call.functionName())
            ? CONDITIONAL_FUNCTIONS.get(name.name())
            : null;
    if (conditionalKind != null) {
      if (arguments.isEmpty()
          || (conditionalKind == Expression.ConditionalFunction.Kind.NULLIF
              && arguments.size() != 2)) {
        throw Tokenizer.newSyntaxError(call.CLOSE_PAREN(0).getSymbol());
      }
      return new Expression.ConditionalFunction(
          conditionalKind, mapToList(arguments, Expression.Argument::value), getPosition(call));
    }
    WindowContext window = call.window();
    return new Expression.FunctionCall(
        name,
        arguments,
        new Expression.AggregateClauses(
            call.STAR() != null,
            call.DISTINCT() != null,
            newQueryBuilder().buildOrderBy(call.orderBy()),
            visitOptional(call.filter)),
        window == null
            ? null
            : new Expression.WindowSpecification(
                visitAll(window.expressions()), newQueryBuilder().buildOrderBy(window.orderBy())));
  }

  @Override
  public Expression visitCastCall(CastCallContext cast) {
    return new Expression.TypeCast(
        visit(cast.expression()),
        TypeNameBuilder.buildTypeName(cast.typeName()),
        getPosition(cast));
  }

  @Override
  public Expression visitExtract(ExtractContext extract) {
    String field =
        extract.label() != null
            ? NameBuilder.readName(extract.label())
            : Literals.readString(extract.STRING());
    Expression literal = new Expression.Literal(field, getPosition(extract));
    return newFunctionCall("extract", extract.start, List.of(literal, visit(extract.expression())));
  }

  @Override
  public Expression visitPosition(PositionContext positionCall) {
    return newFunctionCall(
        "position",
        positionCall.start,
        List.of(visit(positionCall.value(1)), visit(positionCall.value(0))));
  }

  @Override
  public Expression visitSubstring(SubstringContext substring) {
    List<Expression> arguments = new ArrayList<>(visitAll(substring.expressions()));
    if (substring.from != null) {
      arguments.add(visit(substring.from));
    } else if (substring.count != null) {
      arguments.add(new Expression.Literal(1L, getPosition(substring)));
    }
    if (substring.count != null) {
      arguments.add(visit(substring.count));
    }
    return newFunctionCall("substring", substring.start, arguments);
  }

  @Override
  public Expression visitOverlay(OverlayContext overlay) {
    List<Expression> arguments = new ArrayList<>(visitAll(overlay.expressions()));
    arguments.addAll(mapToList(overlay.expression(), this::visit));
    return newFunctionCall("overlay", overlay.start, arguments);
  }

  @Override
  public Expression visitTrim(TrimContext trim) {
    List<Expression> arguments = new ArrayList<>(visitAll(trim.afterFrom));
    arguments.addAll(visitAll(trim.beforeFrom));
    String functionName =
        trim.LEADING() != null ? "ltrim" : trim.TRAILING() != null ? "rtrim" : "btrim";
    return newFunctionCall(functionName, trim.start, arguments);
  }

  @Override
  public Expression visitSqlValueFunction(SqlValueFunctionContext value) {
    Token keyword = value.keyword;
    String functionName =
        switch (keyword.getType()) {
          case SqlParser.CURRENT_ROLE, SqlParser.USER -> "current_user";
          case SqlParser.CURRENT_CATALOG -> "current_database";
          default -> keyword.getText();
        };
    return new Expression.SqlValueFunction(
        keyword.getText(), newFunctionCall(functionName, keyword, List.of()), getPosition(keyword));
  }

  @Override
  public Expression visitCurrentTimeFunction(CurrentTimeFunctionContext time) {
    int position = getPosition(time);
    String type =
        switch (time.keyword.getType()) {
          case SqlParser.CURRENT_TIMESTAMP -> "timestamptz";
          case SqlParser.LOCALTIMESTAMP -> "timestamp";
          case SqlParser.LOCALTIME -> "time";
          default -> throw SqlException.newUnsupportedError("CURRENT_TIME").withPosition(position);
        };
    Expression now =
        new Expression.TypeCast(
            newFunctionCall("now", time.keyword, List.of()),
            TypeNameBuilder.newBuiltInTypeName(
                type, TypeNameBuilder.readModifiers(time.typeModifiers()), position),
            position);
    return new Expression.SqlValueFunction(time.keyword.getText(), now, position);
  }
}
