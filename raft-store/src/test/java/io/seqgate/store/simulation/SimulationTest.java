package io.seqgate.store.simulation;

import static io.seqgate.store.simulation.EventScheduler.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.history.HistoryChecker;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Runs random fault schedules and checks each history. {@code -Dseed=N -Dschedules=1} replays a
 * failure; a higher {@code schedules} searches further.
 */
class SimulationTest {
  private static final long FIRST_SEED = Long.getLong("seed", 1);
  private static final int SCHEDULE_COUNT = Integer.getInteger("schedules", 500);

  @Test
  void randomSchedulesPreserveAllGuarantees() {
    long allocationCount = 0;
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULE_COUNT; seed++) {
      try {
        allocationCount += runSchedule(seed).countAllocations();
      } catch (AssertionError | RuntimeException failure) {
        throw new AssertionError("-Dseed=" + seed + " -Dschedules=1: " + failure, failure);
      }
    }
    System.out.println(
        SCHEDULE_COUNT + " schedules, " + allocationCount + " allocations completed");
    assertThat(allocationCount).isGreaterThan(20L * SCHEDULE_COUNT);
  }

  @Test
  void sameSeedProducesSameHistory() {
    assertThat(runSchedule(7).sequences).isEqualTo(runSchedule(7).sequences);
  }

  private static SimulationHistory runSchedule(long seed) {
    EventScheduler scheduler = new EventScheduler(seed);
    FakeRaft raft = new FakeRaft(scheduler, new int[] {1, 3, 3, 5}[scheduler.random.nextInt(4)]);
    SimulationHistory history = new SimulationHistory();
    createSequences(scheduler, raft.hosts.getFirst(), history);

    List<SimulatedClient> clients =
        Stream.generate(() -> new SimulatedClient(scheduler, raft, history)).limit(6).toList();
    FaultInjector faultInjector = new FaultInjector(scheduler, raft);
    faultInjector.start();
    long faultDurationNanos = (scheduler.nextBoolean(0.15) ? 20 : 3) * SECOND;
    scheduler.schedule(
        scheduler.nextDelay(faultDurationNanos),
        () -> raft.commonFormatVersion = FormatVersion.LATEST);
    scheduler.runFor(faultDurationNanos);

    // Liveness: once the faults stop, every client completes its operations, so no lock or request
    // has leaked.
    faultInjector.stopAndRecover();
    clients.forEach(client -> client.stopAfter(10));
    scheduler.runUntil(
        "all clients have finished",
        30 * SECOND,
        () -> clients.stream().allMatch(SimulatedClient::hasStopped));

    scheduler.runUntil(
        "all nodes use the latest format version",
        30 * SECOND,
        () ->
            raft.hosts.stream()
                .allMatch(host ->
                    host.isUp() && host.node.getClusterFormatVersion() == FormatVersion.LATEST));

    restartAllHosts(scheduler, raft);
    history.checkAll(raft.leader.node.getStore());
    HistoryChecker.checkReplicasEqual(hashReplicaStates(raft));
    return history;
  }

  private static void createSequences(
      EventScheduler scheduler, SimulatedHost host, SimulationHistory history) {
    Transaction transaction = host.node.getStore().newTransaction();
    for (SimulationHistory.TrackedSequence sequence : history.sequences) {
      scheduler.await(
          transaction.createEntry(sequence.name(), Map.of(), SequenceState.of(sequence.options())));
    }
    scheduler.await(transaction.commit());
  }

  /** Restarts every host, so that the unissued values of all blocks are recorded as gaps. */
  private static void restartAllHosts(EventScheduler scheduler, FakeRaft raft) {
    raft.hosts.forEach(SimulatedHost::crash);
    raft.hosts.forEach(SimulatedHost::start);
    scheduler.runUntil(
        "all nodes serve",
        30 * SECOND,
        () -> raft.hosts.stream().allMatch(host -> host.node.getStatus().serving()));
    raft.hosts.forEach(host -> raft.applyUpTo(host, raft.log.size()));
  }

  private static Map<String, Integer> hashReplicaStates(FakeRaft raft) {
    Map<String, Integer> states = new TreeMap<>();
    for (SimulatedHost host : raft.hosts) {
      List<Integer> hashes = new ArrayList<>();
      for (var pair : host.takeCheckpoint().scan(new byte[0], new byte[0], Integer.MAX_VALUE)) {
        hashes.add(Arrays.hashCode(pair.getKey()));
        hashes.add(Arrays.hashCode(pair.getValue()));
      }
      states.put(host.name, hashes.hashCode());
    }
    return states;
  }
}
