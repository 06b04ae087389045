package io.seqgate.sql.execution;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Caches a result, such as a subquery's value or a hash table, in a slot of the frame. The result
 * is valid while the outer rows that it depends on are unchanged. Rows are immutable, so comparing
 * references is sufficient.
 *
 * @param isVolatile as in PostgreSQL, a volatile result is reused only if it depends on no outer
 *     row
 */
public record ResultCache<T extends @Nullable Object>(
    int slot, SlotSet dependencies, boolean isVolatile) {
  private record Entry(List<@Nullable Object> outerRows, @Nullable Object result) {}

  // The entry holds a result of the same function.
  @SuppressWarnings({"unchecked", "NullAway"})
  public T getOrCompute(Frame frame, Function<Frame, T> function) {
    if ((!isVolatile || dependencies.isEmpty())
        && frame.slots[slot] instanceof Entry entry
        && isCurrent(entry, frame)) {
      return (T) entry.result();
    }
    frame.slots[slot] = null;
    T result = function.apply(frame);
    frame.slots[slot] = new Entry(Arrays.asList(frame.saveSlots(dependencies)), result);
    return result;
  }

  @SuppressWarnings("ReferenceEquality") // A new outer row is a new object, even if it is equal.
  private boolean isCurrent(Entry entry, Frame frame) {
    for (int i = 0, outerSlot = dependencies.findNext(0);
        outerSlot >= 0;
        outerSlot = dependencies.findNext(outerSlot + 1)) {
      if (entry.outerRows().get(i++) != frame.slots[outerSlot]) {
        return false;
      }
    }
    return true;
  }
}
