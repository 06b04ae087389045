package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.sequence.RejectionMapper;
import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.RequestRejectedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maps the exception that ended a request to the error that the client receives. */
final class ErrorMapper {
  private static final Logger LOG = LoggerFactory.getLogger(ErrorMapper.class);

  private ErrorMapper() {}

  /**
   * Returns the SQL error for {@code failure}.
   *
   * @param interruption the reason why the session interrupted the statement, or null if it did not
   */
  static SqlException toSqlException(Throwable failure, @Nullable SqlException interruption) {
    return switch (failure) {
      case SqlException error -> error;
      case RequestRejectedException rejection ->
          rejection.getReason() == RequestRejectedException.Reason.INTERRUPTED
                  && interruption != null
              ? interruption
              : RejectionMapper.toSqlException(rejection);
      case Cluster.ChangeRejectedException _ ->
          new SqlException(
              SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, String.valueOf(failure.getMessage()));
      case StackOverflowError _ ->
          new SqlException(SqlState.STATEMENT_TOO_COMPLEX, "statement is nested too deeply");
      default -> {
        LOG.error("A statement failed unexpectedly", failure);
        yield new SqlException(SqlState.INTERNAL_ERROR, "internal error")
            .withHint("This is a bug in Seqgate. The server's log has the details.");
      }
    };
  }

  static ErrorFields toErrorFields(SqlException error) {
    return new ErrorFields(
        error.getSqlState().getCode(),
        error.getMessage(),
        error.getDetail(),
        error.getHint(),
        error.getPosition());
  }

  static boolean isLocksLost(Throwable failure) {
    return failure instanceof RequestRejectedException rejection
        && rejection.getReason() == RequestRejectedException.Reason.LOCKS_LOST;
  }
}
