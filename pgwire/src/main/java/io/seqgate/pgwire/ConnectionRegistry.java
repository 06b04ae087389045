package io.seqgate.pgwire;

import io.netty.channel.Channel;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.MemoryBudget;
import io.seqgate.pgwire.message.SqlStates;
import java.net.SocketAddress;
import java.security.SecureRandom;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state that all connections of a server share: limits, process ids and statistics.
 * Thread-safe.
 */
final class ConnectionRegistry {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectionRegistry.class);

  private final ProtocolLimits limits;
  private final Semaphore socketPermits;
  private final Semaphore connectionPermits;
  private final Map<Integer, ConnectionHandler> handlersByProcessId = new ConcurrentHashMap<>();
  private final AtomicInteger lastProcessId = new AtomicInteger();
  private final MemoryBudget memoryBudget;
  private final AtomicLong loginCount = new AtomicLong();
  private final AtomicLong rejectedCount = new AtomicLong();
  private final AtomicLong failedLoginCount = new AtomicLong();
  private final AtomicLong lastLoggedSecond = new AtomicLong(Long.MIN_VALUE);
  private final SecureRandom random = new SecureRandom();
  private volatile boolean stopping;

  ConnectionRegistry(ProtocolLimits limits) {
    this.limits = limits;
    memoryBudget = new MemoryBudget(limits.memoryBytes());
    socketPermits = new Semaphore(limits.maxConnections() + ProtocolLimits.EXTRA_SOCKETS);
    connectionPermits = new Semaphore(limits.maxConnections());
  }

  ProtocolLimits getLimits() {
    return limits;
  }

  byte[] generateRandomBytes(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  /**
   * Counts a new socket until it closes, or throws a {@link ClientErrorException} if the socket
   * limit is reached.
   */
  void registerSocket(Channel channel) {
    acquirePermit(socketPermits);
    channel.closeFuture().addListener(_ -> socketPermits.release());
  }

  /**
   * Registers an authenticated connection and returns its process id, or throws a {@link
   * ClientErrorException} if the connection limit is reached.
   */
  int registerConnection(ConnectionHandler handler) {
    acquirePermit(connectionPermits);
    loginCount.incrementAndGet();
    while (true) {
      int processId = lastProcessId.incrementAndGet() & Integer.MAX_VALUE;
      if (processId != 0 && handlersByProcessId.putIfAbsent(processId, handler) == null) {
        return processId;
      }
    }
  }

  void unregisterConnection(int processId) {
    if (handlersByProcessId.remove(processId) != null) {
      connectionPermits.release();
    }
  }

  @Nullable ConnectionHandler findHandler(int processId) {
    return handlersByProcessId.get(processId);
  }

  Collection<ConnectionHandler> listHandlers() {
    return handlersByProcessId.values();
  }

  /** Makes each connection close as soon as it has no outstanding response. */
  void beginShutdown() {
    stopping = true;
  }

  boolean isStopping() {
    return stopping;
  }

  MemoryBudget getMemoryBudget() {
    return memoryBudget;
  }

  /**
   * Counts a failed login. It logs at most one per second, so that password guessing cannot fill
   * the disk.
   */
  void onLoginFailed(String user, SocketAddress address) {
    long total = failedLoginCount.incrementAndGet();
    long second = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime());
    if (lastLoggedSecond.getAndSet(second) != second) {
      LOG.warn("Failed login as \"{}\" from {} ({} since the start)", user, address, total);
    }
  }

  WireServer.Statistics getStatistics() {
    return new WireServer.Statistics(
        handlersByProcessId.size(),
        loginCount.get(),
        rejectedCount.get(),
        failedLoginCount.get(),
        memoryBudget.getUsedBytes());
  }

  private void acquirePermit(Semaphore permits) {
    if (!permits.tryAcquire()) {
      rejectedCount.incrementAndGet();
      throw new ClientErrorException(
          ErrorFields.of(SqlStates.TOO_MANY_CONNECTIONS, "sorry, too many clients already")
              .withHint("The limit is " + limits.maxConnections() + " connections."));
    }
  }
}
