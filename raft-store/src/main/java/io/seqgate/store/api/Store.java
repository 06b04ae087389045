package io.seqgate.store.api;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * One node's interface to the replicated store. Thread-safe; no method blocks.
 *
 * <p>Futures fail with a {@link RequestRejectedException}. They complete on whichever thread is
 * running the node's serial executor, such as an event loop or Ratis's apply thread, so dependent
 * work must run on the caller's own executor. A future that is already complete when it is returned
 * needs no thread switch.
 *
 * <p>After {@link #ensureReady} completes, reads include every definition change (name, options,
 * attributes) that had completed through any node. For positions, receipts and gaps, the same holds
 * after {@link #syncWithLeader}.
 */
public interface Store extends CatalogView {
  /** Call before each statement. Completes immediately while this node's lease is valid. */
  CompletableFuture<Void> ensureReady();

  /** Completes once this node has applied every entry that was committed before the call. */
  CompletableFuture<Void> syncWithLeader();

  /** Returns a number that changes whenever a definition changes, for invalidating name caches. */
  long getDefinitionsVersion();

  /**
   * Returns the same entries, with each ordered sequence positioned at its last issued value rather
   * than its last reserved value. Each call is one round trip to the leader, so pass up to a few
   * thousand entries at a time.
   */
  CompletableFuture<List<CatalogEntry>> fetchLastIssued(List<CatalogEntry> sequences);

  /**
   * Creates a handle for allocations and changes. A connection reuses one for its whole lifetime.
   */
  Transaction newTransaction();

  /** Opens a view that later commits do not change, for a backup. */
  Snapshot openSnapshot();

  /**
   * Writes a batch of a backup's entries, with their original ids, and gaps into a new store. Pass
   * up to a few thousand at a time; the lists are copied. An entry replaces any entry with the same
   * id or name. No id below {@code nextId} is assigned afterwards.
   */
  CompletableFuture<Void> restoreEntries(List<CatalogEntry> entries, List<Gap> gaps, long nextId);

  /**
   * Writes a batch of a backup's receipts into a new store, after their sequences. Each joins its
   * sequence's current incarnation, and is kept for a full retention period from this call. The
   * batch is rejected as a conflict if a sequence does not exist or a key is repeated.
   */
  CompletableFuture<Void> restoreReceipts(List<SequenceReceipt> receipts);

  /** See {@link #openSnapshot}. Close it promptly: disk space is not reclaimed while it is open. */
  interface Snapshot extends CatalogView, AutoCloseable {
    /**
     * Returns everything that a backup contains, in this order: gaps, roles, settings, schemas,
     * sequences, receipts, and the end record.
     */
    Stream<SnapshotRecord> listRecords();

    @Override
    void close();
  }
}
