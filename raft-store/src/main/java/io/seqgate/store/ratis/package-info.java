/**
 * Implements the replicated log of the SPI on Apache Ratis: its settings, its state machine,
 * checkpoints and snapshots. Uses the storage, the transport and the workarounds for Ratis.
 */
package io.seqgate.store.ratis;
