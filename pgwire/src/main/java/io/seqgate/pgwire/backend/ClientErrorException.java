package io.seqgate.pgwire.backend;

/** An exception that carries an error for the client. It has no stack trace. */
public final class ClientErrorException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final transient ErrorFields errorFields;

  public ClientErrorException(ErrorFields errorFields) {
    super(errorFields.message(), null, false, false);
    this.errorFields = errorFields;
  }

  public ClientErrorException(String sqlState, String message) {
    this(ErrorFields.of(sqlState, message));
  }

  public ErrorFields getErrorFields() {
    return errorFields;
  }
}
