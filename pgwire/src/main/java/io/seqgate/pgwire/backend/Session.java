package io.seqgate.pgwire.backend;

import java.util.List;

/**
 * The server's side of one connection, with a method for each message. Every method is called on
 * the connection's event loop.
 *
 * <p>Each <em>request</em> ({@link #start} through {@link #sync}) ends with exactly one call of
 * {@link ResponseSink#completeRequest} or {@link ResponseSink#failRequest}, before the method
 * returns or later. No other request starts in between. The protocol layer adds ParseComplete,
 * BindComplete, CloseComplete and ReadyForQuery, and skips to the next Sync after a failure. The
 * empty string names the unnamed statement or portal.
 */
public interface Session {
  /** Validates the database name and applies the startup settings. A failure is fatal. */
  void start();

  void query(String sql);

  void parse(String statementName, String sql, List<Integer> parameterTypes);

  void bind(BindParameters bind);

  void describeStatement(String statementName);

  void describePortal(String portalName);

  /** Executes a portal for at most {@code maxRows} rows, or for all rows if that is 0. */
  void execute(String portalName, int maxRows);

  void closeStatement(String statementName);

  void closePortal(String portalName);

  void sync();

  /**
   * Sends a ParameterStatus for each changed setting, and returns the transaction status for
   * ReadyForQuery: {@code I}, {@code T} or {@code E}.
   */
  char prepareReadyForQuery();

  /**
   * Fails the transaction, because the protocol layer rejected a malformed message. Not a request.
   */
  void abortTransaction();

  /** Cancels the pending request, after a CancelRequest with the correct key. */
  void cancel();

  /** Fails the pending request, because {@link MemoryAccount#isRevoked} is true. */
  void onMemoryRevoked();

  /**
   * Called when the client reads again, after {@link ResponseSink#isBackpressured} returned true.
   */
  void resume();

  /**
   * Called when the connection has closed, possibly during a request. Later responses are
   * discarded.
   */
  void onDisconnected();
}
