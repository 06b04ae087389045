/**
 * The leader's side of the request path: it executes every node's requests, holds the locks and the
 * blocks of ordered sequences, and writes the log. All its state lasts for one term and is confined
 * to the node's serial executor.
 *
 * <p>An allocation passes through {@code Leader}, which discards duplicates with the {@code
 * NodeSession}; {@code RequestScheduler}, which serves it from a block or creates a command; and
 * {@code ProposalBatcher}, which appends the command to the log.
 *
 * <p>Uses {@code api}, {@code spi}, {@code state}, {@code statemachine}, {@code rpc}, {@code lease}
 * and {@code block}.
 */
package io.seqgate.store.leader;
