package io.seqgate.store.leader;

import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The only writer of lock state: grants and releases locks on names, detects deadlocks, and
 * proposes the commits of lock owners. {@link RequestScheduler} decides when a request reaches the
 * head of its queue.
 *
 * <p>Locks exist only in the leader's memory and end with its term. That is safe because a commit
 * applies only if each entry still has the revision that the transaction read. Confined to the
 * node's serial executor.
 */
final class LockManager {
  private final RequestScheduler scheduler;
  private final Leader leader;
  private final CatalogLookup catalog;

  /** The transactions that hold at least one lock. */
  private final Map<OwnerId, LockOwner> owners = new LinkedHashMap<>();

  private final Set<ActiveRequest> interruptedRequests = new LinkedHashSet<>();

  private record OwnerId(NodeSession session, long transactionId) {}

  /**
   * A transaction that holds locks. It sends one request at a time, so it waits in one queue at
   * most.
   */
  static final class LockOwner {
    private final OwnerId id;
    private final Set<NameRequestQueue> lockedQueues = new LinkedHashSet<>();
    private @Nullable ActiveRequest lastQueuedRequest;

    private LockOwner(OwnerId id) {
      this.id = id;
    }

    /** Returns the owner of the lock that this transaction waits for, or null if there is none. */
    private @Nullable LockOwner getBlocker() {
      return lastQueuedRequest == null ? null : lastQueuedRequest.getBlocker();
    }
  }

  LockManager(RequestScheduler scheduler, Leader leader, CatalogLookup catalog) {
    this.scheduler = scheduler;
    this.leader = leader;
    this.catalog = catalog;
  }

  boolean hasLocks() {
    return !owners.isEmpty();
  }

  /**
   * Records in the wait-for graph that {@code request} is about to wait in {@code queue}.
   *
   * <p>Only lock owners form edges. A request that is merely ahead in the queue does not: it runs
   * when it reaches the head, and its transaction is checked when it next waits.
   *
   * @return false, with nothing recorded, if the wait would complete a cycle
   */
  boolean tryRegisterWait(ActiveRequest request, NameRequestQueue queue) {
    LockOwner waiter = findOwner(request);
    if (waiter == null) {
      return true;
    }
    // If this transaction is still the recorded owner, its Unlock request is in flight, so waiting
    // is not a deadlock.
    LockOwner blocker = queue.lockOwner == waiter ? null : queue.lockOwner;
    for (Set<LockOwner> visited = new HashSet<>();
        blocker != null && visited.add(blocker);
        blocker = blocker.getBlocker()) {
      if (blocker == waiter) {
        return false;
      }
    }
    waiter.lastQueuedRequest = request;
    return true;
  }

  /**
   * Responds to the lock request at the head of an open queue, whose block has been released.
   *
   * @return false if the request must wait, because the entry's state depends on unapplied commands
   */
  boolean tryGrantLock(NameRequestQueue queue, ActiveRequest request, Request.Lock lock) {
    assert queue.isOpen() : "granting the lock on " + queue.name + ", whose queue is not open";
    if (lock.holdsOtherLocks() && findOwner(request) == null) {
      request.respond(CommandResult.reject(Reason.LOCKS_LOST));
      return true;
    }
    if (queue.unappliedCommandCount > 0 && queue.predictedEntry == null) {
      return false;
    }
    CatalogEntry entry =
        queue.unappliedCommandCount > 0 ? queue.predictedEntry : catalog.findEntry(queue.name);
    LockOwner owner =
        owners.computeIfAbsent(new OwnerId(request.session, request.transactionId), LockOwner::new);
    boolean added = owner.lockedQueues.add(queue);
    assert added : "transaction " + request.transactionId + " already holds " + queue.name;
    queue.lockOwner = owner;
    request.respond(
        new CommandResult.Locked(
            entry, entry == null && lock.needsId() ? scheduler.allocateId() : 0));
    return true;
  }

  /**
   * Proposes a commit and releases its locks without waiting for it to be applied, so that the next
   * owner's commit can share its log sync. This is safe:
   *
   * <ol>
   *   <li>The next owner receives the entry as this commit will store it, at revision r + 1.
   *   <li>Commands apply in the order proposed, so its commit applies after this one.
   *   <li>If this commit is rejected, revision r + 1 does not exist, and the revision check rejects
   *       the next commit too.
   * </ol>
   *
   * <p>A commit that must propagate to all nodes keeps its queues closed until it has.
   */
  void commitTransaction(ActiveRequest request, Request.Commit commitRequest) {
    LockOwner owner = findOwner(request);
    Command.Commit commit = commitRequest.commit();
    if (owner == null) {
      request.respond(CommandResult.reject(Reason.LOCKS_LOST));
      return;
    }
    Map<NameRequestQueue, Command.Write> writesByQueue = new LinkedHashMap<>();
    for (Command.Write write : commit.writes()) {
      if (write.entry() != null) {
        NameRequestQueue queue = scheduler.findQueue(write.entry().name());
        if (queue == null || queue.lockOwner != owner) {
          request.respond(CommandResult.reject(Reason.LOCKS_LOST));
          releaseLocks(request, commitRequest.namesToUnlock());
          return;
        }
        writesByQueue.put(queue, write);
      }
    }
    List<NameRequestQueue> affectedQueues;
    if (commit.requiresPropagation()) {
      affectedQueues = List.copyOf(owner.lockedQueues);
      affectedQueues.forEach(NameRequestQueue::onPropagatingChangeProposed);
    } else {
      affectedQueues = List.copyOf(writesByQueue.keySet());
      writesByQueue.forEach((queue, write) -> queue.onCommandProposed(predictEntry(write)));
    }
    leader.proposeCommand(
        request, commit, result -> onCommitApplied(commit, affectedQueues, result));
    releaseLocks(request, commitRequest.namesToUnlock());
  }

  /** Releases those of {@code names} that the transaction of {@code request} holds. */
  void releaseLocks(ActiveRequest request, List<EntryName> names) {
    LockOwner owner = findOwner(request);
    if (owner == null) {
      return;
    }
    List<NameRequestQueue> releasedQueues = new ArrayList<>(names.size());
    for (EntryName name : names) {
      NameRequestQueue queue = scheduler.findQueue(name);
      if (queue != null && queue.lockOwner == owner) {
        releaseLock(queue);
        releasedQueues.add(queue);
      }
    }
    releasedQueues.forEach(scheduler::processQueue);
  }

  /**
   * Cancels the queued requests and releases the locks of a node that restarted or whose lease
   * ended.
   */
  void evictSession(NodeSession session) {
    session.cancelQueuedRequests();
    List<NameRequestQueue> releasedQueues =
        owners.values().stream()
            .filter(owner -> owner.id.session() == session)
            .flatMap(owner -> owner.lockedQueues.stream())
            .toList();
    releasedQueues.forEach(this::releaseLock);
    releasedQueues.forEach(scheduler::processQueue);
  }

  /** Marks {@code request} for {@link #rejectInterruptedWaiters}. */
  void markInterrupted(ActiveRequest request) {
    interruptedRequests.add(request);
  }

  /**
   * Rejects each interrupted request that waits for a lock. One that waits only for the log stays
   * marked.
   */
  void rejectInterruptedWaiters() {
    interruptedRequests.removeIf(request -> {
      if (request.getBlocker() != null) {
        requireNonNull(request.waitingIn).requests.remove(request);
        request.cancelled = true;
        request.respond(CommandResult.reject(Reason.INTERRUPTED));
      }
      return request.session.findActiveRequest(request.requestNumber) != request;
    });
  }

  private @Nullable LockOwner findOwner(ActiveRequest request) {
    return request.transactionId == Message.RequestEnvelope.NO_TRANSACTION
        ? null
        : owners.get(new OwnerId(request.session, request.transactionId));
  }

  private void releaseLock(NameRequestQueue queue) {
    LockOwner owner = requireNonNull(queue.lockOwner);
    boolean removed = owner.lockedQueues.remove(queue);
    assert removed : "the owner of " + queue.name + " does not list it among its locks";
    assert owners.get(owner.id) == owner : "the owner of " + queue.name + " is not registered";
    queue.lockOwner = null;
    if (owner.lockedQueues.isEmpty()) {
      owners.remove(owner.id);
    }
  }

  private void onCommitApplied(
      Command.Commit commit, List<NameRequestQueue> affectedQueues, CommandResult result) {
    affectedQueues.forEach(queue -> queue.onCommandApplied(result));
    if (!commit.requiresPropagation()) {
      affectedQueues.forEach(scheduler::processQueue);
      return;
    }
    leader.runAfterPropagation(() -> {
      for (NameRequestQueue queue : affectedQueues) {
        assert queue.propagatingChangeCount > 0 : "no change of " + queue.name + " is propagating";
        queue.propagatingChangeCount--;
      }
      affectedQueues.forEach(scheduler::processQueue);
    });
  }

  /**
   * Returns the entry as {@code write} will store it, or null if {@code write} has receipts: the
   * next owner can look those up only after the commit is applied, so it must wait.
   */
  private static @Nullable CatalogEntry predictEntry(Command.Write write) {
    CatalogEntry entry = requireNonNull(write.entry());
    return write.receipts().isEmpty()
        ? entry.withRevision(write.expectedRevision() + 1, entry.updatedAtMicros())
        : null;
  }
}
