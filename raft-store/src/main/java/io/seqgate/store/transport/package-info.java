/**
 * The connections between nodes, beside Ratis's own traffic: gRPC, mutual TLS, the handshake that
 * admits a node, and the messages of cluster administration. Uses the codec, and the data directory
 * for this node's identity and the directory ids and boots of its peers.
 */
package io.seqgate.store.transport;
