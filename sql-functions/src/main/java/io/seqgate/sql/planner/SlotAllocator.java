package io.seqgate.sql.planner;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.execution.Frame;

/**
 * Assigns the slots of a plan's {@link Frame}, in ascending order. Confined to the thread that
 * compiles the statement.
 */
public final class SlotAllocator {
  private static final int MAX_SLOTS = 10_000;

  private int slotCount;

  public int allocateSlot() {
    if (slotCount == MAX_SLOTS) {
      throw new SqlException(SqlState.STATEMENT_TOO_COMPLEX, "statement is too complex")
          .withDetail(
              "Its plan needs more than " + MAX_SLOTS + " slots for rows and intermediate values.");
    }
    return slotCount++;
  }

  public int getSlotCount() {
    return slotCount;
  }
}
