package io.seqgate.store.api;

import org.jspecify.annotations.Nullable;

/** The store rejected a request. Futures fail with this exception, which has no stack trace. */
public final class RequestRejectedException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** The cause of a rejection. */
  public enum Reason {
    /** The sequence no longer exists. */
    @Tag(0)
    SEQUENCE_NOT_FOUND,
    /** Too few values remain before the bound. The detail value is the remaining count. */
    @Tag(1)
    EXHAUSTED,
    /** The key was used before with a different count. The detail value is that count. */
    @Tag(2)
    KEY_MISMATCH,
    /** The store has reached its limit of receipts. The detail value is the limit. */
    @Tag(3)
    TOO_MANY_KEYS,
    /** Every id has been used. */
    @Tag(4)
    IDS_EXHAUSTED,
    /** Waiting would have completed a cycle of transactions that wait for each other. */
    @Tag(5)
    DEADLOCK,
    /** The request was interrupted while it waited for a lock, and had no effect. */
    @Tag(6)
    INTERRUPTED,
    /** The transaction lost its locks to a leader change or a lease expiry. Nothing was changed. */
    @Tag(7)
    LOCKS_LOST,
    /**
     * A concurrent change, such as dropping a schema or creating an entry in it, invalidated the
     * commit. Nothing was changed.
     */
    @Tag(8)
    CONFLICT,
    /** There is no quorum, or the node is stopping. The request definitely had no effect. */
    @Tag(9)
    UNAVAILABLE,
    /** The quorum was lost after the request was sent, so it may or may not take effect. */
    @Tag(10)
    OUTCOME_UNKNOWN,
    /**
     * The transaction holds too many locks or changes too many bytes. The detail value is the
     * limit.
     */
    @Tag(11)
    TOO_LARGE
  }

  private final Reason reason;
  private final long detailValue;
  private @Nullable String outageReason;

  public RequestRejectedException(Reason reason, long detailValue) {
    super(reason.name(), null, false, false);
    this.reason = reason;
    this.detailValue = detailValue;
  }

  /** Sets why the node did not serve when it rejected the request, and returns this exception. */
  public RequestRejectedException withOutageReason(@Nullable String newOutageReason) {
    outageReason = newOutageReason;
    return this;
  }

  /** Returns a clause such as "it is stopping", or null if the node was serving. */
  public @Nullable String getOutageReason() {
    return outageReason;
  }

  public Reason getReason() {
    return reason;
  }

  /** Returns the count or limit that the {@link Reason} documents, or 0 if it documents none. */
  public long getDetailValue() {
    return detailValue;
  }
}
