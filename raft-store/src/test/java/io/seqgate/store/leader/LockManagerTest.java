package io.seqgate.store.leader;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.node.ManualNode;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.statemachine.CommandResult;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LockManagerTest {
  private static final EntryName ORDERS = new EntryName(EntryName.PUBLIC_SCHEMA_ID, "orders");
  private static final EntryName TICKETS = new EntryName(EntryName.PUBLIC_SCHEMA_ID, "tickets");
  private static final EntryName EVENTS = new EntryName(EntryName.PUBLIC_SCHEMA_ID, "events");

  private final ManualNode node = new ManualNode();
  private final Transaction first = node.newTransaction();
  private final Transaction second = node.newTransaction();
  private final Transaction third = node.newTransaction();

  @Test
  void waitersReceiveLockOneAtATimeInArrivalOrder() {
    node.await(first.lockName(ORDERS));
    var secondLock = second.lockName(ORDERS);
    var thirdLock = third.lockName(ORDERS);
    assertThat(secondLock).isNotDone();

    first.rollback();

    assertThat(secondLock).isCompleted();
    assertThat(thirdLock).isNotDone();
  }

  @Test
  void lockReturnsEntryWithBlockReleased() {
    long id = node.createSequence(ORDERS, 100, true);
    node.await(first.allocateRange(id, 1, 1));

    CatalogEntry entry = node.await(second.lockName(ORDERS)).orElseThrow();

    assertThat(entry.requireSequence().lastValue()).isEqualTo(1);
  }

  @Test
  void lockCompletingCycleOfThreeIsRejectedAsDeadlock() {
    node.await(first.lockName(ORDERS));
    node.await(second.lockName(TICKETS));
    node.await(third.lockName(EVENTS));
    assertThat(first.lockName(TICKETS)).isNotDone();
    assertThat(second.lockName(EVENTS)).isNotDone();

    assertThat(node.awaitRejection(third.lockName(ORDERS))).isEqualTo(Reason.DEADLOCK);
  }

  @Test
  void interruptedWaiterIsRejectedAndNeverReceivesLock() {
    node.await(first.lockName(ORDERS));
    var interruptedLock = second.lockName(ORDERS);

    second.interrupt();
    first.rollback();

    assertThat(node.awaitRejection(interruptedLock)).isEqualTo(Reason.INTERRUPTED);
    assertThat(third.lockName(ORDERS)).isCompleted();
  }

  @Test
  void counterCommitPassesLockOnBeforeItIsApplied() {
    node.await(first.allocateNonce("invoices", Map.of(), true));
    node.await(first.allocateNonce("invoices", Map.of(), false));
    var nextValue = second.allocateNonce("invoices", Map.of(), false);

    var commit = first.commit();

    assertThat(commit).isNotDone();
    assertThat(nextValue).isCompletedWithValue(3L);
  }

  @Test
  void definitionChangeBlocksNextOwnerUntilPeerLeaseExpires() {
    node.receiveFromPeer(1, 1);
    node.await(first.createEntry(ORDERS, Map.of(), SequenceState.of(SequenceOptions.COUNTER)));
    var commit = first.commit();
    var nextLock = second.lockName(ORDERS);

    node.runForMillis(290);
    assertThat(commit).isNotDone();
    assertThat(nextLock).isNotDone();

    node.runForMillis(10);
    assertThat(commit).isCompleted();
    assertThat(nextLock).isCompleted();
  }

  @Test
  void peerRestartReleasesItsLocks() {
    node.receiveFromPeer(1, 1, createLockRequest(1, ORDERS, false));
    var lock = first.lockName(ORDERS);
    assertThat(lock).isNotDone();

    node.receiveFromPeer(2, 1);

    assertThat(lock).isCompleted();
  }

  @Test
  void peerSessionTimeoutReleasesItsLocks() {
    node.receiveFromPeer(1, 1, createLockRequest(1, ORDERS, false));
    var lock = first.lockName(ORDERS);
    node.runForMillis(2000);
    assertThat(lock).isNotDone();

    node.runForMillis(10);

    assertThat(lock).isCompleted();
  }

  @Test
  void lockAfterLosingOtherLocksIsRejected() {
    node.receiveFromPeer(1, 1, createLockRequest(1, ORDERS, false));
    node.runForMillis(2010);

    node.receiveFromPeer(1, 2, createLockRequest(2, TICKETS, true));

    assertThat(node.getSentResponses().getLast())
        .isEqualTo(new Message.Response(2, CommandResult.reject(Reason.LOCKS_LOST)));
  }

  private static Message.RequestEnvelope createLockRequest(
      long requestNumber, EntryName name, boolean holdsOtherLocks) {
    return new Message.RequestEnvelope(
        requestNumber, 1, false, new Request.Lock(name, false, holdsOtherLocks));
  }
}
