package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.MemoryAccount;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import java.util.Objects;

/**
 * Reports what a session holds to its account in the node's memory budget. Each part of the session
 * keeps a running estimate, and {@link #update} adds them up. Memory that exists only while a query
 * is parsed, planned or executed goes to the account directly. Confined to the thread that runs the
 * session's statement.
 */
final class SessionMemory {
  final MemoryAccount account;

  private final SqlSession session;
  private final MemoryAccount.Charge charge;

  SessionMemory(SqlSession session, MemoryAccount account) {
    this.session = session;
    this.account = account;
    charge = account.newCharge();
  }

  /** Call this whenever the session may have grown or shrunk, and before it waits. */
  void update() {
    SqlSessionContext context = session.context;
    charge.setBytes(
        session.statements.estimateRetainedBytes()
            + session.transaction.estimateRetainedBytes()
            + context.notices.estimateRetainedBytes());
    account.setCacheBytes(
        session.statements.estimateCacheBytes()
            + context.nameCache.estimateCacheBytes()
            + context.getSequences().estimateCacheBytes());
  }

  /**
   * Checks that the session may keep an object that it has just added. If not, runs {@code undo}
   * and throws, so that the session can continue.
   */
  void checkGrowth(Runnable undo) {
    update();
    if (account.isRevoked()) {
      SqlException error = newRevocationError(account);
      undo.run();
      throw error;
    }
  }

  static SqlException newRevocationError(MemoryAccount account) {
    ErrorFields fields = account.newRevocationError();
    return new SqlException(SqlState.OUT_OF_MEMORY, fields.message())
        .withDetail(Objects.requireNonNull(fields.detail()))
        .withHint(Objects.requireNonNull(fields.hint()));
  }
}
