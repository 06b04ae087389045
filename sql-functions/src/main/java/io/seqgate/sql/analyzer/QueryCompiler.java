package io.seqgate.sql.analyzer;

import io.seqgate.sql.ast.Expression;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.ast.TypeName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.Project;
import io.seqgate.sql.execution.SingleRow;
import io.seqgate.sql.execution.SoleCall;
import io.seqgate.sql.planner.SoleCallFinder;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.type.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The entry point of the query engine: analyzes and plans a parsed query. Compiling has no side
 * effects, and any thread may compile.
 */
public final class QueryCompiler {
  private QueryCompiler() {}

  /** Compiles a query in which parameters are not allowed. */
  public static Plan compileQuery(Query query, QueryContext context) {
    return compileQuery(query, new AnalysisContext(context, null));
  }

  /**
   * Compiles a query, and infers the type of each parameter that is undeclared or declared as
   * unknown.
   */
  public static Plan compileQuery(Query query, List<Type> declaredTypes, QueryContext context) {
    return compileQuery(query, new AnalysisContext(context, declaredTypes));
  }

  private static Plan compileQuery(Query query, AnalysisContext analysis) {
    try (analysis) {
      BoundQuery bound = new QueryBinder(analysis).bindQuery(query, Scope.EMPTY, true);
      return analysis.buildPlan(
          bound.resolveUnknownTypes(new TypeCoercer(analysis)),
          SoleCallFinder.findSoleCall(bound.root()));
    }
  }

  /**
   * Compiles the arguments of EXECUTE as a query with one row, converting each to its type in
   * {@code types}.
   */
  public static Plan compileArguments(
      List<Expression> values, List<Type> types, QueryContext context) {
    try (AnalysisContext analysis = new AnalysisContext(context, null)) {
      ExpressionBinder binder = new ExpressionBinder(analysis, Scope.EMPTY, "EXECUTE parameters");
      List<BoundExpression> row = new ArrayList<>();
      for (Expression value : values) {
        row.add(binder.bindWithType(types.get(row.size()), "EXECUTE", value));
      }
      List<String> names = Collections.nCopies(row.size(), "?column?");
      // The prepared statement runs afterwards and may fail, so no call here is the sole one.
      return analysis.buildPlan(
          new BoundQuery(names, row, new Project(new SingleRow(), row)), SoleCall.NONE);
    }
  }

  /** Resolves {@code name} to a type, ignoring its modifiers. */
  public static Type resolveType(TypeName name) {
    QualifiedName qualifiedName = name.name();
    boolean isBuiltIn =
        qualifiedName.schema() == null || qualifiedName.schema().equals("pg_catalog");
    Type type = isBuiltIn ? Type.findByName(qualifiedName.name()) : null;
    if (type == null) {
      throw new SqlException(
              SqlState.UNDEFINED_OBJECT,
              "type \"" + qualifiedName + (name.array() ? "[]" : "") + "\" does not exist")
          .withPosition(qualifiedName.position());
    }
    return name.array() ? type.getArrayType() : type;
  }
}
