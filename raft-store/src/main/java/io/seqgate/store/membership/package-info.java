/**
 * Cluster administration: lists, adds and removes members and transfers leadership, through any
 * node. Uses the Ratis adapter, the transport and the data directory.
 */
package io.seqgate.store.membership;
