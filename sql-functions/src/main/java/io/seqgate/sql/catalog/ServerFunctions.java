package io.seqgate.sql.catalog;

import io.seqgate.sql.context.SessionActivity;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.spi.RoutineCall;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** The functions that report information about the server and its sessions. */
final class ServerFunctions {
  private ServerFunctions() {}

  static void declareFunctions(RoutineListBuilder routines) {
    routines.addScalar(
        "pg_encoding_to_char(int4) name stable",
        call -> call.getLong(0) == DatabaseTables.UTF8_ENCODING_ID ? "UTF8" : "");
    routines.addScalar(
        "pg_char_to_encoding(name) int4 stable",
        call -> call.getString(0).equalsIgnoreCase("UTF8") ? DatabaseTables.UTF8_ENCODING_ID : -1L);
    routines.addScalar("getdatabaseencoding() name stable", _ -> "UTF8");
    routines.addScalar("pg_client_encoding() name stable", _ -> "UTF8");
    routines.addSetReturning(
        "pg_available_extensions() record(name name, default_version text, comment text) stable",
        _ -> Collections.emptyIterator());
    routines.addScalar("pg_tablespace_location(oid) text stable", _ -> "");
    // No node is a read-only standby, because every node accepts every statement. There are no
    // temporary schemas.
    routines.addScalar("pg_is_in_recovery() bool stable", _ -> false);
    routines.addScalar("pg_my_temp_schema() oid stable", _ -> 0L);
    routines.addScalar("pg_is_other_temp_schema(oid) bool stable", _ -> false);
    routines.addScalar(
        "pg_postmaster_start_time() timestamptz stable",
        _ -> Instant.ofEpochMilli(ManagementFactory.getRuntimeMXBean().getStartTime()));
    routines.addScalar(
        "statement_timestamp() timestamptz stable",
        call -> findOwnSession(call).map(SessionActivity::queryStart).orElse(null));
    routines.addScalar(
        "inet_client_addr() inet stable",
        call ->
            findOwnSession(call)
                .map(activity -> SessionTables.getClientAddress(activity, SessionContext.of(call)))
                .orElse(null));
    routines.addScalar(
        "inet_client_port() int4 stable",
        call -> findOwnSession(call).map(SessionTables::getClientPort).orElse(null));
    routines.addScalar("pg_blocking_pids(int4) _int4 volatile", ServerFunctions::listBlockingPids);
  }

  private static Optional<SessionActivity> findSession(SessionContext session, long processId) {
    return session.listSessionActivity().stream()
        .filter(activity -> activity.processId() == processId)
        .findAny();
  }

  private static Optional<SessionActivity> findOwnSession(RoutineCall call) {
    return findSession(SessionContext.of(call), SessionContext.of(call).getProcessId());
  }

  /** Implements {@code pg_blocking_pids}. It lists only the sessions on this node. */
  private static List<Long> listBlockingPids(RoutineCall call) {
    return findSession(SessionContext.of(call), call.getLong(0))
        .map(SessionActivity::awaitedLock)
        .stream()
        .flatMap(name ->
            SessionContext.of(call).listSessionActivity().stream()
                .filter(activity -> activity.heldLocks().contains(name)))
        .map(holder -> (long) holder.processId())
        .filter(processId -> processId != call.getLong(0))
        .toList();
  }
}
