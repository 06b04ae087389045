package io.seqgate.tests.differential;

import io.seqgate.tests.differential.RecordingConnection.Protocol;
import io.seqgate.tests.differential.RecordingConnection.Response;
import io.seqgate.tests.harness.ServerPair;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.postgresql.core.TransactionState;

/**
 * A session on PostgreSQL and one on Seqgate. The constructor resets both servers. Confined to one
 * thread.
 */
final class ResponseComparator implements AutoCloseable {
  private static final int MAX_REPORTED_LINES = 6;

  private final RecordingConnection postgres;
  private final RecordingConnection seqgate;

  ResponseComparator(ServerPair servers, Protocol protocol) {
    servers.dropAllObjects();
    postgres = new RecordingConnection(servers.postgres(), protocol);
    seqgate = new RecordingConnection(servers.seqgate(), protocol);
  }

  /**
   * Executes {@code statement} on both servers, and returns a description of the difference between
   * their responses, if any.
   */
  Optional<String> findDifference(String statement) {
    Response expectedResponse = postgres.executeStatement(statement);
    Response actualResponse = seqgate.executeStatement(statement);
    if (expectedResponse.lines().equals(actualResponse.lines())) {
      return Optional.empty();
    }
    return Optional.of(
        "%n%s%n  PostgreSQL: %s%n  Seqgate:    %s"
            .formatted(
                statement,
                formatFromFirstMismatch(expectedResponse, actualResponse),
                formatFromFirstMismatch(actualResponse, expectedResponse)));
  }

  private static String formatFromFirstMismatch(Response response, Response other) {
    List<String> lines = response.lines();
    int mismatchIndex = Arrays.mismatch(lines.toArray(), other.lines().toArray());
    return lines.stream().skip(mismatchIndex).limit(MAX_REPORTED_LINES).toList()
        + " "
        + response.message();
  }

  TransactionState getTransactionState() {
    return postgres.getTransactionState();
  }

  @Override
  public void close() {
    postgres.close();
    seqgate.close();
  }
}
