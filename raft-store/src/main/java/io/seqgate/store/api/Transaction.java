package io.seqgate.store.api;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One session's allocations, locks and uncommitted changes. As a {@link CatalogView}, it shows
 * those changes on top of the committed state. After {@link #commit} or {@link #rollback} it is
 * empty and reusable.
 *
 * <p>Only one request may be active: wait for each future before the next call. Only {@link
 * #interrupt} and {@link #getLockStatus} may be called concurrently, from any thread. Futures
 * behave as described in {@link Store}.
 *
 * <p>Allocations and {@link #adjustSequence} take effect immediately and are never rolled back. The
 * exception is a sequence that this transaction created or {@linkplain #rewriteSequence rewrote}:
 * they then operate on its private copy, and commit or roll back with it.
 */
public interface Transaction extends CatalogView {
  /** The maximum number of names that one transaction can lock. */
  int MAX_LOCKS = 100_000;

  /**
   * Allocates a contiguous range. Completes immediately if an open block has the values.
   *
   * @param minCount the request is rejected as exhausted if fewer values remain
   * @param maxCount the number of values that the caller is certain to use; the range is shorter if
   *     a block or the sequence ends first
   */
  CompletableFuture<Range> allocateRange(long sequenceId, long minCount, long maxCount);

  /**
   * Allocates exactly {@code count} values, or returns the range in the receipt for {@code key}.
   */
  CompletableFuture<Range> allocateRangeWithKey(long sequenceId, long count, String key);

  /**
   * Locks the sequence, releases its unissued values, and commits the state that {@code updater}
   * returns. {@code updater} may run more than once; an exception from it fails the future.
   */
  CompletableFuture<CatalogEntry> adjustSequence(
      long sequenceId, UnaryOperator<SequenceState> updater);

  /**
   * Allocates the next value of a counter in {@link EntryName#NONCE_SCHEMA_ID}, and locks the
   * counter until the transaction ends. A counter that does not exist is created if {@link
   * StoreSetting#AUTO_CREATE_COUNTERS} is on; otherwise the request is rejected as not found.
   *
   * @param attributes the counter's attributes, if this request creates it
   * @param autocommit true if the transaction does nothing else and is certain to commit next; the
   *     allocation then takes no lock, and is committed when the future completes
   */
  CompletableFuture<Long> allocateNonce(
      String counter, Map<String, String> attributes, boolean autocommit);

  /**
   * Locks {@code name}, whether or not it has an entry, until the transaction ends. Other
   * transactions' requests for that name wait. Returns the entry, after its unissued values are
   * released.
   */
  CompletableFuture<Optional<CatalogEntry>> lockName(EntryName name);

  /** Locks {@code name} and creates an entry with it. Returns empty if the name is in use. */
  CompletableFuture<Optional<CatalogEntry>> createEntry(
      EntryName name, Map<String, String> attributes, @Nullable SequenceState sequence);

  /**
   * Like {@link #createEntry}, but commits the new sequence immediately and releases its lock. If
   * this transaction has locked {@code name} before, the sequence commits or rolls back with it.
   */
  CompletableFuture<Optional<CatalogEntry>> createSequenceImmediately(
      EntryName name, Map<String, String> attributes, SequenceState sequence);

  /**
   * Replaces the definition of the locked entry that has the id of {@code entry}, without changing
   * its sequence state. A new name must be locked and unused.
   */
  void updateEntry(CatalogEntry entry);

  /** Replaces the sequence state of the locked entry {@code id} with a private copy. */
  void rewriteSequence(long id, SequenceState sequence);

  /**
   * Drops the locked entry {@code id}. If it has children at commit time, the commit is rejected as
   * a conflict.
   */
  void dropEntry(long id);

  /** Returns a savepoint for {@link #rollbackToSavepoint}. */
  int createSavepoint();

  /**
   * Undoes the changes made since {@code savepoint}, and releases the locks acquired since then.
   */
  void rollbackToSavepoint(int savepoint);

  /** Commits atomically and releases the locks. Completes immediately if nothing was changed. */
  CompletableFuture<Void> commit();

  void rollback();

  /**
   * Rejects the active request as interrupted if it is waiting for a lock or a quorum. Otherwise
   * the request completes normally. In both cases its future reports the actual outcome.
   */
  void interrupt();

  /** Returns whether any lock is held. If none is, this view is identical to the store's. */
  boolean holdsLocks();

  /**
   * Returns an upper estimate of the heap that the locks and uncommitted changes hold, in constant
   * time. It is 0 after a commit or a rollback.
   */
  long estimateRetainedBytes();

  LockStatus getLockStatus();

  /**
   * For monitoring: the locked names, and the name that the active request locks or allocates from.
   */
  record LockStatus(List<EntryName> heldNames, @Nullable EntryName requestedName) {}
}
