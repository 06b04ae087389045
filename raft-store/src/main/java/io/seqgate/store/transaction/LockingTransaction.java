package io.seqgate.store.transaction;

import static io.seqgate.store.rpc.Message.RequestEnvelope.NO_TRANSACTION;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.state.ForwardingCatalogView;
import io.seqgate.store.statemachine.AllocationPolicy;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.Command.Allocate;
import io.seqgate.store.statemachine.CommandResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A client's handle for allocations and transactions. DDL, {@code setval} and counters share one
 * mechanism: lock the name, read the entry, change a private copy, and commit if the entry still
 * has the revision that was read. One client uses an instance, one operation at a time.
 *
 * <p>An allocation first tries an open block on the calling thread, and otherwise becomes a request
 * to the leader.
 */
public final class LockingTransaction extends ForwardingCatalogView implements Transaction {

  private final Store store;
  private final RequestChannel channel;
  private final WriteSet writeSet;

  /**
   * Identifies this transaction's locks at the leader. A new id is assigned when the first lock is
   * requested.
   */
  private long transactionId;

  public LockingTransaction(Store store, RequestChannel channel) {
    this.store = store;
    this.channel = channel;
    this.writeSet = new WriteSet(store);
  }

  @Override
  public CompletableFuture<Range> allocateRange(long sequenceId, long minCount, long maxCount) {
    // A sequence that this transaction has locked may have a private copy, so its block, which
    // remains open if it is unordered, must not be used.
    Range range =
        writeSet.isLocked(sequenceId)
            ? null
            : channel.takeFromBlock(sequenceId, minCount, maxCount);
    return range != null
        ? completedFuture(countIssuedValues(range))
        : sendAllocation(new Allocate(sequenceId, minCount, maxCount, null, null));
  }

  @Override
  public CompletableFuture<Range> allocateRangeWithKey(long sequenceId, long count, String key) {
    return sendAllocation(new Allocate(sequenceId, count, count, key, null));
  }

  @Override
  public CompletableFuture<CatalogEntry> adjustSequence(
      long sequenceId, UnaryOperator<SequenceState> updater) {
    channel.beginOperation();
    return updateSequence(sequenceId, updater, List.of());
  }

  @Override
  public CompletableFuture<Long> allocateNonce(
      String counter, Map<String, String> attributes, boolean autocommit) {
    channel.beginOperation();
    if (autocommit && !holdsLocks()) {
      return sendRequest(
          new Request.NextNonce(counter, attributes),
          result -> channel.countIssuedValues(1, result.value()));
    }
    EntryName name = new EntryName(EntryName.NONCE_SCHEMA_ID, counter);
    CompletableFuture<?> locked =
        StoreSetting.AUTO_CREATE_COUNTERS.isEnabled(this)
            ? createIfAbsent(name, attributes, SequenceState.of(SequenceOptions.COUNTER))
            : acquireLock(name, false);
    return locked.thenApply(_ -> {
      CatalogEntry entry = findEntry(name);
      if (entry == null) {
        throw new RequestRejectedException(Reason.SEQUENCE_NOT_FOUND, 0);
      }
      Range range = requireRange(AllocationPolicy.allocateNext(entry.requireSequence(), 1, 1));
      writeSet.replaceSequence(entry.id(), entry.requireSequence().withAllocated(range));
      return countIssuedValues(range).first();
    });
  }

  @Override
  public CompletableFuture<Optional<CatalogEntry>> lockName(EntryName name) {
    channel.beginOperation();
    return acquireLock(name, false).thenApply(_ -> Optional.ofNullable(findEntry(name)));
  }

  @Override
  public CompletableFuture<Optional<CatalogEntry>> createEntry(
      EntryName name, Map<String, String> attributes, @Nullable SequenceState sequence) {
    channel.beginOperation();
    return createIfAbsent(name, attributes, sequence);
  }

  @Override
  public CompletableFuture<Optional<CatalogEntry>> createSequenceImmediately(
      EntryName name, Map<String, String> attributes, SequenceState sequence) {
    if (writeSet.isLocked(name)) {
      return createEntry(name, attributes, sequence);
    }
    channel.beginOperation();
    return runWithRetry(undoPosition ->
        createIfAbsent(name, attributes, sequence)
            .thenCompose(created -> {
              List<Command.Write> writes =
                  created.map(entry -> new Command.Write(entry.id(), 0, entry, List.of())).stream()
                      .toList();
              return sendCommit(
                  new Command.Commit(writes, true), writeSet.rollbackTo(undoPosition));
            }));
  }

  @Override
  public void updateEntry(CatalogEntry changed) {
    writeSet.updateEntry(changed);
  }

  @Override
  public void rewriteSequence(long entryId, SequenceState changed) {
    writeSet.replaceSequence(entryId, changed);
  }

  @Override
  public void dropEntry(long entryId) {
    writeSet.dropEntry(entryId);
  }

  @Override
  public int createSavepoint() {
    return writeSet.createSavepoint();
  }

  @Override
  public void rollbackToSavepoint(int savepoint) {
    releaseLocks(writeSet.rollbackTo(savepoint));
  }

  @Override
  public CompletableFuture<Void> commit() {
    if (!holdsLocks()) {
      return completedFuture(null);
    }
    Command.Commit commit = writeSet.toCommit();
    return sendCommit(commit, writeSet.rollbackTo(0)).thenAccept(_ -> {});
  }

  @Override
  public void rollback() {
    if (holdsLocks()) {
      rollbackToSavepoint(0);
    }
  }

  @Override
  public void interrupt() {
    channel.interrupt();
  }

  @Override
  public boolean holdsLocks() {
    return writeSet.getLockCount() > 0;
  }

  @Override
  public long estimateRetainedBytes() {
    return writeSet.estimateRetainedBytes();
  }

  @Override
  public LockStatus getLockStatus() {
    Request<?> request = channel.getActiveRequest();
    return new LockStatus(
        writeSet.listLockedNames(), request == null ? null : request.resolveQueueName(store));
  }

  @Override
  protected CatalogView getDelegate() {
    return writeSet;
  }

  private CompletableFuture<Range> sendAllocation(Allocate allocation) {
    channel.beginOperation();
    if (!writeSet.isLocked(allocation.sequenceId())) {
      return sendRequest(
          new Request.Allocate(allocation), result -> countIssuedValues(requireRange(result)));
    }
    // The key's receipt may have been committed through another node, so the local replica must be
    // current.
    CompletableFuture<Void> readBarrier =
        allocation.key() == null ? completedFuture(null) : store.syncWithLeader();
    return readBarrier
        .thenCompose(_ -> allocateUnderLock(allocation))
        .thenApply(this::countIssuedValues);
  }

  /**
   * Allocates from a sequence that this transaction has locked. No other request can change its
   * state, so the range is computed locally.
   */
  private CompletableFuture<Range> allocateUnderLock(Allocate allocation) {
    CatalogEntry entry = requireEntry(allocation.sequenceId());
    String key = allocation.key();
    Optional<Receipt> receipt = key == null ? Optional.empty() : writeSet.findReceipt(entry, key);
    if (receipt.isPresent()) {
      return completedFuture(
          requireRange(AllocationPolicy.replayReceipt(receipt.get(), allocation.maxCount())));
    }
    Range range =
        requireRange(
            AllocationPolicy.allocateNext(
                entry.requireSequence(), allocation.minCount(), allocation.maxCount()));
    List<Receipt> receipts =
        key == null ? List.of() : List.of(new Receipt(key, range, entry.updatedAtMicros()));
    return updateSequence(entry.id(), sequence -> sequence.withAllocated(range), receipts)
        .thenApply(_ -> range);
  }

  /**
   * Applies {@code updater} to the sequence's private copy if there is one. Otherwise commits the
   * change immediately.
   */
  private CompletableFuture<CatalogEntry> updateSequence(
      long sequenceId, UnaryOperator<SequenceState> updater, List<Receipt> receipts) {
    return runWithRetry(undoPosition ->
        lockSequence(sequenceId)
            .thenCompose(entry -> {
              SequenceState changed = updater.apply(entry.requireSequence());
              WriteSet.PrivateSequence privateCopy = writeSet.findPrivateCopy(sequenceId);
              if (privateCopy == null) {
                return commitImmediately(
                    writeSet.getCommittedEntry(sequenceId), changed, receipts, undoPosition);
              }
              privateCopy.addReceipts(receipts);
              privateCopy.updateState(changed);
              return completedFuture(requireEntry(sequenceId));
            }));
  }

  /**
   * Runs {@code operation}, which receives the current undo position. If it fails, its changes and
   * locks are undone.
   */
  private <T> CompletableFuture<T> runWithRetry(IntFunction<CompletableFuture<T>> operation) {
    boolean heldNoLocks = !holdsLocks();
    int undoPosition = writeSet.getUndoPosition();
    return operation
        .apply(undoPosition)
        .exceptionallyCompose(failure -> {
          rollbackToSavepoint(undoPosition);
          // No result that the client has seen depends on the lost lock, so the operation can be
          // retried.
          return heldNoLocks && isRejection(failure, Reason.LOCKS_LOST)
              ? runWithRetry(operation)
              : failedFuture(failure);
        });
  }

  private CompletableFuture<CatalogEntry> commitImmediately(
      CatalogEntry base, SequenceState changed, List<Receipt> receipts, int undoPosition) {
    CatalogEntry updated = base.withSequence(changed);
    Command.Write write = new Command.Write(base.id(), base.revision(), updated, receipts);
    Command.Commit commit =
        new Command.Commit(List.of(write), WriteSet.requiresPropagation(base, updated));
    return sendCommit(commit, writeSet.rollbackTo(undoPosition))
        .thenApply(committed -> {
          CatalogEntry stored = committed.orElseThrow();
          writeSet.onCommittedImmediately(stored);
          return writeSet.isLocked(stored.id()) ? requireEntry(stored.id()) : stored;
        });
  }

  private CompletableFuture<Optional<CatalogEntry>> sendCommit(
      Command.Commit commit, List<EntryName> namesToUnlock) {
    Request.Commit request = new Request.Commit(commit, namesToUnlock);
    if (commit.writes().isEmpty() || request.estimateSizeInBytes() > Command.MAX_COMMAND_BYTES) {
      releaseLocks(namesToUnlock);
      return commit.writes().isEmpty()
          ? completedFuture(Optional.empty())
          : failedFuture(new RequestRejectedException(Reason.TOO_LARGE, Command.MAX_COMMAND_BYTES));
    }
    return unlockOnTimeout(
        namesToUnlock, sendRequest(request, result -> Optional.ofNullable(result.entry())));
  }

  /**
   * Locks the sequence's name, and retries with its current name if it was renamed before the lock
   * was granted.
   */
  private CompletableFuture<CatalogEntry> lockSequence(long sequenceId) {
    CatalogEntry entry = getEntry(sequenceId);
    if (entry == null) {
      return failedFuture(new RequestRejectedException(Reason.SEQUENCE_NOT_FOUND, 0));
    }
    int undoPosition = writeSet.getUndoPosition();
    return acquireLock(entry.name(), false)
        .thenCompose(_ -> {
          if (writeSet.isLocked(sequenceId)) {
            return completedFuture(requireEntry(sequenceId));
          }
          rollbackToSavepoint(undoPosition);
          return store.syncWithLeader().thenCompose(_ -> lockSequence(sequenceId));
        });
  }

  private CompletableFuture<Optional<CatalogEntry>> createIfAbsent(
      EntryName name, Map<String, String> attributes, @Nullable SequenceState sequence) {
    return acquireLock(name, true)
        .thenApply(newId -> {
          if (findEntry(name) != null) {
            return Optional.empty();
          }
          if (newId == 0) {
            throw new RequestRejectedException(Reason.IDS_EXHAUSTED, 0);
          }
          CatalogEntry entry = CatalogEntry.of(newId, name, attributes, sequence);
          writeSet.createEntry(entry);
          return Optional.of(entry);
        });
  }

  /**
   * Locks {@code name}. The result is a new entry id if {@code needsId} is set and no entry has the
   * name, and otherwise 0.
   */
  private CompletableFuture<Long> acquireLock(EntryName name, boolean needsId) {
    if (writeSet.isLocked(name)) {
      return needsId && findEntry(name) == null
          ? sendRequest(new Request.AllocateId(), CommandResult.Locked::allocatedId)
          : completedFuture(0L);
    }
    if (writeSet.getLockCount() >= MAX_LOCKS) {
      return failedFuture(new RequestRejectedException(Reason.TOO_LARGE, MAX_LOCKS));
    }
    if (!holdsLocks()) {
      transactionId = channel.newTransactionId();
    }
    return unlockOnTimeout(
        List.of(name),
        sendRequest(
            new Request.Lock(name, needsId, holdsLocks()),
            locked -> {
              writeSet.onLockGranted(name, locked.entry());
              return locked.allocatedId();
            }));
  }

  /**
   * Unlocks {@code names} if {@code response} fails for lack of a quorum, because the leader may
   * still hold those locks.
   */
  private <T> CompletableFuture<T> unlockOnTimeout(
      List<EntryName> names, CompletableFuture<T> response) {
    return response.whenComplete((_, failure) -> {
      if (isRejection(failure, Reason.UNAVAILABLE)
          || isRejection(failure, Reason.OUTCOME_UNKNOWN)) {
        releaseLocks(names);
      }
    });
  }

  private void releaseLocks(List<EntryName> names) {
    if (!names.isEmpty()) {
      channel.sendOneWay(transactionId, new Request.Unlock(names));
    }
  }

  private <R extends CommandResult, T> CompletableFuture<T> sendRequest(
      Request<R> request, Function<R, T> resultMapper) {
    boolean concernsLocks = request instanceof Request.Lock || request instanceof Request.Commit;
    return channel.sendRequest(
        concernsLocks || holdsLocks() ? transactionId : NO_TRANSACTION, request, resultMapper);
  }

  private Range countIssuedValues(Range range) {
    return channel.countIssuedValues(range.count(), range);
  }

  private CatalogEntry requireEntry(long sequenceId) {
    if (writeSet.isIdReassigned(sequenceId)) {
      throw new RequestRejectedException(Reason.LOCKS_LOST, 0);
    }
    CatalogEntry entry = getEntry(sequenceId);
    if (entry == null) {
      throw new RequestRejectedException(Reason.SEQUENCE_NOT_FOUND, 0);
    }
    return entry;
  }

  private static Range requireRange(CommandResult result) {
    if (result instanceof CommandResult.Rejected rejected) {
      throw rejected.toException();
    }
    return requireNonNull(((CommandResult.Allocated) result).range());
  }

  private static boolean isRejection(@Nullable Throwable failure, Reason reason) {
    return failure instanceof RequestRejectedException rejection
        ? rejection.getReason() == reason
        : failure != null && isRejection(failure.getCause(), reason);
  }
}
