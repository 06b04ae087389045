/**
 * Local storage: the data directory with its identity file, boot file and lock, and the key-value
 * store on LMDB with its checkpoints and corruption checks. It does not interpret keys or use
 * Ratis. Uses {@code api} and {@code spi}.
 */
package io.seqgate.store.storage;
