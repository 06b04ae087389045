package io.seqgate.sql.session;

/**
 * The resource limits of one session. A statement that exceeds one fails with SQLSTATE 54000.
 *
 * @param maxRetainedBytes limits the text of all prepared statements and, separately, the text and
 *     parameters of all portals
 * @param maxCurrvals the number of sequences whose {@code currval} is kept; beyond it, the least
 *     recently used is evicted without an error
 */
public record SessionLimits(
    int maxPreparedStatements,
    int maxPortals,
    int maxSavepoints,
    int maxRetainedBytes,
    int maxCurrvals) {
  public static final SessionLimits DEFAULT =
      new SessionLimits(10_000, 1000, 100_000, 2 << 20, 10_000);
}
