package io.seqgate.sql.spi;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.type.TypeEnvironment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The session in which a query is compiled and run. One thread uses it at a time: the event loop,
 * or a worker while a {@link Cursor} has returned {@code WAIT}.
 */
public interface QueryContext extends TypeEnvironment {
  /** Returns the relation called {@code name}, or throws if there is none. */
  Relation<?> resolveRelation(QualifiedName name);

  /**
   * Returns all overloads of a function or an operator. Plans are shared, so the result must be the
   * same in all sessions.
   */
  List<Routine> findRoutines(@Nullable String schema, String name);

  /**
   * Returns a number that changes whenever a literal such as {@code 'orders'::regclass} may resolve
   * to another object, or a setting that affects literals changes. It is read on every execution,
   * so it must be cheap.
   */
  long getNamesVersion();

  /**
   * Throws if the statement was canceled, has timed out or holds too much memory. On a worker, it
   * may also pause for other statements. Long-running loops call this frequently.
   */
  void checkInterrupts();

  /**
   * Records memory that the statement is about to allocate, or has released if {@code deltaBytes}
   * is negative. After growth, call {@link #checkInterrupts}, which throws if the node's budget is
   * exceeded. Any thread may call this.
   */
  void trackMemory(long deltaBytes);

  /**
   * Returns the executor for plans that do not run inline. Its tasks may block for as long as a
   * statement waits for a lock.
   */
  Executor getWorkerExecutor();

  /**
   * Blocks until {@code future} completes, and returns its value or throws the exception that it
   * failed with. Cancellation and timeouts end the wait.
   *
   * @throws IllegalStateException if this is the event loop and {@code future} is not complete
   */
  <T extends @Nullable Object> T await(CompletableFuture<T> future);
}
