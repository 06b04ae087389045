package io.seqgate.store.node;

import org.jspecify.annotations.Nullable;

/**
 * A node's status, for monitoring.
 *
 * @param leader the latest leader in this node's applied log, or null if there is none yet
 * @param serving whether the node's lease is valid, so that it responds without waiting for a
 *     quorum
 * @param issuedValueCount the number of values issued to this node's clients since it started
 * @param receiptCount the number of receipts in the store
 * @param queueTimeNanos the total time that the sampled tasks waited in the serial executor's queue
 * @param queueTimeSampleCount the number of sampled tasks, one per {@link Node#tick}
 */
public record NodeStatus(
    String node,
    @Nullable String leader,
    boolean serving,
    long appliedIndex,
    long issuedValueCount,
    long receiptCount,
    int openBlockCount,
    long queueTimeNanos,
    long queueTimeSampleCount) {
  public boolean isLeader() {
    return node.equals(leader);
  }
}
