package io.seqgate.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/**
 * Calls {@code reserve}, and retries on a new connection after a transient failure. A retry is
 * always safe: a range whose response was lost is skipped, and never issued twice.
 */
record RangeReserver(IdSource.Connections connections, String sequence, Duration timeout) {
  private static final String SEQUENCE_EXHAUSTED_STATE = "2200H";
  private static final String CONNECTION_EXCEPTION_CLASS = "08";

  /** Locks lost, outcome unknown, too many connections, two kinds of shutdown, and no quorum. */
  private static final Set<String> TRANSIENT_STATES =
      Set.of("40001", "40003", "53300", "57P01", "57P02", "57P03");

  private static final long INITIAL_BACKOFF_NANOS = MILLISECONDS.toNanos(10);
  private static final long MAX_BACKOFF_NANOS = MILLISECONDS.toNanos(250);

  /**
   * Each attempt's network timeout is the total timeout divided by this number, so that an
   * unresponsive node leaves time to try others.
   */
  private static final int NETWORK_TIMEOUT_DIVISOR = 3;

  /** Reserves {@code count} values, or fewer if the sequence does not have that many left. */
  Range reserveRange(long count) throws SQLException {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    long backoffNanos = INITIAL_BACKOFF_NANOS;
    while (true) {
      try {
        return reserveOnce(count);
      } catch (SQLException e) {
        if (SEQUENCE_EXHAUSTED_STATE.equals(e.getSQLState()) && count > 1) {
          count /= 2;
        } else if (isTransient(e) && deadlineNanos - System.nanoTime() > 2 * backoffNanos) {
          LockSupport.parkNanos(backoffNanos);
          backoffNanos = Math.min(2 * backoffNanos, MAX_BACKOFF_NANOS);
        } else {
          throw e;
        }
      }
    }
  }

  private Range reserveOnce(long count) throws SQLException {
    try (Connection connection = connections.open()) {
      int originalTimeoutMillis = connection.getNetworkTimeout();
      long networkTimeoutMillis =
          NANOSECONDS.toMillis(timeout.toNanos() / NETWORK_TIMEOUT_DIVISOR) + 1;
      connection.setNetworkTimeout(
          Runnable::run, (int) Math.min(networkTimeoutMillis, Integer.MAX_VALUE));
      try {
        return executeReserve(connection, count);
      } finally {
        // The connection may belong to a pool, so restore its state for the next user.
        if (!connection.isClosed()) {
          if (!connection.getAutoCommit()) {
            connection.rollback(); // Ends the transaction; a rollback never undoes reserve.
          }
          connection.setNetworkTimeout(Runnable::run, originalTimeoutMillis);
        }
      }
    }
  }

  private Range executeReserve(Connection connection, long count) throws SQLException {
    try (PreparedStatement reserve =
        connection.prepareStatement("SELECT first_value, last_value, count FROM reserve(?, ?)")) {
      reserve.setString(1, sequence);
      reserve.setLong(2, count);
      try (ResultSet row = reserve.executeQuery()) {
        row.next();
        return Range.fromBounds(row.getLong(1), row.getLong(2), row.getLong(3));
      }
    }
  }

  private static boolean isTransient(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return e instanceof SQLTransientException
        || e instanceof SQLRecoverableException
        || state.startsWith(CONNECTION_EXCEPTION_CLASS)
        || TRANSIENT_STATES.contains(state);
  }
}
