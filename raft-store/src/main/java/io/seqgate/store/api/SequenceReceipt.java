package io.seqgate.store.api;

/** A receipt of the current incarnation of the sequence {@code sequenceId}. */
public record SequenceReceipt(long sequenceId, Receipt receipt) implements SnapshotRecord {}
