/**
 * {@code seqgate status}: the nodes and the sequences with the highest usage, as tables or JSON.
 * May use {@code remote}, {@code script} and {@code terminal}.
 */
package io.seqgate.gateway.status;
