/**
 * The messages between a node and the leader, and the requests that they carry. They are encoded
 * with the codec, so their tags and components are part of the wire format. Uses {@code api},
 * {@code codec} and {@code statemachine}.
 */
package io.seqgate.store.rpc;
