/**
 * Encodes records as bytes and decodes them, for the Raft log, the key-value store and peer
 * messages. Uses {@code api}.
 */
package io.seqgate.store.codec;
