package io.seqgate.store.block;

import io.seqgate.store.api.Range;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * This node's open blocks by sequence id, from which the fast path of {@code nextval} takes values.
 * Thread-safe.
 */
public final class OpenBlocks {

  private final Map<Long, Block> blocksBySequenceId = new ConcurrentHashMap<>();

  /**
   * Takes values as {@link Block#takeRange} does, or returns null if no block has them. The caller
   * must have checked the node's lease.
   */
  public @Nullable Range takeRange(long sequenceId, long minCount, long maxCount) {
    Block block = blocksBySequenceId.get(sequenceId);
    return block == null ? null : block.takeRange(minCount, maxCount);
  }

  /**
   * Returns the last value issued from the sequence's block, or null if it has none. Call it only
   * on the serial executor, so that the block cannot be closed concurrently.
   */
  public @Nullable Long getLastIssued(long sequenceId) {
    Block block = blocksBySequenceId.get(sequenceId);
    return block == null ? null : block.getLastIssued();
  }

  public int size() {
    return blocksBySequenceId.size();
  }

  void addBlock(long sequenceId, Block block) {
    Block replaced = blocksBySequenceId.put(sequenceId, block);
    assert replaced == null || replaced.getUnissuedRange() == null
        : "sequence " + sequenceId + " has two blocks with unissued values";
  }

  void removeBlock(long sequenceId, Block block) {
    blocksBySequenceId.remove(sequenceId, block);
  }
}
