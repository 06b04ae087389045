package io.seqgate.store.simulation;

import static io.seqgate.store.simulation.EventScheduler.MILLISECOND;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.history.Allocation;
import io.seqgate.store.history.HistoryChecker.Change;
import io.seqgate.store.history.HistoryChecker.Observation;
import io.seqgate.store.simulation.SimulationHistory.TrackedSequence;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A client that runs random operations, one at a time, through one node and records their results.
 */
final class SimulatedClient {
  private static final Set<Reason> EXPECTED_REJECTIONS =
      EnumSet.of(Reason.UNAVAILABLE, Reason.OUTCOME_UNKNOWN, Reason.INTERRUPTED);
  private static final Set<Reason> EXPECTED_LOCK_REJECTIONS =
      EnumSet.of(Reason.LOCKS_LOST, Reason.DEADLOCK);

  private final EventScheduler scheduler;
  private final FakeRaft raft;
  private final SimulationHistory history;

  /** The actions that record the current operation if its outcome turns out to be unknown. */
  private final List<Runnable> unknownOutcomeActions = new ArrayList<>();

  private SimulatedHost host;
  private long bootNumber;
  private Store store;
  private Transaction transaction;
  private long startNanos;
  private boolean busy;
  private boolean mayHoldLocks;
  private int remainingOperationCount = Integer.MAX_VALUE;

  SimulatedClient(EventScheduler scheduler, FakeRaft raft, SimulationHistory history) {
    this.scheduler = scheduler;
    this.raft = raft;
    this.history = history;
    reconnectIfHostDown();
  }

  void stopAfter(int operationCount) {
    remainingOperationCount = operationCount;
  }

  boolean hasStopped() {
    return remainingOperationCount == 0 && !busy;
  }

  /** Connects to a random host if the current one has crashed or restarted. Repeats every 50 ms. */
  private void reconnectIfHostDown() {
    if (host == null || !host.isUp() || host.bootNumber != bootNumber) {
      unknownOutcomeActions.forEach(Runnable::run);
      unknownOutcomeActions.clear();
      busy = false;
      host = raft.pickRandomHost();
      bootNumber = host.isUp() ? host.bootNumber : -1;
      if (host.isUp()) {
        store = host.node.getStore();
        transaction = store.newTransaction();
        scheduleNextOperation();
      }
    }
    scheduler.schedule(50 * MILLISECOND, this::reconnectIfHostDown);
  }

  private void scheduleNextOperation() {
    busy = remainingOperationCount > 0;
    if (busy) {
      remainingOperationCount--;
      host.schedule(scheduler.nextDelay(60 * MILLISECOND), this::beginOperation);
    }
  }

  private void beginOperation() {
    startNanos = scheduler.getNowNanos();
    mayHoldLocks = false;
    whenComplete(store.ensureReady(), _ -> runRandomOperation());
  }

  private void runRandomOperation() {
    int percentile = scheduler.random.nextInt(100);
    if (percentile < 70) {
      allocateRange(pickRandom(history.sequences));
    } else if (percentile < 78) {
      allocateAutocommitNonce(pickRandom(history.counters));
    } else if (percentile < 87) {
      mayHoldLocks = true;
      allocateNoncesInTransaction(new ArrayList<>(), 1 + scheduler.random.nextInt(3));
    } else if (percentile < 90) {
      advanceSequence(pickRandom(history.advancedSequences));
    } else if (percentile < 93) {
      changeDefinition(scheduler.nextBoolean(0.5) ? history.orders : history.events);
    } else if (percentile < 96) {
      readCounter(pickRandom(history.counters));
    } else {
      history.definitionObservations.add(
          new Observation(startNanos, getVersion(store.findEntry(history.orders.name()))));
      scheduleNextOperation();
    }
  }

  private void allocateRange(TrackedSequence sequence) {
    long id = store.findEntry(sequence.name()).id();
    // There are few keys, so many requests are retries. A key always has the same count.
    int keyNumber = scheduler.random.nextInt(40);
    boolean keyed = !history.advancedSequences.contains(sequence) && scheduler.nextBoolean(0.15);
    String key = keyed ? "key" + keyNumber : null;
    long maxCount = keyed ? 1 + keyNumber % 3 : scheduler.nextBoolean(0.8) ? 1 : 2 + keyNumber % 12;
    long minCount = scheduler.nextBoolean(0.5) ? 1 : maxCount;
    registerUnknownOutcome(sequence, key, maxCount);
    CompletableFuture<Range> allocation =
        keyed
            ? transaction.allocateRangeWithKey(id, maxCount, key)
            : transaction.allocateRange(id, minCount, maxCount);
    whenComplete(
        allocation,
        range -> {
          sequence
              .allocations()
              .add(
                  new Allocation(
                      startNanos, scheduler.getNowNanos(), key, range.count(), range.first()));
          sequence.observations().add(new Observation(startNanos, range.first()));
          scheduleNextOperation();
        });
  }

  private void allocateAutocommitNonce(TrackedSequence counter) {
    registerUnknownOutcome(counter, null, 1);
    whenComplete(
        transaction.allocateNonce(counter.name().text(), Map.of(), true),
        value -> {
          recordCommittedNonce(counter, value);
          scheduleNextOperation();
        });
  }

  private void allocateNoncesInTransaction(
      List<Map.Entry<TrackedSequence, Long>> allocatedNonces, int remainingCount) {
    if (remainingCount == 0) {
      endTransaction(allocatedNonces);
      return;
    }
    TrackedSequence counter = pickRandom(history.counters);
    int savepoint = transaction.createSavepoint();
    whenComplete(
        transaction.allocateNonce(counter.name().text(), Map.of(), false),
        value -> {
          if (scheduler.nextBoolean(0.2)) {
            transaction.rollbackToSavepoint(savepoint);
          } else {
            allocatedNonces.add(Map.entry(counter, value));
          }
          host.schedule(
              scheduler.nextDelay(20 * MILLISECOND),
              () -> allocateNoncesInTransaction(allocatedNonces, remainingCount - 1));
        });
  }

  private void endTransaction(List<Map.Entry<TrackedSequence, Long>> allocatedNonces) {
    if (scheduler.nextBoolean(0.25)) {
      transaction.rollback();
      scheduleNextOperation();
      return;
    }
    allocatedNonces.forEach(nonce -> registerUnknownOutcome(nonce.getKey(), null, 1));
    whenComplete(
        transaction.commit(),
        _ -> {
          allocatedNonces.forEach(nonce -> recordCommittedNonce(nonce.getKey(), nonce.getValue()));
          scheduleNextOperation();
        });
  }

  private void recordCommittedNonce(TrackedSequence counter, long value) {
    counter.allocations().add(new Allocation(startNanos, scheduler.getNowNanos(), null, 1, value));
    counter.changes().add(new Change(scheduler.getNowNanos(), value));
  }

  private void readCounter(TrackedSequence counter) {
    whenComplete(
        store.syncWithLeader(),
        _ -> {
          CatalogEntry entry = store.findEntry(counter.name());
          long value = entry == null ? 0 : entry.requireSequence().lastValue();
          counter.observations().add(new Observation(startNanos, value));
          scheduleNextOperation();
        });
  }

  private void advanceSequence(TrackedSequence sequence) {
    whenComplete(
        transaction.adjustSequence(
            store.findEntry(sequence.name()).id(),
            state -> state.advancePast(state.lastValue() + 1000)),
        entry -> {
          sequence
              .changes()
              .add(new Change(scheduler.getNowNanos(), entry.requireSequence().lastValue() + 1));
          scheduleNextOperation();
        });
  }

  private void changeDefinition(TrackedSequence sequence) {
    mayHoldLocks = true;
    whenComplete(
        transaction.lockName(sequence.name()),
        locked -> {
          long version = getVersion(locked.orElseThrow()) + 1;
          transaction.updateEntry(
              locked.orElseThrow().withAttribute("version", Long.toString(version)));
          whenComplete(
              transaction.commit(),
              _ -> {
                if (sequence.name().equals(history.orders.name())) {
                  history.definitionChanges.add(new Change(scheduler.getNowNanos(), version));
                }
                scheduleNextOperation();
              });
        });
  }

  private void registerUnknownOutcome(TrackedSequence sequence, String key, long count) {
    Allocation unknown = new Allocation(startNanos, Long.MAX_VALUE, key, count, null);
    unknownOutcomeActions.add(() -> sequence.allocations().add(unknown));
  }

  /**
   * Runs {@code callback} as a separate event, as a connection continues on its event loop.
   * Occasionally interrupts the operation.
   */
  private <T> void whenComplete(CompletableFuture<T> future, Consumer<T> callback) {
    SimulatedHost requestHost = host;
    long requestBootNumber = bootNumber;
    if (!future.isDone() && scheduler.nextBoolean(0.05)) {
      requestHost.schedule(scheduler.nextDelay(30 * MILLISECOND), () -> interruptIfPending(future));
    }
    var _ =
        future.whenComplete((value, failure) -> {
          if (requestHost.bootNumber == requestBootNumber) {
            requestHost.schedule(0, () -> handleCompletion(value, failure, callback));
          }
        });
  }

  private void interruptIfPending(CompletableFuture<?> future) {
    if (!future.isDone()) {
      transaction.interrupt();
    }
  }

  private <T> void handleCompletion(T value, Throwable failure, Consumer<T> callback) {
    if (failure == null) {
      unknownOutcomeActions.clear();
      callback.accept(value);
      return;
    }
    Throwable cause = failure instanceof RequestRejectedException ? failure : failure.getCause();
    if (!(cause instanceof RequestRejectedException rejection)
        || !(EXPECTED_REJECTIONS.contains(rejection.getReason())
            || (mayHoldLocks && EXPECTED_LOCK_REJECTIONS.contains(rejection.getReason())))) {
      throw new AssertionError("an operation failed unexpectedly with " + cause, cause);
    }
    if (rejection.getReason() == Reason.OUTCOME_UNKNOWN) {
      unknownOutcomeActions.forEach(Runnable::run);
    }
    unknownOutcomeActions.clear();
    transaction.rollback();
    scheduleNextOperation();
  }

  private TrackedSequence pickRandom(List<TrackedSequence> sequences) {
    return sequences.get(scheduler.random.nextInt(sequences.size()));
  }

  private static long getVersion(CatalogEntry entry) {
    return Long.parseLong(entry.attributes().getOrDefault("version", "0"));
  }
}
