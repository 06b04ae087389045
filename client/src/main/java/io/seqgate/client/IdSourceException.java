package io.seqgate.client;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Thrown when an {@link IdSource} cannot provide an ID. The source remains usable: the next call
 * sends a new request to Seqgate.
 */
public final class IdSourceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  IdSourceException(String sequence, String reason, Throwable cause) {
    super("no ID from Seqgate's sequence " + sequence + ": " + reason, cause);
  }

  /**
   * Returns the SQLSTATE of the last failure, such as 2200H for an exhausted sequence, or null if
   * the failure has none.
   */
  public @Nullable String sqlState() {
    return getCause() instanceof SQLException e ? e.getSQLState() : null;
  }
}
