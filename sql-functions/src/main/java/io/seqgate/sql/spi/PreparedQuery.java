package io.seqgate.sql.spi;

import org.jspecify.annotations.Nullable;

/**
 * A plan with the state that one session keeps between its executions. Only the event loop may call
 * it.
 */
public interface PreparedQuery {
  Plan getPlan();

  /**
   * Starts an execution; several may be open at the same time. This resolves object names in
   * literals again if they may have changed, but has no side effects.
   */
  Cursor open(@Nullable Object[] parameters);
}
