package io.seqgate.tests.fuzz;

import static io.seqgate.tests.protocol.RawClient.encodeMessage;
import static io.seqgate.tests.protocol.RawClient.encodePacket;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.code_intelligence.jazzer.api.BugDetectors;
import io.seqgate.pgwire.ProtocolLimits;
import io.seqgate.pgwire.WireServer;
import io.seqgate.pgwire.backend.Backend;
import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.Credential;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.pgwire.backend.Session;
import io.seqgate.sql.session.SessionLimits;
import io.seqgate.sql.session.SessionManager;
import io.seqgate.store.node.MemoryStore;
import io.seqgate.store.node.SingleNodeCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.CompletableFuture;

/**
 * Runs the protocol server and the SQL backend in this process, with a new in-memory store for each
 * connection. Bytes are represented as strings with one character per byte. Confined to the
 * fuzzer's thread.
 */
final class InProcessServer implements Backend {
  /**
   * The startup packet. Its statement timeout ends legitimately long statements, so a statement
   * that ignores the timeout is reported as a hang.
   */
  static final String STARTUP_PACKET =
      encodePacket("\0\3\0\0user\0postgres\0statement_timeout\0" + "200\0\0");

  static final String TERMINATE = encodeMessage('X', "");

  private static final int MAX_RESPONSE_BYTES = 1 << 20;

  private final InetSocketAddress address;
  private volatile Backend currentBackend;

  /** Starts a server that listens until the process exits. It works only under Jazzer. */
  InProcessServer() {
    try {
      InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
      address = new WireServer(1, false, ProtocolLimits.DEFAULTS, null).listen(anyPort, this);
      // Jazzer reports any other connection.
      var _ = BugDetectors.allowNetworkConnections(this::isOwnAddress);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private boolean isOwnAddress(String host, int port) {
    return host.equals(address.getHostName()) && port == address.getPort();
  }

  /**
   * Sends {@code bytes} on a new connection, and returns what the server sends until it closes the
   * connection.
   *
   * @param shutdownOutput whether the client closes its output immediately, which is necessary if
   *     its last message may be incomplete
   */
  String exchangeBytes(String bytes, boolean shutdownOutput) throws IOException {
    try (MemoryStore store = MemoryStore.open();
        SessionManager sessionManager =
            new SessionManager(
                store.getStore(), new SingleNodeCluster(), "0", SessionLimits.DEFAULT, false);
        Socket socket = new Socket()) {
      currentBackend = sessionManager;
      socket.setSoLinger(true, 0); // Otherwise thousands of closed sockets would exhaust the ports.
      socket.connect(address);
      socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
      if (shutdownOutput) {
        socket.shutdownOutput();
      }
      String responses =
          new String(socket.getInputStream().readNBytes(MAX_RESPONSE_BYTES), ISO_8859_1);
      if (responses.contains("\0CXX000\0")) {
        throw new AssertionError("XX000");
      }
      return responses;
    } catch (SocketException _) {
      // The server closed the connection with input unread.
      return "";
    }
  }

  @Override
  public CompletableFuture<Credential> lookUpCredential(String user, boolean encrypted) {
    return currentBackend.lookUpCredential(user, encrypted);
  }

  @Override
  public Session openSession(ClientInfo client, ResponseSink responseSink) {
    return currentBackend.openSession(client, responseSink);
  }
}
