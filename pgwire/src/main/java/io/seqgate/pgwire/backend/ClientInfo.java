package io.seqgate.pgwire.backend;

import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ScheduledExecutorService;

/**
 * An authenticated client.
 *
 * @param database the requested database, or the user name if the client requested none
 * @param settings the other startup parameters in the order sent, after those of {@code options}
 * @param processId the value of {@code pg_backend_pid()}; unique among open connections
 * @param trusted whether it logged in without a password
 * @param eventLoop the thread to which the session is confined
 * @param memory the account to which the session reports what it holds
 */
public record ClientInfo(
    String user,
    String database,
    Map<String, String> settings,
    int processId,
    SocketAddress address,
    boolean encrypted,
    boolean trusted,
    ScheduledExecutorService eventLoop,
    MemoryAccount memory) {}
