package io.seqgate.sql.sequence;

import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import java.math.BigInteger;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Declares PostgreSQL's sequence functions and Seqgate's extensions. All but one never block, so
 * they can run on the event loop.
 */
public final class SequenceFunctions {
  private static final String RANGE_RESULT =
      " record(first_value int8, last_value int8, count int8) volatile";

  private SequenceFunctions() {}

  public static void declareFunctions(RoutineListBuilder routines) {
    routines.addNonBlocking(
        "nextval(regclass) int8 volatile",
        call -> SessionSequences.of(call).nextval(call, call.getLong(0)));
    routines.addNonBlocking(
        "currval(regclass) int8 volatile",
        call -> SessionSequences.of(call).currval(call.getLong(0)));
    routines.addNonBlocking("lastval() int8 volatile", call -> SessionSequences.of(call).lastval());
    routines.addNonBlocking("setval(regclass, int8) int8 volatile", call -> setval(call, true));
    routines.addNonBlocking(
        "setval(regclass, int8, bool) int8 volatile", call -> setval(call, call.getBoolean(2)));

    routines.addNonBlocking(
        "public.nextval(sequence regclass, key text) int8 volatile",
        call ->
            SessionSequences.of(call)
                .reserve("nextval", call.getLong(0), 1, call.getString(1), 0, Range::first));
    routines.addNonBlocking(
        "public.reserve(sequence regclass, n int8)" + RANGE_RESULT, call -> reserve(call, null));
    routines.addNonBlocking(
        "public.reserve(sequence regclass, n int8, key text)" + RANGE_RESULT,
        call -> reserve(call, call.getString(2)));
    routines.addNonBlocking(
        "public.advance_to(sequence regclass, value int8) int8 volatile",
        call -> advanceTo(call, call.getLong(0)));
    // A regclass cannot name a counter that does not exist yet.
    routines.addScalar(
        "public.advance_to(sequence text, value int8) int8 volatile",
        SequenceFunctions::advanceOrCreate);
    routines.addNonBlocking(
        "public.next_nonce(name text) int8 volatile",
        call -> CounterFunctions.nextNonce(call, call.getString(0), 0));
  }

  private static Deferred reserve(RoutineCall call, @Nullable String key) {
    return SessionSequences.of(call)
        .reserve(
            "reserve",
            call.getLong(0),
            call.getLong(1),
            key,
            0,
            range -> new Object[] {range.first(), range.getLast(), range.count()});
  }

  private static Deferred setval(RoutineCall call, boolean isCalled) {
    long value = call.getLong(1);
    return setPosition(
        call,
        call.getLong(0),
        "setval",
        state ->
            state.options().contains(value)
                ? state.withNewIncarnation(state.options(), value, isCalled)
                : null,
        isCalled ? value : null,
        _ -> value);
  }

  private static Object advanceOrCreate(RoutineCall call) {
    SessionContext session = SessionContext.of(call);
    String name = call.getString(0);
    SequenceState created = CounterFunctions.createCounterIfAbsent(session, name, call.getLong(1));
    return created != null
        ? created.getCurrentValue().longValueExact()
        : advanceTo(call, (Long) Type.REGCLASS.parseText(name, session));
  }

  /** The SQL result is the value after which the sequence continues. */
  private static Deferred advanceTo(RoutineCall call, long sequenceId) {
    long value = call.getLong(1);
    return setPosition(
        call,
        sequenceId,
        "advance_to",
        state -> state.advancePast(value),
        null,
        state -> {
          BigInteger currentValue = state.getCurrentValue();
          return currentValue.bitLength() < Long.SIZE ? currentValue.longValue() : value;
        });
  }

  /**
   * Commits a new position for a sequence, independently of the session's transaction.
   *
   * @param update returns the new state, or null if the value in the second argument is out of
   *     bounds
   * @param newCurrval the session's {@code currval} afterwards, or null to leave it unchanged
   * @param resultMapper converts the committed state to the value of the SQL function
   */
  private static Deferred setPosition(
      RoutineCall call,
      long sequenceId,
      String functionName,
      Function<SequenceState, @Nullable SequenceState> update,
      @Nullable Long newCurrval,
      Function<SequenceState, Long> resultMapper) {
    SessionContext session = SessionContext.of(call);
    SessionSequences sequences = SessionSequences.of(call);
    long value = call.getLong(1);
    CatalogEntry entry = sequences.requireSequenceEntry(sequenceId);
    session.getPrivileges().requireAnyPrivilege(entry, Privilege.UPDATE);
    session.requireWritable(functionName + "()");
    CompletableFuture<CatalogEntry> commit =
        session.watchRequest(
            session
                .getStoreTransaction()
                .adjustSequence(
                    entry.id(),
                    state ->
                        requireWithinBounds(
                            update.apply(state), functionName, value, entry, state.options())));
    return new Deferred(
        commit,
        () -> {
          CatalogEntry updatedEntry = session.await(commit);
          String name =
              NameResolver.formatQualifiedName(session.getStoreTransaction(), updatedEntry.name());
          session.logAuditEvent(
              "moved sequence " + name + " to " + value + " with " + functionName);
          sequences.onPositionSet(entry.id(), newCurrval);
          return resultMapper.apply(updatedEntry.requireSequence());
        });
  }

  private static SequenceState requireWithinBounds(
      @Nullable SequenceState newState,
      String functionName,
      long value,
      CatalogEntry entry,
      SequenceOptions options) {
    if (newState == null) {
      throw new SqlException(
          SqlState.NUMERIC_VALUE_OUT_OF_RANGE,
          "%s: value %d is out of bounds for sequence \"%s\" (%d..%d)"
              .formatted(
                  functionName,
                  value,
                  entry.name().text(),
                  options.minValue(),
                  options.maxValue()));
    }
    return newState;
  }
}
