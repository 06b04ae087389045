package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.Query;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Derives the name of an output column in the same way as PostgreSQL. */
final class ColumnNames {
  private ColumnNames() {}

  static String deriveName(Query.Target target) {
    String name = target.alias() != null ? target.alias() : findStrongName(target.value());
    return name != null ? name : deriveFallbackName(target.value());
  }

  private static String deriveFallbackName(@Nullable Expression value) {
    return switch (value) {
      case null -> "?column?";
      case Expression.TypeCast cast -> cast.type().name().name();
      case Expression.Case _ -> "case";
      case Expression other -> deriveFallbackName(getNamingOperand(other));
    };
  }

  /** Returns the operand from which a construct with no name of its own inherits one, or null. */
  private static @Nullable Expression getNamingOperand(Expression value) {
    return switch (value) {
      case Expression.TypeCast cast -> cast.operand();
      case Expression.Collate collate -> collate.operand();
      case Expression.Subscript subscript -> subscript.array();
      case Expression.Slice slice -> slice.array();
      case Expression.Case caseExpression -> caseExpression.elseResult();
      case Expression _ -> null;
    };
  }

  /** Returns a name that takes precedence over the type names of enclosing casts, or null. */
  private static @Nullable String findStrongName(@Nullable Expression value) {
    return switch (value) {
      case null -> null;
      case Expression.FunctionCall call -> call.name().name();
      case Expression.ColumnName column -> column.parts().getLast();
      case Expression.FieldSelection field -> field.name();
      case Expression.SqlValueFunction keyword -> keyword.keyword();
      case Expression.ConditionalFunction function ->
          function.kind().name().toLowerCase(Locale.ROOT);
      case Expression.ArrayConstructor _ -> "array";
      case Expression.RowConstructor _ -> "row";
      case Expression.Subquery subquery ->
          subquery.kind() == Expression.Subquery.Kind.SCALAR
              ? deriveFirstColumnName(subquery.query())
              : subquery.kind().name().toLowerCase(Locale.ROOT);
      case Expression other -> findStrongName(getNamingOperand(other));
    };
  }

  private static String deriveFirstColumnName(Query query) {
    return switch (query.body()) {
      case Query.Select select -> deriveName(select.targets().getFirst());
      case Query.SetOperation operation -> deriveFirstColumnName(operation.left());
      case Query.Values _ -> "column1";
    };
  }
}
