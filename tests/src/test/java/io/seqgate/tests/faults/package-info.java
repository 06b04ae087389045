/**
 * Runs real nodes under a mixed workload while injecting process, network, clock and disk faults.
 * {@link io.seqgate.tests.faults.Soak} performs one run in private Linux namespaces, and the
 * checkers in {@code history} verify the results.
 */
package io.seqgate.tests.faults;
