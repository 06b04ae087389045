package io.seqgate.sql.execution;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Routine;
import io.seqgate.sql.type.LargeOperations;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The state of one execution of a plan. Confined to the thread that runs the statement: the event
 * loop for an inline plan, and otherwise the worker of the current batch.
 *
 * <p>Each FROM item has a slot that holds its current row, or null if an outer join found no match.
 * Expressions read these slots, so a join copies nothing, and a correlated subquery reads outer
 * rows in the same way as its own. Other slots hold intermediate values, cached results and memory
 * reservations.
 */
public final class Frame {
  private static final int STEPS_PER_INTERRUPT_CHECK = 64;
  private static final long LARGE_VALUE_BYTES = 1024;
  private static final long TIME_SLICE_NANOS = 500_000;

  final SessionPlan sessionPlan;
  public final @Nullable Object[] slots;
  final @Nullable Object[] parameters;
  final Object[] literals;

  /** How many rows the cursor's caller is certain to request, including the current one. */
  long requestedRowCount;

  /** How many rows the outermost LIMIT will still read, including the current one. */
  long rowsUntilLimit = Long.MAX_VALUE;

  /**
   * The set for each value of which {@link SoleCall#repeatedCall} is evaluated, if its size is
   * known.
   */
  Routine.@Nullable SizedIterator drivingSet;

  /** Whether the plan is running on the event loop. */
  boolean isInline;

  private @Nullable MemoryTracker memoryTracker;
  private @Nullable Set<AutoCloseable> resources;
  private @Nullable IdentityHashMap<Object, Long> largeValueBytesByProducer;
  private long totalLargeValueBytes;
  private int stepCount;

  /** Covers the most recent value of each expression. */
  private MemoryTracker.@Nullable Reservation valueReservation;

  /** Covers the temporary objects of the largest operation in the current batch of rows. */
  private MemoryTracker.@Nullable Reservation operationReservation;

  /** Zero until the slice's first check, so that a short statement never reads the clock. */
  long timeSliceStartNanos;

  private volatile boolean isAborted;

  Frame(SessionPlan sessionPlan, @Nullable Object[] parameters, Object[] literals) {
    this.sessionPlan = sessionPlan;
    this.slots = new Object[sessionPlan.getPlan().slotCount()];
    this.parameters = parameters;
    this.literals = literals;
  }

  public QueryContext getContext() {
    return sessionPlan.getContext();
  }

  /**
   * Limits and charges the memory that no operator reserves: the most recent value of each
   * expression.
   *
   * @param producer identifies the expression that computed {@code value}
   */
  public void trackValueSize(Object producer, Object value) {
    long bytes = MemoryTracker.estimateBytes(value);
    if (bytes >= LARGE_VALUE_BYTES) {
      if (largeValueBytesByProducer == null) {
        largeValueBytesByProducer = new IdentityHashMap<>();
      }
      totalLargeValueBytes +=
          bytes - Objects.requireNonNullElse(largeValueBytesByProducer.put(producer, bytes), 0L);
      MemoryTracker.checkRowSize(totalLargeValueBytes);
      if (valueReservation == null) {
        valueReservation = newReservation();
      }
      valueReservation.ensureBytes(totalLargeValueBytes);
    }
  }

  /**
   * Must be called for each row of a loop, and before each call. Periodically throws if the
   * statement was interrupted, or if it is inline and its time slice is over.
   */
  void checkInterrupts() {
    if (++stepCount % STEPS_PER_INTERRUPT_CHECK != 0) {
      return;
    }
    throwIfInterrupted();
    if (isInline) {
      long nowNanos = System.nanoTime();
      if (timeSliceStartNanos == 0) {
        timeSliceStartNanos = nowNanos;
      } else if (nowNanos - timeSliceStartNanos > TIME_SLICE_NANOS) {
        throw new WorkerRequiredException();
      }
    }
  }

  /** The listener for {@link LargeOperations}. */
  void beforeLargeOperation(long bytes) {
    if (isInline) {
      throw new WorkerRequiredException();
    }
    if (operationReservation == null) {
      operationReservation = newReservation();
    }
    operationReservation.ensureBytes(bytes);
    throwIfInterrupted();
  }

  /** Call this when no operation is in progress. */
  void releaseOperationMemory() {
    if (operationReservation != null) {
      operationReservation.release();
      operationReservation = null;
    }
  }

  private void throwIfInterrupted() {
    if (isAborted) {
      throw new SqlException(SqlState.QUERY_CANCELED, "canceling statement: its portal was closed");
    }
    getContext().checkInterrupts();
  }

  /** Returns the contents of {@code slotSet}, in ascending slot order. */
  public @Nullable Object[] saveSlots(SlotSet slotSet) {
    @Nullable Object[] savedRow = new Object[slotSet.size()];
    for (int i = 0, slot = slotSet.findNext(0); slot >= 0; slot = slotSet.findNext(slot + 1)) {
      savedRow[i++] = slots[slot];
    }
    return savedRow;
  }

  /** Reverses {@link #saveSlots}. */
  void restoreSlots(SlotSet slotSet, @Nullable Object[] savedRow) {
    for (int i = 0, slot = slotSet.findNext(0); slot >= 0; slot = slotSet.findNext(slot + 1)) {
      slots[slot] = savedRow[i++];
    }
  }

  void clearSlots(SlotSet slotSet) {
    restoreSlots(slotSet, new Object[slotSet.size()]);
  }

  /**
   * Starts the memory accounting for one run of an operator, and releases that of its previous run.
   */
  public MemoryTracker.Reservation newReservation(int slot) {
    if (slots[slot] instanceof MemoryTracker.Reservation previous) {
      previous.release();
    }
    MemoryTracker.Reservation reservation = newReservation();
    slots[slot] = reservation;
    return reservation;
  }

  private MemoryTracker.Reservation newReservation() {
    if (memoryTracker == null) {
      memoryTracker = new MemoryTracker(getContext());
    }
    return memoryTracker.new Reservation();
  }

  /**
   * Has {@link #release} close {@code resource}, unless {@link #closeResource} closes it earlier.
   */
  void registerResource(AutoCloseable resource) {
    if (resources == null) {
      resources = Collections.newSetFromMap(new IdentityHashMap<>());
    }
    resources.add(resource);
  }

  void closeResource(AutoCloseable resource) {
    if (resources != null && resources.remove(resource)) {
      try {
        resource.close();
      } catch (Exception e) {
        throw new IllegalStateException("failed to close scan iterator " + resource, e);
      }
    }
  }

  /** Makes the worker fail at its next interrupt check. May be called from any thread. */
  void abort() {
    isAborted = true;
  }

  void releaseMemory() {
    if (memoryTracker != null) {
      memoryTracker.release();
      operationReservation = null;
    }
  }

  /** Releases the rows, memory and open scans of this execution. */
  void release() {
    Arrays.fill(slots, null);
    releaseMemory();
    if (resources != null) {
      List.copyOf(resources).forEach(this::closeResource);
    }
  }
}
