package io.seqgate.store;

import org.jspecify.annotations.Nullable;

/**
 * The options for initializing a data directory. If {@code peers} and {@code join} are both null,
 * the result is a single-node store.
 *
 * @param node the node's name
 * @param peers the initial members of a new cluster, as {@code n1=HOST:PORT,n2=HOST:PORT,...}
 * @param join the {@code HOST:PORT} on which the node waits to be added to a running cluster
 * @param blockSize the initial value of {@code seqgate.block_size}, or 0 for the default
 */
public record InitOptions(
    @Nullable String node, @Nullable String peers, @Nullable String join, long blockSize) {
  public static final InitOptions SINGLE_NODE = new InitOptions(null, null, null, 0);
}
