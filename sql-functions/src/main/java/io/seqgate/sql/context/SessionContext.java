package io.seqgate.sql.context;

import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.Transaction;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The session in which a statement runs. Confined to the thread that runs the statement. */
public interface SessionContext extends QueryContext {
  /**
   * Returns the session behind the context that a function or a relation receives. The query engine
   * does not depend on sessions, so it passes them as its own interface; this method is the adapter
   * between the two.
   */
  static SessionContext of(QueryContext context) {
    return (SessionContext) context;
  }

  static SessionContext of(RoutineCall call) {
    return of(call.getContext());
  }

  /** The severity of a notice. {@code client_min_messages} can suppress either. */
  enum Severity {
    NOTICE,
    WARNING
  }

  /** What {@code pg_cancel_backend} and {@code pg_terminate_backend} do to a session. */
  enum Signal {
    CANCEL,
    TERMINATE
  }

  Store getStore();

  Cluster getCluster();

  /** Returns the store transaction, whose reads include the session's uncommitted changes. */
  Transaction getStoreTransaction();

  SessionSettings getSettings();

  NameResolver getNameResolver();

  /** Returns the privileges of the current role. */
  EffectivePrivileges getPrivileges();

  /** Returns the role of {@code session_user}, which SET ROLE does not change. */
  Role getSessionRole();

  /** Returns whether the session logged in without a password. */
  boolean isTrusted();

  int getProcessId();

  /** Lists this node's sessions, omitting the details that the current role may not see. */
  List<SessionActivity> listSessionActivity();

  /**
   * Signals a session of this node. Throws if the current role lacks the permission.
   *
   * @return a future that yields true once that session's event loop has handled the signal, or
   *     false if there is no session with this {@code processId}
   */
  CompletableFuture<Boolean> signalSession(int processId, Signal signal);

  List<PreparedStatementInfo> listPreparedStatements();

  /** Lists all functions and operators. */
  List<Routine> listRoutines();

  /** Queues a notice for the client. The exception only carries the fields, and is not thrown. */
  void sendNotice(Severity severity, SqlException notice);

  /** Throws if the transaction is read-only. The error names {@code command}. */
  void requireWritable(String command);

  /**
   * Returns whether the running statement is the only one of its transaction, which commits unless
   * the statement fails. If so, the caller may commit in the same request to the store, and an
   * interrupt can no longer fail the statement once the store has responded.
   */
  boolean tryClaimAutocommit();

  /**
   * Returns how many more executions of this statement, with the same parameters, are already
   * queued on the connection.
   */
  int getQueuedRepeatCount();

  /**
   * Subjects a request of {@link #getStoreTransaction} to {@code lock_timeout} and cancellation.
   * Every such request that can wait must be passed here, and the returned future itself must be
   * the one that is awaited: {@link #await} abandons any other future on an interrupt, but waits
   * for the true outcome of this one.
   *
   * @param defaultTimeoutMillis the lock timeout if the session has none, or 0 for no timeout
   */
  <T extends @Nullable Object> CompletableFuture<T> watchRequest(
      CompletableFuture<T> request, int defaultTimeoutMillis);

  default <T extends @Nullable Object> CompletableFuture<T> watchRequest(
      CompletableFuture<T> request) {
    return watchRequest(request, 0);
  }

  /**
   * Invalidates the session's cached names. Call it after changing a definition through {@link
   * #getStoreTransaction}.
   */
  void onDefinitionsChanged();

  /**
   * Writes an action of this session's user, such as "dropped sequence public.orders", to the audit
   * log.
   */
  void logAuditEvent(String action);

  /** Writes {@code action} to the audit log if and when the transaction commits. */
  void logAuditEventOnCommit(String action);
}
