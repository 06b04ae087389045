/**
 * Maps catalog entries, positions, receipts, gaps and reservations to the key-value store, and
 * caches decoded entries. Uses {@code api}, {@code codec} and {@code spi}.
 */
package io.seqgate.store.state;
