package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.backup.BackupRelation;
import io.seqgate.sql.bridge.BridgeRewriter;
import io.seqgate.sql.catalog.ObjectNameResolver;
import io.seqgate.sql.catalog.RelationResolver;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.PreparedStatementInfo;
import io.seqgate.sql.context.SessionActivity;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.sequence.SessionSequences;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.Transaction;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The session as its running statement sees it. Confined to the event loop, except that a worker
 * thread uses it while the session's request is suspended until that worker completes.
 */
final class SqlSessionContext implements SessionContext, SessionSequences.Provider {
  final SessionManager sessionManager;
  final ClientInfo client;
  final AuditLog auditLog;
  final InterruptController interrupts;
  final NameCache nameCache;
  final NoticeQueue notices;
  final SessionMemory memory;
  final SessionWorker worker;

  private final SqlSession session;
  private final Thread eventLoopThread = Thread.currentThread();
  private final Transaction transaction;
  private final SessionSettings settings;
  private final SessionSequences sequences;

  SqlSessionContext(
      SessionManager sessionManager,
      ClientInfo client,
      ResponseSink responseSink,
      SqlSession session) {
    this.sessionManager = sessionManager;
    this.client = client;
    this.session = session;
    transaction = sessionManager.store.newTransaction();
    settings = new SessionSettings(new SettingsCallbacks(session));
    auditLog = new AuditLog(client);
    interrupts = new InterruptController(client.eventLoop(), transaction, client.memory());
    memory = new SessionMemory(session, client.memory());
    worker = new SessionWorker(sessionManager.workers, interrupts, memory);
    nameCache = new NameCache(sessionManager.store, transaction, settings, client.trusted());
    notices = new NoticeQueue(responseSink, settings);
    sequences =
        new SessionSequences(
            this, sessionManager.limits.maxCurrvals(), client.memory()::hasRoomForCaches);
  }

  @Override
  public long getNamesVersion() {
    return nameCache.getVersion();
  }

  @Override
  public void onDefinitionsChanged() {
    nameCache.onDefinitionsChanged();
  }

  @Override
  public NameResolver getNameResolver() {
    return nameCache.getIdentity().getNameResolver();
  }

  @Override
  public EffectivePrivileges getPrivileges() {
    return nameCache.getIdentity().getPrivileges();
  }

  @Override
  public Role getSessionRole() {
    return nameCache.getIdentity().getSessionRole();
  }

  @Override
  public long resolveOid(Type type, String name) {
    if (type != Type.REGCLASS) {
      return ObjectNameResolver.resolveOid(this, type, name);
    }
    SessionIdentity identity = nameCache.getIdentity();
    Long cachedOid = identity.findCachedRelationId(name);
    if (cachedOid != null) {
      return cachedOid;
    }
    long id = ObjectNameResolver.resolveOid(this, type, name);
    identity.cacheRelationId(name, id, memory.account.hasRoomForCaches());
    return id;
  }

  @Override
  public String formatOid(Type type, long oid) {
    return ObjectNameResolver.formatName(this, type, oid);
  }

  @Override
  public Relation<?> resolveRelation(QualifiedName name) {
    NameResolver.RelationName qualifiedName = getNameResolver().toRelationName(name);
    BridgeRewriter.rejectIfBridgeRelation(name);
    if (BackupRelation.hasName(name)) {
      return BackupRelation.RELATION;
    }
    Relation<?> relation =
        RelationResolver.findRelation(this, qualifiedName.schema(), qualifiedName.name());
    if (relation == null) {
      throw NameResolver.newUndefinedRelationError(qualifiedName).withPosition(name.position());
    }
    return relation;
  }

  @Override
  public List<Routine> findRoutines(@Nullable String schema, String name) {
    return FunctionRegistry.findOverloads(schema, name);
  }

  @Override
  public List<Routine> listRoutines() {
    return FunctionRegistry.ALL;
  }

  @Override
  public void requireWritable(String command) {
    if (settings.getSnapshot().isReadOnly()) {
      throw new SqlException(
          SqlState.READ_ONLY_SQL_TRANSACTION,
          "cannot execute " + command + " in a read-only transaction");
    }
  }

  @Override
  public void sendNotice(Severity severity, SqlException notice) {
    notices.add(severity, notice);
  }

  @Override
  public void logAuditEvent(String action) {
    auditLog.log(action);
  }

  @Override
  public void logAuditEventOnCommit(String action) {
    auditLog.logOnCommit(action);
  }

  @Override
  public boolean tryClaimAutocommit() {
    boolean claimed =
        isOnEventLoop() && session.transaction.isSingleQuery() && session.isCommitNext();
    if (claimed) {
      interrupts.suppressInterrupts();
    }
    return claimed;
  }

  @Override
  public int getQueuedRepeatCount() {
    return isOnEventLoop() ? session.getQueuedRepeatCount() : 0;
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> watchRequest(
      CompletableFuture<T> request, int defaultTimeoutMillis) {
    int timeoutMillis = settings.getSnapshot().getLockTimeoutMillis();
    return interrupts.watchRequest(
        request, timeoutMillis == 0 ? defaultTimeoutMillis : timeoutMillis);
  }

  @Override
  public void checkInterrupts() {
    memory.update();
    if (!isOnEventLoop()) {
      worker.yieldIfTimeSliceEnded();
    }
    interrupts.throwIfInterrupted();
    interrupts.throwIfMemoryRevoked();
  }

  @Override
  public void trackMemory(long deltaBytes) {
    memory.account.addBytes(deltaBytes);
  }

  @Override
  public <T extends @Nullable Object> T await(CompletableFuture<T> future) {
    if (future.isDone()) {
      return ContinuationRunner.getResult(future);
    }
    if (isOnEventLoop()) {
      throw new IllegalStateException("await() of an incomplete future would block the event loop");
    }
    return worker.await(interrupts.makeInterruptible(future));
  }

  @Override
  public CompletableFuture<Boolean> signalSession(int processId, Signal signal) {
    SqlSession target = sessionManager.sessions.get(processId);
    if (target == null) {
      return CompletableFuture.completedFuture(false);
    }
    SessionFunctions.checkSignalPermission(this, target.context, signal);
    Runnable action =
        switch (signal) {
          case CANCEL -> target::cancel;
          case TERMINATE ->
              () -> target.lifecycle.terminate(SqlState.ADMIN_SHUTDOWN, "administrator command");
        };
    return CompletableFuture.runAsync(action, target.context.client.eventLoop())
        .thenApply(_ -> true);
  }

  @Override
  public List<SessionActivity> listSessionActivity() {
    return sessionManager.sessions.values().stream()
        .map(other -> other.getActivity(getPrivileges()))
        .toList();
  }

  @Override
  public List<PreparedStatementInfo> listPreparedStatements() {
    return session.statements.listPreparedStatements();
  }

  @Override
  public Instant getTransactionStart() {
    return Instant.ofEpochMilli(session.transaction.getStartMillis());
  }

  @Override
  public ZoneId getTimeZone() {
    return settings.getSnapshot().getTimeZone();
  }

  @Override
  public Store getStore() {
    return sessionManager.store;
  }

  @Override
  public Cluster getCluster() {
    return sessionManager.cluster;
  }

  @Override
  public Executor getWorkerExecutor() {
    return worker;
  }

  @Override
  public Transaction getStoreTransaction() {
    return transaction;
  }

  @Override
  public SessionSettings getSettings() {
    return settings;
  }

  @Override
  public SessionSequences getSequences() {
    return sequences;
  }

  @Override
  public boolean isTrusted() {
    return client.trusted();
  }

  @Override
  public int getProcessId() {
    return client.processId();
  }

  private boolean isOnEventLoop() {
    return Thread.currentThread() == eventLoopThread;
  }
}
