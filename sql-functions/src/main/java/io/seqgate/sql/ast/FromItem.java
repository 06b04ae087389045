package io.seqgate.sql.ast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An item of a FROM clause. */
public sealed interface FromItem {
  /** An alias for an item, with optional aliases for its leading columns. */
  record Alias(String name, List<String> columns) {}

  /** A reference to a relation or to a query of a WITH clause. */
  record Table(QualifiedName name, @Nullable Alias alias) implements FromItem {}

  /**
   * A function call in FROM. For {@code ROWS FROM (...)}, {@code calls} has several functions,
   * whose results are zipped row by row.
   */
  record FunctionTable(List<Expression> calls, boolean withOrdinality, @Nullable Alias alias)
      implements FromItem {}

  /** A subquery in FROM. */
  record DerivedTable(Query query, boolean lateral, @Nullable Alias alias) implements FromItem {}

  /** A join. A cross join is an inner join without a condition. */
  record Join(
      Kind kind,
      FromItem left,
      FromItem right,
      @Nullable Expression condition,
      List<String> usingColumns,
      boolean natural,
      @Nullable Alias alias)
      implements FromItem {

    /** The join type, which determines the sides whose unmatched rows are kept. */
    public enum Kind {
      INNER,
      LEFT,
      RIGHT,
      FULL
    }
  }
}
