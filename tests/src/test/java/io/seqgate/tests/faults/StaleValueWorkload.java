package io.seqgate.tests.faults;

import io.seqgate.store.history.HistoryChecker;
import io.seqgate.store.history.HistoryChecker.Change;
import io.seqgate.store.history.HistoryChecker.Observation;
import io.seqgate.tests.harness.SqlConnection;
import java.util.ArrayList;
import java.util.List;

/**
 * A sequence whose lower bound one client repeatedly raises, with every statement that can do so,
 * while other clients allocate from it. A value below the latest lower bound is stale.
 */
final class StaleValueWorkload {
  private static final long STEP = 1_000_000_000;

  /** Format strings whose arguments are the sequence's name and the new lower bound. */
  private static final List<String> ADVANCE_STATEMENTS =
      List.of(
          "SELECT setval('%s', %d)",
          "SELECT advance_to('%s', %d)",
          "SELECT * FROM update_sequence('%s', current_value => %d)",
          "ALTER SEQUENCE %s RESTART WITH %d",
          "BEGIN; DROP SEQUENCE %1$s; CREATE SEQUENCE %1$s START %2$d NO ORDER; COMMIT",
          "BEGIN; SELECT drop_sequence('%1$s');"
              + " SELECT * FROM create_sequence('%1$s', initial_value => %2$d); COMMIT",
          "BEGIN; ALTER SEQUENCE %1$s RESTART WITH %2$d; SAVEPOINT s; DROP SEQUENCE %1$s;"
              + " CREATE SEQUENCE %1$s; ROLLBACK TO s; COMMIT");

  final HistoryRecorder recorder = new HistoryRecorder("moved");
  private volatile String sequenceName;

  // These fields are guarded by this object's monitor.
  private final List<Change> changes = new ArrayList<>();
  private long lowerBound;
  private boolean lastOutcomeUnknown = true;

  synchronized void advanceSequence(FailoverClient client) {
    lowerBound += STEP;
    String oldName = sequenceName;
    if (lastOutcomeUnknown) {
      // A change with an unknown outcome may still be applied, even after later changes. Switch to
      // a new sequence, so that it cannot lower the bound of the sequence in use.
      String newName = "moved_" + lowerBound / STEP;
      client.execute("CREATE SEQUENCE %s START %d".formatted(newName, lowerBound));
      sequenceName = newName;
    } else {
      lastOutcomeUnknown = true;
      String statement =
          ADVANCE_STATEMENTS.get(client.getRandom().nextInt(ADVANCE_STATEMENTS.size()));
      client.execute(statement.formatted(sequenceName, lowerBound).split(";"));
    }
    changes.add(new Change(System.nanoTime(), lowerBound));
    lastOutcomeUnknown = false;
    if (oldName != null && !oldName.equals(sequenceName)) {
      client.execute("DROP SEQUENCE " + oldName);
    } else if (client.getRandom().nextInt(4) == 0) {
      client.execute(
          "BEGIN", "DROP SEQUENCE " + sequenceName, "CREATE SEQUENCE " + sequenceName, "ROLLBACK");
    }
  }

  /**
   * Switches to a new sequence, because a backup lacks the changes that followed it. No node may be
   * running.
   */
  synchronized void abandonSequence() {
    sequenceName = null;
    lastOutcomeUnknown = true;
  }

  void allocateValue(FailoverClient client) {
    try {
      if (sequenceName != null) {
        // The name is read inside the lambda, after the call's start time is recorded.
        recorder.recordAllocation(
            client, null, 1, sql -> sql.queryLong("SELECT nextval(?)", sequenceName));
      }
    } catch (SqlConnection.Failure failure) {
      if (!failure.getSqlState().equals("42P01")) {
        throw failure;
      }
    }
  }

  synchronized void assertNoStaleValues() {
    HistoryChecker.checkNoStaleReads(
        changes,
        recorder.history.stream()
            .filter(allocation -> allocation.isOutcomeKnown())
            .map(allocation -> new Observation(allocation.startNanos(), allocation.first()))
            .toList());
  }
}
