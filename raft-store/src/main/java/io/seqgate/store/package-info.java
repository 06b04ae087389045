/**
 * The entry point of the store: creates or opens a data directory, and wires together the storage,
 * the replicated log, cluster administration and the node. May use every other package of the
 * module.
 */
package io.seqgate.store;
