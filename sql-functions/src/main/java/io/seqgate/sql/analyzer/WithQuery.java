package io.seqgate.sql.analyzer;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.ast.Query;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import io.seqgate.sql.execution.ColumnReference;
import io.seqgate.sql.execution.KeyColumns;
import io.seqgate.sql.execution.RecursiveUnion;
import io.seqgate.sql.execution.RowSource;
import io.seqgate.sql.execution.SpoolScan;
import io.seqgate.sql.execution.With;
import io.seqgate.sql.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Binds one query of a WITH clause, and the references to it. Confined to the thread that compiles
 * the statement.
 */
final class WithQuery {
  final String name;

  private final Query.CommonTableExpression definition;
  private final AnalysisContext analysis;
  private final int slot;

  /**
   * The bound query. It is null while the non-recursive term, which must not refer to it, is being
   * bound.
   */
  private @Nullable BoundQuery boundQuery;

  private int referenceCount;

  private WithQuery(Query.CommonTableExpression definition, AnalysisContext analysis) {
    this.name = definition.name();
    this.definition = definition;
    this.analysis = analysis;
    this.slot = analysis.allocateSlot();
  }

  static WithQuery bindDefinition(
      Query.CommonTableExpression definition, Scope scope, AnalysisContext analysis) {
    WithQuery query = new WithQuery(definition, analysis);
    query.setBoundQuery(
        definition.recursive()
            ? new WithQuery(definition, analysis).bindRecursive(scope)
            : new QueryBinder(analysis).bindNestedQuery(definition.query(), scope));
    return query;
  }

  private void setBoundQuery(BoundQuery query) {
    List<String> names =
        FromBinder.applyColumnAliases(
            "WITH query \"" + name + '"', query.columnNames(), definition.columns());
    boundQuery = new BoundQuery(names, query.outputs(), query.root());
  }

  /**
   * Binds a recursive query. Within its definition, this instance represents the working table: the
   * rows of the previous iteration.
   */
  private BoundQuery bindRecursive(Scope outerScope) {
    Query query = definition.query();
    QueryBinder binder = new QueryBinder(analysis);
    Scope scope = outerScope.newChildScope(this);
    if (!(query.body() instanceof Query.SetOperation union)
        || union.kind() != Query.SetOperation.Kind.UNION
        || !query.equals(Query.of(union))) {
      return binder.bindNestedQuery(query, scope);
    }
    BoundQuery nonRecursiveTerm = binder.bindNestedQuery(union.left(), scope);
    setBoundQuery(nonRecursiveTerm);
    BoundQuery recursiveTerm = binder.bindQuery(union.right(), scope, false);
    if (referenceCount == 0) {
      return SetOperationBinder.bindSetOperation(union, nonRecursiveTerm, recursiveTerm, analysis);
    }
    if (referenceCount > 1) {
      throw newInvalidRecursionError("must not appear more than once");
    }
    List<Type> types =
        SetOperationBinder.resolveCommonTypes(union, nonRecursiveTerm, recursiveTerm);
    for (int i = 0; i < types.size(); i++) {
      if (types.get(i) != nonRecursiveTerm.listColumnTypes().get(i)) {
        throw new SqlException(
                SqlState.DATATYPE_MISMATCH,
                ("recursive query \"%s\" column %d has type %s in non-recursive term but type %s"
                        + " overall")
                    .formatted(
                        name, i + 1, nonRecursiveTerm.listColumnTypes().get(i), types.get(i)))
            .withHint("Cast the output of the non-recursive term to the correct type.");
      }
    }
    return nonRecursiveTerm.withRoot(
        new RecursiveUnion(
            nonRecursiveTerm.root(),
            recursiveTerm.coerceColumns(types, analysis).root(),
            union.all() ? null : KeyColumns.of(types),
            slot,
            analysis.allocateSlot()));
  }

  private SqlException newInvalidRecursionError(String problem) {
    return new SqlException(
        SqlState.INVALID_RECURSION, "recursive reference to query \"" + name + "\" " + problem);
  }

  /** Binds a reference to this query in a FROM clause. */
  BoundQuery bindReference(int position) {
    if (boundQuery == null) {
      throw newInvalidRecursionError(
              "may appear only after the last UNION of a query with no other clauses")
          .withPosition(position);
    }
    referenceCount++;
    analysis.recordReference(ColumnReference.ofWholeRow(slot));
    return boundQuery.withRoot(new SpoolScan(slot));
  }

  /** Returns whether {@link #bindReference} recorded {@code reference}. */
  static boolean isReference(BoundExpression reference) {
    return reference instanceof ColumnReference column && column.index == -1;
  }

  /**
   * Wraps {@code body}, the query that has this WITH clause, in the operator that provides this
   * query's rows.
   */
  RowSource wrapBody(RowSource body) {
    return new With(requireNonNull(boundQuery).root(), body, slot, analysis.allocateSlot());
  }
}
