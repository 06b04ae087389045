package io.seqgate.sql.ast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that returns rows: a body, and the clauses that apply to the body as a whole. */
public record Query(
    List<CommonTableExpression> withQueries,
    Body body,
    List<SortKey> orderBy,
    @Nullable Expression limit,
    @Nullable Expression offset)
    implements Statement {

  public static Query of(Body body) {
    return new Query(List.of(), body, List.of(), null, null);
  }

  /** One query of a WITH clause. It may refer to itself if {@code recursive} is true. */
  public record CommonTableExpression(
      String name, List<String> columns, boolean recursive, Query query, int position) {}

  /** One key of ORDER BY. */
  public record SortKey(Expression expression, boolean descending, boolean nullsFirst) {}

  /** The part of a query that produces its rows. */
  public sealed interface Body {}

  /**
   * SELECT. If {@code distinct} is true and {@code distinctOn} is empty, DISTINCT applies to all
   * output columns.
   */
  public record Select(
      boolean distinct,
      List<Expression> distinctOn,
      List<Target> targets,
      List<FromItem> from,
      @Nullable Expression where,
      List<Expression> groupBy,
      @Nullable Expression having)
      implements Body {

    public static Select of(List<Target> targets, List<FromItem> from) {
      return new Select(false, List.of(), targets, from, null, List.of(), null);
    }
  }

  /** One entry of a select list. */
  public record Target(Expression value, @Nullable String alias) {}

  /** VALUES. */
  public record Values(List<List<Expression>> rows) implements Body {}

  /** UNION, INTERSECT or EXCEPT of two queries. */
  public record SetOperation(Kind kind, boolean all, Query left, Query right) implements Body {
    /** The operation's keyword. */
    public enum Kind {
      UNION,
      INTERSECT,
      EXCEPT
    }
  }
}
