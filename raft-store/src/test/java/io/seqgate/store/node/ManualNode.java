package io.seqgate.store.node;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.spi.ManualClock;
import io.seqgate.store.spi.ReplicatedLog;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.LogEntry;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A real node, n1, that leads term 1 on the test's thread. Its log commits and its clock advances
 * only when the test requests it.
 */
public final class ManualNode implements ReplicatedLog {
  private final ManualClock clock = new ManualClock();
  private final Queue<byte[]> uncommittedEntries = new ArrayDeque<>();
  private final List<Command> proposedCommands = new ArrayList<>();
  private final List<Message.Response> sentResponses = new ArrayList<>();
  private final CompletableFuture<Void> raftTransfer = new CompletableFuture<>();
  private final Node node;
  private final Set<String> removedNodes = new HashSet<>();
  private final List<Integer> entrySizes = new ArrayList<>();
  private long appliedIndex;
  private int commonFormatVersion = FormatVersion.INITIAL;
  private int formatVersionQueryCount;

  /** Starts the node and runs it until it serves. */
  public ManualNode() {
    NodeConfig config = new NodeConfig("n1", 1, false, Duration.ofMillis(300), 0);
    SerialExecutor.Config executorConfig =
        new SerialExecutor.Config(
            256,
            Runnable::run,
            failure -> {
              throw new AssertionError(failure);
            });
    node =
        new Node(config, new MemoryKeyValueStore(), this, 0, clock, (_, _) -> {}, executorConfig);
    node.onElected(1, clock.nanoTime());
    commitAll();
  }

  public Node getNode() {
    return node;
  }

  public Transaction newTransaction() {
    return node.getStore().newTransaction();
  }

  /** Returns the commands of all appended entries, committed or not. */
  public List<Command> getProposedCommands() {
    return proposedCommands;
  }

  /** Returns the responses that the node has sent to other nodes. */
  public List<Message.Response> getSentResponses() {
    return sentResponses;
  }

  /** Returns the future of {@link #transferLeadership}, which the test completes. */
  public CompletableFuture<Void> getRaftTransfer() {
    return raftTransfer;
  }

  public void setCommonFormatVersion(int version) {
    commonFormatVersion = version;
  }

  public void markRemoved(String removedNode) {
    removedNodes.add(removedNode);
  }

  /** Returns the size in bytes of each appended entry. */
  public List<Integer> getEntrySizes() {
    return entrySizes;
  }

  public int getFormatVersionQueryCount() {
    return formatVersionQueryCount;
  }

  /** Commits entries, without advancing the clock, until the node appends no more. */
  public void commitAll() {
    while (!uncommittedEntries.isEmpty()) {
      commitNext();
    }
  }

  public void commitNext() {
    node.applyEntry(1, ++appliedIndex, ByteBuffer.wrap(uncommittedEntries.remove()));
  }

  /** Advances the clock by {@code millis} without running the node. */
  public void pauseForMillis(long millis) {
    clock.advanceMillis(millis);
  }

  /** Advances the clock by {@code millis} in ticks of 10 ms, and commits after each tick. */
  public void runForMillis(long millis) {
    for (long elapsedMillis = 0; elapsedMillis < millis; elapsedMillis += 10) {
      clock.advanceMillis(10);
      node.tick();
      commitAll();
    }
  }

  /**
   * Commits all entries and returns the result of {@code future}, which must then have succeeded.
   */
  public <T> T await(CompletableFuture<T> future) {
    commitAll();
    assertThat(future).isCompleted();
    return future.resultNow();
  }

  /** Commits all entries and returns why {@code future} was rejected. */
  public RequestRejectedException.Reason awaitRejection(CompletableFuture<?> future) {
    commitAll();
    return ((RequestRejectedException) future.exceptionNow()).getReason();
  }

  /** Commits a sequence that starts at 1, and returns its id. */
  public long createSequence(EntryName name, long blockSize, boolean ordered) {
    Transaction transaction = newTransaction();
    SequenceState sequence =
        SequenceState.of(
            new SequenceOptions(64, 1, 1, 1, Long.MAX_VALUE, false, blockSize, ordered));
    long id = await(transaction.createEntry(name, Map.of(), sequence)).orElseThrow().id();
    await(transaction.commit());
    return id;
  }

  /**
   * Delivers a batch from node n2 with a renewal that acknowledges the requests below {@code
   * acknowledgedBelow}.
   */
  public void receiveFromPeer(
      long bootNumber, long acknowledgedBelow, Message.RequestEnvelope... requests) {
    var acknowledgement = new Command.Acknowledgement(acknowledgedBelow, List.of());
    var renewal =
        new Command.RenewLease(
            "n2",
            bootNumber,
            acknowledgedBelow,
            0,
            MILLISECONDS.toNanos(300),
            null,
            acknowledgement);
    var batch =
        new Message.RequestBatch(
            "n2", bootNumber, 1, appliedIndex, false, renewal, List.of(requests));
    node.receiveMessage(Message.CODEC.encode(batch, FormatVersion.INITIAL));
    commitAll();
  }

  @Override
  public CompletableFuture<?> appendEntry(byte[] entry) {
    LogEntry.CODEC.decode(entry).items().forEach(item -> proposedCommands.add(item.command()));
    uncommittedEntries.add(entry);
    entrySizes.add(entry.length);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public boolean wasRemoved(String peer) {
    return removedNodes.contains(peer);
  }

  @Override
  public void sendMessage(String destination, byte[] message) {
    sentResponses.addAll(((Message.ResponseBatch) Message.CODEC.decode(message)).responses());
  }

  @Override
  public CompletableFuture<?> transferLeadership(String successor) {
    return raftTransfer;
  }

  @Override
  public CompletableFuture<Integer> fetchCommonFormatVersion() {
    formatVersionQueryCount++;
    return CompletableFuture.completedFuture(commonFormatVersion);
  }
}
