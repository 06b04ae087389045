package io.seqgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.membership.AdminRequestHandler;
import io.seqgate.store.membership.ClusterAdmin;
import io.seqgate.store.node.Node;
import io.seqgate.store.node.NodeConfig;
import io.seqgate.store.node.NodeStatus;
import io.seqgate.store.ratis.RatisConfig;
import io.seqgate.store.ratis.RatisLog;
import io.seqgate.store.ratis.workaround.RaftLogDirectory;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.spi.CommitObserver;
import io.seqgate.store.storage.Checkpoint;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.LmdbKeyValueStore;
import io.seqgate.store.storage.Membership;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.storage.PeerAddress;
import io.seqgate.store.transport.PeerTls;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.LmdbException;

/**
 * One node of the store, running on its data directory. Thread-safe.
 *
 * <p>A failure that an operator can fix is reported as a {@link StoreException}. A disk failure
 * while the node runs halts the process.
 */
public final class RaftStore implements AutoCloseable {

  private static final String DEFAULT_NODE = "n1";
  private static final long TICK_MILLIS = 10;
  private static final long MONITOR_INTERVAL_MILLIS = 100;

  /**
   * How often the boot file is replaced while the log advances. A copy that is written back into
   * the same inodes is recognized if the node ran for this long after the copy was taken.
   */
  private static final long BOOT_FILE_INTERVAL_MILLIS = 500;

  private final DataDirectory directory;
  private final LmdbKeyValueStore keyValueStore;
  private final RatisLog log;
  private final Node node;
  private final AdminRequestHandler adminRequestHandler;
  private final Cluster cluster;
  private final CompletableFuture<StoreException> failure;
  private final OutageMonitor outageMonitor;
  private final ScheduledExecutorService monitorScheduler = newScheduler("seqgate-monitor");
  private final ScheduledExecutorService tickScheduler = newScheduler("seqgate-tick");
  private final ScheduledExecutorService bootFileScheduler = newScheduler("seqgate-boot-file");

  private RaftStore(
      DataDirectory directory,
      LmdbKeyValueStore keyValueStore,
      StoreOptions options,
      CommitObserver observer) {
    this.directory = directory;
    this.keyValueStore = keyValueStore;
    NodeIdentity self = directory.getIdentity();
    NodeConfig config =
        new NodeConfig(
            self.node(),
            self.bootNumber(),
            self.address().isEmpty(),
            options.lease(),
            self.blockSize());
    log =
        new RatisLog(
            directory,
            keyValueStore,
            new RatisConfig(options.lease(), options.checkpointEntries()));
    node =
        new Node(
            config,
            keyValueStore,
            log,
            keyValueStore.getCheckpoint().index(),
            Clock.SYSTEM,
            observer);
    outageMonitor = new OutageMonitor(node, log);
    adminRequestHandler = new AdminRequestHandler(directory, log);
    cluster =
        new ClusterAdmin(
            directory,
            log,
            adminRequestHandler,
            node::transferLeadership,
            node::getClientAddresses);
    failure =
        log.getFailure()
            .thenApply(cause ->
                new RecoveryCommands(
                        directory.getRoot(), directory.getIdentity(), options.peerTls())
                    .appendTo(cause));
  }

  private static ScheduledExecutorService newScheduler(String threadName) {
    return Executors.newSingleThreadScheduledExecutor(
        Thread.ofPlatform().name(threadName).daemon().factory());
  }

  /** Returns whether {@code path} is an initialized data directory. */
  public static boolean exists(Path path) {
    return DataDirectory.exists(path);
  }

  /** Initializes {@code path}, which must be missing or empty, as a data directory. */
  public static void init(Path path, InitOptions options) {
    initDirectory(path, options, null);
  }

  /**
   * Initializes a single-node store and passes it to {@code populate}. The identity file is written
   * last, so {@link #open} rejects the directory unless {@code populate} has returned normally.
   */
  public static void create(Path path, Consumer<Store> populate) {
    initDirectory(path, InitOptions.SINGLE_NODE, populate);
  }

  private static void initDirectory(
      Path path, InitOptions options, @Nullable Consumer<Store> populate) {
    NodeIdentity identity = newIdentity(options);
    try (DataDirectory directory = DataDirectory.create(path, identity)) {
      LmdbKeyValueStore.create(directory.getDatabaseFile());
      if (identity.admitted()) {
        RaftLogDirectory.create(directory, identity.clusterId());
      }
      if (populate != null) {
        RaftStore store = start(directory, StoreOptions.DEFAULTS, (_, _) -> {});
        try {
          populate.accept(store.getStore());
        } finally {
          store.stop();
        }
      }
      directory.publishIdentity();
    } catch (IOException | LmdbException e) {
      throw StoreException.of("cannot create a store in " + path, e);
    }
  }

  private static NodeIdentity newIdentity(InitOptions options) {
    String peers = options.peers();
    String join = options.join();
    boolean singleNode = peers == null && join == null;
    if (peers != null && join != null) {
      throw new StoreException(
          "specify --peers to create a cluster or --join to join one, not both");
    }
    if (!singleNode && options.node() == null) {
      throw new StoreException("a cluster member needs a name: specify --node");
    }
    if (join != null && options.blockSize() != 0) {
      throw new StoreException("a joining node uses the cluster's block size: omit --block-size");
    }
    String node = Membership.validateNodeName(requireNonNullElse(options.node(), DEFAULT_NODE));
    String clusterId = "";
    Map<String, String> members = Map.of();
    if (peers != null) {
      members = Membership.parsePeers(peers);
      // Each initial member is initialized separately. Until the cluster forms, its id is derived
      // from the options, so members with different options reject each other in the handshake.
      String clusterDefinition =
          Membership.formatPairs(members)
              + (options.blockSize() == 0 ? "" : " " + options.blockSize());
      clusterId = UUID.nameUUIDFromBytes(clusterDefinition.getBytes(UTF_8)).toString();
    } else if (singleNode) {
      members = Map.of(node, "");
      clusterId = UUID.randomUUID().toString();
    }
    String address = join != null ? PeerAddress.parse(join).toString() : members.get(node);
    if (address == null) {
      throw new StoreException("--peers must list this node (%s)".formatted(node));
    }
    return new NodeIdentity(
        clusterId,
        node,
        UUID.randomUUID().toString(),
        address,
        options.blockSize(),
        0,
        singleNode,
        new Membership(-1, members, Map.of()),
        Map.of());
  }

  /** Verifies the data directory and starts the node, without waiting for a quorum. */
  public static RaftStore open(Path path, StoreOptions options, CommitObserver observer) {
    // Ratis needs the JMX server when it starts. Load it while the tables are being verified.
    new Thread(ManagementFactory::getPlatformMBeanServer, "seqgate-warm-up").start();
    NodeIdentity identity = null;
    try {
      DataDirectory directory = DataDirectory.open(path);
      try {
        identity = directory.getIdentity();
        directory.verifyBootFile();
        return start(directory, options, observer);
      } catch (IOException | RuntimeException e) {
        directory.close();
        throw e;
      }
    } catch (StoreException e) {
      throw new RecoveryCommands(path.toAbsolutePath().normalize(), identity, options.peerTls())
          .appendTo(e);
    } catch (IOException | LmdbException e) {
      throw StoreException.of("cannot open " + path, e);
    }
  }

  private static RaftStore start(
      DataDirectory directory, StoreOptions options, CommitObserver observer) throws IOException {
    NodeIdentity storedIdentity = directory.getIdentity();
    NodeIdentity self = applyPeerAddress(storedIdentity, options.peerAddress());
    PeerTls tls = loadTls(directory, self, options.peerTls());
    LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(directory.getDatabaseFile());
    RaftStore store = null;
    try {
      if (!self.equals(storedIdentity)) {
        directory.updateIdentity(_ -> self);
      }
      directory.recordStart(System.currentTimeMillis());
      store = new RaftStore(directory, keyValueStore, options, observer);
      store.log.start(store.node, tls, store.adminRequestHandler::handleRequest);
      store.schedulePeriodicTasks();
      return store;
    } catch (IOException | RuntimeException e) {
      if (store != null) {
        store.log.close();
        // The log fails to start only before it listens for peers.
        directory.getBootFile().discardFailedStart();
      }
      keyValueStore.close();
      if (!self.address().equals(storedIdentity.address())) {
        // The start failed, possibly because of the new address, so restore the previous one.
        directory.updateIdentity(saved -> saved.withAddress(storedIdentity.address()));
      }
      throw e;
    }
  }

  private void schedulePeriodicTasks() {
    var _ = tickScheduler.scheduleWithFixedDelay(node::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
    var _ =
        monitorScheduler.scheduleWithFixedDelay(
            () -> {
              outageMonitor.checkStatus();
              log.adaptTimeouts();
            },
            0,
            MONITOR_INTERVAL_MILLIS,
            TimeUnit.MILLISECONDS);
    var _ =
        bootFileScheduler.scheduleWithFixedDelay(
            () -> directory.getBootFile().saveProgress(node.getStatus().appliedIndex()),
            BOOT_FILE_INTERVAL_MILLIS,
            BOOT_FILE_INTERVAL_MILLIS,
            TimeUnit.MILLISECONDS);
  }

  /** Returns {@code self} with the requested address. Only a sole member can change its address. */
  private static NodeIdentity applyPeerAddress(NodeIdentity self, @Nullable String peerAddress) {
    String address =
        peerAddress == null ? self.address() : PeerAddress.parse(peerAddress).toString();
    if (address.equals(self.address())) {
      return self;
    }
    if (!self.isSoleVoter()) {
      throw new StoreException(
          ("the peer address of cluster member %s (%s) cannot change: omit --peer-address, or"
                  + " replace the node with \"seqgate cluster remove\" and \"seqgate cluster add\"")
              .formatted(self.node(), self.address()));
    }
    return self.withAddress(address);
  }

  private static @Nullable PeerTls loadTls(
      DataDirectory directory, NodeIdentity self, @Nullable Path tlsDirectory) {
    if (self.address().isEmpty()
        || (tlsDirectory == null && Files.notExists(directory.getTlsDirectory()))) {
      return null;
    }
    return PeerTls.load(requireNonNullElse(tlsDirectory, directory.getTlsDirectory()), self.node());
  }

  public Store getStore() {
    return node.getStore();
  }

  public Cluster getCluster() {
    return cluster;
  }

  public NodeStatus getStatus() {
    return node.getStatus();
  }

  /** Returns why this node does not serve, as a clause about "it", or null if it serves. */
  public @Nullable String describeOutage() {
    return outageMonitor.describeOutage();
  }

  public String getNodeName() {
    return directory.getIdentity().node();
  }

  /** Returns the latest durable checkpoint. Replicas have equal digests at equal indexes. */
  public Checkpoint getCheckpoint() {
    return keyValueStore.getCheckpoint();
  }

  /** Publishes to the cluster the address at which clients reach this node. */
  public void advertiseClientAddress(String clientAddress) {
    node.advertiseClientAddress(clientAddress);
  }

  /**
   * Returns a future that completes if the node cannot continue, for example because its peers
   * reject it. The caller must then close the store.
   */
  public CompletableFuture<StoreException> getFailure() {
    return failure;
  }

  /** Stops the node cleanly: releases its blocks, transfers leadership and writes a checkpoint. */
  @Override
  public synchronized void close() {
    if (tickScheduler.isShutdown()) {
      return;
    }
    try (directory) {
      stop();
    } catch (IOException e) {
      throw StoreException.of("cannot close " + directory.getRoot(), e);
    }
  }

  private void stop() throws IOException {
    CompletableFuture.anyOf(node.stop(), log.getFailure()).join();
    tickScheduler.close();
    monitorScheduler.close();
    bootFileScheduler.close();
    try (keyValueStore) {
      log.close();
    }
    directory.getBootFile().recordAppliedIndex(node.getStatus().appliedIndex());
  }
}
