package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.ParseTrees.getPosition;
import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.ArithmeticContext;
import io.seqgate.sql.parser.grammar.SqlParser.AtTimeZoneContext;
import io.seqgate.sql.parser.grammar.SqlParser.BetweenContext;
import io.seqgate.sql.parser.grammar.SqlParser.CastContext;
import io.seqgate.sql.parser.grammar.SqlParser.CollateContext;
import io.seqgate.sql.parser.grammar.SqlParser.CompareAnyContext;
import io.seqgate.sql.parser.grammar.SqlParser.CompareContext;
import io.seqgate.sql.parser.grammar.SqlParser.ConditionContext;
import io.seqgate.sql.parser.grammar.SqlParser.ConjunctionContext;
import io.seqgate.sql.parser.grammar.SqlParser.ExpressionContext;
import io.seqgate.sql.parser.grammar.SqlParser.InPredicateContext;
import io.seqgate.sql.parser.grammar.SqlParser.InfixContext;
import io.seqgate.sql.parser.grammar.SqlParser.IsDistinctContext;
import io.seqgate.sql.parser.grammar.SqlParser.IsPredicateContext;
import io.seqgate.sql.parser.grammar.SqlParser.LikeAnyContext;
import io.seqgate.sql.parser.grammar.SqlParser.LikeContext;
import io.seqgate.sql.parser.grammar.SqlParser.NotContext;
import io.seqgate.sql.parser.grammar.SqlParser.OperatorAnyContext;
import io.seqgate.sql.parser.grammar.SqlParser.OperatorContext;
import io.seqgate.sql.parser.grammar.SqlParser.ParenthesizedContext;
import io.seqgate.sql.parser.grammar.SqlParser.PrefixContext;
import io.seqgate.sql.parser.grammar.SqlParser.QuantifierContext;
import io.seqgate.sql.parser.grammar.SqlParser.SignedContext;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/**
 * Builds the AST of the expressions in one statement. Confined to the thread that parses the
 * statement.
 */
final class ExpressionBuilder extends PrimaryExpressionBuilder {
  @Override
  QueryBuilder newQueryBuilder() {
    return new QueryBuilder(this, depthLimiter);
  }

  @Override
  public Expression visitExpression(ExpressionContext disjunction) {
    return new Expression.LogicalExpression(
        false, mapToList(disjunction.conjunction(), this::visit), getPosition(disjunction));
  }

  @Override
  public Expression visitConjunction(ConjunctionContext conjunction) {
    return new Expression.LogicalExpression(
        true, mapToList(conjunction.condition(), this::visit), getPosition(conjunction));
  }

  @Override
  public Expression visitNot(NotContext not) {
    return new Expression.Not(visit(not.condition()), getPosition(not));
  }

  @Override
  public Expression visitBetween(BetweenContext between) {
    return negateIfPresent(
        between.NOT(),
        new Expression.Between(
            visit(between.condition()),
            visit(between.value(0)),
            visit(between.value(1)),
            between.SYMMETRIC() != null,
            getOperatorPosition(between)));
  }

  @Override
  public Expression visitInPredicate(InPredicateContext predicate) {
    int position = getOperatorPosition(predicate);
    Expression left = visit(predicate.condition());
    List<Expression> items = buildParenthesizedItems(predicate.parenthesized());
    Query query = extractQuery(items);
    return negateIfPresent(
        predicate.NOT(),
        query == null
            ? new Expression.InList(left, items, position)
            : new Expression.SubqueryComparison(
                left, QualifiedName.of("=", position), false, query, position));
  }

  @Override
  public Expression visitLike(LikeContext like) {
    Expression left = visit(like.condition());
    List<Expression> pattern = mapToList(like.value(), this::visit);
    Expression right =
        like.SIMILAR() != null
            ? newFunctionCall("similar_to_escape", like.kind, pattern)
            : pattern.size() > 1
                ? newFunctionCall("like_escape", like.kind, pattern)
                : pattern.getFirst();
    return newOperatorCall(getPatternOperator(like, like.NOT(), like.kind), left, right);
  }

  @Override
  public Expression visitLikeAny(LikeAnyContext like) {
    QualifiedName operator = getPatternOperator(like, like.NOT(), like.kind);
    return buildQuantifiedComparison(
        like.condition(), operator, like.quantifier(), like.parenthesized());
  }

  private static QualifiedName getPatternOperator(
      ConditionContext predicate, @Nullable TerminalNode not, Token kind) {
    String symbol =
        switch (kind.getType()) {
          case SqlParser.LIKE -> "~~";
          case SqlParser.ILIKE -> "~~*";
          default -> "~";
        };
    return QualifiedName.of(not == null ? symbol : "!" + symbol, getOperatorPosition(predicate));
  }

  @Override
  public Expression visitCompare(CompareContext compare) {
    if (compare.condition(0) instanceof CompareContext) {
      throw Tokenizer.newSyntaxError(compare.symbol);
    }
    return newOperatorCall(
        toOperatorName(compare.symbol), visit(compare.condition(0)), visit(compare.condition(1)));
  }

  @Override
  public Expression visitCompareAny(CompareAnyContext compare) {
    return buildQuantifiedComparison(
        compare.condition(),
        toOperatorName(compare.symbol),
        compare.quantifier(),
        compare.parenthesized());
  }

  @Override
  public Expression visitOperatorAny(OperatorAnyContext compare) {
    return buildQuantifiedComparison(
        compare.value(),
        buildOperatorName(compare.operator()),
        compare.quantifier(),
        compare.parenthesized());
  }

  private Expression buildQuantifiedComparison(
      ParseTree operand,
      QualifiedName operator,
      QuantifierContext quantifier,
      ParenthesizedContext parenthesized) {
    if (!parenthesized.COMMA().isEmpty()) {
      throw Tokenizer.newSyntaxError(parenthesized.COMMA(0).getSymbol());
    }
    Expression left = visit(operand);
    boolean isAll = quantifier.ALL() != null;
    List<Expression> items = buildParenthesizedItems(parenthesized);
    Query query = extractQuery(items);
    return query == null
        ? new Expression.ArrayComparison(
            left, operator, isAll, items.getFirst(), operator.position())
        : new Expression.SubqueryComparison(left, operator, isAll, query, operator.position());
  }

  @Override
  public Expression visitIsPredicate(IsPredicateContext predicate) {
    Expression operand = visit(predicate.condition());
    int position = getOperatorPosition(predicate);
    return switch (predicate.kind.getType()) {
      case SqlParser.NULL, SqlParser.ISNULL, SqlParser.NOTNULL ->
          new Expression.IsNull(
              operand, predicate.NOT() != null || predicate.NOTNULL() != null, position);
      case SqlParser.UNKNOWN ->
          negateIfPresent(predicate.NOT(), new Expression.BooleanTest(operand, null, position));
      default ->
          negateIfPresent(
              predicate.NOT(),
              new Expression.BooleanTest(operand, predicate.TRUE() != null, position));
    };
  }

  @Override
  public Expression visitIsDistinct(IsDistinctContext predicate) {
    return negateIfPresent(
        predicate.NOT(),
        new Expression.IsDistinctFrom(
            visit(predicate.condition(0)),
            visit(predicate.condition(1)),
            getOperatorPosition(predicate)));
  }

  @Override
  public Expression visitCast(CastContext cast) {
    return new Expression.TypeCast(
        visit(cast.value()),
        TypeNameBuilder.buildTypeName(cast.typeName()),
        getOperatorPosition(cast));
  }

  @Override
  public Expression visitSigned(SignedContext signed) {
    // The sign becomes part of a numeric literal. Otherwise the minimum value of each integer type
    // would be the negation of a value that is out of the type's range.
    Token firstToken = signed.value().start;
    boolean isNumericLiteral =
        firstToken.getType() == SqlParser.INTEGER || firstToken.getType() == SqlParser.DECIMAL;
    return isNumericLiteral && signed.MINUS() != null && firstToken.equals(signed.stop)
        ? buildNumericLiteral("-", firstToken, getPosition(signed))
        : newOperatorCall(toOperatorName(signed.symbol), visit(signed.value()));
  }

  @Override
  public Expression visitCollate(CollateContext collate) {
    return new Expression.Collate(
        visit(collate.value()),
        NameBuilder.buildQualifiedName(collate.qualifiedName()),
        getOperatorPosition(collate));
  }

  @Override
  public Expression visitAtTimeZone(AtTimeZoneContext atTimeZone) {
    return newFunctionCall(
        "timezone",
        atTimeZone.AT().getSymbol(),
        List.of(visit(atTimeZone.value(1)), visit(atTimeZone.value(0))));
  }

  @Override
  public Expression visitArithmetic(ArithmeticContext infix) {
    return newOperatorCall(
        toOperatorName(infix.symbol), visit(infix.value(0)), visit(infix.value(1)));
  }

  @Override
  public Expression visitInfix(InfixContext infix) {
    return newOperatorCall(
        buildOperatorName(infix.operator()), visit(infix.value(0)), visit(infix.value(1)));
  }

  @Override
  public Expression visitPrefix(PrefixContext prefix) {
    return newOperatorCall(buildOperatorName(prefix.operator()), visit(prefix.value()));
  }

  private static Expression newOperatorCall(QualifiedName operator, Expression... operands) {
    return new Expression.OperatorCall(operator, List.of(operands), operator.position());
  }

  private static QualifiedName toOperatorName(Token symbol) {
    return QualifiedName.of(symbol.getText(), getPosition(symbol));
  }

  private static QualifiedName buildOperatorName(OperatorContext operator) {
    return new QualifiedName(
        null,
        NameBuilder.readOptionalName(operator.name()),
        operator.symbol.getText(),
        getPosition(operator));
  }

  /** Returns the position of the operator in a rule whose first child is the left operand. */
  private static int getOperatorPosition(ParserRuleContext rule) {
    return getPosition(((TerminalNode) rule.getChild(1)).getSymbol());
  }

  private static Expression negateIfPresent(@Nullable TerminalNode not, Expression predicate) {
    return not == null ? predicate : new Expression.Not(predicate, predicate.position());
  }
}
