package io.seqgate.pgwire;

import io.seqgate.pgwire.backend.MemoryBudget;
import java.time.Duration;

/**
 * The limits that the protocol server imposes on clients.
 *
 * @param maxConnections the maximum number of clients that are logged in at the same time
 * @param maxMessageBytes the maximum size of a message after login
 * @param loginTimeout the maximum time from accepting a socket to the end of authentication
 * @param memoryBytes the limit of the {@code MemoryBudget}
 */
public record ProtocolLimits(
    int maxConnections, int maxMessageBytes, Duration loginTimeout, long memoryBytes) {
  public static final ProtocolLimits DEFAULTS =
      new ProtocolLimits(
          15_000,
          4 << 20,
          Duration.ofSeconds(30),
          MemoryBudget.computeLimitBytes(Runtime.getRuntime().maxMemory()));

  /**
   * Sockets allowed beyond {@link #maxConnections}, so that a full server still accepts cancel
   * requests.
   */
  public static final int EXTRA_SOCKETS = 256;

  /** The maximum size of a message before authentication. */
  static final int MAX_LOGIN_MESSAGE_BYTES = 10_000;

  /** How much input may queue behind a pending request before the socket is no longer read. */
  static final int MAX_QUEUED_INPUT_BYTES = 64 << 10;
}
