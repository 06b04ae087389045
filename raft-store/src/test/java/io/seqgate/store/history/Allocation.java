package io.seqgate.store.history;

/**
 * One request for {@code count} consecutive values of a sequence with increment 1. A history omits
 * requests that certainly allocated nothing, and nonces that were rolled back.
 *
 * @param key the idempotency key, or null
 * @param first the first value, or null if the outcome is unknown: a timeout, a lost connection or
 *     SQLSTATE 40003
 */
public record Allocation(long startNanos, long endNanos, String key, long count, Long first) {

  public boolean isOutcomeKnown() {
    return first != null;
  }

  public long getLast() {
    return first + count - 1;
  }
}
