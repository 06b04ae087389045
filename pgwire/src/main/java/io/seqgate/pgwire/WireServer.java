package io.seqgate.pgwire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SelectStrategyFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.SingleThreadEventExecutor;
import io.seqgate.pgwire.backend.Backend;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.tls.TlsProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.spi.SelectorProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The listening sockets and the event loops that serve their clients. One thread at a time may
 * start or stop it; any thread may read its statistics.
 */
public final class WireServer implements AutoCloseable {
  /** How long a pending request may take to complete once the server is stopping. */
  private static final long STOP_GRACE_MILLIS = 2000;

  private static final long MAX_KERNEL_UNSENT_BYTES = 64 << 10;

  /**
   * Connection statistics for monitoring.
   *
   * @param connectionCount the number of clients that are currently logged in
   * @param loginCount the total number of successful logins
   * @param rejectedCount the total number of connections rejected because of the connection limit
   * @param memoryBytes the part of the memory budget that is in use
   */
  public record Statistics(
      int connectionCount,
      long loginCount,
      long rejectedCount,
      long failedLoginCount,
      long memoryBytes) {}

  private final ConnectionRegistry connections;
  private final @Nullable TlsProvider tls;
  private final EventLoopGroup eventLoops;
  private final List<Channel> listeners = new ArrayList<>();

  /**
   * Creates the event loops.
   *
   * @param busyPoll whether to spend processor time to lower the latency; see {@link
   *     BusyPollStrategy}
   */
  public WireServer(
      int threadCount, boolean busyPoll, ProtocolLimits limits, @Nullable TlsProvider tls) {
    this.connections = new ConnectionRegistry(limits);
    this.tls = tls;
    eventLoops =
        new MultiThreadIoEventLoopGroup(
            threadCount,
            new DefaultThreadFactory("client", true),
            eventLoop ->
                createIoHandlerFactory((SingleThreadEventExecutor) eventLoop, busyPoll)
                    .newHandler(eventLoop)) {
          @Override
          protected IoEventLoop newChild(
              Executor executor, IoHandlerFactory handlerFactory, Object... unused) {
            return new FairEventLoop(this, executor, handlerFactory);
          }
        };
  }

  private static IoHandlerFactory createIoHandlerFactory(
      SingleThreadEventExecutor eventLoop, boolean busyPoll) {
    SelectStrategyFactory selectStrategy =
        busyPoll
            ? () -> new BusyPollStrategy(() -> eventLoop.pendingTasks() > 0, System::nanoTime)
            : DefaultSelectStrategyFactory.INSTANCE;
    return Epoll.isAvailable()
        ? EpollIoHandler.newFactory(0, selectStrategy)
        : NioIoHandler.newFactory(SelectorProvider.provider(), selectStrategy);
  }

  /**
   * Starts accepting clients, and returns the bound address, with the actual port if the requested
   * one was 0.
   */
  public InetSocketAddress listen(InetSocketAddress address, Backend backend) throws IOException {
    var initializer =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            initializeChannel(channel, connections, backend, tls);
          }
        };
    ChannelFuture bindFuture =
        createBootstrap().childHandler(initializer).bind(address).awaitUninterruptibly();
    if (!bindFuture.isSuccess()) {
      throw new IOException(bindFuture.cause().getMessage(), bindFuture.cause());
    }
    listeners.add(bindFuture.channel());
    return (InetSocketAddress) bindFuture.channel().localAddress();
  }

  private ServerBootstrap createBootstrap() {
    ServerBootstrap bootstrap =
        new ServerBootstrap()
            .group(eventLoops)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true);
    if (!Epoll.isAvailable()) {
      return bootstrap.channel(NioServerSocketChannel.class);
    }
    // Detects an unreachable client in two minutes rather than the kernel's default of two hours.
    return bootstrap
        .channel(EpollServerSocketChannel.class)
        .childOption(EpollChannelOption.TCP_KEEPIDLE, 60)
        .childOption(EpollChannelOption.TCP_KEEPINTVL, 10)
        .childOption(EpollChannelOption.TCP_KEEPCNT, 6)
        // The kernel would otherwise buffer megabytes of rows for a client that does not read.
        .childOption(EpollChannelOption.TCP_NOTSENT_LOWAT, MAX_KERNEL_UNSENT_BYTES);
  }

  /** Initializes the pipeline of a newly accepted socket. */
  static void initializeChannel(
      Channel channel, ConnectionRegistry connections, Backend backend, @Nullable TlsProvider tls) {
    channel.pipeline().addLast(new StartupHandler(connections, backend, tls));
    try {
      connections.registerSocket(channel);
    } catch (ClientErrorException rejection) {
      channel.pipeline().fireExceptionCaught(rejection);
    }
  }

  public ProtocolLimits getLimits() {
    return connections.getLimits();
  }

  public Statistics getStatistics() {
    return connections.getStatistics();
  }

  /**
   * Stops accepting, and disconnects each client with SQLSTATE 57P01 once its pending requests have
   * their responses, so that an allocated value reaches the client. The event loops keep running.
   */
  public void disconnectClients() {
    listeners.forEach(listener -> listener.close().awaitUninterruptibly());
    connections.beginShutdown();
    shutDownConnections(false);
    shutDownConnections(true);
  }

  private void shutDownConnections(boolean force) {
    CompletableFuture.allOf(
            connections.listHandlers().stream()
                .map(handler -> handler.shutDown(force))
                .toArray(CompletableFuture[]::new))
        .completeOnTimeout(null, STOP_GRACE_MILLIS, MILLISECONDS)
        .join();
  }

  /** Closes every socket and shuts down the event loops. */
  @Override
  public void close() {
    eventLoops
        .shutdownGracefully(0, STOP_GRACE_MILLIS, MILLISECONDS)
        .awaitUninterruptibly(STOP_GRACE_MILLIS);
  }
}
