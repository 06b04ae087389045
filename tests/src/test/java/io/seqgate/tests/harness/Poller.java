package io.seqgate.tests.harness;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;

/**
 * Polls for a condition that another process causes. The timeout only detects a hang; it is not a
 * performance assertion.
 */
public final class Poller {
  private Poller() {}

  /** Polls until {@code condition} is true. An SQL failure counts as false. */
  public static void waitUntil(String description, Callable<Boolean> condition) {
    Awaitility.await(description)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofMinutes(2))
        .dontCatchUncaughtExceptions()
        .ignoreException(SqlConnection.Failure.class)
        .until(condition);
  }
}
