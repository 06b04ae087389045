package io.seqgate.sql.bridge;

import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.List;
import java.util.Set;

/**
 * Rewrites statements on the relations {@code seqgate.draw_nextval} and {@code seqgate.draw_nonce}.
 * They accept one form of statement, the only one that {@code postgres_fdw} sends in a single round
 * trip:
 *
 * <pre>UPDATE seqgate.draw_nextval SET n = count WHERE name = text RETURNING value</pre>
 *
 * Every other statement on them is rejected, so that a SELECT or ANALYZE of the foreign table never
 * allocates a value.
 */
public final class BridgeRewriter {
  private static final Set<String> RELATION_NAMES = Set.of("draw_nextval", "draw_nonce");

  private BridgeRewriter() {}

  /**
   * Rewrites an UPDATE of a bridge relation as a query. A statement on any other relation is
   * returned unchanged.
   */
  public static Statement rewrite(Statement statement) {
    return switch (statement) {
      case Statement.Update update when isBridgeRelation(update.table().name()) -> toQuery(update);
      case Statement.TableWrite write -> {
        write.tables().forEach(BridgeRewriter::rejectIfBridgeRelation);
        yield write;
      }
      case Statement.Update _,
          Statement.Unsupported _,
          Query _,
          ControlStatement _,
          DdlStatement _,
          AccessControlStatement _ ->
          statement;
    };
  }

  /**
   * Throws if {@code relation} is a bridge relation. Must be called for each relation that a query
   * reads.
   */
  public static void rejectIfBridgeRelation(QualifiedName relation) {
    if (isBridgeRelation(relation)) {
      throw newRejectionError(relation);
    }
  }

  private static boolean isBridgeRelation(QualifiedName relation) {
    return "seqgate".equals(relation.schema()) && RELATION_NAMES.contains(relation.name());
  }

  /**
   * Returns the equivalent query: a call of the function that has the same name as the relation.
   */
  private static Query toQuery(Statement.Update update) {
    QualifiedName relation = update.table().name();
    if (update.assignments().size() == 1
        && update.assignments().getFirst().column().equals("n")
        && update.returning().size() == 1
        && isColumn(update.returning().getFirst().value(), "value")
        && update.where() instanceof Expression.OperatorCall condition
        && condition.operator().name().equals("=")
        && condition.operands().size() == 2
        && isColumn(condition.operands().getFirst(), "name")) {
      List<Expression> arguments =
          List.of(condition.operands().get(1), update.assignments().getFirst().value());
      String alias = update.returning().getFirst().alias();
      Query.Target target =
          new Query.Target(
              Expression.FunctionCall.of(relation, arguments), alias == null ? "value" : alias);
      return Query.of(Query.Select.of(List.of(target), List.of()));
    }
    throw newRejectionError(relation);
  }

  private static SqlException newRejectionError(QualifiedName relation) {
    return new SqlException(
            SqlState.FEATURE_NOT_SUPPORTED, relation + " can only be used to allocate values")
        .withDetail(
            "The only supported statement is UPDATE "
                + relation
                + " SET n = ... WHERE name = ... RETURNING value.")
        .withHint(
            "Call the functions that \"seqgate bridge\" creates. Their foreign tables must have no"
                + " triggers, and use_remote_estimate must be off.")
        .withPosition(relation.position());
  }

  private static boolean isColumn(Expression expression, String name) {
    return expression instanceof Expression.ColumnName column
        && column.parts().equals(List.of(name));
  }
}
