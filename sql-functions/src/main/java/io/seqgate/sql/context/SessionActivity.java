package io.seqgate.sql.context;

import io.seqgate.store.api.EntryName;
import java.net.SocketAddress;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One session's row of {@code pg_stat_activity}.
 *
 * @param state PostgreSQL's name for the state, or null if the reader lacks the privilege to see
 *     it; the address and the times are then null too, and the locks are omitted
 * @param heldLocks the names that its transaction has locked
 * @param awaitedLock the name whose lock its running statement waits for
 */
public record SessionActivity(
    int processId,
    long roleId,
    String user,
    String applicationName,
    @Nullable SocketAddress address,
    boolean encrypted,
    @Nullable Instant sessionStart,
    @Nullable Instant transactionStart,
    @Nullable Instant queryStart,
    @Nullable String state,
    String query,
    List<EntryName> heldLocks,
    @Nullable EntryName awaitedLock) {
  /** Returns the row that a reader without the privileges of the session's role sees. */
  public static SessionActivity ofHidden(
      int processId, long roleId, String user, String applicationName, boolean encrypted) {
    return new SessionActivity(
        processId,
        roleId,
        user,
        applicationName,
        null,
        encrypted,
        null,
        null,
        null,
        null,
        "<insufficient privilege>",
        List.of(),
        null);
  }
}
