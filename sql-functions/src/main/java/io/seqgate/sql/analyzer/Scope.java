package io.seqgate.sql.analyzer;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.BoundExpression;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The names that are visible to an expression: those of one FROM or WITH clause, and then those of
 * the enclosing clauses.
 *
 * @param columns the columns that an unqualified name or {@code *} can refer to. A join with USING
 *     merges some of them.
 */
record Scope(
    @Nullable Scope outer,
    List<Qualifier> qualifiers,
    List<NamedColumn> columns,
    @Nullable WithQuery withQuery) {
  static final Scope EMPTY = new Scope(null, List.of(), List.of(), null);

  /** A visible column. Getting its {@code expression} records that the query reads the column. */
  record NamedColumn(String name, Supplier<BoundExpression> expression, boolean isHidden) {
    NamedColumn(String name, Supplier<BoundExpression> expression) {
      this(name, expression, false);
    }
  }

  /**
   * The name of a FROM item, with its columns. Only a relation without an alias has a {@code
   * schema}.
   */
  record Qualifier(@Nullable String schema, String name, List<NamedColumn> columns) {}

  Scope newChildScope(List<Qualifier> qualifiers, List<NamedColumn> columns) {
    return new Scope(this, qualifiers, columns, null);
  }

  Scope newChildScope(WithQuery query) {
    return new Scope(this, List.of(), List.of(), query);
  }

  @Nullable WithQuery findWithQuery(String name) {
    for (Scope scope = this; scope != null; scope = scope.outer) {
      if (scope.withQuery != null && scope.withQuery.name.equals(name)) {
        return scope.withQuery;
      }
    }
    return null;
  }

  /**
   * Resolves a possibly qualified name to a column or, failing that, to the whole row of a FROM
   * item.
   */
  BoundExpression resolveName(List<String> parts) {
    String name = parts.getLast();
    if (parts.size() > 1) {
      Qualifier qualifier = requireQualifier(parts.subList(0, parts.size() - 1));
      NamedColumn column = findColumn(qualifier.columns(), name);
      if (column == null) {
        throw new SqlException(
            SqlState.UNDEFINED_COLUMN,
            "column " + qualifier.name() + "." + name + " does not exist");
      }
      return column.expression().get();
    }
    for (Scope scope = this; scope != null; scope = scope.outer) {
      NamedColumn column = findColumn(scope.columns, name);
      if (column != null) {
        return column.expression().get();
      }
    }
    Qualifier qualifier = findQualifier(null, name);
    if (qualifier == null) {
      throw new SqlException(SqlState.UNDEFINED_COLUMN, "column \"" + name + "\" does not exist");
    }
    return CompositeBinder.newWholeRowReference(listVisibleColumns(qualifier.columns()));
  }

  /**
   * Returns the columns to which {@code *} expands when it is preceded by {@code qualifierParts}.
   */
  List<NamedColumn> expandStar(List<String> qualifierParts) {
    if (!qualifierParts.isEmpty()) {
      return listVisibleColumns(requireQualifier(qualifierParts).columns());
    }
    if (qualifiers.isEmpty()) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "SELECT * with no tables specified is not valid");
    }
    return listVisibleColumns(columns);
  }

  static List<NamedColumn> listVisibleColumns(List<NamedColumn> columns) {
    return columns.stream().filter(column -> !column.isHidden()).toList();
  }

  private Qualifier requireQualifier(List<String> qualifierParts) {
    int partCount = qualifierParts.size();
    String name = qualifierParts.get(partCount - 1);
    Qualifier qualifier =
        partCount > 3
            ? null
            : findQualifier(partCount > 1 ? qualifierParts.get(partCount - 2) : null, name);
    if (qualifier == null) {
      throw new SqlException(
          SqlState.UNDEFINED_TABLE, "missing FROM-clause entry for table \"" + name + '"');
    }
    return qualifier;
  }

  private @Nullable Qualifier findQualifier(@Nullable String schema, String name) {
    List<Qualifier> found =
        qualifiers.stream()
            .filter(candidate ->
                candidate.name().equals(name)
                    && (schema == null || schema.equals(candidate.schema())))
            .toList();
    if (found.size() > 1) {
      throw new SqlException(
          SqlState.AMBIGUOUS_ALIAS, "table reference \"" + name + "\" is ambiguous");
    }
    return !found.isEmpty()
        ? found.getFirst()
        : outer == null ? null : outer.findQualifier(schema, name);
  }

  static @Nullable NamedColumn findColumn(List<NamedColumn> columns, String name) {
    NamedColumn found = null;
    for (NamedColumn column : columns) {
      if (column.name().equals(name)) {
        if (found != null) {
          throw new SqlException(
              SqlState.AMBIGUOUS_COLUMN, "column reference \"" + name + "\" is ambiguous");
        }
        found = column;
      }
    }
    return found;
  }
}
