package io.seqgate.sql.bridge;

import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.sequence.CounterFunctions;
import io.seqgate.sql.sequence.SessionSequences;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.store.api.Range;

/** The functions that {@link BridgeRewriter} calls in place of an UPDATE of a bridge relation. */
public final class BridgeFunctions {
  /**
   * The lock timeout for a session that has no {@code lock_timeout}. Neither server can detect a
   * deadlock whose cycle passes through the application's database, so only a timeout resolves it.
   */
  private static final int LOCK_TIMEOUT_MILLIS = 10_000;

  /** The cached result of resolving {@code name} at one call site. */
  private record ResolvedName(String name, long namesVersion, long id) {}

  private BridgeFunctions() {}

  public static void declareFunctions(RoutineListBuilder routines) {
    routines.addNonBlocking(
        "seqgate.draw_nextval(name text, n int8) int8 volatile",
        BridgeFunctions::allocateSequenceValues);
    routines.addNonBlocking(
        "seqgate.draw_nonce(name text, n int8) int8 volatile",
        BridgeFunctions::allocateCounterValue);
  }

  private static Object allocateSequenceValues(RoutineCall call) {
    long count = call.getLong(1);
    String functionName = count == 1 ? "nextval" : "reserve";
    return SessionSequences.of(call)
        .reserve(
            functionName, resolveSequenceId(call), count, null, LOCK_TIMEOUT_MILLIS, Range::first);
  }

  private static Object allocateCounterValue(RoutineCall call) {
    if (call.getLong(1) != 1) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "n (" + call.getLong(1) + ") must be 1, because a counter allocates one value per call");
    }
    return CounterFunctions.nextNonce(call, call.getString(0), LOCK_TIMEOUT_MILLIS);
  }

  /**
   * Resolves the sequence name with the session's startup search path, because {@code postgres_fdw}
   * sets the current one to {@code pg_catalog}.
   */
  private static long resolveSequenceId(RoutineCall call) {
    SessionContext session = SessionContext.of(call);
    String name = call.getString(0);
    long version = session.getNamesVersion();
    if (call.getCachedState() instanceof ResolvedName cached
        && cached.namesVersion == version
        && cached.name.equals(name)) {
      return cached.id;
    }
    String searchPath =
        session.getSettings().getStartupSnapshot().getValue(ConfigParameter.SEARCH_PATH);
    NameResolver resolver =
        new NameResolver(session.getStoreTransaction(), session.getPrivileges(), searchPath);
    long id = resolver.requireSequence(resolver.toRelationName(NameResolver.splitName(name))).id();
    call.setCachedState(new ResolvedName(name, version, id));
    return id;
  }
}
