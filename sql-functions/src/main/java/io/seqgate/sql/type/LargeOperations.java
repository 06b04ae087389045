package io.seqgate.sql.type;

import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells the running query, in advance, of an operation on a value that takes much memory or time.
 * The query can then charge the memory, or leave the event loop. The operations are static
 * functions on values, so the query is passed as a scoped value.
 */
public final class LargeOperations {
  /** An operation that needs less memory than this is not reported. */
  private static final long MIN_BYTES = 4096;

  private static final ScopedValue<LongConsumer> LISTENER = ScopedValue.newInstance();

  private LargeOperations() {}

  /**
   * Runs {@code computation}, and passes to {@code listener} the bytes that each large operation in
   * it needs. The listener may throw to prevent the operation.
   */
  public static <T extends @Nullable Object> T callWithListener(
      LongConsumer listener, Supplier<T> computation) {
    return ScopedValue.where(LISTENER, listener).call(computation::get);
  }

  public static void runWithListener(LongConsumer listener, Runnable computation) {
    ScopedValue.where(LISTENER, listener).run(computation);
  }

  /** Reports an operation on a text of {@code length} characters, and on one copy of it. */
  public static void reportText(long length) {
    reportBytes(2L * Character.BYTES * length);
  }

  /** Reports an operation on {@code length} elements, each of which is a small object. */
  public static void reportArray(long length) {
    reportBytes(64 * length);
  }

  /** Reports an operation that takes long but needs little memory. */
  public static void reportSlowOperation() {
    reportBytes(MIN_BYTES);
  }

  private static void reportBytes(long bytes) {
    if (bytes >= MIN_BYTES && LISTENER.isBound()) {
      LISTENER.get().accept(bytes);
    }
  }
}
