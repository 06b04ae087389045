package io.seqgate.tests.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.protocol.RawClient;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** The connections that overload a node, and the outcomes of their requests. Thread-safe. */
final class Offenders implements AutoCloseable {
  /** The SQLSTATEs for the node's memory budget, and for the limits of one session. */
  private static final Set<String> LIMIT_STATES = Set.of("53200", "54000");

  private final Endpoint server;
  private final Set<RawClient> clients = ConcurrentHashMap.newKeySet();
  private final Map<String, Long> outcomeCounts = new ConcurrentHashMap<>();
  private final Map<String, String> unexpectedErrors = new ConcurrentHashMap<>();

  /**
   * The result of a request.
   *
   * @param transactionStatus I, T or E, as in ReadyForQuery
   */
  record Response(boolean isSuccess, char transactionStatus) {}

  Offenders(Endpoint server) {
    this.server = server;
  }

  /** Opens a connection, and logs in. The login must succeed. */
  RawClient connect() throws IOException {
    RawClient client = RawClient.connectAndLogIn(server);
    clients.add(client);
    return client;
  }

  void disconnect(RawClient client) throws IOException {
    clients.remove(client);
    client.close();
  }

  /**
   * Reads up to ReadyForQuery. An error is unexpected unless it reports a limit or has one of
   * {@code otherExpectedStates}.
   *
   * @param operation names the request in reports
   * @throws IOException if the node ends the connection. The FATAL error may be lost then, because
   *     closing a socket that has unread input resets it.
   */
  Response readResponse(RawClient client, String operation, Set<String> otherExpectedStates)
      throws IOException {
    boolean isSuccess = true;
    String message = client.readMessage();
    for (; !message.startsWith("Z"); message = client.readMessage()) {
      if (message.equals("closed")) {
        throw new IOException("the node closed the connection during " + operation);
      }
      if (message.startsWith("E")) {
        isSuccess = false;
        countOutcome(operation + " " + message);
        String sqlState = message.substring(message.length() - 6, message.length() - 1);
        if (!LIMIT_STATES.contains(sqlState) && !otherExpectedStates.contains(sqlState)) {
          unexpectedErrors.putIfAbsent(operation + " " + message, client.describeLastError());
        }
      }
    }
    if (isSuccess) {
      countOutcome(operation + " succeeded");
    }
    return new Response(isSuccess, message.charAt(2));
  }

  void countOutcome(String outcome) {
    outcomeCounts.merge(outcome, 1L, Long::sum);
  }

  /** Returns the number of occurrences of each outcome, such as {@code SORT E(53200)}. */
  Map<String, Long> getOutcomeCounts() {
    return new TreeMap<>(outcomeCounts);
  }

  void assertNoUnexpectedError() {
    assertThat(unexpectedErrors).as("unexpected errors").isEmpty();
  }

  /** Closes all connections. Their blocked reads and writes fail. */
  @Override
  public void close() throws IOException {
    for (RawClient client : clients) {
      disconnect(client);
    }
  }
}
