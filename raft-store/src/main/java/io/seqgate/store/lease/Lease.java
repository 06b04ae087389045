package io.seqgate.store.lease;

import io.seqgate.store.spi.Clock;
import io.seqgate.store.statemachine.Command.Acknowledgement;
import io.seqgate.store.statemachine.Command.RenewLease;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * This node's lease: the period in which it may serve from its local state. Renewals are log
 * commands. A valid lease implies that the node has applied every change committed more than one
 * lease duration ago:
 *
 * <ol>
 *   <li>The node sends a renewal at time t.
 *   <li>Every change committed before t precedes the renewal in the log.
 *   <li>The renewal takes effect only when this node applies it, and thus after those changes.
 *   <li>The lease then expires before t plus the lease duration.
 * </ol>
 *
 * <p>The duration is at least the configured one, and grows with the time that renewals take. Each
 * renewal carries its duration, so nodes need not agree on it.
 *
 * <p>{@link #isValid} and the getters of final fields are thread-safe. The rest is confined to the
 * node's serial executor.
 */
public final class Lease {
  /** The limit of both the configured and the derived duration. */
  public static final Duration MAX_DURATION = Duration.ofSeconds(5);

  private static final int RENEWALS_PER_LEASE = 4;

  /**
   * A renewal can take twice its lowest latency, if it waits for the entry in flight. The lease
   * must also cover the interval until the next renewal, and the drift margin.
   */
  private static final int LATENCIES_PER_LEASE = 4;

  private static final int LATENCY_SAMPLE_COUNT = 8;

  /**
   * The lease expires early by its duration divided by this, in case this node's clock runs slow.
   */
  private static final int CLOCK_DRIFT_DIVISOR = 16;

  private final String node;
  private final long bootNumber;
  private final long minDurationNanos;
  private final LatencyWindow renewalLatency = new LatencyWindow(LATENCY_SAMPLE_COUNT);
  private final boolean unlimited;
  private final Clock clock;

  private volatile boolean acquired;
  private volatile long expiresAtNanos;
  private @Nullable String clientAddress;
  private long lastRenewalNumber;
  private long durationNanos;
  private long lastRequestedExpiryNanos;

  /** An applied renewal with a lower number is stale: it was superseded or invalidated. */
  private long minValidRenewalNumber;

  private long lastRenewalSentNanos;
  private long lastRenewalAppliedNanos;
  private boolean renewalRequested;

  /**
   * Creates a lease that is not valid until its first renewal is applied.
   *
   * @param unlimited true if the node has no peer that could become leader, so that the lease never
   *     expires
   */
  public Lease(
      String node, long bootNumber, long minDurationNanos, boolean unlimited, Clock clock) {
    this.node = node;
    this.bootNumber = bootNumber;
    this.minDurationNanos = minDurationNanos;
    this.durationNanos = minDurationNanos;
    this.unlimited = unlimited;
    this.clock = clock;
    lastRenewalAppliedNanos = clock.nanoTime();
    lastRenewalSentNanos = lastRenewalAppliedNanos;
    expiresAtNanos = lastRenewalAppliedNanos;
    lastRequestedExpiryNanos = lastRenewalAppliedNanos;
  }

  public String getNode() {
    return node;
  }

  public long getBootNumber() {
    return bootNumber;
  }

  public long getDurationNanos() {
    return durationNanos;
  }

  public boolean isUnlimited() {
    return unlimited;
  }

  public boolean isValid() {
    return acquired && (unlimited || clock.nanoTime() - expiresAtNanos < 0);
  }

  /**
   * Returns the time since a renewal of this node was last applied before its expiry, which proved
   * that the log makes progress.
   */
  public long getNanosSinceRenewal() {
    return clock.nanoTime() - lastRenewalAppliedNanos;
  }

  public void setClientAddress(String address) {
    clientAddress = address;
    requestRenewal();
  }

  /** Makes a renewal due immediately. */
  public void requestRenewal() {
    renewalRequested = true;
  }

  public boolean isRenewalDue() {
    return renewalRequested
        || ((!unlimited || !acquired)
            && clock.nanoTime() - lastRenewalSentNanos >= durationNanos / RENEWALS_PER_LEASE);
  }

  public RenewLease createRenewal(Acknowledgement acknowledgement) {
    renewalRequested = false;
    lastRenewalSentNanos = clock.nanoTime();
    // The leader keeps only the latest renewal, while this node may still rely on an earlier one.
    // So
    // when the duration shrinks, a renewal must not expire before its predecessor.
    long requestedNanos = Math.max(durationNanos, lastRequestedExpiryNanos - lastRenewalSentNanos);
    lastRequestedExpiryNanos = lastRenewalSentNanos + requestedNanos;
    return new RenewLease(
        node,
        bootNumber,
        ++lastRenewalNumber,
        lastRenewalSentNanos,
        requestedNanos,
        clientAddress,
        acknowledgement);
  }

  /** Extends the lease if {@code renewal} is this node's own, from this boot, and not stale. */
  public void onRenewalApplied(RenewLease renewal) {
    if (!renewal.node().equals(node) || renewal.bootNumber() != bootNumber) {
      return;
    }
    assert renewal.renewalNumber() <= lastRenewalNumber
        : "renewal " + renewal.renewalNumber() + " was never created";
    long nowNanos = clock.nanoTime();
    // Measured from the send time. The leader measures from when it applied the renewal, which is
    // later, so this node stops serving before the leader assumes that it has.
    long newExpiryNanos =
        renewal.sentAtNanos() + renewal.leaseNanos() - renewal.leaseNanos() / CLOCK_DRIFT_DIVISOR;
    if (unlimited || nowNanos - newExpiryNanos < 0) {
      lastRenewalAppliedNanos = nowNanos;
    }
    if (!unlimited) {
      renewalLatency.addSample(nowNanos - renewal.sentAtNanos());
      long derivedNanos = LATENCIES_PER_LEASE * renewalLatency.getMinNanos();
      durationNanos = Math.max(minDurationNanos, Math.min(derivedNanos, MAX_DURATION.toNanos()));
    }
    if (renewal.renewalNumber() >= minValidRenewalNumber) {
      minValidRenewalNumber = renewal.renewalNumber();
      expiresAtNanos = newExpiryNanos;
      acquired = true;
    }
  }

  /** Invalidates the lease until a renewal that is created after this call is applied. */
  public void invalidate() {
    acquired = false;
    minValidRenewalNumber = lastRenewalNumber + 1;
    requestRenewal();
  }
}
