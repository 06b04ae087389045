package io.seqgate.store.statemachine;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.Tag;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The result of a command, or of a request that the leader handles without the log. */
public sealed interface CommandResult {
  static Rejected reject(RequestRejectedException.Reason reason) {
    return new Rejected(reason, 0);
  }

  /** Returns whether every serving node must apply the command before the response is sent. */
  default boolean requiresPropagation() {
    return false;
  }

  @Tag(1)
  record Success() implements CommandResult {}

  @Tag(2)
  record Rejected(RequestRejectedException.Reason reason, long detailValue)
      implements CommandResult {
    public RequestRejectedException toException() {
      return new RequestRejectedException(reason, detailValue);
    }
  }

  /** The range for the request, if it requested values, and the reserved block, if any. */
  @Tag(3)
  record Allocated(
      @OptionalField @Nullable Range range, @OptionalField @Nullable Reservation reservation)
      implements CommandResult {}

  /** Values that only {@code holder} may issue. */
  record Reservation(String holder, long token, Range range) {}

  /** A counter's value. Propagation is required if the command created the counter. */
  @Tag(4)
  record NonceAllocated(long value, boolean requiresPropagation) implements CommandResult {}

  /** A successful commit, with the stored entry if it wrote exactly one. */
  @Tag(5)
  record Committed(@OptionalField @Nullable CatalogEntry entry, boolean requiresPropagation)
      implements CommandResult {}

  /**
   * An acquired lock, with the name's entry or, if there is none and one was requested, a new id.
   */
  @Tag(6)
  record Locked(@OptionalField @Nullable CatalogEntry entry, long allocatedId)
      implements CommandResult {}

  /** The index up to which the leader has applied the log. */
  @Tag(7)
  record AppliedIndex(long index) implements CommandResult {}

  /** The last issued value of each requested sequence that has an open block. */
  @Tag(8)
  record Positions(List<IssuedPosition> positions) implements CommandResult {}

  record IssuedPosition(long sequenceId, long lastIssued) {}
}
