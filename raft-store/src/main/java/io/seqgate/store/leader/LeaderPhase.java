package io.seqgate.store.leader;

/**
 * The phases of a leader's term, in their order. A term can end in any phase, when another leader's
 * first entry is applied.
 *
 * <p>A leader starts commits and unlocks in every phase that accepts messages. It starts
 * allocations, locks and reads only in {@link #SERVING}.
 */
enum LeaderPhase {
  /**
   * The term's first entry is not applied yet, so the state left by the previous leader is unknown.
   */
  STARTING,

  /**
   * An inherited result belongs to a definition change that some node may not have applied. The
   * leader withholds all responses until each node has applied it or has no valid lease.
   */
  PROPAGATING_INHERITED_CHANGE,

  /** The previous leader may still issue values from its blocks until its lease expires. */
  AWAITING_LEASE_EXPIRY,

  /** Normal operation. Requests start while the lease of the leader's own node is valid. */
  SERVING,

  /** A leadership transfer has begun: the blocks are being released and transactions may commit. */
  DRAINING,

  /**
   * The resignation is proposed. Any later entry of this term revokes it, so nothing is proposed.
   */
  RESIGNED;

  /** Returns whether the leader processes messages and timeouts, which can propose commands. */
  boolean isActive() {
    return this != STARTING && this != RESIGNED;
  }

  boolean canTransitionTo(LeaderPhase next) {
    return switch (this) {
      case STARTING -> next == PROPAGATING_INHERITED_CHANGE || next == AWAITING_LEASE_EXPIRY;
      case PROPAGATING_INHERITED_CHANGE -> next == AWAITING_LEASE_EXPIRY;
      case AWAITING_LEASE_EXPIRY, RESIGNED -> next == SERVING;
      case SERVING -> next == DRAINING;
      case DRAINING -> next == RESIGNED;
    };
  }
}
