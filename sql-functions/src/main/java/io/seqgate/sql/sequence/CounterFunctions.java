package io.seqgate.sql.sequence;

import io.seqgate.sql.access.DefaultPrivileges;
import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.api.Transaction;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@code next_nonce}. A counter has no gaps: it stays locked until the transaction ends,
 * and a rollback releases the transaction's values.
 */
public final class CounterFunctions {
  private CounterFunctions() {}

  /**
   * Allocates the next value of a counter, and creates the counter if it does not exist and {@code
   * seqgate.auto_create_counters} is on.
   *
   * @param lockTimeoutMillis applies if the session has no {@code lock_timeout}; 0 for no timeout
   */
  public static Deferred nextNonce(RoutineCall call, String counterName, int lockTimeoutMillis) {
    SessionContext session = SessionContext.of(call);
    EntryName name = NameResolver.createValidatedName(EntryName.NONCE_SCHEMA_ID, counterName);
    CompletableFuture<Long> allocation =
        session.watchRequest(startAllocation(call, session, name), lockTimeoutMillis);
    return new Deferred(allocation, () -> finishAllocation(allocation, session, name));
  }

  /**
   * Creates and commits the counter that {@code qualifiedName} names, with its next value past
   * {@code value}. Returns null, and does nothing, if the name is not that of a missing counter.
   * Blocks.
   */
  static @Nullable SequenceState createCounterIfAbsent(
      SessionContext session, String qualifiedName, long value) {
    NameResolver resolver = session.getNameResolver();
    NameResolver.RelationName relation =
        resolver.toRelationName(NameResolver.splitName(qualifiedName));
    if (!"nonce".equals(relation.schema())
        || resolver.findSequence(relation.schema(), relation.name()) != null) {
      return null;
    }
    EntryName name = NameResolver.createValidatedName(EntryName.NONCE_SCHEMA_ID, relation.name());
    resolver.resolveCreationSchema(relation.schema());
    session.requireWritable("advance_to()");
    // The counter is created at its final position, so that no concurrent call can allocate 1.
    SequenceState state =
        Objects.requireNonNull(SequenceState.of(SequenceOptions.COUNTER).advancePast(value));
    Transaction transaction = session.getStoreTransaction();
    Optional<CatalogEntry> created =
        session.await(
            session.watchRequest(
                transaction.createSequenceImmediately(
                    name, createInitialAttributes(session), state)));
    if (created.isEmpty()) {
      // Another session created it first, and this node may not have applied that commit yet.
      session.await(session.getStore().syncWithLeader());
      return null;
    }
    session.onDefinitionsChanged();
    session.logAuditEvent(
        "created sequence %s at %s with advance_to"
            .formatted(NameResolver.formatQualifiedName(transaction, name), value));
    return state;
  }

  private static long finishAllocation(
      CompletableFuture<Long> allocation, SessionContext session, EntryName name) {
    long value;
    try {
      value = session.await(allocation);
    } catch (RequestRejectedException rejection) {
      if (rejection.getReason() == RequestRejectedException.Reason.SEQUENCE_NOT_FOUND) {
        requireAutoCreation(session, name);
      }
      CatalogEntry entry = session.getStoreTransaction().findEntry(name);
      throw RejectionMapper.mapAllocationRejection(
          rejection, "next_nonce", entry, 1, session.getNameResolver());
    }
    if (session.getStoreTransaction().holdsLocks()) {
      CatalogEntry entry = session.getStoreTransaction().findEntry(name);
      boolean isCreatedInTransaction = entry != null && entry.revision() == 0;
      if (isCreatedInTransaction) {
        session.onDefinitionsChanged();
      }
      // Check again: another role may have created the counter while this call waited for the lock.
      // If the check fails, the rollback releases the value.
      checkAccess(session, name);
    }
    return value;
  }

  private static CompletableFuture<Long> startAllocation(
      RoutineCall call, SessionContext session, EntryName name) {
    session.requireWritable("next_nonce()");
    boolean isAccessFinal = checkAccess(session, name);
    Map<String, String> attributes = createInitialAttributes(session);
    boolean isAutocommit = isAccessFinal && call.isSoleEffect() && session.tryClaimAutocommit();
    return session.getStoreTransaction().allocateNonce(name.text(), attributes, isAutocommit);
  }

  private static Map<String, String> createInitialAttributes(SessionContext session) {
    return DefaultPrivileges.createInitialAttributes(
        session.getStoreTransaction(),
        session.getPrivileges().getRole().getId(),
        EntryName.NONCE_SCHEMA_ID);
  }

  /**
   * Throws if {@code next_nonce} may not create the missing counter {@code name}. The store
   * enforces the setting, because a counter can be dropped after any check here; this explains the
   * rejection.
   */
  private static void requireAutoCreation(SessionContext session, EntryName name) {
    if (!StoreSetting.AUTO_CREATE_COUNTERS.isEnabled(session.getStoreTransaction())) {
      String qualifiedName = NameResolver.formatQualifiedName(session.getStoreTransaction(), name);
      throw new SqlException(
              SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
              "next_nonce: counter \"" + name.text() + "\" does not exist")
          .withDetail(
              "seqgate.auto_create_counters is off, as after \"seqgate restore --skip\": the"
                  + " counter may be newer than the backup, and starting it at 1 would repeat its"
                  + " values.")
          .withHint(
              ("Create it in Seqgate with SELECT advance_to(%s, N), where N is its highest used"
                      + " value, or 0 if it is new. Once all counters exist, run ALTER SYSTEM SET"
                      + " seqgate.auto_create_counters = on.")
                  .formatted(Identifiers.quoteLiteral(qualifiedName)));
    }
  }

  /**
   * Throws unless the current role may use or create the counter. Returns whether that result is
   * final, which it is not if another role could still create the counter first.
   */
  private static boolean checkAccess(SessionContext session, EntryName name) {
    EffectivePrivileges privileges = session.getPrivileges();
    if (privileges.isSuperuser()) {
      return true;
    }
    CatalogEntry schema =
        Objects.requireNonNull(session.getStoreTransaction().getEntry(EntryName.NONCE_SCHEMA_ID));
    privileges.requireAnyPrivilege(schema, Privilege.USAGE);
    CatalogEntry counter = session.getStoreTransaction().findEntry(name);
    if (counter != null) {
      privileges.requireAnyPrivilege(counter, Privilege.USAGE, Privilege.UPDATE);
    } else if (!privileges.hasAnyPrivilege(schema, Privilege.CREATE)) {
      requireAutoCreation(session, name);
      throw EffectivePrivileges.newPermissionError(
              "permission denied to create counter " + name.text())
          .withHint("Grant CREATE on schema nonce, or create the counter and grant USAGE on it.");
    }
    return counter != null;
  }
}
