package io.seqgate.sql.spi;

import io.seqgate.sql.type.Type;
import java.util.List;

/** A compiled query. It is immutable, and sessions may share it. */
public interface Plan {
  List<Column> columns();

  /** Returns the declared or inferred type of each parameter. */
  List<Type> parameterTypes();

  /**
   * Estimates the memory that the plan's column references take. Unlike the rest of it, that is not
   * proportional to the query's text, because {@code *} expands.
   */
  long expansionBytes();

  /**
   * Returns whether the names in FROM still resolve to the same relations in this session. If not,
   * compile the query again, and run the new plan without this check. The check costs nothing for a
   * query that reads no relation.
   */
  boolean isCurrent(QueryContext context);

  /**
   * Prepares the plan for execution in one session. Throws if a literal names an object that does
   * not exist there.
   */
  PreparedQuery prepare(QueryContext context);
}
