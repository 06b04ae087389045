package io.seqgate.store.simulation;

import static io.seqgate.store.simulation.EventScheduler.MILLISECOND;
import static io.seqgate.store.simulation.EventScheduler.SECOND;

/** Injects random faults until {@link #stopAndRecover} is called. */
final class FaultInjector {
  private final EventScheduler scheduler;
  private final FakeRaft raft;
  private boolean stopped;

  FaultInjector(EventScheduler scheduler, FakeRaft raft) {
    this.scheduler = scheduler;
    this.raft = raft;
  }

  void start() {
    scheduler.schedule(
        scheduler.random.nextLong(700 * MILLISECOND),
        () -> {
          if (!stopped) {
            injectFault();
            start();
          }
        });
  }

  void stopAndRecover() {
    stopped = true;
    raft.lossRate = 0;
    raft.hosts.forEach(this::recoverHost);
  }

  private void injectFault() {
    SimulatedHost host =
        raft.leader != null && scheduler.nextBoolean(0.5) ? raft.leader : raft.pickRandomHost();
    long durationNanos = scheduler.nextDelay(scheduler.nextBoolean(0.2) ? 30 * SECOND : 2 * SECOND);
    switch (scheduler.random.nextInt(9)) {
      case 0 -> host.crash();
      case 1 -> host.pause(durationNanos);
      case 2 -> {
        host.canSend = false;
        host.canReceive = false;
        raft.tryElect(raft.pickRandomHost());
      }
      case 3 -> {
        host.canSend = scheduler.nextBoolean(0.5);
        host.canReceive = !host.canSend;
      }
      case 4 -> raft.tryElect(raft.pickRandomHost());
      case 5 -> raft.lossRate = scheduler.nextBoolean(0.5) ? 0 : scheduler.random.nextDouble(0.3);
      case 6 -> host.wallSkewMicros = scheduler.random.nextLong(-1L << 46, 1L << 46);
      case 7 -> host.schedule(0, () -> transferLeadership(host));
      default -> stopGracefully(host, durationNanos);
    }
    scheduler.schedule(durationNanos, () -> recoverHost(host));
  }

  private void transferLeadership(SimulatedHost host) {
    var _ = host.node.transferLeadership(raft.pickRandomHost().name);
  }

  private void stopGracefully(SimulatedHost host, long downtimeNanos) {
    long bootNumber = host.bootNumber;
    Runnable exit =
        () -> {
          host.crash();
          scheduler.schedule(stopped ? 0 : downtimeNanos, () -> recoverHost(host));
        };
    Runnable onStopped =
        () -> {
          if (host.bootNumber == bootNumber) {
            host.schedule(0, exit);
          }
        };
    host.schedule(
        0,
        () -> {
          var _ = host.node.stop().thenRun(onStopped);
        });
  }

  private void recoverHost(SimulatedHost host) {
    host.canSend = true;
    host.canReceive = true;
    host.pause(0);
    if (!host.isUp()) {
      host.start();
    }
  }
}
