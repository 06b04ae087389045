package io.seqgate.sql.session;

import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Type;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * PostgreSQL's functions that inspect the current session or signal other sessions of this node.
 */
final class SessionFunctions {
  private SessionFunctions() {}

  static void declareFunctions(RoutineListBuilder routines) {
    routines.addScalar(
        "current_user() name stable",
        call -> SessionContext.of(call).getPrivileges().getRole().getName());
    routines.addScalar(
        "session_user() name stable", call -> SessionContext.of(call).getSessionRole().getName());
    routines.addScalar("current_database() name stable", _ -> Securable.DATABASE_NAME);
    routines.addScalar(
        "current_schema() name stable",
        call -> getSearchPath(call, false).stream().findFirst().orElse(null));
    routines.addScalar(
        "current_schemas(bool) _name stable", call -> getSearchPath(call, call.getBoolean(0)));
    routines.addScalar(
        "version() text stable",
        call -> "PostgreSQL " + getSettings(call).getValue(ConfigParameter.SERVER_VERSION));
    routines.addScalar(
        "current_setting(text) text stable",
        call -> getSettings(call).showRequiredValue(call.getString(0)));
    routines.addScalar(
        "current_setting(text, bool) text stable",
        call ->
            call.getBoolean(1)
                ? getSettings(call).showValue(call.getString(0))
                : getSettings(call).showRequiredValue(call.getString(0)));
    routines.addNonBlocking(
        "set_config(text, text, bool) text volatile nullable", SessionFunctions::setConfig);
    routines.addScalar("pg_sleep(float8) void volatile", SessionFunctions::sleep);
    routines.addScalar(
        "pg_backend_pid() int4 stable", call -> (long) SessionContext.of(call).getProcessId());
    // Non-blocking, so that they work even while long queries occupy every worker.
    routines.addNonBlocking(
        "pg_cancel_backend(int4) bool volatile",
        call -> signalBackend(call, SessionContext.Signal.CANCEL));
    routines.addNonBlocking(
        "pg_terminate_backend(int4) bool volatile",
        call -> signalBackend(call, SessionContext.Signal.TERMINATE));
    // A session holds no advisory locks, and ALTER SYSTEM needs no reload.
    routines.addNonBlocking("pg_advisory_unlock_all() void volatile", _ -> Type.VOID_VALUE);
    routines.addNonBlocking("pg_reload_conf() bool volatile", _ -> true);
  }

  private static List<String> getSearchPath(RoutineCall call, boolean includeImplicit) {
    List<String> path = SessionContext.of(call).getNameResolver().getSearchPath();
    return includeImplicit && !path.contains("pg_catalog")
        ? Stream.concat(Stream.of("pg_catalog"), path.stream()).toList()
        : path;
  }

  private static String setConfig(RoutineCall call) {
    if (call.getNullable(0) == null) {
      throw new SqlException(SqlState.NULL_VALUE_NOT_ALLOWED, "SET requires parameter name");
    }
    boolean local = call.getNullable(2) != null && call.getBoolean(2);
    getSettings(call)
        .setValue(
            ConfigParameter.requireByName(call.getString(0)), (String) call.getNullable(1), local);
    return getSettings(call).showRequiredValue(call.getString(0));
  }

  private static String sleep(RoutineCall call) {
    long nanos = (long) ((Double) call.getValue(0) * 1e9);
    CompletableFuture<String> timer =
        new CompletableFuture<String>()
            .completeOnTimeout(Type.VOID_VALUE, nanos, TimeUnit.NANOSECONDS);
    try {
      return call.getContext().await(timer);
    } finally {
      // Unschedules the timeout if the wait was interrupted.
      timer.cancel(false);
    }
  }

  private static Deferred signalBackend(RoutineCall call, SessionContext.Signal signal) {
    SessionContext context = SessionContext.of(call);
    int processId = (int) call.getLong(0);
    CompletableFuture<Boolean> delivery = context.signalSession(processId, signal);
    return new Deferred(
        delivery,
        () -> {
          boolean found = context.await(delivery);
          if (!found) {
            String message = "PID " + processId + " is not a session of this node";
            context.sendNotice(
                SessionContext.Severity.WARNING, new SqlException(SqlState.WARNING, message));
          }
          // The session may have signaled itself.
          context.checkInterrupts();
          return found;
        });
  }

  static void checkSignalPermission(
      SessionContext context, SqlSessionContext target, SessionContext.Signal signal) {
    String action = signal == SessionContext.Signal.CANCEL ? "cancel query" : "terminate process";
    EffectivePrivileges privileges = context.getPrivileges();
    long targetRoleId = target.nameCache.getLoginRoleId();
    Role role = Roles.findById(context.getStoreTransaction(), targetRoleId);
    if (target.isTrusted() || (role != null && role.isSuperuser())) {
      privileges.requireSuperuser(action);
    } else if (!privileges.hasPrivilegesOfRole(targetRoleId)) {
      throw EffectivePrivileges.newPermissionError("permission denied to " + action)
          .withDetail("Only a superuser, or a role with the session's privileges, may do this.");
    }
  }

  private static SessionSettings getSettings(RoutineCall call) {
    return SessionContext.of(call).getSettings();
  }
}
