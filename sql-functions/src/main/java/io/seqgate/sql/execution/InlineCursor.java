package io.seqgate.sql.execution;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.spi.Cursor;
import io.seqgate.sql.spi.Deferred;
import io.seqgate.sql.type.LargeOperations;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Runs an {@link InlineProgram} without blocking. When a call has to wait, {@link #next} returns
 * {@code WAIT}, and the following invocation resumes at that call.
 *
 * <p>A program that exceeds its time slice, or meets a large value, continues from the same step on
 * a worker. Confined to the event loop until then.
 */
final class InlineCursor implements Cursor {
  private static final long MAX_INLINE_ROW_BYTES = 4096;

  private final InlineProgram program;
  private final Frame frame;
  private final SlotIterator sourceRows;
  private boolean isSetUp;
  private boolean hasStarted;
  private boolean isInRow;
  private boolean isDone;

  /** The step to run next, among the setup steps or the steps of the current row. */
  private int stepIndex;

  /** The result of the step at {@code stepIndex}, while that step is waiting. */
  private @Nullable Deferred waitingCall;

  private @Nullable Object @Nullable [] row;
  private @Nullable WorkerCursor workerCursor;

  InlineCursor(InlineProgram program, Frame frame) {
    this.program = program;
    this.frame = frame;
    this.sourceRows = program.source().open(frame);
    frame.isInline = true;
  }

  @Override
  public Step next(long requestedRowCount) {
    if (workerCursor == null) {
      frame.requestedRowCount = requestedRowCount;
      try {
        // A listener costs a tenth of a plain nextval, which computes nothing that could be large.
        return program.computesValues() || (!hasStarted && !(program.source() instanceof SingleRow))
            ? LargeOperations.callWithListener(frame::beforeLargeOperation, this::advance)
            : advance();
      } catch (WorkerRequiredException _) {
        frame.isInline = false;
        workerCursor = new WorkerCursor(this::takeNextRow, frame);
      }
    }
    return workerCursor.next(requestedRowCount);
  }

  /** Keeps no reference to the row, because only {@link WorkerCursor} charges its memory. */
  private @Nullable Object @Nullable [] takeNextRow() {
    @Nullable Object[] nextRow = advance() == Step.ROW ? row : null;
    row = null;
    return nextRow;
  }

  /** Computes the next row. On a worker it blocks instead of returning {@code WAIT}. */
  private Step advance() {
    if (isDone) {
      return Step.DONE;
    }
    if (!isSetUp) {
      if (!runSteps(program.setupSteps())) {
        return Step.WAIT;
      }
      isSetUp = true;
    }
    if (!isInRow) {
      isDone = !sourceRows.next();
      if (isDone) {
        return Step.DONE;
      }
      hasStarted = true;
      isInRow = true;
      stepIndex = 0;
    }
    if (!runSteps(program.rowSteps())) {
      return Step.WAIT;
    }
    row = BoundExpression.evaluateAll(program.targets(), frame);
    if (frame.isInline && MemoryTracker.estimateRowBytes(row) > MAX_INLINE_ROW_BYTES) {
      throw new WorkerRequiredException();
    }
    isInRow = false;
    return Step.ROW;
  }

  /** Runs {@code steps} from {@code stepIndex}. Returns false if one of them has to wait. */
  private boolean runSteps(List<InlineProgram.Assignment> steps) {
    for (; stepIndex < steps.size(); stepIndex++) {
      InlineProgram.Assignment step = steps.get(stepIndex);
      if (step.expression() instanceof Invocation call) {
        Object result = waitingCall == null ? call.startCall(frame) : waitingCall;
        if (result instanceof Deferred deferred && !deferred.future().isDone() && frame.isInline) {
          waitingCall = deferred;
          frame.timeSliceStartNanos = 0;
          return false;
        }
        waitingCall = null;
        frame.slots[step.slot()] = call.finishCall(result, frame);
      } else {
        frame.slots[step.slot()] = step.expression().evaluate(frame);
      }
    }
    return true;
  }

  @Override
  public @Nullable Object[] getRow() {
    return workerCursor != null ? workerCursor.getRow() : requireNonNull(row);
  }

  @Override
  public CompletableFuture<?> getPendingFuture() {
    return workerCursor != null
        ? workerCursor.getPendingFuture()
        : requireNonNull(waitingCall).future();
  }

  @Override
  public void close() {
    if (workerCursor != null) {
      workerCursor.close();
    } else {
      isDone = true;
      frame.releaseMemory();
    }
  }
}
