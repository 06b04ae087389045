package io.seqgate.sql.ast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value expression. Syntax that is only an alternative notation for a function or an operator,
 * such as {@code LIKE} or {@code TRIM}, is parsed as a call of that function or operator.
 */
public sealed interface Expression {
  /** Returns the position in the query string that an error about this expression reports. */
  int position();

  /**
   * A constant. {@code value} is null, a Boolean, a Long, or a String whose SQL type is not yet
   * resolved.
   */
  record Literal(@Nullable Object value, int position) implements Expression {}

  /** A numeric literal that is not a valid bigint. {@code text} is its source text. */
  record NumericLiteral(String text, int position) implements Expression {}

  /**
   * A function that SQL writes as a keyword, such as CURRENT_USER.
   *
   * @param keyword the default name of the result column
   * @param call the expression that computes the value
   */
  record SqlValueFunction(String keyword, Expression call, int position) implements Expression {}

  /** A parameter placeholder. {@code number} is 1 for {@code $1}. */
  record Parameter(int number, int position) implements Expression {}

  /** A reference to a column or a whole row. {@code parts} lists the qualifiers, then the name. */
  record ColumnName(List<String> parts, int position) implements Expression {}

  /** {@code *} or {@code t.*}. */
  record Star(List<String> qualifiers, int position) implements Expression {}

  /** {@code (record).name}, or {@code (record).*} if {@code name} is null. */
  record FieldSelection(Expression record, @Nullable String name, int position)
      implements Expression {}

  /** {@code array[index]}. */
  record Subscript(Expression array, Expression index, int position) implements Expression {}

  /** {@code array[lowerBound:upperBound]}. An omitted bound is null. */
  record Slice(
      Expression array,
      @Nullable Expression lowerBound,
      @Nullable Expression upperBound,
      int position)
      implements Expression {}

  /** A cast in any notation: {@code CAST(x AS type)}, {@code x::type} or {@code type 'text'}. */
  record TypeCast(Expression operand, TypeName type, int position) implements Expression {}

  /** {@code operand COLLATE collation}. */
  record Collate(Expression operand, QualifiedName collation, int position) implements Expression {}

  /** A prefix operator with one operand, or an infix operator with two. */
  record OperatorCall(QualifiedName operator, List<Expression> operands, int position)
      implements Expression {}

  /** Two or more operands joined by AND if {@code isConjunction} is true, and otherwise by OR. */
  record LogicalExpression(boolean isConjunction, List<Expression> operands, int position)
      implements Expression {}

  /** NOT, including the NOT inside another construct such as {@code NOT BETWEEN}. */
  record Not(Expression operand, int position) implements Expression {}

  /** {@code IS [NOT] NULL}. */
  record IsNull(Expression operand, boolean negated, int position) implements Expression {}

  /** {@code IS TRUE}, {@code IS FALSE}, or {@code IS UNKNOWN} if {@code expectedValue} is null. */
  record BooleanTest(Expression operand, @Nullable Boolean expectedValue, int position)
      implements Expression {}

  /** {@code IS DISTINCT FROM}. */
  record IsDistinctFrom(Expression left, Expression right, int position) implements Expression {}

  /** {@code BETWEEN [SYMMETRIC]}. */
  record Between(
      Expression operand,
      Expression lowerBound,
      Expression upperBound,
      boolean symmetric,
      int position)
      implements Expression {}

  /** {@code IN} with a list of values. */
  record InList(Expression operand, List<Expression> values, int position) implements Expression {}

  /** {@code left operator ANY (array)}, or ALL if {@code all} is true. */
  record ArrayComparison(
      Expression left, QualifiedName operator, boolean all, Expression array, int position)
      implements Expression {}

  /**
   * {@code left operator ANY (query)}, or ALL if {@code all} is true. {@code IN (query)} is parsed
   * as {@code = ANY (query)}.
   */
  record SubqueryComparison(
      Expression left, QualifiedName operator, boolean all, Query query, int position)
      implements Expression {}

  /** A subquery that is used as a value. */
  record Subquery(Subquery.Kind kind, Query query, int position) implements Expression {
    /** How the subquery's rows are converted to a value. */
    public enum Kind {
      SCALAR,
      EXISTS,
      ARRAY
    }
  }

  /** A simple CASE, or a searched CASE if {@code operand} is null. */
  record Case(
      @Nullable Expression operand,
      List<WhenClause> whenClauses,
      @Nullable Expression elseResult,
      int position)
      implements Expression {}

  /** One branch of a CASE. */
  record WhenClause(Expression condition, Expression result) {}

  /** A conditional expression that has the syntax of a function call. */
  record ConditionalFunction(ConditionalFunction.Kind kind, List<Expression> operands, int position)
      implements Expression {
    /** The construct's keyword. */
    public enum Kind {
      COALESCE,
      NULLIF,
      GREATEST,
      LEAST
    }
  }

  /** {@code ARRAY[...]}. */
  record ArrayConstructor(List<Expression> elements, int position) implements Expression {}

  /** {@code ROW(...)}, or a parenthesized list of two or more expressions. */
  record RowConstructor(List<Expression> fields, int position) implements Expression {}

  /** A call of a function, an aggregate or a window function. */
  record FunctionCall(
      QualifiedName name,
      List<Argument> arguments,
      AggregateClauses aggregateClauses,
      @Nullable WindowSpecification window)
      implements Expression {

    /** Creates a call with positional arguments and no aggregate or window clauses. */
    public static FunctionCall of(QualifiedName name, List<Expression> values) {
      List<Argument> arguments = values.stream().map(value -> new Argument(null, value)).toList();
      return new FunctionCall(name, arguments, AggregateClauses.NONE, null);
    }

    @Override
    public int position() {
      return name.position();
    }
  }

  /** A function argument. {@code name} is null unless the notation is {@code name => value}. */
  record Argument(@Nullable String name, Expression value) {}

  /** The clauses that are valid only in a call of an aggregate function. */
  record AggregateClauses(
      boolean star, boolean distinct, List<Query.SortKey> orderBy, @Nullable Expression filter) {
    public static final AggregateClauses NONE = new AggregateClauses(false, false, List.of(), null);
  }

  /** The window specification after OVER. */
  record WindowSpecification(List<Expression> partitionBy, List<Query.SortKey> orderBy) {}
}
