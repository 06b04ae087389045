package io.seqgate.sql.execution;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.type.RecordValue;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the memory that one query holds for sorting, hashing and caching. It reports that to
 * the node's budget in chunks. Confined to the thread that runs the statement.
 */
public final class MemoryTracker {
  /** The estimated size of a small object. */
  static final long OVERHEAD_BYTES = 48;

  /** The estimated size of a hash table entry and its key, excluding the key's values. */
  public static final long HASH_ENTRY_BYTES = 96;

  private static final long LIST_ENTRY_BYTES = 8;
  private static final long MAX_ROW_BYTES = 32L << 20;
  private static final long CHUNK_BYTES = 8 << 10;

  /** What the two trackers of an execution may hold without reporting it. */
  public static final long MAX_UNREPORTED_BYTES = 2 * CHUNK_BYTES;

  /** The assumed size of a relation's row, whose structure is unknown to the engine. */
  private static final long OPAQUE_ROW_BYTES = 256;

  private final QueryContext context;
  private long chargedBytes;
  private long usedBytes;

  MemoryTracker(QueryContext context) {
    this.context = context;
  }

  /** The memory that one run of one operator holds. */
  public final class Reservation {
    private long bytes;
    private @Nullable Object[] previousRow = {};

    public void addBytes(long additionalBytes) {
      bytes += additionalBytes;
      usedBytes += additionalBytes;
      if (usedBytes > chargedBytes + CHUNK_BYTES) {
        updateCharge();
        context.checkInterrupts();
      }
    }

    /** Grows this reservation to {@code minBytes}, unless it is already that large. */
    void ensureBytes(long minBytes) {
      addBytes(Math.max(0, minBytes - bytes));
    }

    /**
     * Charges a row. Most columns of a long listing repeat, so a value that equals the one in the
     * previous row is replaced by that instance, and not charged again.
     */
    void addRow(@Nullable Object[] row) {
      long rowBytes = LIST_ENTRY_BYTES + 16 + 4L * row.length;
      for (int i = 0; i < row.length; i++) {
        Object previousValue = i < previousRow.length ? previousRow[i] : null;
        if ((previousValue instanceof String || previousValue instanceof Number)
            && previousValue.equals(row[i])) {
          row[i] = previousValue;
        } else {
          rowBytes += estimateBytes(row[i]);
        }
      }
      previousRow = row;
      addBytes(rowBytes);
    }

    void addHashEntry(@Nullable Object[] key) {
      addBytes(HASH_ENTRY_BYTES + estimateBytes(key));
    }

    void release() {
      usedBytes -= bytes;
      bytes = 0;
      previousRow = new Object[0];
      if (usedBytes < chargedBytes - CHUNK_BYTES) {
        updateCharge();
      }
    }
  }

  /** Releases all reservations. None of them may be used afterwards. */
  void release() {
    usedBytes = 0;
    updateCharge();
  }

  private void updateCharge() {
    if (usedBytes != chargedBytes) {
      context.trackMemory(usedBytes - chargedBytes);
      chargedBytes = usedBytes;
    }
  }

  static void checkRowSize(long bytes) {
    if (bytes > MAX_ROW_BYTES) {
      throw new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "row is too big")
          .withDetail("The values computed for a row may take " + (MAX_ROW_BYTES >> 20) + " MB.");
    }
  }

  static long estimateBytes(@Nullable Object value) {
    // This runs for every result row, and nearly all values are integers.
    if (value instanceof Long) {
      return 16;
    }
    return switch (value) {
      case null -> 0;
      case Object[] row -> estimateRowBytes(row);
      case String text -> 40 + 2L * text.length();
      case Boolean _ -> 0;
      case Double _ -> 16;
      case BigDecimal number -> OVERHEAD_BYTES + number.precision() / 2;
      case Temporal _ -> 24;
      case byte[] bytes -> 16L + bytes.length;
      case RecordValue record -> OVERHEAD_BYTES + estimateBytes(record.fields());
      case List<?> list -> estimateListBytes(list);
      default -> OPAQUE_ROW_BYTES;
    };
  }

  public static long estimateRowBytes(@Nullable Object[] row) {
    long bytes = 16;
    for (Object value : row) {
      bytes += 4 + estimateBytes(value);
    }
    return bytes;
  }

  private static long estimateListBytes(List<?> list) {
    long bytes = 16;
    // Nested values can share elements, so a full traversal could take exponential time.
    for (int i = 0; i < list.size() && bytes <= MAX_ROW_BYTES; i++) {
      bytes += 4 + estimateBytes(list.get(i));
    }
    return bytes;
  }
}
