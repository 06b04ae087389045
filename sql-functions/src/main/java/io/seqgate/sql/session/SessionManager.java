package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.Backend;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.Credential;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.Store;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * The SQL backend of one node: it looks up credentials, opens sessions and holds the state that
 * sessions share. Thread-safe.
 */
public final class SessionManager implements Backend, AutoCloseable {

  final Store store;
  final Cluster cluster;
  final String version;
  final SessionLimits limits;
  final StatementCache statementCache = new StatementCache();
  final Map<Integer, SqlSession> sessions = new ConcurrentHashMap<>();
  final WorkerPool workers = new WorkerPool();

  private final boolean recoveryMode;

  /**
   * Creates the backend.
   *
   * @param recoveryMode whether every user logs in without a password, so that a lost password can
   *     be replaced
   */
  public SessionManager(
      Store store, Cluster cluster, String version, SessionLimits limits, boolean recoveryMode) {
    this.store = store;
    this.cluster = cluster;
    this.version = version;
    this.limits = limits;
    this.recoveryMode = recoveryMode;
  }

  @Override
  public CompletableFuture<Credential> lookUpCredential(String user, boolean encrypted) {
    return readWhenReady(() -> {
      CatalogEntry authentication = store.findEntry(Roles.AUTHENTICATION_ENTRY);
      if (authentication == null || recoveryMode) {
        return new Credential.Trust();
      }
      Role role = Roles.findByName(store, user);
      String verifier = role == null ? null : role.getVerifierAt(Instant.now());
      return verifier == null
          ? new Credential.Unknown(
              authentication.attributes().getOrDefault(Roles.MOCK_SALT_SECRET, ""))
          : new Credential.Password(verifier);
    });
  }

  public CompletableFuture<Boolean> hasLoginRole() {
    return readWhenReady(() -> !Roles.isAuthenticationDisabled(store));
  }

  @Override
  public SqlSession openSession(ClientInfo client, ResponseSink responseSink) {
    return new SqlSession(this, client, responseSink);
  }

  /**
   * Adds a session that has logged in as {@code role}, unless that would exceed the role's
   * connection limit. Logins run on several event loops, so counting and adding are one atomic
   * step. Removing a session needs no lock, since it can only lower the count.
   */
  synchronized void registerSession(SqlSession session, Role role) {
    long limit = role.getConnectionLimit();
    if (limit >= 0
        && !session.context.client.trusted()
        && !role.isSuperuser()
        && sessions.values().stream()
                .filter(other -> other.context.nameCache.getLoginRoleId() == role.getId())
                .count()
            >= limit) {
      throw new SqlException(
          SqlState.TOO_MANY_CONNECTIONS, "too many connections for role \"" + role + "\"");
    }
    sessions.put(session.context.getProcessId(), session);
  }

  /** Shuts down the workers. Call it after all connections are closed. */
  @Override
  public void close() {
    workers.shutdown();
  }

  /**
   * Runs {@code reader} once the store is ready. Until then, a node that is starting or was
   * partitioned may have stale roles. The result fails with a {@link ClientErrorException} if the
   * store does not become ready.
   */
  private <T> CompletableFuture<T> readWhenReady(Supplier<T> reader) {
    CompletableFuture<?> ready = store.ensureReady();
    return ready.handle((_, failure) -> {
      if (failure != null) {
        throw new ClientErrorException(
            ErrorMapper.toErrorFields(ErrorMapper.toSqlException(ready.exceptionNow(), null)));
      }
      return reader.get();
    });
  }
}
