package io.seqgate.sql.sequence;

import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Allocates sequence values for one session, and keeps its {@code currval} and {@code lastval}.
 * Confined to the thread that runs the statement.
 */
public final class SessionSequences {
  /**
   * The most values that one {@code nextval} allocates, which bounds the gap that an interrupted
   * statement leaves.
   */
  private static final long MAX_PREFETCH_COUNT = 1000;

  /** How many sequences keep their {@code currval} however short of memory the node is. */
  private static final int MIN_SEQUENCE_COUNT = 32;

  private static final long SEQUENCE_BYTES = 112;

  /** Implemented by the session's query context. */
  public interface Provider {
    SessionSequences getSequences();
  }

  /** The session's state for one sequence. */
  private static final class CachedSequence {
    final long sequenceId;

    /** The names version at which the session's permission to allocate was last checked. */
    long permissionCheckedVersion = -1;

    boolean hasCurrval;
    long currval;

    /**
     * Values allocated for calls that are certain to follow. They are valid only while {@code
     * prefetchEpoch} equals that of the session.
     */
    @Nullable Range prefetched;

    long prefetchedUsedCount;
    long prefetchEpoch;

    CachedSequence(long sequenceId) {
      this.sequenceId = sequenceId;
    }

    long recordCurrval(long value) {
      hasCurrval = true;
      currval = value;
      return value;
    }
  }

  private final SessionContext session;
  private final int maxSequenceCount;
  private final BooleanSupplier hasRoomForCaches;
  private SequencedMap<Long, CachedSequence> statesById = newLruMap();
  private @Nullable CachedSequence lastUsed;
  private long prefetchEpoch;

  /**
   * Keeps the state of the {@code maxSequenceCount} most recently used sequences, or of fewer while
   * {@code hasRoomForCaches} is false.
   */
  public SessionSequences(
      SessionContext session, int maxSequenceCount, BooleanSupplier hasRoomForCaches) {
    this.session = session;
    this.maxSequenceCount = maxSequenceCount;
    this.hasRoomForCaches = hasRoomForCaches;
  }

  public long estimateCacheBytes() {
    return SEQUENCE_BYTES * statesById.size();
  }

  public static SessionSequences of(RoutineCall call) {
    return ((Provider) call.getContext()).getSequences();
  }

  /**
   * Discards all prefetched values, because the calls for which they were allocated will not
   * happen.
   */
  public void discardPrefetchedValues() {
    prefetchEpoch++;
  }

  /** Implements DISCARD SEQUENCES. */
  public void discardAll() {
    statesById = newLruMap();
    lastUsed = null;
  }

  /**
   * Returns the next value of a sequence, or a {@link Deferred} for it. If later calls are certain
   * to follow, one request to the store allocates their values too.
   */
  Object nextval(RoutineCall call, long sequenceId) {
    CachedSequence state = getState(sequenceId);
    checkCanAllocate(state, "nextval");
    Range prefetched = state.prefetched;
    if (prefetched != null
        && state.prefetchEpoch == prefetchEpoch
        && state.prefetchedUsedCount < prefetched.count()) {
      setLastUsed(state);
      return state.recordCurrval(prefetched.getValue(state.prefetchedUsedCount++));
    }
    CompletableFuture<Range> allocation =
        session.watchRequest(
            session.getStoreTransaction().allocateRange(sequenceId, 1, computePrefetchCount(call)));
    return new Deferred(
        allocation,
        () -> {
          Range range = awaitAllocation(allocation, "nextval", sequenceId, 1);
          state.prefetched = range.count() > 1 ? range : null;
          state.prefetchedUsedCount = 1;
          state.prefetchEpoch = prefetchEpoch;
          setLastUsed(state);
          return state.recordCurrval(range.first());
        });
  }

  /**
   * Allocates exactly {@code count} values. If {@code key} was used before, the result is the range
   * that was allocated then.
   *
   * @param functionName the name of the SQL function, for error messages
   * @param lockTimeoutMillis applies if the session has no {@code lock_timeout}; 0 for no timeout
   * @param resultMapper converts the range to the value of the SQL function
   */
  public Deferred reserve(
      String functionName,
      long sequenceId,
      long count,
      @Nullable String key,
      int lockTimeoutMillis,
      Function<Range, Object> resultMapper) {
    CachedSequence state = getState(sequenceId);
    checkCanAllocate(state, functionName);
    checkArguments(count, key);
    CompletableFuture<Range> allocation =
        session.watchRequest(
            key == null
                ? session.getStoreTransaction().allocateRange(sequenceId, count, count)
                : session.getStoreTransaction().allocateRangeWithKey(sequenceId, count, key),
            lockTimeoutMillis);
    return new Deferred(
        allocation,
        () -> {
          Range range = awaitAllocation(allocation, functionName, sequenceId, count);
          setLastUsed(state);
          state.recordCurrval(range.getLast());
          return resultMapper.apply(range);
        });
  }

  long currval(long sequenceId) {
    CatalogEntry entry = requireSequenceEntry(sequenceId);
    session.getPrivileges().requireAnyPrivilege(entry, Privilege.SELECT, Privilege.USAGE);
    CachedSequence state = statesById.get(sequenceId);
    if (state == null || !state.hasCurrval) {
      throw newUndefinedError("currval of sequence \"" + entry.name().text() + "\"");
    }
    return state.currval;
  }

  long lastval() {
    CachedSequence state = lastUsed;
    CatalogEntry entry =
        state == null ? null : session.getStoreTransaction().getEntry(state.sequenceId);
    if (state == null || entry == null) {
      throw newUndefinedError("lastval");
    }
    session.getPrivileges().requireAnyPrivilege(entry, Privilege.SELECT, Privilege.USAGE);
    return state.currval;
  }

  /**
   * Discards the prefetched values of a sequence whose position was set, and sets its {@code
   * currval} unless {@code newCurrval} is null.
   */
  void onPositionSet(long sequenceId, @Nullable Long newCurrval) {
    CachedSequence state = getState(sequenceId);
    state.prefetched = null;
    if (newCurrval != null) {
      state.recordCurrval(newCurrval);
    }
  }

  /**
   * Returns the catalog entry of the sequence with this regclass value, or throws if there is none.
   */
  CatalogEntry requireSequenceEntry(long sequenceId) {
    CatalogEntry entry = session.getStoreTransaction().getEntry(sequenceId);
    if (entry != null && entry.sequence() != null) {
      return entry;
    }
    String name = session.formatOid(Type.REGCLASS, sequenceId);
    if (!name.equals(Long.toString(sequenceId))) {
      throw new SqlException(SqlState.WRONG_OBJECT_TYPE, "\"" + name + "\" is not a sequence");
    }
    throw new SqlException(
        SqlState.UNDEFINED_TABLE, "could not open relation with OID " + sequenceId);
  }

  /**
   * Skips a redundant write, because storing a reference executes the garbage collector's write
   * barrier.
   */
  private void setLastUsed(CachedSequence state) {
    if (lastUsed != state) {
      lastUsed = state;
    }
  }

  private CachedSequence getState(long sequenceId) {
    CachedSequence state = lastUsed;
    if (state != null && state.sequenceId == sequenceId) {
      return state;
    }
    state = statesById.get(sequenceId);
    if (state == null) {
      int count = statesById.size();
      if (count >= maxSequenceCount
          || (count >= MIN_SEQUENCE_COUNT && !hasRoomForCaches.getAsBoolean())) {
        statesById.pollFirstEntry();
      }
      state = new CachedSequence(sequenceId);
      statesById.put(sequenceId, state);
    }
    return state;
  }

  private static SequencedMap<Long, CachedSequence> newLruMap() {
    return new LinkedHashMap<>(2, 0.75f, true);
  }

  private void checkCanAllocate(CachedSequence state, String functionName) {
    long version = session.getNamesVersion();
    if (state.permissionCheckedVersion != version) {
      CatalogEntry entry = requireSequenceEntry(state.sequenceId);
      session.getPrivileges().requireAnyPrivilege(entry, Privilege.USAGE, Privilege.UPDATE);
      if (entry.name().parentId() == EntryName.NONCE_SCHEMA_ID) {
        throw new SqlException(
                SqlState.WRONG_OBJECT_TYPE,
                functionName + ": \"" + entry.name().text() + "\" is a counter")
            .withHint("Use next_nonce to allocate its values.");
      }
      state.permissionCheckedVersion = version;
    }
    if (session.getSettings().getSnapshot().isReadOnly()) {
      session.requireWritable(functionName + "()");
    }
  }

  /**
   * Returns how many values are certain to be used by this statement and by its queued repetitions.
   */
  private long computePrefetchCount(RoutineCall call) {
    long callCount =
        call.isSoleEffect() ? 1L + session.getQueuedRepeatCount() : call.getGuaranteedCallCount();
    return Math.min(callCount, MAX_PREFETCH_COUNT);
  }

  private Range awaitAllocation(
      CompletableFuture<Range> allocation, String functionName, long sequenceId, long count) {
    try {
      return session.await(allocation);
    } catch (RequestRejectedException rejection) {
      throw RejectionMapper.mapAllocationRejection(
          rejection,
          functionName,
          session.getStoreTransaction().getEntry(sequenceId),
          count,
          session.getNameResolver());
    }
  }

  private static void checkArguments(long count, @Nullable String key) {
    if (count < 1) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "count (" + count + ") must be greater than zero");
    }
    if (key != null && key.getBytes(StandardCharsets.UTF_8).length > Receipt.MAX_KEY_BYTES) {
      throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "key is too long")
          .withDetail("A key has at most " + Receipt.MAX_KEY_BYTES + " bytes.");
    }
  }

  private static SqlException newUndefinedError(String subject) {
    return new SqlException(
        SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, subject + " is not yet defined in this session");
  }
}
