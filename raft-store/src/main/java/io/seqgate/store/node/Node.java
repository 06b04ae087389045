package io.seqgate.store.node;

import io.seqgate.store.api.Store;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.block.BlockAllocator;
import io.seqgate.store.block.OpenBlocks;
import io.seqgate.store.forwarding.AllocationRouter;
import io.seqgate.store.forwarding.RequestForwarder;
import io.seqgate.store.leader.Leader;
import io.seqgate.store.leader.LeaderContext;
import io.seqgate.store.lease.Lease;
import io.seqgate.store.rpc.Message;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.spi.CommitObserver;
import io.seqgate.store.spi.FatalErrorHandler;
import io.seqgate.store.spi.KeyValueStore;
import io.seqgate.store.spi.Replica;
import io.seqgate.store.spi.ReplicatedLog;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.LogEntry;
import io.seqgate.store.statemachine.ReplicatedMetadata;
import io.seqgate.store.statemachine.StateMachine;
import io.seqgate.store.transaction.RequestChannel;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * One node of the store. It connects the state machine, the lease, the request forwarder and, while
 * the node leads, the {@link Leader}.
 *
 * <p>The state machine is confined to the apply thread, and the other mutable state to the {@link
 * SerialExecutor}. Public methods are thread-safe unless {@link Replica} specifies otherwise.
 */
public final class Node implements Replica {

  private final NodeConfig config;
  private final ReplicatedLog log;
  private final Clock clock;
  private final RecordCache records;
  private final SerialExecutor serialExecutor;
  private final OpenBlocks openBlocks = new OpenBlocks();
  private final LongAdder issuedValueCount = new LongAdder();
  private final LongAdder queueTimeNanos = new LongAdder();
  private final LongAdder queueTimeSampleCount = new LongAdder();
  private final Lease lease;
  private final RequestForwarder forwarder;
  private final AllocationRouter allocationRouter;
  private final LeaderContext leaderContext;
  private final NodeStore store;
  private final GracefulShutdown shutdown;
  private final Map<String, String> clientAddresses = new ConcurrentHashMap<>();

  private StateMachine stateMachine;
  private @Nullable Leader leader;
  private volatile @Nullable String leaderName;
  private volatile long appliedIndex;
  private volatile long receiptCount;
  private volatile int formatVersion;
  private volatile @Nullable String outageReason;

  /** Creates a node that halts the process if a task of its serial executor fails. */
  public Node(
      NodeConfig config,
      KeyValueStore keyValueStore,
      ReplicatedLog log,
      long appliedIndex,
      Clock clock,
      CommitObserver commitObserver) {
    this(
        config,
        keyValueStore,
        log,
        appliedIndex,
        clock,
        commitObserver,
        SerialExecutor.Config.withOverflowThread(failure ->
            FatalErrorHandler.haltProcess("a task of the serial executor failed", failure)));
  }

  /**
   * Creates a node with the given executor configuration, so that a test controls its threads and
   * observes its failures.
   */
  public Node(
      NodeConfig config,
      KeyValueStore keyValueStore,
      ReplicatedLog log,
      long appliedIndex,
      Clock clock,
      CommitObserver commitObserver,
      SerialExecutor.Config executorConfig) {
    this.config = config;
    this.log = log;
    this.clock = clock;
    records = new RecordCache(keyValueStore);
    serialExecutor = new SerialExecutor(executorConfig, this::flush);
    lease =
        new Lease(
            config.node(),
            config.bootNumber(),
            config.leaseDuration().toNanos(),
            config.singleNode(),
            clock);
    forwarder = new RequestForwarder(lease, clock, this::sendMessage);
    BlockAllocator.Context allocatorContext =
        new BlockAllocator.Context(openBlocks, records, clock, serialExecutor);
    allocationRouter = new AllocationRouter(allocatorContext, lease, forwarder);
    leaderContext =
        new LeaderContext(
            lease,
            records,
            allocatorContext,
            log,
            this::sendMessage,
            commitObserver,
            this::getClusterFormatVersion);
    shutdown = new GracefulShutdown(forwarder, allocationRouter, lease, clock);
    store =
        new NodeStore(
            records,
            new RequestChannel.Context(
                serialExecutor,
                lease,
                openBlocks,
                forwarder,
                allocationRouter,
                shutdown::isStarted,
                () -> shutdown.isStarted() ? "it is stopping" : outageReason,
                new AtomicLong(),
                issuedValueCount),
            this::getClusterFormatVersion);
    stateMachine = new StateMachine(records);
    formatVersion = stateMachine.getFormatVersion();
    // The log is not open yet, so this runs outside the serial executor, whose flush would send
    // messages.
    restoreState(appliedIndex, stateMachine.getMetadata());
  }

  public Store getStore() {
    return store;
  }

  /**
   * Runs timeouts and periodic work, and samples the executor's queue time. Call it about every 10
   * ms.
   */
  public void tick() {
    long submittedAtNanos = clock.nanoTime();
    serialExecutor.execute(() -> {
      queueTimeNanos.add(clock.nanoTime() - submittedAtNanos);
      queueTimeSampleCount.increment();
      forwarder.checkTimeouts();
      if (leader != null) {
        leader.tick();
      }
    });
  }

  /** Publishes the address at which this node accepts clients, with its next lease renewal. */
  public void advertiseClientAddress(String clientAddress) {
    clientAddresses.put(config.node(), clientAddress);
    serialExecutor.execute(() -> lease.setClientAddress(clientAddress));
  }

  /** Sets why this node does not serve, for the requests that it rejects; null while it serves. */
  public void setOutageReason(@Nullable String reason) {
    outageReason = reason;
  }

  public Map<String, String> getClientAddresses() {
    return Map.copyOf(clientAddresses);
  }

  public NodeStatus getStatus() {
    return new NodeStatus(
        config.node(),
        leaderName,
        lease.isValid(),
        appliedIndex,
        issuedValueCount.sum(),
        receiptCount,
        openBlocks.size(),
        queueTimeNanos.sum(),
        queueTimeSampleCount.sum());
  }

  /** Asks the leader to release its blocks and transfer leadership to {@code node}. */
  public CompletableFuture<Void> transferLeadership(String node) {
    return store.sendRequest(new Request.TransferLeadership(node, forwarder.getTerm()));
  }

  /**
   * Starts a {@link GracefulShutdown}. The future completes within seconds, even without a quorum.
   * Keep calling {@link #tick} until then, and close the log afterwards.
   */
  public CompletableFuture<Void> stop() {
    serialExecutor.execute(shutdown::start);
    return shutdown.getCompletion();
  }

  @Override
  public void applyEntry(long term, long index, ByteBuffer entry) {
    StateMachine.AppliedEntry appliedEntry =
        stateMachine.applyEntry(term, LogEntry.CODEC.decode(entry));
    if (appliedEntry != null) {
      formatVersion = appliedEntry.formatVersion();
      boolean requiresPropagation =
          appliedEntry.results().stream().anyMatch(CommandResult::requiresPropagation);
      store.onStateChanged(appliedEntry.nextId(), requiresPropagation);
      serialExecutor.execute(() -> handleAppliedEntry(index, appliedEntry, requiresPropagation));
    }
  }

  @Override
  public boolean canCheckpoint() {
    return stateMachine.canCheckpoint();
  }

  @Override
  public void prepareCheckpoint() {
    stateMachine.saveMetadata();
  }

  @Override
  public void onSnapshotInstalled(long index) {
    records.invalidateAll();
    stateMachine = new StateMachine(records);
    formatVersion = stateMachine.getFormatVersion();
    ReplicatedMetadata.Snapshot metadata = stateMachine.getMetadata();
    serialExecutor.execute(() -> restoreState(index, metadata));
  }

  @Override
  public void onElected(long term, long lastLeaderContactNanos) {
    serialExecutor.execute(() -> {
      if (term > forwarder.getTerm() && (leader == null || term > leader.getTerm())) {
        abandonLeadership();
        leader = new Leader(leaderContext, term, lastLeaderContactNanos, config.initialBlockSize());
      }
    });
  }

  @Override
  public void receiveMessage(byte[] message) {
    dispatchMessage(Message.CODEC.decode(message));
  }

  @Override
  public int getClusterFormatVersion() {
    return formatVersion;
  }

  /**
   * Continues from a checkpoint or snapshot at {@code index}. The entries that it covers were not
   * observed individually, so any block or cached definition may be stale.
   */
  private void restoreState(long index, ReplicatedMetadata.Snapshot metadata) {
    store.onStateChanged(metadata.nextId(), true);
    appliedIndex = index;
    receiptCount = metadata.receiptCount();
    allocationRouter.releaseAllBlocks();
    metadata.nodeStates().values().forEach(nodeState -> recordClientAddress(nodeState.renewal()));
    if (!metadata.leader().isEmpty()) {
      onLeaderChanged(metadata.leader(), metadata.term());
    }
    forwarder.onEntryApplied(index, true);
  }

  /**
   * Updates the node's local state for an applied entry. Commands are processed in log order, so a
   * block that a command makes stale is closed before any later renewal makes the lease valid.
   */
  private void handleAppliedEntry(
      long index, StateMachine.AppliedEntry appliedEntry, boolean requiresPropagation) {
    appliedIndex = index;
    receiptCount = appliedEntry.receiptCount();
    List<LogEntry.Item> items = appliedEntry.entry().items();
    for (int i = 0; i < items.size(); i++) {
      Command command = items.get(i).command();
      CommandResult result = appliedEntry.results().get(i);
      switch (command) {
        case Command.RenewLease renewal -> {
          lease.onRenewalApplied(renewal);
          recordClientAddress(renewal);
        }
        case Command.Commit commit -> {
          if (result.requiresPropagation()) {
            commit.writes().forEach(this::releaseStaleBlocks);
          }
        }
        case Command.CommitPart _ -> {
          if (result.requiresPropagation()) {
            appliedEntry.stagedWrites().forEach(this::releaseStaleBlocks);
          }
        }
        case Command.BeginTerm beginTerm ->
            onLeaderChanged(beginTerm.node(), appliedEntry.entry().term());
        case Command.EndLease endLease -> {
          if (endLease.node().equals(config.node()) && result instanceof CommandResult.Success) {
            allocationRouter.releaseAllBlocks();
          }
        }
        case Command.ForgetNode(String node) -> clientAddresses.remove(node);
        case Command.Allocate _,
            Command.ReleaseBlock _,
            Command.NextNonce _,
            Command.Restore _,
            Command.RestoreReceipts _,
            Command.Resign _,
            Command.ExpireReceipts _,
            Command.RecordAllocation _,
            Command.NoOp _,
            Command.RaiseFormatVersion _ -> {}
      }
    }
    forwarder.onEntryApplied(index, requiresPropagation && leader == null);
    if (leader != null && leader.getTerm() == appliedEntry.entry().term()) {
      leader.onEntryApplied(index, appliedEntry);
    }
  }

  private void releaseStaleBlocks(Command.Write write) {
    allocationRouter.releaseBlock(write.id());
    // Only a write of the setting releases all blocks. Dropping it restores a default above 1, for
    // which the open blocks remain acceptable.
    if (write.entry() != null
        && write.entry().name().equals(StoreSetting.BLOCK_SIZE.getEntryName())) {
      allocationRouter.releaseAllBlocks();
      if (leader != null) {
        leader.releaseAllBlocks();
      }
    }
  }

  private void onLeaderChanged(String node, long term) {
    if (leader != null && leader.getTerm() < term) {
      abandonLeadership();
    }
    leaderName = node;
    forwarder.onLeaderChanged(node, term);
  }

  private void abandonLeadership() {
    if (leader != null) {
      leader.abandon();
      leader = null;
    }
  }

  private void recordClientAddress(Command.RenewLease renewal) {
    if (renewal.clientAddress() != null && !renewal.node().equals(config.node())) {
      clientAddresses.put(renewal.node(), renewal.clientAddress());
    }
  }

  /**
   * Sends what the preceding tasks have queued. The serial executor calls it after each run of
   * tasks.
   */
  private void flush() {
    shutdown.advance();
    if (!shutdown.getCompletion().isDone()) {
      forwarder.flush();
    }
    if (leader != null) {
      leader.flush();
    }
  }

  private void sendMessage(String node, Message message) {
    if (node.equals(config.node())) {
      dispatchMessage(message);
    } else if (!config.singleNode()) {
      log.sendMessage(node, Message.CODEC.encode(message, formatVersion));
    }
  }

  private void dispatchMessage(Message message) {
    serialExecutor.execute(() -> {
      switch (message) {
        case Message.ResponseBatch responses -> forwarder.receiveResponses(responses);
        case Message.RequestBatch requests -> {
          if (leader != null) {
            leader.receiveRequests(requests);
          }
        }
      }
    });
  }
}
