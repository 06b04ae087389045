package io.seqgate.store.leader;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The leader's state for one catalog name: the requests that wait for it, its lock, and its
 * commands in flight. Confined to the node's serial executor.
 */
final class NameRequestQueue {
  final EntryName name;
  final Queue<ActiveRequest> requests = new ArrayDeque<>(2);

  /** The holder of the lock. Only {@link LockManager} writes it. */
  LockManager.@Nullable LockOwner lockOwner;

  /** The number of commands on this name that are proposed but not applied. */
  int unappliedCommandCount;

  /**
   * The number of definition changes that some node may not have applied. Only {@link LockManager}
   * writes it.
   */
  int propagatingChangeCount;

  /**
   * The entry as the unapplied commits will store it, or null if that is unknown. It lets the next
   * lock owner start before they are applied.
   */
  @Nullable CatalogEntry predictedEntry;

  NameRequestQueue(EntryName name) {
    this.name = name;
  }

  /**
   * Returns whether requests may start: the name is not locked, and no change of it is propagating.
   */
  boolean isOpen() {
    return lockOwner == null && propagatingChangeCount == 0;
  }

  boolean isUnused() {
    return isOpen() && unappliedCommandCount == 0 && requests.isEmpty();
  }

  /** Counts a proposed command, with the entry that it will store, or null if that is unknown. */
  void onCommandProposed(@Nullable CatalogEntry predicted) {
    unappliedCommandCount++;
    predictedEntry = predicted;
  }

  /** Records a proposed command that keeps the queue closed until all nodes have applied it. */
  void onPropagatingChangeProposed() {
    propagatingChangeCount++;
    onCommandProposed(null);
  }

  void onCommandApplied(CommandResult result) {
    assert unappliedCommandCount > 0 : "no command on " + name + " is unapplied";
    unappliedCommandCount--;
    if (result instanceof CommandResult.Rejected) {
      predictedEntry = null;
    }
  }
}
