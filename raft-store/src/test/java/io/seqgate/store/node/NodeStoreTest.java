package io.seqgate.store.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.block.BlockManager;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Tests a single node through its public API, on real threads. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NodeStoreTest {
  private final MemoryStore memoryStore = MemoryStore.open();
  private final Store store = memoryStore.getStore();
  private final Transaction first = store.newTransaction();
  private final Transaction second = store.newTransaction();

  @AfterEach
  void closeStore() {
    memoryStore.close();
  }

  @Test
  void allocateReservesBlockForSingleValueButNotForIdleRange() {
    long orders = createSequence("orders", Long.MAX_VALUE, SequenceOptions.DEFAULT_BLOCK_SIZE);
    long batches = createSequence("batches", Long.MAX_VALUE, SequenceOptions.DEFAULT_BLOCK_SIZE);

    assertThat(allocateValue(first, orders)).isEqualTo(1);
    assertThat(first.allocateRange(batches, 50, 50).join()).isEqualTo(new Range(1, 1, 50));

    assertThat(getLastReserved(orders)).isEqualTo(1000);
    assertThat(getLastReserved(batches)).isEqualTo(50);
    assertThat(
            store
                .fetchLastIssued(List.of(store.getEntry(orders)))
                .join()
                .get(0)
                .requireSequence()
                .lastValue())
        .isEqualTo(1);
  }

  @Test
  void evictionClosesLeastRecentlyUsedBlock() throws InterruptedException {
    long busy = createSequence("busy", Long.MAX_VALUE, 10);
    long[] idle =
        LongStream.range(0, BlockManager.MAX_ALLOCATORS)
            .map(i -> createUncommittedSequence("s" + i, Long.MAX_VALUE, 10))
            .toArray();
    first.commit().join();
    allocateValue(first, busy);
    allocateValue(first, idle[0]);
    // Take just enough values to trigger the prefetch, so that no allocation reaches the leader.
    long last = first.allocateRange(busy, 6, 6).join().getLast();
    store.fetchLastIssued(List.of(store.getEntry(busy))).join();

    LongStream.of(idle).skip(1).forEach(id -> allocateValue(first, id));
    while (getLastReserved(idle[0]) > 1 && getLastReserved(busy) > last) {
      Thread.sleep(1);
    }

    assertThat(getLastReserved(busy)).isGreaterThan(last);
  }

  @Test
  void allocateRangePastBoundConsumesNoValue() {
    long tickets = createSequence("tickets", 100, SequenceOptions.DEFAULT_BLOCK_SIZE);
    first.allocateRange(tickets, 98, 98).join();

    assertThat(awaitRejection(first.allocateRange(tickets, 5, 5)).getDetailValue()).isEqualTo(2);
    assertThat(allocateValue(first, tickets)).isEqualTo(99);
  }

  @Test
  void concurrentKeyedAndCachedAllocationsSkipNoValue() {
    long orders = createSequence("orders", Long.MAX_VALUE, 50);

    List<CompletableFuture<long[]>> threads =
        IntStream.range(0, 4)
            .mapToObj(thread ->
                CompletableFuture.supplyAsync(
                    () -> allocateMany(orders, "t" + thread), task -> new Thread(task).start()))
            .toList();

    assertThat(
            threads.stream()
                .flatMapToLong(thread -> LongStream.of(thread.join()))
                .sorted()
                .toArray())
        .isEqualTo(LongStream.rangeClosed(1, 80_000).toArray());
  }

  @Test
  void evictionSkipsNoValue() throws InterruptedException {
    int count = BlockManager.MAX_ALLOCATORS + 10;
    long[] ids =
        IntStream.range(0, count)
            .mapToLong(i -> createUncommittedSequence("s" + i, Long.MAX_VALUE, 100))
            .toArray();
    first.commit().join();
    LongStream.of(ids)
        .mapToObj(id -> store.newTransaction().allocateRange(id, 1, 1))
        .toList()
        .forEach(CompletableFuture::join);

    while (getLastReserved(ids[0]) != 1) {
      Thread.sleep(10);
    }

    assertThat(allocateValue(first, ids[0])).isEqualTo(2);
    assertThat(store.listGaps()).isEmpty();
  }

  @Test
  void rollbackUndoesAllocationsFromPrivateCopy() {
    long orders = createSequence("orders", Long.MAX_VALUE, 10);
    allocateValue(first, orders);
    SequenceState locked = first.lockName(toName("orders")).join().orElseThrow().requireSequence();
    first.rewriteSequence(orders, locked.withPosition(100, true));
    int mark = first.createSavepoint();
    assertThat(allocateValue(first, orders)).isEqualTo(101);
    first.rollbackToSavepoint(mark);
    assertThat(allocateValue(first, orders)).isEqualTo(102);
    CompletableFuture<Range> waiting = second.allocateRange(orders, 1, 1);

    first.rollback();

    assertThat(waiting.join().first()).isEqualTo(2);
  }

  @Test
  void rollbackOfRenameKeepsAllocationsAndReceipts() {
    long orders = createSequence("orders", Long.MAX_VALUE, 10);
    CatalogEntry entry = first.lockName(toName("orders")).join().orElseThrow();
    first.lockName(toName("sales")).join();
    first.updateEntry(entry.withName(toName("sales")));
    Range keyed = first.allocateRangeWithKey(orders, 2, "k").join();

    first.rollback();

    assertThat(second.allocateRangeWithKey(orders, 2, "k").join()).isEqualTo(keyed);
    assertThat(allocateValue(second, orders)).isEqualTo(3);
  }

  @Test
  void listChildrenMergesUncommittedChangesInOrder() {
    createSequence("b", 10, 1);
    long dropped = createSequence("c", 10, 1);
    createSequence("e", 10, 1);
    first.lockName(toName("c")).join();
    first.dropEntry(dropped);
    List.of("f", "a", "d").forEach(text -> createUncommittedSequence(text, 10, 1));

    assertThat(first.listChildren(EntryName.PUBLIC_SCHEMA_ID, "").map(entry -> entry.name().text()))
        .containsExactly("a", "b", "d", "e", "f");
    assertThat(
            first
                .listChildren(EntryName.PUBLIC_SCHEMA_ID, "", "abcf"::contains)
                .map(entry -> entry.name().text()))
        .containsExactly("a", "b", "f");
    assertThat(
            second.listChildren(EntryName.PUBLIC_SCHEMA_ID, "").map(entry -> entry.name().text()))
        .containsExactly("b", "c", "e");
  }

  @Test
  void dropAndRecreateInOneTransactionRejectsWaitingAllocation() {
    long oldId = createSequence("orders", 10, 1);
    first.lockName(toName("orders")).join();
    first.dropEntry(oldId);
    CompletableFuture<Range> waiting = second.allocateRange(oldId, 1, 1);

    long newId = createSequence("orders", 10, 1);

    assertThat(store.findEntry(toName("orders")).id()).isEqualTo(newId).isNotEqualTo(oldId);
    assertThat(awaitRejection(waiting).getReason()).isEqualTo(Reason.SEQUENCE_NOT_FOUND);
  }

  @Test
  void waitingAllocationsFollowSequencesThroughNameSwap() {
    CatalogEntry a = store.getEntry(createSequence("a", 10, 1));
    CatalogEntry b = store.getEntry(createSequence("b", 10, 1));
    allocateValue(first, b.id());
    List.of("a", "b", "spare").forEach(text -> first.lockName(toName(text)).join());
    first.updateEntry(a.withName(toName("spare")));
    first.updateEntry(b.withName(toName("a")));
    first.updateEntry(a.withName(toName("b")));
    CompletableFuture<Range> fromA = second.allocateRange(a.id(), 1, 1);
    CompletableFuture<Range> fromB = store.newTransaction().allocateRange(b.id(), 1, 1);

    first.commit().join();

    assertThat(List.of(fromA.join().first(), fromB.join().first())).containsExactly(1L, 2L);
  }

  @Test
  void lockCompletingCycleIsRejectedAsDeadlock() {
    allocateNonce(first, "a").join();
    allocateNonce(second, "b").join();
    CompletableFuture<Long> waiting = allocateNonce(first, "b");

    assertThat(awaitRejection(allocateNonce(second, "a")).getReason()).isEqualTo(Reason.DEADLOCK);
    second.rollback();
    assertThat(waiting.join()).isEqualTo(1);
  }

  @Test
  void interruptedNextNonceConsumesNoValue() {
    allocateNonce(first, "a").join();
    CompletableFuture<Long> waiting = second.allocateNonce("a", Map.of(), true);

    second.interrupt();

    assertThat(awaitRejection(waiting).getReason()).isEqualTo(Reason.INTERRUPTED);
    first.commit().join();
    assertThat(second.allocateNonce("a", Map.of(), true).join()).isEqualTo(2);
  }

  private long[] allocateMany(long id, String keyPrefix) {
    Transaction transaction = store.newTransaction();
    return IntStream.range(0, 20_000)
        .mapToLong(i ->
            i % 100 == 0
                ? transaction.allocateRangeWithKey(id, 1, keyPrefix + "/" + i).join().first()
                : allocateValue(transaction, id))
        .toArray();
  }

  private long createSequence(String text, long maxValue, long blockSize) {
    long id = createUncommittedSequence(text, maxValue, blockSize);
    first.commit().join();
    return id;
  }

  private long createUncommittedSequence(String text, long maxValue, long blockSize) {
    SequenceState sequence =
        SequenceState.of(new SequenceOptions(64, 1, 1, 1, maxValue, false, blockSize, true));
    return first.createEntry(toName(text), Map.of(), sequence).join().orElseThrow().id();
  }

  private long getLastReserved(long id) {
    return store.getEntry(id).requireSequence().lastValue();
  }

  private static long allocateValue(Transaction transaction, long id) {
    return transaction.allocateRange(id, 1, 1).join().first();
  }

  private static CompletableFuture<Long> allocateNonce(Transaction transaction, String counter) {
    return transaction.allocateNonce(counter, Map.of(), false);
  }

  private static EntryName toName(String text) {
    return new EntryName(EntryName.PUBLIC_SCHEMA_ID, text);
  }

  private static RequestRejectedException awaitRejection(CompletableFuture<?> future) {
    return (RequestRejectedException) catchThrowable(future::join).getCause();
  }
}
