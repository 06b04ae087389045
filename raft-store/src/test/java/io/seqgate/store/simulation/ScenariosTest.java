package io.seqgate.store.simulation;

import static io.seqgate.store.simulation.EventScheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.Transaction;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Specific interleavings that are known to be hazardous, each scripted on the simulation. */
class ScenariosTest {
  private final EventScheduler scheduler = new EventScheduler(1);

  @Test
  void opposingTransfersChangeLeaderOnce() {
    FakeRaft raft = new FakeRaft(scheduler, 3);
    scheduler.runFor(2 * SECOND);
    List<CompletableFuture<Void>> transfers =
        raft.hosts.stream()
            .flatMap(from -> raft.hosts.stream().map(to -> from.node.transferLeadership(to.name)))
            .toList();
    long termBefore = raft.log.getLast().term();

    scheduler.runUntil(
        "all transfers complete", SECOND, () -> transfers.stream().allMatch(Future::isDone));

    assertThat(raft.log.getLast().term()).isEqualTo(termBefore + 1);
  }

  @Test
  void inheritedChangeReturnsOnlyAfterPropagation() {
    FakeRaft raft = new FakeRaft(scheduler, 5);
    scheduler.runFor(2 * SECOND);
    List<SimulatedHost> followers =
        raft.hosts.stream().filter(host -> host != raft.leader).toList();
    SimulatedHost isolated = followers.get(0);
    Store origin = followers.get(1).node.getStore();
    EntryName name = new EntryName(EntryName.SCHEMAS_PARENT_ID, "billing");
    Transaction transaction = origin.newTransaction();
    scheduler.await(transaction.createEntry(name, Map.of(), null));

    isolated.canReceive = false;
    CompletableFuture<Void> commit = transaction.commit();
    scheduler.runUntil("the change is applied", SECOND, () -> origin.findEntry(name) != null);
    raft.tryElect(followers.get(2));
    scheduler.await(commit);

    assertThat(isolated.node.getStore().findEntry(name)).isNull();
    assertThat(isolated.node.getStatus().serving()).isFalse();
  }

  /** A stalled follower, such as a learner, may keep sending renewals while it applies nothing. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void definitionChangeCompletesDespiteStalledFollower(boolean sendsRenewals) {
    FakeRaft raft = new FakeRaft(scheduler, 3);
    scheduler.runFor(2 * SECOND);
    SimulatedHost isolated =
        raft.hosts.stream().filter(host -> host != raft.leader).findFirst().orElseThrow();
    Transaction transaction = raft.leader.node.getStore().newTransaction();
    createUncommittedSequence(transaction, "a");

    isolated.canReceive = false;
    isolated.canSend = sendsRenewals;
    CompletableFuture<Void> commit = transaction.commit();
    scheduler.runUntil("the change returns", SECOND / 2, commit::isDone);

    assertThat(commit).isCompleted();
    assertThat(isolated.node.getStatus().serving()).isFalse();
  }

  @Test
  void lockWaitOnSingleNodeNeverTimesOut() {
    Store store = new FakeRaft(scheduler, 1).hosts.getFirst().node.getStore();
    Transaction holder = store.newTransaction();
    scheduler.await(holder.allocateNonce("a", Map.of(), false));
    CompletableFuture<Long> waiting = store.newTransaction().allocateNonce("a", Map.of(), true);

    scheduler.runFor(300 * SECOND);
    scheduler.await(holder.commit());

    scheduler.await(waiting);
    assertThat(waiting).isCompletedWithValue(2L);
  }

  @Test
  void allocationFromPrivateCopyWithReassignedIdIsRejected() {
    FakeRaft raft = new FakeRaft(scheduler, 3);
    Store store = raft.hosts.getFirst().node.getStore();
    Transaction stale = store.newTransaction();
    long lostId = createUncommittedSequence(stale, "a");
    raft.tryElect(raft.hosts.get(1));
    scheduler.runFor(SECOND);
    Transaction other = store.newTransaction();
    assertThat(createUncommittedSequence(other, "b")).isEqualTo(lostId);
    scheduler.await(other.commit());

    assertThatThrownBy(stale.allocateRange(lostId, 1, 1)::join).hasMessageContaining("LOCKS_LOST");
  }

  @Test
  void nextLockOwnerFindsReceiptsOfPreviousOwner() {
    Store store = new FakeRaft(scheduler, 1).hosts.getFirst().node.getStore();
    Transaction first = store.newTransaction();
    Transaction second = store.newTransaction();
    long id = createUncommittedSequence(first, "a");
    scheduler.await(first.commit());
    CatalogEntry entry = scheduler.await(first.lockName(store.getEntry(id).name())).orElseThrow();
    first.rewriteSequence(id, entry.requireSequence());
    Range keyed = scheduler.await(first.allocateRangeWithKey(id, 1, "k"));
    CompletableFuture<Range> retry =
        second.lockName(entry.name()).thenCompose(_ -> second.allocateRangeWithKey(id, 1, "k"));

    scheduler.await(first.commit());

    assertThat(scheduler.await(retry)).isEqualTo(keyed);
  }

  private long createUncommittedSequence(Transaction transaction, String text) {
    EntryName name = new EntryName(EntryName.PUBLIC_SCHEMA_ID, text);
    return scheduler
        .await(transaction.createEntry(name, Map.of(), SequenceState.of(SequenceOptions.COUNTER)))
        .orElseThrow()
        .id();
  }
}
