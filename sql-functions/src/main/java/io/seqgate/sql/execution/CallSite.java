package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Type;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The state of one routine call of a plan in one session. It is reused for every evaluation.
 * Confined to the thread that runs the statement.
 */
final class CallSite implements RoutineCall {
  /** Cached state may retain the arguments, and is not counted in the memory budget. */
  private static final int MAX_CACHED_TEXT_LENGTH = 1024;

  final @Nullable Object[] arguments;

  private final Invocation invocation;
  private final QueryContext context;
  private @Nullable Frame frame;
  private @Nullable Object cachedState;

  CallSite(Invocation invocation, QueryContext context) {
    this.invocation = invocation;
    this.context = context;
    this.arguments = new Object[invocation.operands.size()];
  }

  void beginCall(Frame frame) {
    this.frame = frame;
  }

  /**
   * Clears all references, so that a long-lived prepared statement does not retain its last
   * execution.
   */
  void endCall() {
    frame = null;
    Arrays.fill(arguments, null);
  }

  private Frame getFrame() {
    return requireNonNull(frame);
  }

  @Override
  public QueryContext getContext() {
    return context;
  }

  @Override
  public int getArgumentCount() {
    return arguments.length;
  }

  @Override
  public @Nullable Object getNullable(int index) {
    return arguments[index];
  }

  @Override
  public Type getArgumentType(int index) {
    return invocation.operands.get(index).type;
  }

  @Override
  public Type getResultType() {
    return invocation.type;
  }

  @Override
  public @Nullable Object getCachedState() {
    return cachedState;
  }

  @Override
  public void setCachedState(@Nullable Object state) {
    boolean hasLongArgument = false;
    for (Object argument : arguments) {
      hasLongArgument |= argument instanceof String text && text.length() > MAX_CACHED_TEXT_LENGTH;
    }
    cachedState = hasLongArgument ? null : state;
  }

  @Override
  public long getGuaranteedCallCount() {
    Frame frame = getFrame();
    if (frame.drivingSet == null
        || frame.sessionPlan.getPlan().soleCall().repeatedCall() != invocation) {
      return 1;
    }
    long requestedRowCount = Math.min(frame.requestedRowCount, frame.rowsUntilLimit);
    return 1 + Math.max(0, Math.min(requestedRowCount - 1, frame.drivingSet.getRemainingCount()));
  }

  @Override
  public boolean isSoleEffect() {
    return getFrame().sessionPlan.getPlan().soleCall().singleCall() == invocation;
  }
}
