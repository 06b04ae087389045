package io.seqgate.store.ratis;

import io.seqgate.store.storage.Membership;
import io.seqgate.store.transport.PeerTransport;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.apache.ratis.grpc.server.GrpcLogAppender;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.raftlog.RaftLogIOException;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.jspecify.annotations.Nullable;

/**
 * Replicates the log to one follower, and sends it a snapshot when it needs one. The leader may
 * depend on that follower for its majority, so it must not step down meanwhile: this sends
 * heartbeats during the export, and counts the follower as responsive during the transfer.
 */
final class SnapshotAppender extends GrpcLogAppender {
  private static final Duration KEEPALIVE_INTERVAL = Duration.ofMillis(10);

  private final PeerTransport transport;
  private final SnapshotExporter exporter;
  private final Supplier<Membership> committedMembers;

  private volatile boolean awaitingSnapshot;

  // Confined to the appender's thread.
  private @Nullable Thread keepaliveThread;

  SnapshotAppender(
      RaftServer.Division division,
      LeaderState state,
      FollowerInfo follower,
      PeerTransport transport,
      SnapshotExporter exporter,
      Supplier<Membership> committedMembers) {
    super(division, state, follower);
    this.transport = transport;
    this.exporter = exporter;
    this.committedMembers = committedMembers;
  }

  @Override
  public void run() throws IOException {
    try {
      super.run();
    } finally {
      stopKeepalive();
    }
  }

  @Override
  public @Nullable SnapshotInfo shouldInstallSnapshot() {
    // Ratis assumes that every follower has a snapshot of entry 0. So if the log starts at entry 1,
    // it sends that entry without its predecessor, and the follower rejects it for ever.
    boolean lacksPreviousEntry = getFollower().getNextIndex() == 1 && getPrevious(1) == null;
    boolean needsSnapshot = super.shouldInstallSnapshot() != null || lacksPreviousEntry;
    // An export copies all tables, so it waits until the follower is reachable.
    SnapshotInfo snapshot =
        needsSnapshot && isFollowerConnected()
            ? exporter.pollSnapshot(
                Math.max(lacksPreviousEntry ? 1 : 0, getRaftLog().getStartIndex() - 1))
            : null;
    awaitingSnapshot = needsSnapshot && snapshot == null;
    return snapshot;
  }

  /**
   * While this is false, Ratis sleeps until the next heartbeat, and then polls the export again.
   */
  @Override
  public boolean hasAppendEntries() {
    return !awaitingSnapshot && super.hasAppendEntries();
  }

  /** Ratis also calls this as soon as a transfer has ended, whatever its outcome. */
  @Override
  public @Nullable AppendEntriesRequestProto newAppendEntriesRequest(long callId, boolean heartbeat)
      throws RaftLogIOException {
    stopKeepalive();
    if (awaitingSnapshot) {
      return getHeartbeatWaitTimeMs() > 0 ? null : super.newAppendEntriesRequest(callId, true);
    }
    return super.newAppendEntriesRequest(callId, heartbeat);
  }

  @Override
  public Iterable<InstallSnapshotRequestProto> newInstallSnapshotRequests(
      String requestId, SnapshotInfo snapshot) {
    keepaliveThread = Thread.ofPlatform().name("seqgate-transfer").daemon().start(this::keepAlive);
    Iterable<InstallSnapshotRequestProto> requests =
        super.newInstallSnapshotRequests(requestId, snapshot);
    return () ->
        StreamSupport.stream(requests.spliterator(), false)
            .map(request -> withMembers(request, committedMembers.get()))
            .iterator();
  }

  /**
   * Replaces the configuration in {@code request}. Ratis sends the leader's latest, which may be
   * uncommitted, yet the follower stores it in its identity file for good. A later one reaches the
   * follower through the log. Only the first chunk has it, because each costs the follower a sync.
   */
  static InstallSnapshotRequestProto withMembers(
      InstallSnapshotRequestProto request, Membership members) {
    InstallSnapshotRequestProto.Builder builder =
        request.toBuilder().clearLastRaftConfigurationLogEntryProto();
    LogEntryProto configuration = RaftConfigurations.toLogEntry(members);
    if (configuration != null && request.getSnapshotChunk().getRequestIndex() == 0) {
      builder.setLastRaftConfigurationLogEntryProto(configuration);
    }
    return builder.build();
  }

  /**
   * A follower responds to nothing while it writes a chunk, or verifies and syncs the whole file.
   * Vouching for it is safe, because commits and leases need its real acknowledgement. It is
   * bounded, because Ratis fails a transfer whose chunk has no response within its timeout.
   */
  private void keepAlive() {
    try {
      while (true) {
        exporter.markUsed();
        if (isFollowerConnected()) {
          getFollower().updateLastRpcResponseTime();
        }
        Thread.sleep(KEEPALIVE_INTERVAL);
      }
    } catch (InterruptedException _) {
      // The transfer has ended.
    }
  }

  private void stopKeepalive() {
    if (keepaliveThread != null) {
      keepaliveThread.interrupt();
      keepaliveThread = null;
    }
  }

  private boolean isFollowerConnected() {
    return transport.isConnected(getFollowerId().toString());
  }
}
