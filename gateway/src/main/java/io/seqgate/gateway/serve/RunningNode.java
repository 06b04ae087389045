package io.seqgate.gateway.serve;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.sun.management.UnixOperatingSystemMXBean;
import io.netty.util.NetUtil;
import io.seqgate.gateway.config.NodeSettings;
import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.metrics.Metrics;
import io.seqgate.gateway.metrics.MonitoringHttpServer;
import io.seqgate.gateway.version.ProductVersion;
import io.seqgate.pgwire.ProtocolLimits;
import io.seqgate.pgwire.WireServer;
import io.seqgate.pgwire.tls.TlsProvider;
import io.seqgate.sql.session.SessionLimits;
import io.seqgate.sql.session.SessionManager;
import io.seqgate.store.RaftStore;
import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts a node's components, and stops them in reverse order. Confined to the main thread. */
final class RunningNode implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);

  /**
   * File descriptors that client connections may not use, because a store that cannot open a file
   * has to halt.
   */
  private static final int RESERVED_FILE_DESCRIPTORS = ProtocolLimits.EXTRA_SOCKETS + 256;

  private final NodeSettings settings;
  private final AccessMode accessMode;
  private final Deque<Runnable> shutdownActions = new ArrayDeque<>();
  private CompletableFuture<StoreException> storeFailure = new CompletableFuture<>();

  RunningNode(NodeSettings settings, AccessMode accessMode) {
    this.settings = settings;
    this.accessMode = accessMode;
  }

  /**
   * Starts the node and returns its client address. The port is opened last, so an open port
   * implies that the store has opened successfully.
   */
  InetSocketAddress start(Supplier<Path> directory) throws IOException {
    TlsProvider tls = null;
    if (settings.tlsCert != null && settings.tlsKey != null) {
      tls = new TlsProvider(settings.tlsCert, settings.tlsKey);
      shutdownActions.push(tls::close);
    }
    TlsProvider offeredTls = tls;
    // Startup time is mostly class loading, which takes about half as long on two threads.
    CompletableFuture<WireServer> serverFuture =
        CompletableFuture.supplyAsync(
            () -> new WireServer(settings.threads, settings.busyPoll, computeLimits(), offeredTls),
            Thread.ofPlatform().name("network-startup")::start);
    // The event loops stop after the store, which submits its last responses to them.
    shutdownActions.push(() -> serverFuture.join().close());

    Metrics metrics = settings.http == null ? null : new Metrics();
    RaftStore store =
        RaftStore.open(
            directory.get(), settings.toStoreOptions(), metrics == null ? (_, _) -> {} : metrics);
    shutdownActions.push(store::close);
    storeFailure = store.getFailure();
    SessionManager sessionManager =
        new SessionManager(
            store.getStore(),
            store.getCluster(),
            ProductVersion.get(),
            SessionLimits.DEFAULT,
            accessMode == AccessMode.RECOVERY);
    shutdownActions.push(sessionManager::close);
    checkAccess(sessionManager);

    WireServer server = serverFuture.join();
    if (metrics != null && settings.http != null) {
      metrics.registerComponents(store, server, tls);
      try {
        shutdownActions.push(
            new MonitoringHttpServer(settings.http, metrics, store::describeOutage)::close);
      } catch (IOException e) {
        throw newListenError("--http", settings.http, e);
      }
    }
    InetSocketAddress address;
    try {
      address = server.listen(settings.listen, accessMode.restrictLogins(sessionManager));
    } catch (IOException e) {
      throw newListenError("--listen", settings.listen, e);
    }
    shutdownActions.push(server::disconnectClients);
    store.advertiseClientAddress(
        Objects.requireNonNullElse(settings.advertise, NetUtil.toSocketAddressString(address)));
    return address;
  }

  /**
   * Blocks until {@code stopSignal} completes, or throws the store's fatal error if that comes
   * first.
   */
  void runUntil(CompletableFuture<?> stopSignal) {
    if (CompletableFuture.anyOf(storeFailure, stopSignal).join() instanceof StoreException cause) {
      throw cause;
    }
  }

  /** Stops every component even if one throws, so that the store always shuts down cleanly. */
  @Override
  public void close() {
    if (!shutdownActions.isEmpty()) {
      try {
        shutdownActions.pop().run();
      } finally {
        close();
      }
    }
  }

  private void checkAccess(SessionManager sessionManager) {
    if (accessMode == AccessMode.RECOVERY) {
      LOG.warn("Every local user logs in as a superuser until a restart without --recover-access");
    }
    // Without a quorum the roles are unknown. The node must start anyway, or a quorum might never
    // form.
    if (accessMode == AccessMode.NETWORK && !mayHaveLoginRole(sessionManager)) {
      throw AccessMode.newLoginRoleRequiredError();
    }
  }

  private static boolean mayHaveLoginRole(SessionManager sessionManager) {
    return sessionManager.hasLoginRole().orTimeout(3, SECONDS).exceptionally(_ -> true).join();
  }

  private ProtocolLimits computeLimits() {
    long maxConnections = settings.maxConnections;
    if (ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix) {
      long maxFileDescriptors = unix.getMaxFileDescriptorCount();
      if (maxFileDescriptors > 0
          && maxFileDescriptors - RESERVED_FILE_DESCRIPTORS < maxConnections) {
        maxConnections = Math.max(1, maxFileDescriptors - RESERVED_FILE_DESCRIPTORS);
        LOG.info(
            "The limit of {} open files allows {} connections", maxFileDescriptors, maxConnections);
      }
    }
    return new ProtocolLimits(
        (int) maxConnections,
        settings.maxMessageBytes,
        settings.loginTimeout,
        ProtocolLimits.DEFAULTS.memoryBytes());
  }

  private static CommandException newListenError(
      String flag, InetSocketAddress address, IOException cause) {
    // The native transport prefixes the system's message with the system call and errno.
    String reason = String.valueOf(cause.getMessage()).replaceFirst("^.*: ", "");
    return new CommandException(
        "cannot listen on %s: %s; choose another address with %s"
            .formatted(NetUtil.toSocketAddressString(address), reason, flag),
        cause);
  }
}
