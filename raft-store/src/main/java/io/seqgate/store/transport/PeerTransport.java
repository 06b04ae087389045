package io.seqgate.store.transport;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.Membership;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.storage.PeerAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallExecutorSupplier;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.netty.channel.EventLoopGroup;
import org.apache.ratis.util.NettyUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's connections to the other members, and the server side of theirs. Thread-safe: the
 * monitor guards the opening and closing of connections.
 */
public final class PeerTransport implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PeerTransport.class);

  /**
   * The minimum that gRPC allows. Keep-alives detect a peer that fails without closing its sockets.
   */
  private static final int KEEP_ALIVE_SECONDS = 10;

  /**
   * A connection failure is logged only once it has lasted this long, so a restart logs nothing.
   */
  private static final long LOG_DELAY_NANOS = TimeUnit.SECONDS.toNanos(3);

  /**
   * gRPC would log a stack trace for each connection attempt; this class logs the reason once. The
   * field keeps the logger, and so its level, from being garbage collected.
   */
  private static final java.util.logging.Logger GRPC_LOG =
      java.util.logging.Logger.getLogger("org.apache.ratis.thirdparty");

  static {
    GRPC_LOG.setLevel(Level.OFF);
  }

  /** Receives messages and events from peers, on gRPC's threads. */
  public interface Listener {
    /** Must not block. */
    void onMessage(byte[] message);

    /** Executes a request that a peer has forwarded. May block. */
    AdminResponse handleAdminRequest(AdminRequest request);

    /** {@code node} has become reachable, for the first time or again. Must not block. */
    void onPeerConnected(String node);

    void onRemovedFromCluster();
  }

  /** The cluster that has admitted this node, and its members at that time. */
  public record Admission(String clusterId, Membership members) {}

  private record ConnectionFailure(String description, long sinceNanos, boolean logged) {}

  private final DataDirectory directory;
  private final @Nullable PeerTls tls;
  private final Listener listener;
  private final AdmissionController admissionController;
  private final Server handshakeServer;
  private final Map<String, PeerConnection> connections = new ConcurrentHashMap<>();
  private final Map<String, ConnectionFailure> failures = new ConcurrentHashMap<>();
  private boolean closed;

  // One event loop runs both the server and the outbound connections, so a forwarded request is
  // read and served without a thread hand-off. Ratis's own clients must not use it: an append
  // can block this loop until an election ends, and the election needs those clients' responses.
  private final EventLoopGroup eventLoop = NettyUtils.newEventLoopGroup("seqgate-peers", 1, true);

  /**
   * Listens on the node's peer address, serving only handshakes until {@link #stopHandshakeServer}.
   */
  public PeerTransport(DataDirectory directory, @Nullable PeerTls tls, Listener listener) {
    this.directory = directory;
    this.tls = tls;
    this.listener = listener;
    NodeIdentity self = directory.getIdentity();
    requireTlsOrLoopback(self.address());
    self.membership().getAllVoters().values().forEach(this::requireTlsOrLoopback);
    admissionController = new AdmissionController(directory);
    handshakeServer = startHandshakeServer(PeerAddress.parse(self.address()));
  }

  private Server startHandshakeServer(PeerAddress address) {
    InetSocketAddress socket = address.resolve();
    NettyServerBuilder builder = addPeerServices(NettyServerBuilder.forAddress(socket), null);
    try {
      return (tls == null ? builder : builder.sslContext(tls.serverContext())).build().start();
    } catch (IOException e) {
      stopEventLoop();
      throw new StoreException(
          "cannot listen for peers on %s (%s): it must be a free port of this machine"
              .formatted(
                  address,
                  socket.isUnresolved() ? "unknown host" : StoreException.getRootCauseMessage(e)),
          e);
    }
  }

  private NettyServerBuilder addPeerServices(
      NettyServerBuilder builder, @Nullable Listener serviceListener) {
    for (int version = FormatVersion.INITIAL; version <= FormatVersion.LATEST; version++) {
      builder.addService(new PeerService(version, directory, admissionController, serviceListener));
    }
    return builder
        .bossEventLoopGroup(eventLoop)
        .workerEventLoopGroup(eventLoop)
        .channelType(NettyUtils.getServerChannelClass(eventLoop));
  }

  private void stopEventLoop() {
    eventLoop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly(2, TimeUnit.SECONDS);
  }

  private void requireTlsOrLoopback(String address) {
    if (tls == null && !PeerAddress.parse(address).isLoopback()) {
      throw new StoreException(
          ("peers need mutual TLS, because %s is not a loopback address: create certificates with"
                  + " \"seqgate cluster certificates\" and start every node with --peer-tls")
              .formatted(address));
    }
  }

  public @Nullable PeerTls getTls() {
    return tls;
  }

  /**
   * Starts the handshakes with the members. The future fails with a {@link StoreException} if they
   * reject this node's directory or format version.
   */
  public CompletableFuture<Admission> requestAdmission() {
    admissionController.admitIfAccepted();
    updateConnections();
    return admissionController.getAdmission();
  }

  /** Returns a future that completes if a peer rejects this node's directory, at any time. */
  public CompletableFuture<StoreException> getRejection() {
    return admissionController.getRejection();
  }

  /** Releases the port for Ratis's server. */
  public void stopHandshakeServer() throws InterruptedException {
    handshakeServer.shutdown().awaitTermination(100, TimeUnit.MILLISECONDS);
    handshakeServer.shutdownNow().awaitTermination();
  }

  /**
   * Adds the peer services to Ratis's server. Calls of {@code inlineMethod} and the peer streams
   * run directly on the event loop, without a thread hand-off.
   */
  public NettyServerBuilder configureServer(
      NettyServerBuilder builder, MethodDescriptor<?, ?> inlineMethod) {
    return addPeerServices(builder, listener)
        .permitKeepAliveTime(1, TimeUnit.SECONDS)
        .callExecutor(
            new ServerCallExecutorSupplier() {
              @Override
              public <Q, R> @Nullable Executor getExecutor(
                  ServerCall<Q, R> call, Metadata headers) {
                MethodDescriptor<Q, R> method = call.getMethodDescriptor();
                boolean inline =
                    PeerProtocol.STREAM_METHOD_NAME.equals(method.getBareMethodName())
                        || inlineMethod.getFullMethodName().equals(method.getFullMethodName());
                return inline ? Runnable::run : null;
              }
            });
  }

  /** Connects to new members and disconnects from removed ones. */
  public synchronized void updateConnections() {
    NodeIdentity self = directory.getIdentity();
    self.membership().getAllVoters().forEach(this::connectIfAbsent);
    List.copyOf(connections.keySet()).stream().filter(self::wasRemoved).forEach(this::disconnect);
  }

  /** Invites a node that is not a member. It has accepted once {@link #isConnected} is true. */
  public synchronized void invite(String node, String address) {
    requireTlsOrLoopback(address);
    disconnect(node);
    connectIfAbsent(node, address);
  }

  public synchronized void disconnect(String node) {
    PeerConnection connection = connections.remove(node);
    if (connection != null) {
      connection.close();
    }
    failures.remove(node);
  }

  private void connectIfAbsent(String node, String address) {
    if (!closed && !node.equals(directory.getIdentity().node()) && !connections.containsKey(node)) {
      PeerConnection connection =
          new PeerConnection(
              node,
              address,
              newChannel(PeerAddress.parse(address)),
              directory,
              new ConnectionListener());
      connections.put(node, connection);
      connection.connect();
    }
  }

  private ManagedChannel newChannel(PeerAddress address) {
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget("dns:///" + address)
            .eventLoopGroup(eventLoop)
            .channelType(NettyUtils.getSocketChannelClass(eventLoop))
            .proxyDetector(_ -> null)
            .disableRetry()
            .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS);
    return (tls == null ? builder.usePlaintext() : builder.sslContext(tls.clientContext())).build();
  }

  public void send(String node, byte[] message) {
    PeerConnection connection = connections.get(node);
    if (connection != null) {
      connection.send(message);
    }
  }

  public boolean isConnected(String node) {
    PeerConnection connection = connections.get(node);
    return connection != null && connection.isConnected();
  }

  /** Returns the round trip to the farthest connected peer, or 0 if none has been measured. */
  public long getMaxRoundTripNanos() {
    return connections.values().stream()
        .filter(PeerConnection::isConnected)
        .mapToLong(PeerConnection::getRoundTripNanos)
        .max()
        .orElse(0);
  }

  /** Returns what this node waits for until it is admitted, as a phrase that follows "waiting". */
  public String describeAdmissionWait() {
    return admissionController.describeWait();
  }

  /** Returns a phrase for each member whose last handshake failed or was not accepted. */
  public List<String> describeFailures() {
    return connections.values().stream()
        .filter(connection -> failures.containsKey(connection.node))
        .map(connection ->
            "%s at %s %s"
                .formatted(connection.node, connection.address, describeFailure(connection.node)))
        .sorted()
        .toList();
  }

  /**
   * Returns why {@code node} is not connected, as a phrase that completes "n2 at HOST:PORT ...".
   */
  public String describeFailure(String node) {
    ConnectionFailure failure = failures.get(node);
    return failure == null ? "does not respond" : failure.description();
  }

  /**
   * Returns the highest format version that this node, every member and every invited node support.
   * A node that is not connected counts as supporting only the initial version.
   */
  public int getCommonFormatVersion() {
    String self = directory.getIdentity().node();
    return Stream.concat(
            directory.getIdentity().membership().getAllVoters().keySet().stream(),
            connections.keySet().stream())
        .filter(node -> !node.equals(self))
        .mapToInt(this::getMaxFormatVersion)
        .reduce(FormatVersion.LATEST, Math::min);
  }

  /** Throws a {@link StoreException} unless {@code node} supports the cluster's format version. */
  public void requireClusterFormatVersion(String node) {
    int maxVersion = getMaxFormatVersion(node);
    if (maxVersion < directory.getFormatVersion()) {
      throw new StoreException(
          node
              + " "
              + PeerProtocol.describeUnsupportedVersion(maxVersion, directory.getFormatVersion()));
    }
  }

  private int getMaxFormatVersion(String node) {
    PeerConnection connection = connections.get(node);
    return connection == null ? FormatVersion.INITIAL : connection.getMaxFormatVersion();
  }

  /** Sends {@code request} to {@code node} and blocks. Returns null if no response arrives. */
  public @Nullable AdminResponse sendAdminRequest(
      String node, AdminRequest request, Duration timeout) {
    PeerConnection connection = connections.get(node);
    if (connection == null) {
      return null;
    }
    int formatVersion = directory.getFormatVersion();
    ForwardedAdminRequest forwarded =
        new ForwardedAdminRequest(directory.getIdentity().clusterId(), request);
    try {
      byte[] response =
          ClientCalls.blockingUnaryCall(
              connection.channel,
              PeerProtocol.newAdminMethod(formatVersion),
              CallOptions.DEFAULT.withDeadlineAfter(timeout),
              PeerMessageCodec.ADMIN_REQUEST.encode(forwarded, formatVersion));
      return PeerMessageCodec.ADMIN_RESPONSE.decode(response, formatVersion);
    } catch (StatusRuntimeException e) {
      LOG.debug("No response from {} to {}", node, request, e);
      return null;
    }
  }

  /** Call it after Ratis's server has closed, since that server runs on this event loop. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
    }
    admissionController.getAdmission().cancel(false);
    handshakeServer.shutdownNow();
    connections.values().forEach(PeerConnection::close);
    stopEventLoop();
  }

  private final class ConnectionListener implements PeerConnection.Listener {
    @Override
    public void onHandshakeResponse(PeerConnection connection, HandshakeResponse response) {
      String node = connection.node;
      if (response.verdict() == HandshakeResponse.Verdict.SENDER_REMOVED) {
        listener.onRemovedFromCluster();
      } else if (!response.isAccepted()) {
        onConnectionFailure(connection, response.describeVerdict());
      } else {
        ConnectionFailure resolved = failures.remove(node);
        if (resolved != null && resolved.logged()) {
          LOG.info("{} can be reached", node);
        }
      }
      admissionController.onHandshakeResponse(node, connection.address, response);
    }

    @Override
    public void onConnected(PeerConnection connection) {
      listener.onPeerConnected(connection.node);
    }

    @Override
    public void onFormatVersionRejected(String message) {
      admissionController.getAdmission().completeExceptionally(new StoreException(message));
    }

    @Override
    public void onConnectionFailure(PeerConnection connection, String description) {
      String node = connection.node;
      long nowNanos = System.nanoTime();
      ConnectionFailure previous =
          failures.getOrDefault(node, new ConnectionFailure(description, nowNanos, false));
      boolean persistent = nowNanos - previous.sinceNanos() > LOG_DELAY_NANOS;
      if (persistent && !previous.logged()) {
        LOG.warn("{} at {} {}", node, connection.address, description);
      }
      failures.put(node, new ConnectionFailure(description, previous.sinceNanos(), persistent));
    }
  }
}
