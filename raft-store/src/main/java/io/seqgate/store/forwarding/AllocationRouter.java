package io.seqgate.store.forwarding;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.Range;
import io.seqgate.store.block.BlockAllocator;
import io.seqgate.store.block.BlockManager;
import io.seqgate.store.lease.Lease;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.Command.Allocate;
import io.seqgate.store.statemachine.CommandResult;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Routes each allocation that the fast path could not serve. Ordered sequences go to the leader.
 * For unordered sequences, it serves from and refills this node's own blocks. Confined to the
 * node's serial executor.
 */
public final class AllocationRouter {
  private final BlockAllocator.Context context;
  private final Lease lease;
  private final RequestForwarder forwarder;
  private final BlockManager<Long> blockManager;

  public AllocationRouter(BlockAllocator.Context context, Lease lease, RequestForwarder forwarder) {
    this.context = context;
    this.lease = lease;
    this.forwarder = forwarder;
    blockManager =
        new BlockManager<>(
            context,
            lease.getNode(),
            (_, command, callback) -> forwardCommand(command, callback),
            _ -> {});
  }

  /**
   * Allocates values and passes the result to {@code callback}.
   *
   * @return the forwarded request, or null if {@code callback} has already run
   */
  public RequestForwarder.@Nullable PendingRequest allocate(
      long transactionId, Allocate allocation, Consumer<CommandResult> callback) {
    CatalogEntry entry = context.catalog().getEntry(allocation.sequenceId());
    if (entry == null || entry.requireSequence().options().ordered() || !lease.isValid()) {
      return forwarder.submitRequest(transactionId, new Request.Allocate(allocation), callback);
    }
    blockManager.evictExcess();
    BlockAllocator allocator = blockManager.getOrCreateAllocator(entry.id(), entry.id());
    Range range = allocator.takeRange(allocation);
    if (range != null) {
      callback.accept(new CommandResult.Allocated(range, null));
      return null;
    }
    // The sequence is unordered, so a request that finds a refill in flight goes to the log
    // instead of waiting.
    Allocate command = allocator.createAllocateCommand(allocation, entry, 1);
    Consumer<CommandResult> refillCallback = allocator::onRefillResult;
    return forwarder.submitRequest(
        transactionId,
        new Request.Allocate(command),
        command.refill() == null ? callback : refillCallback.andThen(callback));
  }

  /** Closes and releases this node's block of the sequence, if it has one. */
  public void releaseBlock(long sequenceId) {
    blockManager.removeAllocator(sequenceId);
  }

  public void releaseAllBlocks() {
    blockManager.releaseAllBlocks();
  }

  private void forwardCommand(Command command, Consumer<CommandResult> callback) {
    forwarder.submitRequest(
        Message.RequestEnvelope.NO_TRANSACTION,
        command instanceof Allocate prefetch
            ? new Request.Allocate(prefetch)
            : new Request.Propose(command),
        callback);
  }
}
