package io.seqgate.store.ratis;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.ratis.workaround.CustomRpcType;
import io.seqgate.store.ratis.workaround.FailStopRaftStorage;
import io.seqgate.store.ratis.workaround.NoOpServerRpc;
import io.seqgate.store.ratis.workaround.RaftLogDirectory;
import io.seqgate.store.ratis.workaround.VerifiedStorage;
import io.seqgate.store.spi.Replica;
import io.seqgate.store.spi.ReplicatedLog;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.LmdbKeyValueStore;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.storage.PeerAddress;
import io.seqgate.store.transport.AdminRequest;
import io.seqgate.store.transport.AdminResponse;
import io.seqgate.store.transport.PeerTls;
import io.seqgate.store.transport.PeerTransport;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.storage.RaftStorage;
import org.jspecify.annotations.Nullable;

/**
 * Implements {@link ReplicatedLog} on a Ratis server, and owns that server's life cycle.
 *
 * <p>In a cluster, Ratis starts only after the peers have admitted this node; appends fail until
 * then. Thread-safe: the monitor serializes starting and closing.
 */
public final class RatisLog implements ReplicatedLog, AutoCloseable {
  /** How many checkpoint intervals of log are retained for a connected follower that lags. */
  private static final int MAX_RETAINED_CHECKPOINTS = 32;

  private final DataDirectory directory;
  private final LmdbKeyValueStore keyValueStore;
  private final RatisConfig config;
  private final CompletableFuture<StoreException> failure = new CompletableFuture<>();
  private final ExecutorService executor =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("seqgate-cluster").daemon().factory());

  // Each is assigned once and never reset, so a null check remains valid for the next read.
  private volatile @Nullable PeerTransport transport;
  private volatile @Nullable LocalRaftGroup group;

  private volatile boolean closing;
  private @Nullable VerifiedStorage storage;

  public RatisLog(DataDirectory directory, LmdbKeyValueStore keyValueStore, RatisConfig config) {
    this.directory = directory;
    this.keyValueStore = keyValueStore;
    this.config = config;
  }

  /**
   * Verifies the log and starts, without waiting for any other node.
   *
   * @param adminRequestHandler executes the administration requests that peers forward
   */
  public synchronized void start(
      Replica replica,
      @Nullable PeerTls tls,
      Function<AdminRequest, AdminResponse> adminRequestHandler)
      throws IOException {
    NodeIdentity self = directory.getIdentity();
    if (self.admitted()) {
      storage = VerifiedStorage.verify(directory, keyValueStore);
    }
    if (storage != null && self.address().isEmpty()) {
      startRatis(storage, newStateMachine(storage, replica), new NoOpServerRpc());
      return;
    }
    PeerTransport currentTransport =
        new PeerTransport(
            directory, tls, new TransportListener(this, replica, adminRequestHandler));
    transport = currentTransport;
    CompletableFuture<Void> joined =
        currentTransport
            .requestAdmission()
            .thenAcceptAsync(
                admission -> joinCluster(currentTransport, admission, replica), executor);
    joined.exceptionally(_ -> reportFailure(joined.exceptionNow()));
    var _ = currentTransport.getRejection().thenAcceptAsync(this::stopAfterRejection, executor);
  }

  /** Stops Ratis at once, because the node must not vote or lead while its clients disconnect. */
  private synchronized void stopAfterRejection(StoreException rejection) {
    reportFailure(rejection);
    closing = true;
    try {
      if (group != null) {
        group.close();
      }
    } catch (IOException e) {
      throw DurableFiles.haltProcess("cannot close the log in " + directory.getRoot(), e);
    }
  }

  private synchronized void joinCluster(
      PeerTransport currentTransport, PeerTransport.Admission admission, Replica replica) {
    if (closing) {
      return;
    }
    try {
      if (storage == null) {
        RaftLogDirectory.create(directory, admission.clusterId());
        directory.updateIdentity(
            self -> self.withAdmission(admission.clusterId()).withMembership(admission.members()));
        storage = VerifiedStorage.verify(directory, keyValueStore);
      }
      // A node that is being added has just learned the members, and must confirm their boots.
      currentTransport.updateConnections();
      RatisStateMachine stateMachine = newStateMachine(storage, replica);
      PeerAddress address = PeerAddress.parse(directory.getIdentity().address());
      currentTransport.stopHandshakeServer();
      startRatis(
          storage,
          stateMachine,
          new GrpcServerFactory(address, currentTransport, stateMachine, storage.logDirectory()));
      directory.getIdentity().membership().getAllVoters().keySet().stream()
          .filter(currentTransport::isConnected)
          .forEach(this::reconnect);
    } catch (IOException | InterruptedException e) {
      throw new CompletionException(e);
    }
  }

  private RatisStateMachine newStateMachine(VerifiedStorage verifiedStorage, Replica replica) {
    return new RatisStateMachine(
        verifiedStorage, replica, config.checkpointEntries(), new StateMachineListener());
  }

  private void startRatis(
      VerifiedStorage verifiedStorage, RatisStateMachine stateMachine, ServerFactory serverFactory)
      throws IOException {
    NodeIdentity self = verifiedStorage.directory().getIdentity();
    // A node that is being added starts with no members, and receives them from the leader.
    Map<String, String> members =
        self.membership().current().containsKey(self.node())
            ? self.membership().current()
            : Map.of();
    RaftGroupId groupId = RaftGroupId.valueOf(UUID.fromString(self.clusterId()));

    verifiedStorage
        .logDirectory()
        .restoreConfiguration(RaftConfigurations.toLogEntry(self.membership()));

    RaftServer server =
        RaftServer.newBuilder()
            .setServerId(RaftPeerId.valueOf(self.node()))
            .setGroup(RaftGroup.valueOf(groupId, RaftConfigurations.toRaftPeers(members)))
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setProperties(
                config.toProperties(
                    directory.getLogDirectory(), members.size() == 1, self.address().isEmpty()))
            .setParameters(CustomRpcType.toParameters(serverFactory))
            .setStateMachine(stateMachine)
            .build();
    // Set before the start: the replica appends once it is elected, possibly before start returns.
    group = new LocalRaftGroup(server, groupId);
    try {
      server.start();
      FailStopRaftStorage.install(server.getDivision(groupId).getRaftLog());
    } catch (CompletionException e) {
      throw new IOException(e);
    }
  }

  /** Adapts the election timeouts to the network. Call it periodically; it may block briefly. */
  public synchronized void adaptTimeouts() {
    if (group != null && transport != null && !closing && !failure.isDone()) {
      group.adaptTimeouts(config.lease(), transport.getMaxRoundTripNanos());
    }
  }

  private void reconnect(String node) {
    LocalRaftGroup currentGroup = group;
    if (currentGroup != null && !closing) {
      executor.execute(() -> currentGroup.reconnect(node));
    }
  }

  /** Returns a future that completes if the node cannot continue and must be closed. */
  public CompletableFuture<StoreException> getFailure() {
    return failure;
  }

  private @Nullable Void reportFailure(Throwable cause) {
    if (!closing) {
      failure.complete(
          cause instanceof StoreException storeException
              ? storeException
              : new StoreException(
                  "cannot start the log in %s: %s"
                      .formatted(directory.getRoot(), StoreException.getRootCauseMessage(cause)),
                  cause));
    }
    return null;
  }

  /** Returns null until Ratis has been started. */
  public @Nullable LocalRaftGroup getGroup() {
    return group;
  }

  /** Returns null for a single-node store that has no peer address. */
  public @Nullable PeerTransport getTransport() {
    return transport;
  }

  /** Returns whether this node has an accepted connection to the peer {@code node}. */
  public boolean isConnected(String node) {
    return transport != null && transport.isConnected(node);
  }

  @Override
  public CompletableFuture<Integer> fetchCommonFormatVersion() {
    return CompletableFuture.completedFuture(
        transport == null ? FormatVersion.LATEST : transport.getCommonFormatVersion());
  }

  @Override
  public boolean wasRemoved(String node) {
    return directory.getIdentity().wasRemoved(node);
  }

  @Override
  public CompletableFuture<?> appendEntry(byte[] entry) {
    return group == null ? newNotStartedFailure() : group.append(entry);
  }

  @Override
  public void sendMessage(String node, byte[] message) {
    if (transport != null) {
      transport.send(node, message);
    }
  }

  @Override
  public CompletableFuture<?> transferLeadership(@Nullable String node) {
    return group == null ? newNotStartedFailure() : group.transferLeadership(node);
  }

  private static CompletableFuture<?> newNotStartedFailure() {
    return CompletableFuture.failedFuture(new IOException("the node is waiting for its peers"));
  }

  /** Stops Ratis, which writes a final checkpoint, and then the transport. */
  @Override
  public synchronized void close() throws IOException {
    closing = true;
    if (group != null) {
      group.close();
    }
    if (transport != null) {
      transport.close();
    }
    if (storage != null) {
      storage.logDirectory().close();
    }
  }

  private final class StateMachineListener implements RatisStateMachine.Listener {
    // Needs no lock, because one checkpoint is written at a time.
    private final Deque<Long> checkpointIndexes =
        new ArrayDeque<>(List.of(keyValueStore.getCheckpoint().index()));

    /**
     * Purges the log. The entries since the previous checkpoint are retained, so that a short
     * outage of a follower needs no snapshot, and so are those that a connected follower still
     * needs.
     */
    @Override
    public void onCheckpointWritten(long index, long maxPurgeIndex) {
      long purgeIndex = checkpointIndexes.getLast();
      checkpointIndexes.addLast(index);
      if (checkpointIndexes.size() > MAX_RETAINED_CHECKPOINTS) {
        checkpointIndexes.removeFirst();
      }
      if (group == null || closing) {
        return;
      }
      for (LocalRaftGroup.Follower follower : group.listFollowers()) {
        if (isConnected(follower.node())) {
          purgeIndex = Math.min(purgeIndex, follower.matchIndex() - 1);
        }
      }
      group.purgeLog(Math.min(maxPurgeIndex, Math.max(purgeIndex, checkpointIndexes.getFirst())));
    }

    @Override
    public void onMembersChanged() {
      if (transport != null) {
        transport.updateConnections();
      }
    }

    @Override
    public void onClosed() {
      reportFailure(
          new StoreException(
              "replication has stopped on this node. If it was removed from the cluster, its data"
                  + " directory can be deleted. Otherwise check the disk and start it again."));
    }
  }

  private record TransportListener(
      RatisLog log, Replica replica, Function<AdminRequest, AdminResponse> adminRequestHandler)
      implements PeerTransport.Listener {
    @Override
    public void onMessage(byte[] message) {
      replica.receiveMessage(message);
    }

    @Override
    public AdminResponse handleAdminRequest(AdminRequest request) {
      return adminRequestHandler.apply(request);
    }

    @Override
    public void onPeerConnected(String node) {
      log.reconnect(node);
    }

    @Override
    public void onRemovedFromCluster() {
      log.reportFailure(
          new StoreException(
              "node %s was removed from the cluster: %s can be deleted"
                  .formatted(log.directory.getIdentity().node(), log.directory.getRoot())));
    }
  }
}
