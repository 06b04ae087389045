/**
 * A deterministic simulation: real nodes on a fake log, network and clock, on one thread and driven
 * by one seed. It reaches interleavings that real processes rarely do, such as an instantaneous
 * election.
 */
package io.seqgate.store.simulation;
