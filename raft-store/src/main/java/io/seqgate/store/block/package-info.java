/**
 * Blocks: ranges that are reserved in the log and then issued from memory. The leader holds the
 * blocks of ordered sequences, and each node holds its own for unordered sequences. Uses {@code
 * api}, {@code spi} and {@code statemachine}.
 */
package io.seqgate.store.block;
