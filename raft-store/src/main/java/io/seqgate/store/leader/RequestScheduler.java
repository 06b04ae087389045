package io.seqgate.store.leader;

import static io.seqgate.store.statemachine.Command.LEADER_HOLDER;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.block.BlockAllocator;
import io.seqgate.store.block.BlockManager;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.Command.Allocate;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Starts the allocation and lock requests on each name in arrival order, and serves ordered
 * sequences from the leader's blocks. Confined to the node's serial executor.
 *
 * <p>No request bypasses the open block of an ordered sequence, because it would receive values
 * above those that the block issues later. A request either takes its values from the block, or
 * releases the block first, so that its command follows the release in the log.
 */
final class RequestScheduler {
  final BlockManager<NameRequestQueue> blockManager;
  final LockManager lockManager;

  private final BlockAllocator.Context context;
  private final Leader leader;
  private final Map<EntryName, NameRequestQueue> queues = new HashMap<>();
  private final Set<NameRequestQueue> stalledQueues = new LinkedHashSet<>();
  private long nextId;

  RequestScheduler(BlockAllocator.Context context, Leader leader) {
    this.context = context;
    this.leader = leader;
    blockManager =
        new BlockManager<>(
            context,
            LEADER_HOLDER,
            (queue, command, callback) -> proposeCommand(queue, null, command, callback),
            this::removeIfUnused);
    lockManager = new LockManager(this, leader, context.catalog());
  }

  /**
   * Adds an allocation, nonce or lock request to the queue of its name, and starts it if possible.
   */
  void enqueueRequest(ActiveRequest request) {
    EntryName name = request.payload.resolveQueueName(context.catalog());
    if (name == null) {
      request.respond(CommandResult.reject(Reason.SEQUENCE_NOT_FOUND));
      return;
    }
    NameRequestQueue queue = queues.computeIfAbsent(name, NameRequestQueue::new);
    if (!lockManager.tryRegisterWait(request, queue)) {
      request.respond(CommandResult.reject(Reason.DEADLOCK));
      return;
    }
    assert request.waitingIn == null : "request " + request.requestNumber + " is already queued";
    request.waitingIn = queue;
    queue.requests.add(request);
    processQueue(queue);
  }

  @Nullable NameRequestQueue findQueue(EntryName name) {
    return queues.get(name);
  }

  /**
   * Starts requests from the head of {@code queue} until one must wait. Call it after every change
   * of the queue's state.
   */
  void processQueue(NameRequestQueue queue) {
    List<ActiveRequest> movedRequests = new ArrayList<>(0);
    while (queue.isOpen() && !queue.requests.isEmpty()) {
      ActiveRequest request = queue.requests.element();
      if (!leader.isServing()) {
        stalledQueues.add(queue);
        break;
      }
      if (!request.cancelled) {
        if (!queue.name.equals(request.payload.resolveQueueName(context.catalog()))) {
          movedRequests.add(request); // Its sequence was dropped or renamed while it waited.
        } else if (!tryStartRequest(queue, request)) {
          break;
        }
      }
      queue.requests.remove().waitingIn = null;
    }
    removeIfUnused(queue);
    // Requeue after the loop: if two sequences swapped names, enqueueing a moved request re-enters
    // this method for this queue.
    movedRequests.forEach(this::enqueueRequest);
  }

  /** Processes the queues that stalled while the leader was not serving, if it is serving again. */
  void resumeStalledQueues() {
    if (!stalledQueues.isEmpty() && leader.isServing()) {
      List<NameRequestQueue> resumedQueues = List.copyOf(stalledQueues);
      stalledQueues.clear();
      resumedQueues.forEach(this::processQueue);
    }
  }

  void advanceNextId(long id) {
    nextId = Math.max(nextId, id);
  }

  /** Starts the request at the head of {@code queue}, or returns false if it must keep waiting. */
  private boolean tryStartRequest(NameRequestQueue queue, ActiveRequest request) {
    if (request.payload instanceof Request.Allocate allocation) {
      return tryAllocate(queue, request, allocation.command());
    }
    if (!blockManager.releaseBlock(queue)) {
      return false;
    }
    if (request.payload instanceof Request.NextNonce nonce) {
      boolean createsCounter =
          context.catalog().findEntry(queue.name) == null
              && StoreSetting.AUTO_CREATE_COUNTERS.isEnabled(context.catalog());
      long id = createsCounter ? allocateId() : 0;
      if (createsCounter && id == 0) {
        request.respond(CommandResult.reject(Reason.IDS_EXHAUSTED));
        return true;
      }
      proposeCommand(
          queue, request, new Command.NextNonce(nonce.counter(), nonce.attributes(), id), _ -> {});
      return true;
    }
    return lockManager.tryGrantLock(queue, request, (Request.Lock) request.payload);
  }

  private boolean tryAllocate(NameRequestQueue queue, ActiveRequest request, Allocate requested) {
    CatalogEntry entry = context.catalog().getEntry(requested.sequenceId());
    if (entry == null || !entry.requireSequence().options().ordered()) {
      // The sequence is unordered, so the leader holds no block of it and the command goes
      // directly to the log.
      proposeCommand(queue, request, requested, _ -> {});
      return true;
    }
    // A node that requests its own block has not yet applied the change that made the sequence
    // ordered. Drop the refill.
    Allocate allocation = requested.refill() == null ? requested : requested.withRefill(null);
    if (allocation.maxCount() == 0) {
      request.respond(new CommandResult.Allocated(null, null));
      return true;
    }
    BlockAllocator allocator = blockManager.getOrCreateAllocator(queue, entry.id());
    Range range = allocator.takeRange(allocation);
    if (range != null) {
      request.session.respondFromBlock(request, range);
      return true;
    }
    if (allocator.isRefilling()) {
      return false;
    }
    // The block cannot serve this request. Releasing it first keeps the values in order.
    allocator.releaseBlock();
    Allocate command = allocator.createAllocateCommand(allocation, entry, queue.requests.size());
    proposeCommand(
        queue, request, command, command.refill() == null ? _ -> {} : allocator::onRefillResult);
    return true;
  }

  private void removeIfUnused(NameRequestQueue queue) {
    if (queue.isUnused() && !blockManager.hasAllocator(queue)) {
      queues.remove(queue.name, queue);
    }
  }

  private void proposeCommand(
      NameRequestQueue queue,
      @Nullable ActiveRequest request,
      Command command,
      Consumer<CommandResult> callback) {
    assert queue.lockOwner == null : "proposing " + command + " while " + queue.name + " is locked";
    assert queues.get(queue.name) == queue : "the queue of " + queue.name + " was removed";
    queue.onCommandProposed(null);
    leader.proposeCommand(
        request,
        command,
        result -> {
          queue.onCommandApplied(result);
          callback.accept(result);
          processQueue(queue);
        });
  }

  /** Returns an unused entry id, or 0 if the ids are exhausted. */
  long allocateId() {
    return nextId > CatalogEntry.MAX_ID ? 0 : nextId++;
  }
}
