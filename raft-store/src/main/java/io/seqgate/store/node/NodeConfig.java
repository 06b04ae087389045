package io.seqgate.store.node;

import java.time.Duration;

/**
 * A node's identity and startup settings.
 *
 * @param bootNumber increases with each start of the node
 * @param singleNode whether the node has no peer socket, so that no other node can become leader
 * @param initialBlockSize the block size setting of a new store, or 0 for the default
 */
public record NodeConfig(
    String node,
    long bootNumber,
    boolean singleNode,
    Duration leaseDuration,
    long initialBlockSize) {}
