package io.seqgate.store.simulation;

import static io.seqgate.store.simulation.EventScheduler.MILLISECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.spi.ReplicatedLog;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Provides Raft's guarantees and nothing more: one committed log, which each host applies at its
 * own rate. A failed append may commit, a former leader is not notified, and messages are lost,
 * delayed and duplicated.
 */
final class FakeRaft {
  final List<SimulatedHost> hosts = new ArrayList<>();
  final List<CommittedEntry> log = new ArrayList<>();
  SimulatedHost leader;
  double lossRate;

  /**
   * The highest format version that every host supports. A newer entry or message fails the run.
   */
  int commonFormatVersion = FormatVersion.INITIAL;

  private final EventScheduler scheduler;
  private long term;
  private long leaderBootNumber;

  record CommittedEntry(long term, ByteBuffer bytes, long proposedNanos) {}

  FakeRaft(EventScheduler scheduler, int hostCount) {
    this.scheduler = scheduler;
    for (int i = 1; i <= hostCount; i++) {
      hosts.add(new SimulatedHost("n" + i, scheduler, this));
    }
    hosts.forEach(SimulatedHost::start);
    sendHeartbeat();
  }

  SimulatedHost pickRandomHost() {
    return hosts.get(scheduler.random.nextInt(hosts.size()));
  }

  /**
   * Elects {@code host} instantly if it can reach a quorum, so that only leases keep two leaders
   * from serving at once.
   */
  boolean tryElect(SimulatedHost host) {
    if (!host.isConnected() || !hasQuorum()) {
      return false;
    }
    leader = host;
    leaderBootNumber = host.bootNumber;
    long newTerm = ++term;
    int inheritedEntryCount = log.size();
    long lastProposedNanos = log.stream().mapToLong(CommittedEntry::proposedNanos).max().orElse(0);
    host.schedule(
        scheduler.nextDelay(5 * MILLISECOND),
        () -> {
          applyUpTo(host, inheritedEntryCount);
          host.node.onElected(newTerm, host.toLocalNanos(lastProposedNanos));
        });
    return true;
  }

  ReplicatedLog createLog(SimulatedHost host) {
    return new ReplicatedLog() {
      @Override
      public CompletableFuture<?> appendEntry(byte[] entry) {
        checkFormatVersion(entry);
        CompletableFuture<Void> response = new CompletableFuture<>();
        long proposedNanos = scheduler.getNowNanos();
        long bootNumber = host.bootNumber;
        scheduler.schedule(
            MILLISECOND / 4 + scheduler.nextDelay(10 * MILLISECOND),
            () -> {
              boolean commits =
                  isActiveLeader(host)
                      && bootNumber == leaderBootNumber
                      && !scheduler.nextBoolean(lossRate / 4);
              if (commits) {
                commitEntry(new CommittedEntry(term, ByteBuffer.wrap(entry), proposedNanos));
              }
              if (commits && !scheduler.nextBoolean(lossRate)) {
                response.complete(null);
              } else {
                response.completeExceptionally(new IllegalStateException("not leader"));
              }
            });
        return response;
      }

      @Override
      public void sendMessage(String node, byte[] message) {
        checkFormatVersion(message);
        SimulatedHost target = findHost(node);
        for (int copyCount = scheduler.nextBoolean(lossRate) ? 2 : 1; copyCount > 0; copyCount--) {
          if (host.canSend && target.canReceive && !scheduler.nextBoolean(lossRate)) {
            long delayNanos =
                scheduler.nextDelay(
                    scheduler.nextBoolean(lossRate) ? 20_000 * MILLISECOND : 5 * MILLISECOND);
            scheduler.schedule(
                delayNanos, () -> target.schedule(0, () -> target.node.receiveMessage(message)));
          }
        }
      }

      @Override
      public CompletableFuture<?> transferLeadership(String node) {
        SimulatedHost target = node == null ? pickRandomHost() : findHost(node);
        boolean transferred = target != host && isActiveLeader(host) && tryElect(target);
        return transferred && !scheduler.nextBoolean(lossRate)
            ? CompletableFuture.completedFuture(null)
            : CompletableFuture.failedFuture(new IllegalStateException("no transfer"));
      }

      @Override
      public CompletableFuture<Integer> fetchCommonFormatVersion() {
        CompletableFuture<Integer> response = new CompletableFuture<>();
        host.schedule(
            scheduler.nextDelay(200 * MILLISECOND),
            () -> {
              if (scheduler.nextBoolean(lossRate)) {
                response.completeExceptionally(
                    new IllegalStateException("a member did not respond"));
              } else {
                response.complete(commonFormatVersion);
              }
            });
        return response;
      }
    };
  }

  void applyUpTo(SimulatedHost host, int targetIndex) {
    while (host.appliedIndex < targetIndex) {
      host.applyEntry(log.get(host.appliedIndex));
    }
  }

  private void checkFormatVersion(byte[] encoded) {
    // The encoding starts with the version as a zigzag varint.
    assertThat(encoded[0] / 2)
        .as("encoded format version")
        .isBetween(FormatVersion.INITIAL, commonFormatVersion);
  }

  private boolean hasQuorum() {
    return 2 * hosts.stream().filter(SimulatedHost::isConnected).count() > hosts.size();
  }

  private boolean isActiveLeader(SimulatedHost host) {
    return host == leader
        && host.bootNumber == leaderBootNumber
        && host.isConnected()
        && hasQuorum();
  }

  /** Commits {@code entry}. Followers learn of the commit with the next entry or heartbeat. */
  private void commitEntry(CommittedEntry entry) {
    log.add(entry);
    hosts.forEach(host -> sendCommitIndex(host, host == leader ? log.size() : log.size() - 1));
  }

  private void sendCommitIndex(SimulatedHost host, int commitIndex) {
    if (host.canReceive && host.appliedIndex < commitIndex) {
      SimulatedHost source = leader;
      host.schedule(
          scheduler.nextDelay(
              scheduler.nextBoolean(lossRate) ? 500 * MILLISECOND : 3 * MILLISECOND),
          () -> {
            if (source.isUp()
                && source.appliedIndex > host.appliedIndex + 50
                && scheduler.nextBoolean(0.5)) {
              host.installSnapshotFrom(source);
            }
            applyUpTo(host, commitIndex);
          });
    }
  }

  private void sendHeartbeat() {
    if (leader != null && isActiveLeader(leader)) {
      hosts.forEach(host -> sendCommitIndex(host, log.size()));
    } else {
      tryElect(pickRandomHost());
    }
    scheduler.schedule(scheduler.nextDelay(400 * MILLISECOND), this::sendHeartbeat);
  }

  private SimulatedHost findHost(String node) {
    return hosts.stream().filter(host -> host.name.equals(node)).findAny().orElseThrow();
  }
}
