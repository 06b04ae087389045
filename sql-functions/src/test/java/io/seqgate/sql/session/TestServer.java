package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.Credential;
import io.seqgate.pgwire.backend.MemoryBudget;
import io.seqgate.store.api.Store;
import io.seqgate.store.node.MemoryStore;
import io.seqgate.store.node.SingleNodeCluster;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** A SQL backend on an in-memory store, with one event loop for all its connections. */
final class TestServer implements AutoCloseable {
  private final ScheduledExecutorService eventLoop = Executors.newSingleThreadScheduledExecutor();
  private final MemoryStore store = MemoryStore.open();
  private final List<TestConnection> connections = new ArrayList<>();
  private final SessionManager sessionManager;
  final MemoryBudget memoryBudget;

  TestServer() {
    this(SessionLimits.DEFAULT);
  }

  TestServer(SessionLimits limits) {
    this(limits, 1L << 30);
  }

  TestServer(SessionLimits limits, long memoryBytes) {
    memoryBudget = new MemoryBudget(memoryBytes);
    sessionManager =
        new SessionManager(store.getStore(), new SingleNodeCluster(), "1.2.3", limits, false);
  }

  Store getStore() {
    return store.getStore();
  }

  Credential lookUpCredential(String user) {
    return sessionManager.lookUpCredential(user, false).join();
  }

  /** Opens a session as if the user had authenticated, without starting it. */
  TestConnection connect(String user, String databaseName, Map<String, String> settings) {
    InetSocketAddress address = InetSocketAddress.createUnresolved("client", 1);
    boolean trusted = lookUpCredential(user) instanceof Credential.Trust;
    int processId = connections.size() + 1;
    ClientInfo client =
        new ClientInfo(
            user,
            databaseName,
            settings,
            processId,
            address,
            false,
            trusted,
            eventLoop,
            memoryBudget.openAccount(0, () -> {}));
    TestConnection connection = new TestConnection(sessionManager, client);
    connections.add(connection);
    return connection;
  }

  TestConnection connect(String user) {
    TestConnection connection = connect(user, "seqgate", Map.of());
    List<String> responses = connection.start();
    if (responses.getFirst().startsWith("ERROR")) {
      throw new AssertionError(responses);
    }
    return connection;
  }

  @Override
  public void close() {
    connections.forEach(connection -> connection.runOnEventLoop(SqlSession::onDisconnected));
    sessionManager.close();
    store.close();
    eventLoop.shutdownNow();
  }
}
