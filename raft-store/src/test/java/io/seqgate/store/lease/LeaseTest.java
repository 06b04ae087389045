package io.seqgate.store.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.spi.ManualClock;
import io.seqgate.store.statemachine.Command;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;

class LeaseTest {
  /** The drift margin of this duration is 20 ms, so a renewal is valid for 300 ms. */
  private static final long DURATION_NANOS = MILLISECONDS.toNanos(320);

  private final ManualClock clock = new ManualClock();
  private final Lease lease = new Lease("n1", 2, DURATION_NANOS, false, clock);

  @Test
  void renewalTakesEffectOnlyWhenApplied() {
    Command.RenewLease renewal = createRenewal(lease);
    assertThat(lease.isValid()).isFalse();

    lease.onRenewalApplied(renewal);

    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void leaseExpiresFromSendTimeMinusDriftMargin() {
    Command.RenewLease renewal = createRenewal(lease);
    clock.advanceMillis(299);
    lease.onRenewalApplied(renewal);
    assertThat(lease.isValid()).isTrue();

    clock.advanceMillis(1);

    assertThat(lease.isValid()).isFalse();
  }

  @Test
  void renewalOfOtherNodeOrBootIsIgnored() {
    createRenewal(lease);

    lease.onRenewalApplied(createRenewal(new Lease("n2", 2, DURATION_NANOS, false, clock)));
    lease.onRenewalApplied(createRenewal(new Lease("n1", 1, DURATION_NANOS, false, clock)));

    assertThat(lease.isValid()).isFalse();
  }

  @Test
  void reorderedRenewalDoesNotShortenLease() {
    Command.RenewLease earlier = createRenewal(lease);
    clock.advanceMillis(200);
    lease.onRenewalApplied(createRenewal(lease));

    lease.onRenewalApplied(earlier);
    clock.advanceMillis(200);

    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void invalidateIgnoresRenewalsCreatedEarlier() {
    lease.onRenewalApplied(createRenewal(lease));
    Command.RenewLease inFlight = createRenewal(lease);

    lease.invalidate();
    lease.onRenewalApplied(inFlight);
    assertThat(lease.isValid()).isFalse();

    lease.onRenewalApplied(createRenewal(lease));
    assertThat(lease.isValid()).isTrue();
  }

  @Test
  void renewalIsDueAfterQuarterOfDuration() {
    createRenewal(lease);
    clock.advanceMillis(79);
    assertThat(lease.isRenewalDue()).isFalse();

    clock.advanceMillis(1);

    assertThat(lease.isRenewalDue()).isTrue();
  }

  @Test
  void leaseStaysValidWhenRenewalsTakeLongerThanConfiguredDuration() {
    Queue<Command.RenewLease> inFlight = new ArrayDeque<>();
    for (int millis = 0; millis < 10_000; millis += 10) {
      if (lease.isRenewalDue()) {
        inFlight.add(createRenewal(lease));
      }
      while (!inFlight.isEmpty()
          && clock.nanoTime() - inFlight.peek().sentAtNanos() >= MILLISECONDS.toNanos(900)) {
        lease.onRenewalApplied(inFlight.remove());
      }
      if (millis >= 4000) {
        assertThat(lease.isValid()).as("valid at %d ms", millis).isTrue();
      }
      clock.advanceMillis(10);
    }
  }

  @Test
  void shorterRenewalNeverExpiresBeforeItsPredecessor() {
    for (int i = 0; i < 8; i++) {
      renewWithLatency(500);
    }
    Command.RenewLease previous = renewWithLatency(1);
    assertThat(previous.leaseNanos()).isEqualTo(MILLISECONDS.toNanos(2000));

    for (int i = 0; i < 200; i++) {
      Command.RenewLease next = renewWithLatency(10);
      assertThat(next.sentAtNanos() - previous.sentAtNanos() + next.leaseNanos())
          .isGreaterThanOrEqualTo(previous.leaseNanos());
      previous = next;
    }
    assertThat(previous.leaseNanos()).isEqualTo(DURATION_NANOS);
  }

  @Test
  void renewalAppliedAfterItsExpiryDoesNotCountAsProgress() {
    renewWithLatency(6000);

    assertThat(lease.getNanosSinceRenewal()).isEqualTo(MILLISECONDS.toNanos(6000));
  }

  private Command.RenewLease renewWithLatency(long latencyMillis) {
    Command.RenewLease renewal = createRenewal(lease);
    clock.advanceMillis(latencyMillis);
    lease.onRenewalApplied(renewal);
    return renewal;
  }

  @Test
  void unlimitedLeaseNeedsOnlyOneRenewal() {
    Lease unlimited = new Lease("n1", 1, DURATION_NANOS, true, clock);
    unlimited.onRenewalApplied(createRenewal(unlimited));

    clock.advanceMillis(3_600_000);

    assertThat(unlimited.isValid()).isTrue();
    assertThat(unlimited.isRenewalDue()).isFalse();
  }

  private static Command.RenewLease createRenewal(Lease lease) {
    return lease.createRenewal(new Command.Acknowledgement(1, List.of()));
  }
}
