package io.seqgate.sql.execution;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.PreparedQuery;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.type.Type;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The immutable result of compiling a query.
 *
 * @param inlineProgram {@code root} as it runs on the event loop, or null if the plan runs on a
 *     worker
 * @param relations the relation to which each name in FROM resolved
 * @param sessionLiterals the text of the literals that each session must parse for itself
 * @param areLiteralsObjectNames whether all of {@code sessionLiterals} have OID alias types
 * @param failingConstant a constant expression that fails. As in PostgreSQL, its error is raised
 *     before anything else is evaluated.
 */
public record QueryPlan(
    List<Column> columns,
    List<Type> parameterTypes,
    RowSource root,
    @Nullable InlineProgram inlineProgram,
    SoleCall soleCall,
    Map<QualifiedName, Relation<?>> relations,
    List<BoundExpression.Constant> sessionLiterals,
    boolean areLiteralsObjectNames,
    @Nullable BoundExpression failingConstant,
    int slotCount,
    int callSiteCount,
    long expansionBytes)
    implements Plan {

  @Override
  public boolean isCurrent(QueryContext context) {
    if (relations.isEmpty()) {
      return true;
    }
    try {
      return relations.entrySet().stream()
          .allMatch(entry -> context.resolveRelation(entry.getKey()).equals(entry.getValue()));
    } catch (SqlException _) {
      // Compiling the query again reports this error.
      return false;
    }
  }

  @Override
  public PreparedQuery prepare(QueryContext context) {
    return new SessionPlan(this, context);
  }
}
