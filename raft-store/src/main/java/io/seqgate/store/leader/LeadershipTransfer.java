package io.seqgate.store.leader;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A planned change of leader, which skips no value. Confined to the node's serial executor.
 *
 * <ol>
 *   <li>The leader stops serving and releases all its blocks.
 *   <li>Once those releases are applied, it proposes its resignation, which tells the successor
 *       that it need not wait for leases to expire.
 *   <li>Once the resignation is applied, it asks Raft to transfer leadership.
 * </ol>
 */
record LeadershipTransfer(
    LeaderContext context,
    ProposalBatcher batcher,
    Consumer<LeaderPhase> phaseListener,
    ActiveRequest request,
    @Nullable String successor,
    long startedAtNanos) {
  /**
   * The time that transactions have to commit before the transfer proceeds and they lose their
   * locks.
   */
  private static final long LOCK_TIMEOUT_NANOS = MILLISECONDS.toNanos(50);

  /**
   * Proposes the resignation if all commands are applied, and no lock is held or the lock timeout
   * has elapsed.
   */
  void resignIfDrained(boolean locksHeld) {
    boolean timedOut = context.clock().nanoTime() - startedAtNanos > LOCK_TIMEOUT_NANOS;
    if (batcher.isIdle() && (timedOut || !locksHeld)) {
      phaseListener.accept(LeaderPhase.RESIGNED);
      batcher.proposeCommand(null, new Command.Resign(), _ -> requestRaftTransfer());
    }
  }

  private void requestRaftTransfer() {
    var _ =
        context
            .log()
            .transferLeadership(successor)
            .exceptionally(_ -> {
              context.serialExecutor().execute(this::revokeResignation);
              return null;
            });
  }

  /**
   * Resumes serving after a failed transfer. The transfer may have succeeded despite the failure,
   * and a successor that finds the resignation serves immediately. So this leader first proposes a
   * no-op: it is applied only if no successor's entry precedes it, and it revokes the resignation
   * for any later successor.
   */
  private void revokeResignation() {
    batcher.proposeCommand(
        null,
        new Command.NoOp(),
        _ -> {
          phaseListener.accept(LeaderPhase.SERVING);
          request.respond(CommandResult.reject(Reason.UNAVAILABLE));
        });
  }
}
