package io.seqgate.store.api;

import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A failure that an operator can fix. The message gives the cause and the remedy. */
public final class StoreException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final @Nullable String directoryProblem;

  public StoreException(String message) {
    this(message, null, null);
  }

  public StoreException(String message, Throwable cause) {
    this(message, cause, null);
  }

  private StoreException(
      String message, @Nullable Throwable cause, @Nullable String directoryProblem) {
    super(message, cause);
    this.directoryProblem = directoryProblem;
  }

  /**
   * Reports a data directory from which a node must never start. The message needs no remedy,
   * because {@code RaftStore} appends the recovery commands.
   *
   * @param problem a sentence that names the directory or file, without a final period
   */
  public static StoreException forUnusableDirectory(String problem) {
    return new StoreException(
        problem + ". Starting from it could issue numbers twice.", null, problem);
  }

  /** Reports corrupt data, which makes its directory unusable. */
  public static StoreException forCorruptFile(Path file, String reason) {
    return forUnusableDirectory(file + " is corrupt: " + reason);
  }

  /** Returns the argument of {@link #forUnusableDirectory}, or null for any other failure. */
  public @Nullable String getDirectoryProblem() {
    return directoryProblem;
  }

  /** Reports a failed file operation. {@code failedOperation} has the form "cannot open /data". */
  public static StoreException of(String failedOperation, Exception cause) {
    String reason =
        switch (cause) {
          case AccessDeniedException _ -> "permission denied for " + cause.getMessage();
          case NoSuchFileException _ -> cause.getMessage() + " does not exist";
          default -> getRootCauseMessage(cause);
        };
    return new StoreException(failedOperation + ": " + reason, cause);
  }

  /** Returns the message of the innermost cause, which is the one that an operator can act on. */
  public static String getRootCauseMessage(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    // Netty's native transport prefixes the operating system's message with the system call and
    // errno.
    return root.getMessage() == null
        ? root.toString()
        : root.getMessage().replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", "");
  }
}
