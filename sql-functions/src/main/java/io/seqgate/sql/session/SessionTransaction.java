package io.seqgate.sql.session;

import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.sequence.RejectionMapper;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SettingsSnapshot;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.Transaction;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * The session's SQL transaction. It covers everything that a rollback or a savepoint restores:
 * changes to the store, settings, portals and audit log entries. Confined to the event loop.
 */
final class SessionTransaction {
  enum State {
    IDLE('I', "idle"),
    /** Started without BEGIN. It ends with its Query message, or at the next Sync. */
    IMPLICIT('I', "active"),
    EXPLICIT('T', "idle in transaction"),
    FAILED('E', "idle in transaction (aborted)");

    /** The transaction status that ReadyForQuery reports. */
    final char protocolStatus;

    /** The state that {@code pg_stat_activity} shows between requests. */
    final String activityState;

    State(char protocolStatus, String activityState) {
      this.protocolStatus = protocolStatus;
      this.activityState = activityState;
    }
  }

  private static final long SAVEPOINT_BYTES = 96;
  private static final long MAX_INLINE_COMMIT_BYTES = 256 << 10;

  /** {@code cumulativeBytes} is the memory of this savepoint and of all earlier ones. */
  private record Savepoint(
      String name,
      long number,
      int storeSavepoint,
      SettingsSnapshot settings,
      int auditLogSize,
      long cumulativeBytes) {}

  final NamedObjectRegistry<Portal> portals;

  private final SqlSessionContext context;
  private final Transaction storeTransaction;
  private final int maxSavepoints;
  private final ArrayList<Savepoint> savepoints = new ArrayList<>();
  private long createdSavepointCount;

  private State state = State.IDLE;
  private long startMillis;
  private long transactionNumber;
  private SettingsSnapshot settingsAtStart;
  private long statementCount;
  private boolean multiStatementQuery;
  private boolean runsQuery;
  private boolean hasRunQuery;
  private boolean locksLost;

  SessionTransaction(SqlSessionContext context, SessionLimits limits) {
    this.context = context;
    storeTransaction = context.getStoreTransaction();
    settingsAtStart = context.getSettings().getSnapshot();
    maxSavepoints = limits.maxSavepoints();
    portals =
        new NamedObjectRegistry<>(
            Portal.KIND, limits.maxPortals(), limits.maxRetainedBytes(), context.memory);
  }

  State getState() {
    return state;
  }

  boolean isExplicit() {
    return state == State.EXPLICIT || state == State.FAILED;
  }

  long getStartMillis() {
    return startMillis;
  }

  /** Returns a number that identifies the current transaction within the session. */
  long getNumber() {
    return transactionNumber;
  }

  long getCreatedSavepointCount() {
    return createdSavepointCount;
  }

  /**
   * Estimates the memory of everything that this transaction could restore, and of the settings.
   */
  long estimateRetainedBytes() {
    SettingsSnapshot settings = context.getSettings().getSnapshot();
    return portals.estimateRetainedBytes()
        + getSavepointBytes()
        + settings.estimateRetainedBytes()
        + (settings == settingsAtStart ? 0 : settingsAtStart.estimateRetainedBytes())
        + storeTransaction.estimateRetainedBytes()
        + context.auditLog.estimateRetainedBytes();
  }

  /** Starts an implicit transaction, unless one is open. */
  void beginImplicit(long nowMillis) {
    if (state == State.IDLE) {
      state = State.IMPLICIT;
      startMillis = nowMillis;
      transactionNumber++;
      settingsAtStart = context.getSettings().getSnapshot();
      statementCount = 0;
      hasRunQuery = false;
      locksLost = false;
    }
  }

  /**
   * Records the start of a statement.
   *
   * @param inMultiStatementQuery whether its Query message contains other statements
   */
  void startStatement(boolean isQuery, boolean inMultiStatementQuery) {
    statementCount++;
    hasRunQuery |= isQuery;
    runsQuery = isQuery;
    multiStatementQuery = inMultiStatementQuery;
  }

  /** Returns whether the running statement is the only one in its transaction so far. */
  private boolean isOnlyStatement() {
    return !isMultiStatement() && statementCount == 1;
  }

  /**
   * Returns whether the running statement is the only one so far and consists of one plan. EXECUTE
   * has two: one for its arguments and one for the prepared statement.
   */
  boolean isSingleQuery() {
    return runsQuery && isOnlyStatement();
  }

  /** Returns whether the transaction is known to include statements other than the running one. */
  boolean isMultiStatement() {
    return isExplicit() || multiStatementQuery;
  }

  void requireNotFailed() {
    if (state == State.FAILED) {
      throw new SqlException(
          SqlState.IN_FAILED_SQL_TRANSACTION,
          "current transaction is aborted, commands ignored until end of transaction block");
    }
  }

  void beginExplicit() {
    if (state == State.EXPLICIT) {
      sendWarning(SqlState.ACTIVE_SQL_TRANSACTION, "there is already a transaction in progress");
    }
    state = State.EXPLICIT;
  }

  void commit(ContinuationRunner continuations, Runnable callback) {
    // From here on, a failure must end the transaction, as it does in the IMPLICIT state.
    state = State.IMPLICIT;
    portals.clear();
    if (locksLost) {
      throw RejectionMapper.toSqlException(
          new RequestRejectedException(RequestRejectedException.Reason.LOCKS_LOST, 0));
    }
    // The commit consumes the uncommitted changes, even if it fails.
    context.nameCache.onTransactionEnd();
    if (storeTransaction.estimateRetainedBytes() > MAX_INLINE_COMMIT_BYTES) {
      commitOnWorker(continuations, callback);
      return;
    }
    CompletableFuture<Void> commit = storeTransaction.commit();
    // The usual case has nothing to commit, and is handled without allocating a continuation.
    if (commit.state() == Future.State.SUCCESS) {
      onCommitted();
      continuations.continueWith(callback);
    } else {
      continuations.continueOnSuccess(
          commit,
          () -> {
            onCommitted();
            continuations.continueWith(callback);
          });
    }
  }

  /** Building a large commit, and then logging each change, would delay the event loop. */
  private void commitOnWorker(ContinuationRunner continuations, Runnable callback) {
    Runnable finish =
        () -> {
          onCommitted();
          continuations.continueWith(callback);
        };
    continuations.continueOnSuccess(
        CompletableFuture.completedFuture(storeTransaction)
            .thenComposeAsync(Transaction::commit, context.worker),
        () ->
            continuations.continueOnSuccess(
                CompletableFuture.runAsync(context.auditLog::flush, context.worker), finish));
  }

  void rollback() {
    undoAll();
    resetToIdle();
  }

  /**
   * Handles a failed statement. Its locks are released immediately, because the client may never
   * send ROLLBACK.
   */
  void onStatementFailed(boolean lostByThisFailure) {
    locksLost |= lostByThisFailure;
    if (state == State.IMPLICIT) {
      rollback();
    } else if (state == State.EXPLICIT) {
      state = State.FAILED;
      if (savepoints.isEmpty()) {
        undoAll();
      } else {
        undoToSavepoint(savepoints.getLast());
      }
    }
  }

  void createSavepoint(String name) {
    requireExplicit("SAVEPOINT");
    if (savepoints.size() >= maxSavepoints) {
      throw new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "too many savepoints")
          .withDetail("The limit for a transaction is " + maxSavepoints + " savepoints.")
          .withHint("RELEASE those that are no longer needed.");
    }
    SettingsSnapshot settings = context.getSettings().getSnapshot();
    boolean sharesSettings =
        settings == (savepoints.isEmpty() ? settingsAtStart : savepoints.getLast().settings);
    long bytes =
        SAVEPOINT_BYTES
            + 2L * name.length()
            + (sharesSettings ? 0 : settings.estimateRetainedBytes());
    savepoints.add(
        new Savepoint(
            name,
            ++createdSavepointCount,
            storeTransaction.createSavepoint(),
            settings,
            context.auditLog.size(),
            getSavepointBytes() + bytes));
    context.memory.checkGrowth(savepoints::removeLast);
  }

  private long getSavepointBytes() {
    return savepoints.isEmpty() ? 0 : savepoints.getLast().cumulativeBytes;
  }

  void releaseSavepoint(String name) {
    requireExplicit("RELEASE SAVEPOINT");
    savepoints.subList(findSavepointIndex(name), savepoints.size()).clear();
  }

  void rollbackToSavepoint(String name) {
    requireExplicit("ROLLBACK TO SAVEPOINT");
    int index = findSavepointIndex(name);
    Savepoint savepoint = savepoints.get(index);
    savepoints.subList(index + 1, savepoints.size()).clear();
    undoToSavepoint(savepoint);
    portals.removeIf(portal -> portal.savepointCountAtOpen >= savepoint.number);
    state = State.EXPLICIT;
  }

  /**
   * Checks that a transaction mode may change. As in PostgreSQL, the only change allowed after a
   * query or a savepoint is to become read-only.
   */
  void checkModeChange(ConfigParameter mode, String value) {
    boolean readOnly = mode.equals(ConfigParameter.READ_ONLY);
    if ((hasRunQuery || !savepoints.isEmpty()) && !(readOnly && value.equals("on"))) {
      String modeName = readOnly ? "transaction read-write mode" : mode.name();
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION, modeName + " must be set before any query or savepoint");
    }
  }

  void requireExplicit(String command) {
    if (!isExplicit()) {
      throw newNoTransactionBlockError(command);
    }
  }

  /** Warns that {@code command} has no effect if its transaction ends with it. */
  void warnUnlessMultiStatement(String command) {
    if (!isMultiStatement()) {
      context.sendNotice(SessionContext.Severity.WARNING, newNoTransactionBlockError(command));
    }
  }

  void warnUnlessExplicit() {
    if (!isExplicit()) {
      sendWarning(SqlState.NO_ACTIVE_SQL_TRANSACTION, "there is no transaction in progress");
    }
  }

  void requireOnlyStatement(String command) {
    if (!isOnlyStatement()) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION, command + " cannot run inside a transaction block");
    }
  }

  private void onCommitted() {
    context.getSettings().restoreSnapshot(context.getSettings().getSnapshot().withoutLocalValues());
    context.auditLog.flush();
    resetToIdle();
  }

  private void undoAll() {
    storeTransaction.rollback();
    context.nameCache.onTransactionEnd();
    restoreSessionState(settingsAtStart, 0);
  }

  private void undoToSavepoint(Savepoint savepoint) {
    storeTransaction.rollbackToSavepoint(savepoint.storeSavepoint);
    context.nameCache.onChangesRolledBack();
    restoreSessionState(savepoint.settings, savepoint.auditLogSize);
  }

  private void restoreSessionState(SettingsSnapshot settings, int auditLogSize) {
    context.getSettings().restoreSnapshot(settings);
    context.auditLog.truncate(auditLogSize);
  }

  private void resetToIdle() {
    state = State.IDLE;
    // An idle session keeps neither earlier settings nor the capacity of a long list.
    settingsAtStart = context.getSettings().getSnapshot();
    savepoints.clear();
    savepoints.trimToSize();
    portals.clear();
  }

  private int findSavepointIndex(String name) {
    for (int i = savepoints.size() - 1; i >= 0; i--) {
      if (savepoints.get(i).name.equals(name)) {
        return i;
      }
    }
    throw new SqlException(
        SqlState.INVALID_SAVEPOINT_SPECIFICATION, "savepoint \"" + name + "\" does not exist");
  }

  private void sendWarning(SqlState sqlState, String message) {
    context.sendNotice(SessionContext.Severity.WARNING, new SqlException(sqlState, message));
  }

  private static SqlException newNoTransactionBlockError(String command) {
    return new SqlException(
        SqlState.NO_ACTIVE_SQL_TRANSACTION, command + " can only be used in transaction blocks");
  }
}
