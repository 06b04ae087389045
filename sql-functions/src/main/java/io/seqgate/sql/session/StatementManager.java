package io.seqgate.sql.session;

import io.seqgate.sql.analyzer.QueryCompiler;
import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.context.PreparedStatementInfo;
import io.seqgate.sql.ddl.DdlExecutor;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.Plan;
import io.seqgate.sql.spi.PreparedQuery;
import io.seqgate.sql.type.Type;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Parses, describes and opens one session's statements, and keeps its prepared statements. Confined
 * to the event loop.
 */
final class StatementManager {
  static final @Nullable Object[] NO_PARAMETERS = {};

  /**
   * A longer text is parsed on a worker thread, so that it does not delay the event loop's other
   * connections.
   */
  private static final int MAX_INLINE_PARSE_LENGTH = 1024;

  private static final int MAX_RECENT_STATEMENTS = 16;
  private static final long MAX_SMALL_REQUEST_BYTES = 4096;
  private static final long MAX_RECENT_STATEMENT_BYTES = 8 << 10;

  private static final NamedObjectRegistry.Kind<PreparedStatement> KIND =
      new NamedObjectRegistry.Kind<>(
          "prepared statement",
          SqlState.DUPLICATE_PREPARED_STATEMENT,
          SqlState.INVALID_SQL_STATEMENT_NAME,
          statement -> statement.text().length(),
          PreparedStatement::retainedBytes,
          _ -> {});

  final NamedObjectRegistry<PreparedStatement> prepared;

  private final SqlSessionContext context;
  private final StatementCache statementCache;
  private final ContinuationRunner continuations;

  /**
   * A per-session LRU cache. It saves a lookup in the shared cache, and keeps the names that this
   * session has resolved.
   */
  private final SequencedMap<StatementCache.Key, RecentStatement> recentStatements =
      new LinkedHashMap<>(2, 0.75f, true);

  private long recentBytes;

  /** The memory of the text, syntax trees and plans that only the current request holds. */
  private long requestBytes;

  /** The arguments of the EXECUTE that is about to be opened, if a worker has compiled them. */
  private @Nullable Plan plannedArguments;

  private record RecentStatement(List<SessionStatement> statementList, long bytes) {}

  StatementManager(
      SessionManager sessionManager, SqlSessionContext context, ContinuationRunner continuations) {
    this.context = context;
    this.statementCache = sessionManager.statementCache;
    this.continuations = continuations;
    prepared =
        new NamedObjectRegistry<>(
            KIND,
            sessionManager.limits.maxPreparedStatements(),
            sessionManager.limits.maxRetainedBytes(),
            context.memory);
  }

  void parseStatements(StatementCache.Key key, Consumer<List<SessionStatement>> callback) {
    RecentStatement recent = recentStatements.get(key);
    if (recent != null) {
      callback.accept(recent.statementList());
      return;
    }
    requestBytes = 2L * key.sql().length();
    List<ParsedStatement> shared = statementCache.find(key);
    if (shared != null) {
      List<SessionStatement> statementList = SessionStatement.wrapAll(shared);
      cacheIfSmall(
          key,
          statementList,
          requestBytes + shared.stream().mapToLong(ParsedStatement::estimateBytesWithPlan).sum());
      callback.accept(statementList);
    } else if (key.sql().length() <= MAX_INLINE_PARSE_LENGTH) {
      callback.accept(wrapAndCharge(statementCache.parse(key, () -> {})));
    } else {
      CompletableFuture<List<SessionStatement>> parseFuture =
          CompletableFuture.supplyAsync(() -> parseLongText(key), context.getWorkerExecutor());
      continuations.continueOnSuccess(parseFuture, () -> callback.accept(parseFuture.resultNow()));
    }
  }

  /** Runs {@code continuation}, after planning {@code compiled} on a worker if that takes long. */
  void runWhenPlanned(SessionStatement compiled, Runnable continuation) {
    if (isSlowToPlan(compiled)) {
      continuations.continueOnSuccess(
          CompletableFuture.runAsync(() -> planStatement(compiled), context.getWorkerExecutor()),
          continuation);
    } else {
      continuation.run();
    }
  }

  private boolean isSlowToPlan(SessionStatement compiled) {
    if (compiled.getParsed().getStatement() instanceof ControlStatement.Execute execute) {
      SessionStatement target = prepared.get(execute.name()).compiled();
      return compiled.getParsed().isLong() || (target != null && target.isSlowToPrepare(context));
    }
    return compiled.isSlowToPrepare(context);
  }

  private void planStatement(SessionStatement compiled) {
    if (compiled.getParsed().getStatement() instanceof ControlStatement.Execute execute) {
      plannedArguments = compileArguments(execute);
      SessionStatement target = prepared.get(execute.name()).compiled();
      if (target != null) {
        target.getPreparedQuery(context);
      }
    } else {
      compiled.getPreparedQuery(context);
    }
  }

  /** Charges the parameters of the current request, which no portal holds yet. */
  void chargeParameters(long bytes) {
    requestBytes += bytes;
  }

  long estimateRetainedBytes() {
    return prepared.estimateRetainedBytes() + requestBytes;
  }

  boolean isRequestLarge() {
    return requestBytes > MAX_SMALL_REQUEST_BYTES;
  }

  long estimateCacheBytes() {
    return recentBytes;
  }

  void onRequestEnd() {
    requestBytes = 0;
    plannedArguments = null;
  }

  private List<SessionStatement> parseLongText(StatementCache.Key key) {
    List<ParsedStatement> parsed;
    try (ParseMonitor monitor = new ParseMonitor(context, key.sql().length())) {
      monitor.checkProgress();
      parsed = statementCache.parse(key, monitor::checkProgress);
    }
    return wrapAndCharge(parsed);
  }

  private List<SessionStatement> wrapAndCharge(List<ParsedStatement> parsed) {
    for (ParsedStatement statement : parsed) {
      requestBytes += statement.estimateRetainedBytes();
    }
    return SessionStatement.wrapAll(parsed);
  }

  private void cacheIfSmall(
      StatementCache.Key key, List<SessionStatement> statementList, long bytes) {
    if (bytes > MAX_RECENT_STATEMENT_BYTES) {
      return;
    }
    if (recentStatements.size()
        >= (context.memory.account.hasRoomForCaches() ? MAX_RECENT_STATEMENTS : 1)) {
      recentBytes -= recentStatements.pollFirstEntry().getValue().bytes();
    }
    recentStatements.put(key, new RecentStatement(statementList, bytes));
    recentBytes += bytes;
  }

  /** Plans a statement and determines its parameter and result types, without executing it. */
  PreparedStatement createPreparedStatement(
      SessionStatement compiled, String text, long nowMillis, boolean fromSql) {
    PreparedQuery query = compiled.getPreparedQuery(context);
    if (query != null) {
      Plan plan = query.getPlan();
      requestBytes += plan.expansionBytes();
      return new PreparedStatement(
          compiled, text, plan.parameterTypes(), plan.columns(), nowMillis, fromSql);
    }
    Statement statement = compiled.getParsed().getStatement();
    DdlExecutor.rejectIfUnsupported(context, statement);
    List<Column> columns = null;
    if (statement instanceof ControlStatement.Show show) {
      columns = ShowCursor.describeColumns(show);
    } else if (statement instanceof ControlStatement.Execute execute) {
      columns = prepared.get(execute.name()).columns();
    }
    return new PreparedStatement(
        compiled, text, compiled.getParsed().getDeclaredTypes(), columns, nowMillis, fromSql);
  }

  /**
   * Opens a cursor without evaluating anything, or returns null if the statement returns no rows.
   */
  @Nullable Cursor openCursor(PreparedStatement statement, @Nullable Object[] parameters) {
    SessionStatement compiled = statement.compiled();
    if (compiled == null || statement.columns() == null) {
      return null;
    }
    PreparedQuery query = compiled.getPreparedQuery(context);
    if (query != null) {
      requireSameColumns(statement, query.getPlan().columns());
      return query.open(parameters);
    }
    if (compiled.getParsed().getStatement() instanceof ControlStatement.Execute execute) {
      return openExecuteCursor(statement, execute);
    }
    return new ShowCursor(
        (ControlStatement.Show) compiled.getParsed().getStatement(), context.getSettings());
  }

  List<PreparedStatementInfo> listPreparedStatements() {
    return prepared.getNamedObjects().entrySet().stream()
        .map(e -> toInfo(e.getKey(), e.getValue()))
        .toList();
  }

  private Cursor openExecuteCursor(PreparedStatement outer, ControlStatement.Execute execute) {
    PreparedStatement target = prepared.get(execute.name());
    requireSameColumns(outer, target.columns());
    Plan arguments = plannedArguments != null ? plannedArguments : compileArguments(execute);
    plannedArguments = null;
    return new ExecuteCursor(
        arguments.prepare(context).open(NO_PARAMETERS), values -> openCursor(target, values));
  }

  private Plan compileArguments(ControlStatement.Execute execute) {
    PreparedStatement target = prepared.get(execute.name());
    int expectedCount = target.parameterTypes().size();
    if (execute.arguments().size() != expectedCount) {
      throw new SqlException(
              SqlState.SYNTAX_ERROR,
              "wrong number of parameters for prepared statement \"" + execute.name() + "\"")
          .withDetail(
              "Expected "
                  + expectedCount
                  + " parameters but got "
                  + execute.arguments().size()
                  + ".");
    }
    return QueryCompiler.compileArguments(execute.arguments(), target.parameterTypes(), context);
  }

  private static void requireSameColumns(
      PreparedStatement statement, @Nullable List<Column> currentColumns) {
    if (!Objects.equals(statement.columns(), currentColumns)) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "cached plan must not change result type");
    }
  }

  private static PreparedStatementInfo toInfo(String name, PreparedStatement statement) {
    List<Column> columns = statement.columns();
    List<Type> resultTypes = columns == null ? null : columns.stream().map(Column::type).toList();
    Instant preparedAt = Instant.ofEpochMilli(statement.preparedAtMillis());
    return new PreparedStatementInfo(
        name,
        statement.text(),
        preparedAt,
        statement.parameterTypes(),
        resultTypes,
        statement.fromSql());
  }
}
