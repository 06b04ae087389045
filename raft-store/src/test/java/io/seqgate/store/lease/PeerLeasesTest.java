package io.seqgate.store.lease;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.spi.ManualClock;
import io.seqgate.store.statemachine.Command;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PeerLeasesTest {
  private static final long DURATION_NANOS = MILLISECONDS.toNanos(300);

  private final ManualClock clock = new ManualClock();
  private final PeerLeases peerLeases = new PeerLeases("n1", clock);
  private final List<Long> propagatedIndexes = new ArrayList<>();

  @Test
  void propagationWaitsUntilEveryPeerHasAppliedIndex() {
    applyRenewal("n2", 1);
    applyRenewal("n3", 1);
    addBarrier(7);

    peerLeases.updateAppliedIndex("n2", 7);
    peerLeases.updateAppliedIndex("n3", 6);
    assertThat(propagatedIndexes).isEmpty();

    peerLeases.updateAppliedIndex("n3", 7);
    assertThat(propagatedIndexes).containsExactly(7L);
  }

  @Test
  void propagationDoesNotWaitForLocalNode() {
    applyRenewal("n1", 1);

    addBarrier(7);

    assertThat(propagatedIndexes).containsExactly(7L);
  }

  @Test
  void propagationCompletesAtOriginalExpiryDespiteLaterRenewal() {
    applyRenewal("n2", 1);
    addBarrier(7);
    clock.advanceMillis(299);
    applyRenewal("n2", 2);
    peerLeases.checkTimeouts();
    assertThat(propagatedIndexes).isEmpty();

    clock.advanceMillis(1);
    peerLeases.checkTimeouts();

    assertThat(propagatedIndexes).containsExactly(7L);
  }

  @Test
  void latestExpiryCoversEveryPeer() {
    applyRenewal("n3", 1);
    clock.advanceMillis(50);
    applyRenewal("n2", 1);

    assertThat(peerLeases.getLatestExpiryNanos() - clock.nanoTime()).isEqualTo(DURATION_NANOS);
  }

  @Test
  void checkTimeoutsEndsUnrenewedLeaseOnce() {
    applyRenewal("n2", 5);
    clock.advanceMillis(2000);
    assertThat(peerLeases.checkTimeouts()).isEmpty();

    clock.advanceMillis(1);

    assertThat(peerLeases.checkTimeouts()).containsExactly(new Command.EndLease("n2", 1, 5));
    assertThat(peerLeases.checkTimeouts()).isEmpty();
  }

  private void addBarrier(long index) {
    peerLeases.runAfterPropagation(index, () -> propagatedIndexes.add(index));
  }

  private void applyRenewal(String node, long renewalNumber) {
    var acknowledgement = new Command.Acknowledgement(1, List.of());
    peerLeases.onRenewalApplied(
        new Command.RenewLease(node, 1, renewalNumber, 0, DURATION_NANOS, null, acknowledgement),
        clock.nanoTime());
  }
}
