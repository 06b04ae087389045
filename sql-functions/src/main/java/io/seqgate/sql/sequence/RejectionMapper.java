package io.seqgate.sql.sequence;

import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.Transaction;
import org.jspecify.annotations.Nullable;

/** Maps the store's rejections to SQL errors. */
public final class RejectionMapper {
  private RejectionMapper() {}

  public static SqlException toSqlException(RequestRejectedException rejection) {
    long detailValue = rejection.getDetailValue();
    return switch (rejection.getReason()) {
      case SEQUENCE_NOT_FOUND ->
          new SqlException(SqlState.UNDEFINED_TABLE, "sequence no longer exists")
              .withDetail("It was dropped while the statement was running.");
      case EXHAUSTED ->
          new SqlException(
              SqlState.SEQUENCE_GENERATOR_LIMIT_EXCEEDED, "reached the bound of the sequence");
      case KEY_MISMATCH ->
          new SqlException(
                  SqlState.INVALID_PARAMETER_VALUE, "key was used before with another count")
              .withDetail("The original count was " + detailValue + ".")
              .withHint("Retry with the same count, or use a new key.");
      case TOO_MANY_KEYS ->
          new SqlException(SqlState.CONFIGURATION_LIMIT_EXCEEDED, "too many keys are stored")
              .withDetail(
                  "The limit is "
                      + detailValue
                      + ", and keys are not evicted before their retention ends.")
              .withHint("Raise seqgate.max_keys or lower seqgate.key_retention with ALTER SYSTEM.");
      case IDS_EXHAUSTED ->
          new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "object identifiers are exhausted");
      case TOO_LARGE ->
          new SqlException(SqlState.PROGRAM_LIMIT_EXCEEDED, "transaction is too large")
              .withDetail(
                  "It exceeds the limit of "
                      + detailValue
                      + (detailValue == Transaction.MAX_LOCKS ? " objects." : " bytes."))
              .withHint("Split the work over several transactions.");
      case DEADLOCK ->
          new SqlException(SqlState.DEADLOCK_DETECTED, "deadlock detected")
              .withDetail("The lock is held by a transaction that waits for this one.")
              .withHint("Retry, and lock counters in the same order in every transaction.");
      case INTERRUPTED ->
          new SqlException(SqlState.LOCK_NOT_AVAILABLE, "canceling statement due to lock timeout");
      case LOCKS_LOST ->
          newSerializationFailure("the transaction's locks were lost in a leader change");
      case CONFLICT ->
          newSerializationFailure(
              "a concurrent transaction dropped a schema or added an object to it");
      case UNAVAILABLE ->
          new SqlException(
                  SqlState.CANNOT_CONNECT_NOW,
                  "the store is not available" + formatOutage(rejection))
              .withDetail(
                  "This node is stopping or cannot reach a quorum. The request had no effect.")
              .withHint("Retry, through another node if there is one.");
      case OUTCOME_UNKNOWN ->
          new SqlException(
                  SqlState.STATEMENT_COMPLETION_UNKNOWN,
                  "the outcome is unknown" + formatOutage(rejection))
              .withDetail("The quorum was lost during the request, which may still take effect.")
              .withHint("A call with a key can be retried safely.");
    };
  }

  /**
   * Maps the exhaustion of {@code sequence} to an error that names it and its bound. Any other
   * rejection is returned unchanged, for the session to map.
   */
  static RuntimeException mapAllocationRejection(
      RequestRejectedException rejection,
      String functionName,
      @Nullable CatalogEntry sequence,
      long count,
      NameResolver nameResolver) {
    if (rejection.getReason() != RequestRejectedException.Reason.EXHAUSTED || sequence == null) {
      return rejection;
    }
    SequenceOptions options = sequence.requireSequence().options();
    SqlException error =
        new SqlException(
            SqlState.SEQUENCE_GENERATOR_LIMIT_EXCEEDED,
            "%s: reached %s value of sequence \"%s\" (%d)"
                .formatted(
                    functionName,
                    options.isAscending() ? "maximum" : "minimum",
                    sequence.name().text(),
                    options.getEndBound()));
    if (count > 1) {
      error.withDetail(
          "Requested " + count + " values; " + rejection.getDetailValue() + " remain.");
    }
    String hint =
        options.isAscending()
            ? "Raise the bound with ALTER SEQUENCE %s MAXVALUE."
            : "Lower the bound with ALTER SEQUENCE %s MINVALUE.";
    boolean isBoundAdjustable =
        options.getEndBound() != Long.MAX_VALUE && options.getEndBound() != Long.MIN_VALUE;
    return isBoundAdjustable
        ? error.withHint(hint.formatted(nameResolver.formatRegclass(sequence)))
        : error;
  }

  /** The reason is part of the message, because many drivers hide the detail of a failed login. */
  private static String formatOutage(RequestRejectedException rejection) {
    String reason = rejection.getOutageReason();
    return reason == null ? "" : " on this node: " + reason;
  }

  private static SqlException newSerializationFailure(String reason) {
    return new SqlException(SqlState.SERIALIZATION_FAILURE, "could not serialize access: " + reason)
        .withDetail("The transaction changed nothing, and its counter values were released.")
        .withHint("Retry the whole transaction.");
  }
}
