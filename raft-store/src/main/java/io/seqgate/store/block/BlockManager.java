package io.seqgate.store.block;

import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Manages the blocks of one holder: creates a {@link BlockAllocator} per sequence, closes blocks,
 * and evicts the least recently used. The leader has an instance for ordered sequences, and each
 * node has one for unordered sequences. Confined to the node's serial executor.
 *
 * @param <K> the key by which the holder identifies a sequence
 */
public final class BlockManager<K> {
  /** The number of allocators above which {@link #evictExcess} removes the least recently used. */
  public static final int MAX_ALLOCATORS = 50_000;

  private final BlockAllocator.Context context;
  private final String holder;
  private final CommandSink<K> sink;
  private final Consumer<K> removalListener;

  /** In access order, least recently used first. */
  private final Map<K, BlockAllocator> allocators = new LinkedHashMap<>(16, 0.75f, true);

  /** Submits the commands that no client waits for: prefetches and block releases. */
  @FunctionalInterface
  public interface CommandSink<K> {
    /** Submits {@code command}, and passes its result to {@code callback} in a later task. */
    void submitCommand(K key, Command command, Consumer<CommandResult> callback);
  }

  /**
   * Creates a manager with no blocks.
   *
   * @param holder the name under which the log records the reservations: a node's name, or {@link
   *     Command#LEADER_HOLDER}
   * @param removalListener receives each key whose allocator has been removed
   */
  public BlockManager(
      BlockAllocator.Context context,
      String holder,
      CommandSink<K> sink,
      Consumer<K> removalListener) {
    this.context = context;
    this.holder = holder;
    this.sink = sink;
    this.removalListener = removalListener;
  }

  /** Returns the allocator for {@code key}, which is replaced if it belongs to another sequence. */
  public BlockAllocator getOrCreateAllocator(K key, long sequenceId) {
    BlockAllocator allocator = allocators.get(key);
    if (allocator == null || allocator.sequenceId != sequenceId) {
      assert allocator == null || allocator.isIdle()
          : "replacing the active allocator of sequence " + allocator.sequenceId;
      allocator =
          new BlockAllocator(
              context,
              holder,
              sequenceId,
              (command, callback) -> submitCommand(key, command, callback));
      allocators.put(key, allocator);
    }
    return allocator;
  }

  public boolean hasAllocator(K key) {
    return allocators.containsKey(key);
  }

  /**
   * Closes and releases the block of {@code key}, if any, and keeps the allocator with its estimate
   * of the allocation rate.
   *
   * @return false if the release is postponed until a refill in flight returns
   */
  public boolean releaseBlock(K key) {
    BlockAllocator allocator = allocators.get(key);
    return allocator == null || allocator.releaseBlock();
  }

  /**
   * Closes and releases the block of {@code key}, and removes its allocator.
   *
   * @return false if the allocator remains because it has a refill in flight
   */
  public boolean removeAllocator(K key) {
    boolean released = releaseBlock(key);
    if (released && allocators.remove(key) != null) {
      removalListener.accept(key);
    }
    return released;
  }

  /** Calls {@link #removeAllocator} for every key. No block is open afterwards. */
  public void releaseAllBlocks() {
    List.copyOf(allocators.keySet()).forEach(this::removeAllocator);
  }

  /** Removes the least recently used allocators in excess of {@link #MAX_ALLOCATORS}. */
  public void evictExcess() {
    while (allocators.size() > MAX_ALLOCATORS) {
      if (!removeAllocator(allocators.keySet().iterator().next())) {
        return;
      }
    }
  }

  /** Closes every block without a release, for a holder that can no longer submit commands. */
  public void abandonAllBlocks() {
    allocators.values().forEach(BlockAllocator::closeBlock);
  }

  private void submitCommand(K key, Command command, Consumer<CommandResult> callback) {
    // The lookup updates the access order. For a block that serves only the fast path, the prefetch
    // is the only evidence of use.
    BlockAllocator allocator = allocators.get(key);
    assert allocator != null : "a removed allocator submitted " + command;
    sink.submitCommand(key, command, callback);
  }
}
