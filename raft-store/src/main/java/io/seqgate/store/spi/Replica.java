package io.seqgate.store.spi;

import java.nio.ByteBuffer;

/**
 * The callbacks through which the replicated log drives a node. If {@link #applyEntry} throws, the
 * caller must halt the process.
 */
public interface Replica {
  /**
   * Applies a committed entry from {@link ReplicatedLog#appendEntry}. The apply thread calls it
   * once per index, in log order.
   */
  void applyEntry(long term, long index, ByteBuffer entry);

  /**
   * Returns whether a checkpoint may be written after the last applied entry. For the apply thread.
   */
  boolean canCheckpoint();

  /**
   * Writes the replicated state that is held in memory to the key-value store. The apply thread
   * calls it immediately before it seals the buffered writes for a checkpoint.
   */
  void prepareCheckpoint();

  /**
   * Reports that a snapshot up to {@code index} has replaced the key-value store's contents. It is
   * never called concurrently with {@link #applyEntry}.
   */
  void onSnapshotInstalled(long index);

  /**
   * Reports that this node is the leader of {@code term} and has applied all entries of earlier
   * terms.
   *
   * @param lastLeaderContactNanos a {@link System#nanoTime} by which every entry of another leader
   *     had reached this node. The inherited leases are measured from it: a late value only delays
   *     serving, but an early one can break the order of values.
   */
  void onElected(long term, long lastLeaderContactNanos);

  /**
   * Delivers a message that another member passed to {@link ReplicatedLog#sendMessage}.
   * Thread-safe.
   */
  void receiveMessage(byte[] message);

  /** Returns the cluster's format version as of the last applied entry or snapshot. Thread-safe. */
  int getClusterFormatVersion();
}
