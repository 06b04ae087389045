package io.seqgate.store.api;

/**
 * The range allocated to a request with an idempotency key. A retry with that key gets it again.
 */
public record Receipt(String key, Range range, long issuedAtMicros) {
  public static final int MAX_KEY_BYTES = 255;
}
