/**
 * The client's side of allocations and transactions: the fast path, the locks requested from the
 * leader, and the private copies that are committed as one command. Uses {@code api}, {@code
 * state}, {@code statemachine}, {@code rpc}, {@code lease}, {@code block} and {@code forwarding}.
 */
package io.seqgate.store.transaction;
