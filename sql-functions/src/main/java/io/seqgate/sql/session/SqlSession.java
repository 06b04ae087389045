package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.BindParameters;
import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.pgwire.backend.Session;
import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.context.SessionActivity;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.MemoryTracker;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SettingsSnapshot;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.Transaction;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The SQL session of one connection. Each method handles one protocol message, as a chain of
 * continuations that {@link ContinuationRunner} runs. Confined to the event loop, except for {@link
 * #getActivity}.
 *
 * <p>A prepared {@code SELECT nextval(...)} takes this path: {@link #bind} opens a cursor on the
 * cached plan, {@link #execute} has {@link PortalExecutor} send its row, and {@link #sync} commits
 * the implicit transaction.
 */
final class SqlSession implements Session {

  private static final String REDACTED_TEXT = "<a statement that may hold a password>";
  private static final int MAX_ACTIVITY_TEXT_LENGTH = 1024;

  /** A query with many statements yields the event loop after this many. */
  private static final int STATEMENTS_PER_TASK = 16;

  private static final int REQUESTS_PER_MEMORY_UPDATE = 16;

  final SqlSessionContext context;
  final SessionTransaction transaction;
  final StatementManager statements;
  final SessionLifecycle lifecycle;

  private final ResponseSink responseSink;
  private final ResultWriter resultWriter;
  private final ContinuationRunner continuations;
  private final PortalExecutor portalExecutor;
  private final long startMillis = System.currentTimeMillis();

  /**
   * Whether the running statement arrived in a Query message. If not, {@code executedPortalName}
   * names its portal.
   */
  private boolean isSimpleQuery;

  private String executedPortalName = "";
  private int requestCount;
  private @Nullable SettingsSnapshot reportedSettings;

  // Other sessions read these fields for pg_stat_activity without a lock. A stale value is
  // harmless.
  private String queryText = "";
  private long queryStartMillis = startMillis;

  SqlSession(SessionManager sessionManager, ClientInfo client, ResponseSink responseSink) {
    this.responseSink = responseSink;
    resultWriter = new ResultWriter(responseSink);
    context = new SqlSessionContext(sessionManager, client, responseSink, this);
    transaction = new SessionTransaction(context, sessionManager.limits);
    lifecycle = new SessionLifecycle(context, transaction, responseSink, this::onRequestEnd);
    continuations = new ContinuationRunner(client.eventLoop(), lifecycle);
    statements = new StatementManager(sessionManager, context, continuations);
    portalExecutor =
        new PortalExecutor(
            context,
            responseSink,
            resultWriter,
            continuations,
            lifecycle,
            new CommandExecutor(context, transaction, statements, continuations));
  }

  @Override
  public void start() {
    Consumer<Role> register =
        role -> {
          lifecycle.requireOpen();
          context.sessionManager.registerSession(this, role);
        };
    runRequest(() ->
        runWhenStoreReady(
            true, () -> SessionInitializer.initializeSession(context, continuations, register)));
  }

  @Override
  public void query(String sql) {
    isSimpleQuery = true;
    runRequest(() -> {
      context.getSequences().discardPrefetchedValues();
      statements.prepared.remove("");
      transaction.portals.remove("");
      statements.parseStatements(
          new StatementCache.Key(sql, null), statementList -> startSimpleQuery(statementList, sql));
    });
  }

  @Override
  public void parse(String name, String sql, List<Integer> parameterTypes) {
    runRequest(() -> {
      if (name.isEmpty()) {
        statements.prepared.remove("");
      }
      StatementCache.Key cacheKey =
          new StatementCache.Key(sql, PortalArguments.resolveTypes(parameterTypes));
      statements.parseStatements(
          cacheKey, statementList -> prepareStatement(name, cacheKey, statementList));
    });
  }

  @Override
  public void bind(BindParameters bind) {
    runRequest(() -> {
      PreparedStatement prepared = statements.prepared.get(bind.statementName());
      PortalArguments arguments =
          new PortalArguments(
              bind.parameters(),
              new FormatCodes(bind.parameterFormats()),
              new FormatCodes(bind.resultFormats()));
      arguments.checkCounts(bind.statementName(), prepared);
      beginStatement(prepared.text());
      requireRunnable(prepared.compiled());
      statements.chargeParameters(arguments.getSizeInBytes());
      runWhenPlanned(prepared.compiled(), () -> openPortal(bind.portalName(), prepared, arguments));
    });
  }

  @Override
  public void describeStatement(String name) {
    runRequest(() -> {
      PreparedStatement statement = statements.prepared.get(name);
      requireDescribable(statement);
      responseSink.writeParameterDescription(
          statement.parameterTypes().stream().map(Type::getOid).toList());
      describeResult(statement, FormatCodes.TEXT);
    });
  }

  @Override
  public void describePortal(String name) {
    runRequest(() -> {
      Portal portal = transaction.portals.get(name);
      requireDescribable(portal.statement);
      describeResult(portal.statement, portal.formats);
    });
  }

  @Override
  public void execute(String name, int maxRows) {
    executedPortalName = name;
    runRequest(() -> {
      Portal portal = transaction.portals.get(name);
      requireRunnable(portal.statement.compiled());
      setQueryText(portal.statement.text());
      transaction.startStatement(portal.statement.countsAsQuery(), false);
      runWhenStoreReady(
          portal.statement.readsStore(),
          () ->
              portalExecutor.executePortal(
                  portal, maxRows, PortalExecutor.StatementCompletion.IMMEDIATE));
    });
  }

  @Override
  public void closeStatement(String name) {
    runRequest(() -> statements.prepared.remove(name));
  }

  @Override
  public void closePortal(String name) {
    runRequest(() -> transaction.portals.remove(name));
  }

  @Override
  public void sync() {
    runRequest(() -> {
      context.getSequences().discardPrefetchedValues();
      commitIfImplicit(() -> {});
    });
  }

  @Override
  public char prepareReadyForQuery() {
    reportMemory();
    SettingsSnapshot values = context.getSettings().getSnapshot();
    if (values != reportedSettings) {
      reportedSettings = values;
      context.getSettings().reportChanges(responseSink::writeParameterStatus);
    }
    return transaction.getState().protocolStatus;
  }

  @Override
  public void abortTransaction() {
    lifecycle.abortTransaction(false);
  }

  @Override
  public void cancel() {
    lifecycle.cancelRequest("user request");
  }

  @Override
  public void onMemoryRevoked() {
    lifecycle.interruptRequest(SessionMemory.newRevocationError(context.memory.account));
  }

  @Override
  public void resume() {
    portalExecutor.resume();
  }

  @Override
  public void onDisconnected() {
    context.sessionManager.sessions.remove(context.getProcessId(), this);
    lifecycle.close();
  }

  boolean isCommitNext() {
    return isSimpleQuery || responseSink.isSyncNext();
  }

  /**
   * Returns the number of queued repetitions of the running statement. Only those of the unnamed
   * portal count, because only there is a repeated Bind certain to succeed.
   */
  int getQueuedRepeatCount() {
    return !isSimpleQuery && executedPortalName.isEmpty() ? responseSink.getQueuedRepeatCount() : 0;
  }

  /**
   * Returns this session's row of {@code pg_stat_activity}. The details are hidden unless {@code
   * reader} has the privileges of the session's role. Any thread may call this.
   */
  SessionActivity getActivity(EffectivePrivileges reader) {
    ClientInfo client = context.client;
    long roleId = context.nameCache.getLoginRoleId();
    String applicationName =
        context.getSettings().getSnapshot().getValue(ConfigParameter.APPLICATION_NAME);
    if (!reader.hasPrivilegesOfRole(roleId)) {
      return SessionActivity.ofHidden(
          client.processId(), roleId, client.user(), applicationName, client.encrypted());
    }
    Transaction.LockStatus locks = context.getStoreTransaction().getLockStatus();
    SessionTransaction.State state = transaction.getState();

    return new SessionActivity(
        client.processId(),
        roleId,
        client.user(),
        applicationName,
        client.address(),
        client.encrypted(),
        Instant.ofEpochMilli(startMillis),
        state == SessionTransaction.State.IDLE ? null : context.getTransactionStart(),
        Instant.ofEpochMilli(queryStartMillis),
        lifecycle.isBusy() ? "active" : state.activityState,
        queryText,
        locks.heldNames(),
        locks.requestedName());
  }

  private void runRequest(Runnable firstStep) {
    lifecycle.startRequest();
    continuations.run(firstStep);
  }

  /** A pipeline of small requests cannot grow quickly, so only some of them report their memory. */
  private void onRequestEnd(boolean failed) {
    boolean mustReportMemory =
        failed || statements.isRequestLarge() || ++requestCount % REQUESTS_PER_MEMORY_UPDATE == 0;
    if (isSimpleQuery) {
      isSimpleQuery = false;
      transaction.portals.remove("");
    }
    statements.onRequestEnd();
    context.worker.onRequestEnd();
    if (mustReportMemory) {
      reportMemory();
    }
  }

  private void reportMemory() {
    context.nameCache.releaseOutdatedSettings();
    context.memory.update();
  }

  private void setQueryText(String sql) {
    queryText = sql.substring(0, Math.min(sql.length(), MAX_ACTIVITY_TEXT_LENGTH));
  }

  private void startSimpleQuery(List<SessionStatement> statementList, String sql) {
    if (statementList.isEmpty()) {
      commitIfImplicit(responseSink::writeEmptyQueryResponse);
    } else {
      executeStatementAt(statementList, 0, redactText(statementList, sql));
    }
  }

  private void executeStatementAt(List<SessionStatement> statementList, int index, String sql) {
    SessionStatement compiled = statementList.get(index);
    if (compiled.getParsed().isAllowedInFailedTransaction()) {
      // Ending a transaction is how a client releases memory, so a shortage must not prevent it.
      context.interrupts.throwIfInterrupted();
    } else {
      context.checkInterrupts();
    }
    beginStatement(sql);
    requireRunnable(compiled);
    // As in PostgreSQL, the last command tag is sent after the commit, which can still fail.
    PortalExecutor.StatementCompletion completion =
        index + 1 == statementList.size()
            ? this::commitIfImplicit
            : sendTag -> {
              sendTag.run();
              Runnable next = () -> executeStatementAt(statementList, index + 1, sql);
              if ((index + 1) % STATEMENTS_PER_TASK == 0) {
                continuations.yieldUntil(CompletableFuture.completedFuture(null), next);
              } else {
                continuations.continueWith(next);
              }
            };
    runWhenPlanned(
        compiled,
        () -> {
          PreparedStatement statement =
              statements.createPreparedStatement(compiled, sql, queryStartMillis, false);
          transaction.startStatement(statement.countsAsQuery(), statementList.size() > 1);
          Portal portal = openPortal("", statement, PortalArguments.NONE);
          if (statements.isRequestLarge()) {
            context.memory.update();
          }
          if (statement.columns() != null) {
            describeResult(statement, FormatCodes.TEXT);
          }
          portalExecutor.executePortal(portal, 0, completion);
        });
  }

  private void prepareStatement(
      String name, StatementCache.Key cacheKey, List<SessionStatement> statementList) {
    if (statementList.size() > 1) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR, "cannot insert multiple commands into a prepared statement");
    }
    String sql = redactText(statementList, cacheKey.sql());
    beginStatement(sql);
    if (statementList.isEmpty()) {
      List<Type> declaredTypes = Objects.requireNonNull(cacheKey.declaredTypes());
      statements.prepared.add(
          name, new PreparedStatement(null, sql, declaredTypes, null, queryStartMillis, false));
      return;
    }
    SessionStatement compiled = statementList.getFirst();
    requireRunnable(compiled);
    runWhenPlanned(
        compiled,
        () ->
            statements.prepared.add(
                name, statements.createPreparedStatement(compiled, sql, queryStartMillis, false)));
  }

  private Portal openPortal(String name, PreparedStatement statement, PortalArguments arguments) {
    @Nullable Object[] parameters = arguments.decodeValues(statement, context);
    Cursor cursor = statements.openCursor(statement, parameters);
    Portal portal =
        new Portal(
            statement,
            arguments.resultFormats(),
            cursor,
            transaction.getCreatedSavepointCount(),
            arguments.getSizeInBytes(),
            MemoryTracker.estimateRowBytes(parameters)
                + (name.isEmpty() ? 0 : MemoryTracker.MAX_UNREPORTED_BYTES));
    transaction.portals.add(name, portal);
    return portal;
  }

  private void describeResult(PreparedStatement statement, FormatCodes formats) {
    List<Column> columns = statement.columns();
    if (columns == null) {
      responseSink.writeNoData();
    } else {
      resultWriter.writeRowDescription(columns, formats);
    }
  }

  private void beginStatement(String sql) {
    setQueryText(sql);
    queryStartMillis = System.currentTimeMillis();
    transaction.beginImplicit(queryStartMillis);
  }

  private void commitIfImplicit(Runnable callback) {
    if (transaction.getState() == SessionTransaction.State.IMPLICIT) {
      lifecycle.requireOpen();
      transaction.commit(continuations, callback);
    } else {
      callback.run();
    }
  }

  /**
   * Runs {@code continuation}, after waiting for this node to be up to date if {@code readsStore}
   * is set. A statement must see every DDL statement that has completed on any node.
   */
  private void runWhenStoreReady(boolean readsStore, Runnable continuation) {
    if (readsStore) {
      CompletableFuture<?> ready = context.getStore().ensureReady();
      if (!ready.isDone()) {
        context.memory.update();
      }
      continuations.continueOnSuccess(context.interrupts.makeInterruptible(ready), continuation);
    } else {
      continuation.run();
    }
  }

  private void runWhenPlanned(@Nullable SessionStatement compiled, Runnable continuation) {
    runWhenStoreReady(
        compiled != null && compiled.getParsed().readsStore(),
        compiled != null && compiled.getParsed().mayBeSlowToPlan()
            ? () -> statements.runWhenPlanned(compiled, continuation)
            : continuation);
  }

  private void requireRunnable(@Nullable SessionStatement statement) {
    if (statement != null && !statement.getParsed().isAllowedInFailedTransaction()) {
      transaction.requireNotFailed();
    }
  }

  private void requireDescribable(PreparedStatement statement) {
    if (statement.columns() != null) {
      transaction.requireNotFailed();
    }
  }

  private static String redactText(List<SessionStatement> statementList, String sql) {
    for (SessionStatement compiled : statementList) {
      if (compiled.getParsed().mayContainPassword()) {
        return REDACTED_TEXT;
      }
    }
    return sql;
  }
}
