package io.seqgate.sql.session;

import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.PreparedQuery;
import io.seqgate.sql.spi.QueryContext;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A parsed statement, which sessions share, together with the query that one session has prepared
 * from its plan. Confined to the event loop.
 */
final class SessionStatement {
  private final ParsedStatement parsed;
  private @Nullable PreparedQuery query;
  private long namesVersion = -1;

  SessionStatement(ParsedStatement parsed) {
    this.parsed = parsed;
  }

  static List<SessionStatement> wrapAll(List<ParsedStatement> statementList) {
    List<SessionStatement> compiled = new ArrayList<>(statementList.size());
    statementList.forEach(statement -> compiled.add(new SessionStatement(statement)));
    return compiled;
  }

  long estimateRetainedBytes() {
    return parsed.estimateRetainedBytes() + (query == null ? 0 : query.getPlan().expansionBytes());
  }

  /** Returns whether {@link #getPreparedQuery} would take too long for the event loop. */
  boolean isSlowToPrepare(QueryContext queryContext) {
    return parsed.isLong() && namesVersion != queryContext.getNamesVersion();
  }

  ParsedStatement getParsed() {
    return parsed;
  }

  /**
   * Returns the prepared query, or null if the statement is not a query. The query is prepared
   * again whenever the session's names version has changed, which throws if a name no longer
   * resolves.
   */
  @Nullable PreparedQuery getPreparedQuery(QueryContext queryContext) {
    long version = queryContext.getNamesVersion();
    if (version != namesVersion) {
      Plan plan = parsed.getPlan(queryContext);
      query = plan == null ? null : plan.prepare(queryContext);
      namesVersion = version;
    }
    return query;
  }
}
