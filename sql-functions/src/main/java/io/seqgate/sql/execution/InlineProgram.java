package io.seqgate.sql.execution;

import io.seqgate.sql.spi.Deferred;
import java.util.List;

/**
 * A select list in the form that the event loop can run without blocking. Every call that may
 * return a {@link Deferred} is a step of its own, so the cursor can stop at that step and later
 * resume there.
 *
 * <p>For example, {@code SELECT 'INV-' || nextval('a')::text, now()} becomes these row steps,
 * followed by the targets {@code slot3, now()}:
 *
 * <pre>
 * slot0 = 'INV-'
 * slot1 = nextval('a')
 * slot2 = slot1::text
 * slot3 = slot0 || slot2
 * </pre>
 *
 * @param setupSteps run once, before the first row of {@code source} is read
 * @param rowSteps run for each row of {@code source}, before {@code targets} are evaluated
 * @param slotCount the size of the frame, including the slots of the steps
 * @param computesValues whether a row needs any operation other than reading values and passing
 *     them to routines that may wait
 */
public record InlineProgram(
    List<Assignment> setupSteps,
    SlotSource source,
    List<Assignment> rowSteps,
    List<BoundExpression> targets,
    int slotCount,
    boolean computesValues) {
  /** Stores the value of {@code expression} in {@code slot}. Its operands never wait. */
  public record Assignment(int slot, BoundExpression expression) {}
}
