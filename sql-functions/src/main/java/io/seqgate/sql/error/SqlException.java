package io.seqgate.sql.error;

import org.jspecify.annotations.Nullable;

/**
 * An error or notice for the client, with the fields of PostgreSQL's ErrorResponse. It has no stack
 * trace. It is mutable and not thread-safe: only the thread that is creating or handling it may use
 * it.
 */
public final class SqlException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final SqlState sqlState;
  private final String message;
  private @Nullable String detail;
  private @Nullable String hint;
  private int position;

  public SqlException(SqlState sqlState, String message) {
    super(message, null, false, false);
    this.sqlState = sqlState;
    this.message = message;
  }

  /** Creates the error for a valid PostgreSQL construct that Seqgate does not support. */
  public static SqlException newUnsupportedError(String construct) {
    return new SqlException(SqlState.FEATURE_NOT_SUPPORTED, construct + " is not supported");
  }

  /** Creates the error for a construct that requires tables. */
  public static SqlException newTablesRequiredError(String construct) {
    return newUnsupportedError(construct)
        .withDetail("Seqgate stores sequences, not tables.")
        .withHint(
            "Keep tables in your own PostgreSQL. \"seqgate bridge\" prints the SQL that lets a"
                + " column default there allocate values from Seqgate.");
  }

  public SqlException withDetail(String detail) {
    this.detail = detail;
    return this;
  }

  public SqlException withHint(String hint) {
    this.hint = hint;
    return this;
  }

  /**
   * Sets the 1-based character position of the error in the query text, unless a position is
   * already set.
   */
  public SqlException withPosition(int position) {
    if (this.position == 0) {
      this.position = position;
    }
    return this;
  }

  public SqlState getSqlState() {
    return sqlState;
  }

  @Override
  public String getMessage() {
    return message;
  }

  public @Nullable String getDetail() {
    return detail;
  }

  public @Nullable String getHint() {
    return hint;
  }

  /** Returns the 1-based character position in the query text, or 0 if there is none. */
  public int getPosition() {
    return position;
  }
}
