package io.seqgate.store.lease;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.seqgate.store.spi.Clock;
import io.seqgate.store.statemachine.Command.EndLease;
import io.seqgate.store.statemachine.Command.RenewLease;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;

/**
 * Tracks the other nodes' leases on the leader. It determines when a change has propagated, which
 * means that every other node has applied it or has no valid lease, and when a node has not renewed
 * for so long that its locks and blocks must be released. Confined to the node's serial executor.
 */
public final class PeerLeases {
  /**
   * An expired lease only pauses its node, but ending the lease releases the node's locks and turns
   * its blocks into gaps. So the timeout for that is longer.
   */
  private static final long MIN_SESSION_TIMEOUT_NANOS = SECONDS.toNanos(2);

  private static final int LEASES_PER_SESSION_TIMEOUT = 4;

  private final String localNode;
  private final Clock clock;
  private final Map<String, Peer> peers = new TreeMap<>();
  private final Queue<PropagationBarrier> barriers = new ArrayDeque<>();

  private static final class Peer {
    RenewLease renewal;
    long renewedAtNanos;
    long appliedIndex;
    boolean ended;

    Peer(RenewLease renewal) {
      this.renewal = renewal;
    }

    long getExpiryNanos() {
      return renewedAtNanos + renewal.leaseNanos();
    }
  }

  private record PropagationBarrier(
      long index, List<Participant> participants, Runnable callback) {}

  /**
   * A peer that a barrier waits for, with its lease's expiry time when the barrier was created.
   * Later renewals do not extend the wait: they follow the change in the log, so the peer applies
   * the change before any of them takes effect.
   */
  private record Participant(Peer peer, long leaseExpiryNanos) {}

  public PeerLeases(String localNode, Clock clock) {
    this.localNode = localNode;
    this.clock = clock;
  }

  /**
   * Returns the time at which the last of the known leases expires, or the current time if there
   * are none.
   */
  public long getLatestExpiryNanos() {
    long nowNanos = clock.nanoTime();
    return nowNanos
        + peers.values().stream()
            .mapToLong(peer -> peer.getExpiryNanos() - nowNanos)
            .max()
            .orElse(0);
  }

  /** Records an applied {@code renewal} that its node sent no later than {@code atNanos}. */
  public void onRenewalApplied(RenewLease renewal, long atNanos) {
    if (renewal.node().equals(localNode)) {
      return;
    }
    Peer peer = peers.computeIfAbsent(renewal.node(), _ -> new Peer(renewal));
    if (!peer.renewal.isNewerThan(renewal)) {
      peer.renewal = renewal;
      peer.ended = false;
    }
    peer.renewedAtNanos = atNanos;
  }

  public void removePeer(String node) {
    peers.remove(node);
  }

  public void updateAppliedIndex(String node, long index) {
    Peer peer = peers.get(node);
    if (peer != null && index > peer.appliedIndex) {
      peer.appliedIndex = index;
      completeBarriers();
    }
  }

  /**
   * Runs {@code callback} once every peer has applied the log up to {@code index} or has no valid
   * lease. Callbacks run in registration order.
   */
  public void runAfterPropagation(long index, Runnable callback) {
    List<Participant> participants =
        peers.values().stream().map(peer -> new Participant(peer, peer.getExpiryNanos())).toList();
    barriers.add(new PropagationBarrier(index, participants, callback));
    completeBarriers();
  }

  public boolean isPropagating() {
    return !barriers.isEmpty();
  }

  /**
   * Completes the barriers whose leases have expired, and returns a command to end the lease of
   * each peer that has timed out.
   */
  public List<EndLease> checkTimeouts() {
    completeBarriers();
    List<EndLease> endLeaseCommands = new ArrayList<>(0);
    for (Peer peer : peers.values()) {
      RenewLease lastRenewal = peer.renewal;
      long timeoutNanos =
          Math.max(
              MIN_SESSION_TIMEOUT_NANOS, LEASES_PER_SESSION_TIMEOUT * lastRenewal.leaseNanos());
      if (!peer.ended && clock.nanoTime() - peer.renewedAtNanos > timeoutNanos) {
        peer.ended = true;
        endLeaseCommands.add(
            new EndLease(
                lastRenewal.node(), lastRenewal.bootNumber(), lastRenewal.renewalNumber()));
      }
    }
    return endLeaseCommands;
  }

  private void completeBarriers() {
    while (!barriers.isEmpty() && isPropagated(barriers.element())) {
      barriers.remove().callback().run();
    }
  }

  private boolean isPropagated(PropagationBarrier barrier) {
    long nowNanos = clock.nanoTime();
    return barrier.participants().stream()
        .allMatch(participant ->
            participant.peer().appliedIndex >= barrier.index()
                || nowNanos - participant.leaseExpiryNanos() >= 0);
  }
}
