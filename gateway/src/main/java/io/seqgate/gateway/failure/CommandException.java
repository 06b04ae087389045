package io.seqgate.gateway.failure;

/**
 * An error that the user can correct. It is printed as {@code seqgate: MESSAGE} with no stack
 * trace, and the exit code is 1, so the message must name the cause and the remedy.
 */
public final class CommandException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CommandException(String message) {
    super(message);
  }

  public CommandException(String message, Throwable cause) {
    super(message, cause);
  }
}
