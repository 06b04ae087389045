package io.seqgate.store.leader;

import static io.seqgate.store.rpc.Message.RequestEnvelope.NO_TRANSACTION;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.node.ManualNode;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LeaderTest {
  private final ManualNode node = new ManualNode();
  private final long sequenceId =
      node.createSequence(new EntryName(EntryName.PUBLIC_SCHEMA_ID, "orders"), 100, true);
  private final Transaction client = node.newTransaction();

  @Test
  void resentRequestReturnsCachedResult() {
    node.receiveFromPeer(1, 1, createAllocateRequest(1));
    node.receiveFromPeer(1, 1, createAllocateRequest(1));

    assertThat(node.getSentResponses())
        .extracting(response -> ((CommandResult.Allocated) response.result()).range())
        .containsExactly(new Range(1, 1, 1), new Range(1, 1, 1));
    assertThat(allocateValue()).isEqualTo(2);
  }

  @Test
  void acknowledgedRequestArrivingLateIsIgnored() {
    node.receiveFromPeer(1, 2);

    node.receiveFromPeer(1, 1, createAllocateRequest(1));

    assertThat(allocateValue()).isEqualTo(1);
  }

  @Test
  void requestOfEarlierBootIsIgnored() {
    node.receiveFromPeer(2, 1);

    node.receiveFromPeer(1, 1, createAllocateRequest(1));

    assertThat(allocateValue()).isEqualTo(1);
  }

  @Test
  void unacknowledgedBlockResultIsLoggedBeforeRelease() {
    allocateValue();
    node.receiveFromPeer(1, 1, createAllocateRequest(1));
    node.getProposedCommands().clear();

    node.await(client.allocateRangeWithKey(sequenceId, 1, "key"));

    assertThat(node.getProposedCommands())
        .hasExactlyElementsOfTypes(
            Command.RecordAllocation.class, Command.ReleaseBlock.class, Command.Allocate.class)
        .startsWith(new Command.RecordAllocation(new Range(2, 1, 1)));
  }

  @Test
  void leadershipTransferReleasesBlocksAndThenResigns() {
    allocateValue();
    node.getProposedCommands().clear();

    var _ = node.getNode().transferLeadership("n2");
    var allocation = client.allocateRange(sequenceId, 1, 1);
    node.commitAll();

    assertThat(node.getProposedCommands())
        .hasExactlyElementsOfTypes(Command.ReleaseBlock.class, Command.Resign.class);
    assertThat(allocation).isNotDone();
  }

  @Test
  void failedTransferResumesServingOnlyAfterNoOpIsApplied() {
    allocateValue();
    var transfer = node.getNode().transferLeadership("n2");
    var allocation = client.allocateRange(sequenceId, 1, 1);
    node.commitAll();

    node.getRaftTransfer().completeExceptionally(new IllegalStateException("n2 is down"));

    assertThat(node.getProposedCommands().getLast()).isEqualTo(new Command.NoOp());
    assertThat(transfer).isNotDone();
    assertThat(node.awaitRejection(transfer)).isEqualTo(Reason.UNAVAILABLE);
    assertThat(node.await(allocation).first()).isEqualTo(2);
  }

  @Test
  void formatVersionIsRaisedOnlyWhenEveryMemberSupportsIt() {
    node.runForMillis(3000);
    assertThat(node.getNode().getClusterFormatVersion()).isEqualTo(FormatVersion.INITIAL);

    node.setCommonFormatVersion(FormatVersion.LATEST);
    node.runForMillis(1000);

    assertThat(node.getNode().getClusterFormatVersion()).isEqualTo(FormatVersion.LATEST);
  }

  @Test
  void formatVersionPollingStopsAtLatestVersion() {
    node.setCommonFormatVersion(FormatVersion.LATEST);

    node.runForMillis(5000);

    assertThat(node.getFormatVersionQueryCount()).isEqualTo(1);
  }

  @Test
  void backlogOfLargeCommandsFillsBoundedEntriesAndDoesNotDelayRenewal() {
    Map<String, String> attributes = Map.of("acl", "x".repeat(60_000));
    List<CompletableFuture<Long>> allocations =
        Stream.generate(() -> node.newTransaction().allocateNonce("invoices", attributes, true))
            .limit(300)
            .toList();

    // The backlog takes about 17 entries, and the lease lasts for 3 of them.
    while (!allocations.getLast().isDone()) {
      node.pauseForMillis(80);
      node.getNode().tick();
      node.commitNext();
      assertThat(node.getNode().getStatus().serving()).isTrue();
    }

    assertThat(allocations.getLast()).isCompletedWithValue(300L);
    assertThat(node.getEntrySizes()).allMatch(size -> size < 2 * Command.MAX_BATCH_BYTES);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void newCounterIsRejectedWhenIdsAreExhausted(boolean autocommit) {
    node.await(
        node.getNode().getStore().restoreEntries(List.of(), List.of(), CatalogEntry.MAX_ID + 1));

    assertThat(node.awaitRejection(client.allocateNonce("new", Map.of(), autocommit)))
        .isEqualTo(Reason.IDS_EXHAUSTED);
  }

  @Test
  void onlyRemovedNodeIsForgottenAfterItsLeaseEnds() {
    node.setCommonFormatVersion(FormatVersion.LATEST);
    node.receiveFromPeer(1, 1, createAllocateRequest(1));
    node.runForMillis(4000);
    assertThat(node.getProposedCommands()).doesNotContain(new Command.ForgetNode("n2"));

    node.markRemoved("n2");
    node.runForMillis(4000);

    assertThat(node.getProposedCommands()).containsOnlyOnce(new Command.ForgetNode("n2"));
  }

  @Test
  void lockWaitersFinishInOrderWithOneCommandEach() {
    node.await(client.allocateNonce("invoices", Map.of(), false));
    List<CompletableFuture<Long>> values = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      Transaction waiter = node.newTransaction();
      values.add(
          waiter
              .allocateNonce("invoices", Map.of(), false)
              .thenCompose(value -> waiter.commit().thenApply(_ -> value)));
    }
    node.commitAll();
    node.getProposedCommands().clear();

    node.await(client.commit());
    node.runForMillis(100);

    assertThat(values.stream().map(CompletableFuture::resultNow))
        .isEqualTo(LongStream.rangeClosed(2, 5001).boxed().toList());
    assertThat(node.getProposedCommands()).hasSizeBetween(5001, 5020);
  }

  @Test
  void largeCommitsAreAtomicAndDoNotDelayOtherRequests() {
    node.setCommonFormatVersion(FormatVersion.LATEST);
    node.runForMillis(1100);
    CatalogView store = node.getNode().getStore();
    Transaction first = createSchemasInTransaction("a", 2000);
    Transaction second = createSchemasInTransaction("b", 600);
    var firstCommit = first.commit();
    var secondCommit = second.commit();

    var allocation = client.allocateRangeWithKey(sequenceId, 1, "key");
    node.commitNext();
    node.commitNext();

    assertThat(allocation).isCompleted();
    assertThat(firstCommit).isNotDone();
    while (!secondCommit.isDone()) {
      assertThat(store.listChildren(EntryName.SCHEMAS_PARENT_ID, "a").count())
          .isEqualTo(firstCommit.isDone() ? 2000 : 0);
      assertThat(store.listChildren(EntryName.SCHEMAS_PARENT_ID, "b")).isEmpty();
      node.getNode().tick();
      node.commitNext();
    }
    assertThat(secondCommit).isCompleted();
    assertThat(store.listChildren(EntryName.SCHEMAS_PARENT_ID, "b")).hasSize(600);
  }

  private Transaction createSchemasInTransaction(String prefix, int count) {
    Transaction transaction = node.newTransaction();
    for (int i = 0; i < count; i++) {
      node.await(
          transaction.createEntry(
              new EntryName(EntryName.SCHEMAS_PARENT_ID, prefix + i), Map.of(), null));
    }
    return transaction;
  }

  private long allocateValue() {
    return node.await(client.allocateRange(sequenceId, 1, 1)).first();
  }

  private Message.RequestEnvelope createAllocateRequest(long requestNumber) {
    return new Message.RequestEnvelope(
        requestNumber,
        NO_TRANSACTION,
        false,
        new Request.Allocate(new Command.Allocate(sequenceId, 1, 1, null, null)));
  }
}
