package io.seqgate.store.simulation;

import static io.seqgate.store.simulation.EventScheduler.MILLISECOND;

import io.seqgate.store.node.MemoryKeyValueStore;
import io.seqgate.store.node.Node;
import io.seqgate.store.node.NodeConfig;
import io.seqgate.store.node.SerialExecutor;
import io.seqgate.store.spi.Clock;
import java.time.Duration;

/**
 * A machine that runs one node, with its clocks, its storage, and its process and network state.
 */
final class SimulatedHost implements Clock {
  private static final Duration LEASE_DURATION = Duration.ofMillis(300);

  final String name;
  Node node;
  long bootNumber;
  int appliedIndex;
  boolean canSend = true;
  boolean canReceive = true;
  long wallSkewMicros;

  private final EventScheduler scheduler;
  private final FakeRaft raft;
  private final long clockOrigin;
  private final double clockRate;
  private MemoryKeyValueStore keyValueStore = new MemoryKeyValueStore();
  private MemoryKeyValueStore checkpoint = new MemoryKeyValueStore();
  private int checkpointIndex;
  private long pausedUntilNanos;

  SimulatedHost(String name, EventScheduler scheduler, FakeRaft raft) {
    this.name = name;
    this.scheduler = scheduler;
    this.raft = raft;
    clockOrigin = scheduler.random.nextLong();
    clockRate = scheduler.random.nextDouble(0.98, 1.02);
  }

  @Override
  public long nanoTime() {
    return toLocalNanos(scheduler.getNowNanos());
  }

  @Override
  public long currentTimeMicros() {
    return 1_800_000_000_000_000L + scheduler.getNowNanos() / 1000 + wallSkewMicros;
  }

  /** Converts a simulation time to this host's clock, which has its own origin and rate. */
  long toLocalNanos(long trueNanos) {
    return clockOrigin + (long) (clockRate * (double) trueNanos);
  }

  boolean isUp() {
    return node != null;
  }

  boolean isConnected() {
    return isUp() && canSend && canReceive && scheduler.getNowNanos() >= pausedUntilNanos;
  }

  void start() {
    keyValueStore = checkpoint.createSnapshot();
    appliedIndex = checkpointIndex;
    pausedUntilNanos = 0;
    NodeConfig config =
        new NodeConfig(name, ++bootNumber, raft.hosts.size() == 1, LEASE_DURATION, 0);
    // A small budget makes the serial executor overflow, so that tasks also run late.
    int taskBudget = scheduler.nextBoolean(0.5) ? 256 : 1 + scheduler.random.nextInt(4);
    SerialExecutor.Config executorConfig =
        new SerialExecutor.Config(
            taskBudget,
            task -> schedule(scheduler.nextDelay(MILLISECOND), task),
            scheduler::recordFailure);
    node =
        new Node(
            config,
            keyValueStore,
            raft.createLog(this),
            appliedIndex,
            this,
            (_, _) -> {},
            executorConfig);
    scheduleTick();
  }

  void crash() {
    node = null;
  }

  void pause(long durationNanos) {
    pausedUntilNanos = scheduler.getNowNanos() + durationNanos;
  }

  /**
   * Runs {@code action} after the delay and after any pause, unless the node has crashed by then.
   */
  @Override
  public void schedule(long nanos, Runnable action) {
    long scheduledBootNumber = bootNumber;
    scheduler.schedule(
        nanos,
        () -> {
          if (isUp() && bootNumber == scheduledBootNumber) {
            if (scheduler.getNowNanos() < pausedUntilNanos) {
              // The threads of a resumed process run in any order.
              schedule(
                  pausedUntilNanos - scheduler.getNowNanos() + scheduler.nextDelay(2 * MILLISECOND),
                  action);
            } else {
              action.run();
            }
          }
        });
  }

  void applyEntry(FakeRaft.CommittedEntry entry) {
    node.applyEntry(entry.term(), ++appliedIndex, entry.bytes().duplicate());
    if (scheduler.nextBoolean(0.005)) {
      takeCheckpoint();
    }
  }

  MemoryKeyValueStore takeCheckpoint() {
    node.prepareCheckpoint();
    checkpointIndex = appliedIndex;
    checkpoint = keyValueStore.createSnapshot();
    return checkpoint;
  }

  void installSnapshotFrom(SimulatedHost other) {
    checkpoint = other.takeCheckpoint();
    checkpointIndex = other.appliedIndex;
    appliedIndex = other.appliedIndex;
    keyValueStore.replaceWith(checkpoint);
    node.onSnapshotInstalled(appliedIndex);
  }

  private void scheduleTick() {
    schedule(
        10 * MILLISECOND,
        () -> {
          node.tick();
          scheduleTick();
        });
  }
}
