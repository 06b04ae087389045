/**
 * The requesting side of the path to the leader, which may be the same node. Requests are numbered
 * and resent until they have a response; the leader executes each at most once. Uses {@code api},
 * {@code spi}, {@code statemachine}, {@code rpc}, {@code lease} and {@code block}.
 */
package io.seqgate.store.forwarding;
