package io.seqgate.store.spi;

import org.slf4j.LoggerFactory;

/**
 * Halts the process when a node's state may be inconsistent, because continuing could issue a value
 * twice.
 */
public final class FatalErrorHandler {
  /** {@code EX_SOFTWARE} of sysexits.h. */
  private static final int EXIT_STATUS = 70;

  private FatalErrorHandler() {}

  /**
   * Logs {@code reason} and halts the JVM without running shutdown hooks.
   *
   * @return never; the return type lets a caller write {@code throw}
   */
  public static Error haltProcess(String reason, Throwable cause) {
    try {
      LoggerFactory.getLogger(FatalErrorHandler.class)
          .error(
              "Stopping at once, so that no number is issued twice: {}. If other nodes run a newer"
                  + " version, upgrade this one. Otherwise this is a bug in Seqgate.",
              reason,
              cause);
    } finally {
      Runtime.getRuntime().halt(EXIT_STATUS);
    }
    return new AssertionError(cause);
  }
}
