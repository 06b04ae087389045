package io.seqgate.tests.faults;

import io.seqgate.tests.harness.SqlConnection;
import java.util.Set;

/** Classifies SQL errors by what they imply about the outcome of the failed call. */
final class FailureClassifier {
  /** The call had no effect: no quorum, lost locks, or a failure to connect. */
  private static final Set<String> NO_EFFECT_STATES = Set.of("57P03", "40001", "08001");

  /**
   * The outcome is unknown: quorum lost during the call, node shutdown, or a connection that failed
   * or timed out.
   */
  private static final Set<String> UNKNOWN_OUTCOME_STATES =
      Set.of("40003", "57P01", "08003", "08006");

  private FailureClassifier() {}

  static boolean hasUnknownOutcome(SqlConnection.Failure failure) {
    return UNKNOWN_OUTCOME_STATES.contains(failure.getSqlState());
  }

  /** Asserts that an injected fault can explain {@code failure}. */
  static void assertExpected(SqlConnection.Failure failure) {
    if (!NO_EFFECT_STATES.contains(failure.getSqlState()) && !hasUnknownOutcome(failure)) {
      throw new AssertionError(
          "no injected fault explains this error: " + failure.getMessage(), failure);
    }
  }
}
