/**
 * Leases, which bound how long a node may serve from its local state. The order of values and the
 * visibility of changes depend on them; uniqueness depends only on the log. Uses {@code spi} and
 * {@code statemachine}.
 */
package io.seqgate.store.lease;
