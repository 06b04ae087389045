package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.setting.SettingsSnapshot;
import java.util.concurrent.ScheduledExecutorService;

/**
 * Ends a session's requests, enforces its timeouts and closes it. The statement timeout is armed
 * only when a request has to wait, so a statement that completes inline does not pay for it.
 * Confined to the event loop.
 */
final class SessionLifecycle implements ContinuationRunner.Listener {
  interface RequestEndListener {
    void onRequestEnd(boolean failed);
  }

  private final SqlSessionContext context;
  private final SessionTransaction transaction;
  private final ResponseSink responseSink;
  private final RequestEndListener requestEndListener;
  private final DeadlineTimer statementTimer;
  private final DeadlineTimer transactionTimer;
  private final DeadlineTimer idleTimer;
  private final Runnable idleTimeoutAction = this::onIdleTimeout;

  private boolean busy;

  private long timedTransactionNumber;
  private boolean closed;

  SessionLifecycle(
      SqlSessionContext context,
      SessionTransaction transaction,
      ResponseSink responseSink,
      RequestEndListener requestEndListener) {
    this.requestEndListener = requestEndListener;
    this.context = context;
    this.transaction = transaction;
    this.responseSink = responseSink;
    ScheduledExecutorService eventLoop = context.client.eventLoop();
    statementTimer = new DeadlineTimer(eventLoop);
    transactionTimer = new DeadlineTimer(eventLoop);
    idleTimer = new DeadlineTimer(eventLoop);
  }

  void startRequest() {
    busy = true;
    idleTimer.clear();
  }

  void endStatement() {
    statementTimer.clear();
  }

  /**
   * Applies the idle timeout while the client is not reading and the transaction holds locks,
   * because such a statement blocks other sessions just as an idle transaction does.
   */
  void setBackpressured(boolean backpressured) {
    if (backpressured && context.getStoreTransaction().holdsLocks()) {
      armIdleTimeout();
    } else {
      idleTimer.clear();
    }
  }

  boolean isBusy() {
    return busy;
  }

  @Override
  public void onSuspended() {
    int timeoutMillis = context.getSettings().getSnapshot().getStatementTimeoutMillis();
    if (timeoutMillis > 0 && !statementTimer.isSet() && context.interrupts.getReason() == null) {
      statementTimer.set(timeoutMillis, () -> cancelRequest("statement timeout"));
    }
    armTransactionTimeout();
  }

  @Override
  public void onCompleted() {
    endRequest(false);
    responseSink.completeRequest();
  }

  @Override
  public void onFailed(Throwable failure) {
    SqlException error = ErrorMapper.toSqlException(failure, context.interrupts.getReason());

    abortTransaction(ErrorMapper.isLocksLost(failure));
    endRequest(true);
    responseSink.failRequest(ErrorMapper.toErrorFields(error));
  }

  void abortTransaction(boolean lostLocks) {
    context.getSequences().discardPrefetchedValues();
    transaction.onStatementFailed(lostLocks);
  }

  void cancelRequest(String cause) {
    interruptRequest(
        new SqlException(SqlState.QUERY_CANCELED, "canceling statement due to " + cause));
  }

  void interruptRequest(SqlException error) {
    if (busy && !closed) {
      context.interrupts.raiseInterrupt(error);
    }
  }

  void terminate(SqlState state, String cause) {
    if (!closed) {
      responseSink.terminate(
          ErrorMapper.toErrorFields(
              new SqlException(state, "terminating connection due to " + cause)));
      close();
    }
  }

  /**
   * Closes the session. If a request is running, it is canceled and the rollback follows when it
   * ends, because a store transaction accepts only one request at a time.
   */
  void close() {
    cancelRequest("a lost connection");
    closed = true;
    if (!busy) {
      releaseResources();
    }
  }

  /**
   * Throws if the session is closed. Call it before a commit, since no client would receive the
   * values that the commit makes final.
   */
  void requireOpen() {
    if (closed) {
      throw new SqlException(SqlState.ADMIN_SHUTDOWN, "the connection has ended");
    }
  }

  private void endRequest(boolean failed) {
    busy = false;
    context.notices.flush();
    endStatement();
    context.interrupts.clear();
    requestEndListener.onRequestEnd(failed);
    if (closed) {
      releaseResources();
      return;
    }

    armTransactionTimeout();
    armIdleTimeout();
  }

  private void armIdleTimeout() {
    SettingsSnapshot values = context.getSettings().getSnapshot();
    int timeoutMillis = 0;
    if (transaction.getState() == SessionTransaction.State.IDLE) {
      timeoutMillis = values.getIdleSessionTimeoutMillis();
    } else if (transaction.isExplicit() || context.getStoreTransaction().holdsLocks()) {
      timeoutMillis =
          values.getIdleInTransactionTimeoutMillis(context.getStoreTransaction().holdsLocks());
    }
    if (timeoutMillis > 0) {
      idleTimer.set(timeoutMillis, idleTimeoutAction);
    }
  }

  private void onIdleTimeout() {
    if (transaction.getState() == SessionTransaction.State.IDLE) {
      terminate(SqlState.IDLE_SESSION_TIMEOUT, "idle-session timeout");
    } else {
      terminate(SqlState.IDLE_IN_TRANSACTION_SESSION_TIMEOUT, "idle-in-transaction timeout");
    }
  }

  private void armTransactionTimeout() {
    int timeoutMillis = context.getSettings().getSnapshot().getTransactionTimeoutMillis();
    if (timeoutMillis == 0 || transaction.getState() == SessionTransaction.State.IDLE) {
      transactionTimer.clear();
    } else if (!transactionTimer.isSet() || timedTransactionNumber != transaction.getNumber()) {
      timedTransactionNumber = transaction.getNumber();
      transactionTimer.set(
          timeoutMillis, () -> terminate(SqlState.TRANSACTION_TIMEOUT, "transaction timeout"));
    }
  }

  private void releaseResources() {
    statementTimer.stop();
    transactionTimer.stop();
    idleTimer.stop();
    transaction.rollback();
  }
}
