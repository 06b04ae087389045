/**
 * Assembles one node from the state machine, the lease, the request forwarder and the leader, and
 * exposes it as a {@link io.seqgate.store.api.Store}. It opens no socket or file, and its only
 * thread is the serial executor's overflow thread. Uses the packages from {@code api} to {@code
 * transaction}, and reaches the log and storage only through {@code spi}.
 */
package io.seqgate.store.node;
