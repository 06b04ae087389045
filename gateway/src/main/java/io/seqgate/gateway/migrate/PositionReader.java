package io.seqgate.gateway.migrate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.seqgate.gateway.terminal.Progress;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Reads the current positions of PostgreSQL's sequences. Thread-safe. */
final class PositionReader {
  /** A transaction locks each sequence that it reads, and PostgreSQL's lock table is small. */
  private static final int SEQUENCES_PER_READ = 100;

  /**
   * Most of the time goes to PostgreSQL opening one file for each sequence, so read in parallel.
   */
  private static final int CONNECTIONS = 4;

  private final Map<Long, SourceSequence> byOid = new ConcurrentHashMap<>();

  private PositionReader() {}

  /** Returns {@code sequences} with their current positions. */
  static List<SourceSequence> read(
      BatchRunner.ConnectionFactory source, List<SourceSequence> sequences, Progress progress)
      throws SQLException {
    PositionReader reader = new PositionReader();
    new BatchRunner(source, SEQUENCES_PER_READ, CONNECTIONS)
        .run(sequences, progress, reader::readBatch);
    return sequences.stream()
        .map(sequence -> requireNonNull(reader.byOid.get(sequence.oid())))
        .toList();
  }

  private void readBatch(Connection connection, List<SourceSequence> batch) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      readCalled(statement, batch);
      List<SourceSequence> remaining =
          batch.stream().filter(sequence -> !byOid.containsKey(sequence.oid())).toList();
      if (!remaining.isEmpty()) {
        readIndividually(statement, remaining);
      }
    }
  }

  /**
   * Reads positions with the function behind {@code pg_sequences}, which avoids planning a query
   * for each sequence. It returns NULL for a sequence that is new, was restarted, or is not
   * readable by this role; {@link #readIndividually} handles those.
   */
  private void readCalled(Statement statement, List<SourceSequence> batch) throws SQLException {
    String query =
        batch.stream()
            .map(sequence -> "pg_catalog.pg_sequence_last_value(" + sequence.oid() + "::oid)")
            .collect(joining(",", "SELECT ", ""));
    try (ResultSet row = statement.executeQuery(query)) {
      row.next();
      for (int i = 0; i < batch.size(); i++) {
        Long lastValue = row.getObject(i + 1, Long.class);
        if (lastValue != null) {
          byOid.put(batch.get(i).oid(), batch.get(i).withPosition(lastValue, true));
        }
      }
    }
  }

  private void readIndividually(Statement statement, List<SourceSequence> batch)
      throws SQLException {
    statement.execute(
        batch.stream()
            .map(sequence -> "SELECT last_value, is_called FROM " + sequence.getQualifiedName())
            .collect(joining(";")));
    for (SourceSequence sequence : batch) {
      try (ResultSet row = statement.getResultSet()) {
        row.next();
        byOid.put(sequence.oid(), sequence.withPosition(row.getLong(1), row.getBoolean(2)));
      }
      statement.getMoreResults();
    }
  }
}
