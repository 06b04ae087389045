package io.seqgate.sql.execution;

/**
 * Aborts an evaluation that would keep the event loop for too long. It is thrown only before a side
 * effect, so {@link InlineCursor} can repeat the evaluation on a worker.
 */
final class WorkerRequiredException extends RuntimeException {
  private static final long serialVersionUID = 1;

  WorkerRequiredException() {
    super(null, null, false, false);
  }
}
