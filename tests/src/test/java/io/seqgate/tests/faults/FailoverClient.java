package io.seqgate.tests.faults;

import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** A client that uses its preferred node while that node responds. Confined to one thread. */
final class FailoverClient implements AutoCloseable {
  /** Longer than a node's quorum timeout, so that the client receives the node's own error. */
  static final int TIMEOUT_SECONDS = 15;

  private final FaultTestCluster cluster;
  private final int preferredHostIndex;
  private final Random random;
  private SqlConnection sql;
  private int hostOffset;

  /**
   * Creates a client whose preferred node is at index {@code preferredHostIndex} in the list of
   * hosts.
   */
  FailoverClient(FaultTestCluster cluster, int preferredHostIndex, Random random) {
    this.cluster = cluster;
    this.preferredHostIndex = preferredHostIndex;
    this.random = random;
  }

  Random getRandom() {
    return random;
  }

  /**
   * Connects if necessary, and returns whether the client is connected. Each failure moves the
   * client to the next node; it occasionally returns to its preferred node.
   */
  boolean connect() {
    if (sql != null && hostOffset > 0 && random.nextInt(10) == 0) {
      close();
      hostOffset = 0;
    }
    try {
      if (sql == null) {
        List<Host> hosts = cluster.listHosts();
        sql = hosts.get((preferredHostIndex + hostOffset) % hosts.size()).connect(TIMEOUT_SECONDS);
      }
      return true;
    } catch (SqlConnection.Failure failure) {
      FailureClassifier.assertExpected(failure);
      hostOffset++;
      return false;
    }
  }

  /**
   * Runs {@code statements}. A failure closes the connection, which aborts any open transaction.
   */
  <T> T runStatements(Function<SqlConnection, T> statements) {
    try {
      return statements.apply(sql);
    } catch (SqlConnection.Failure failure) {
      close();
      hostOffset++;
      throw failure;
    }
  }

  void execute(String... statements) {
    for (String statement : statements) {
      runStatements(connection -> connection.queryRows(statement));
    }
  }

  @Override
  public void close() {
    if (sql != null) {
      sql.close();
      sql = null;
    }
  }
}
