package io.seqgate.gateway.migrate;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.seqgate.gateway.remote.ConnectionOptions;
import io.seqgate.gateway.remote.Queries;
import io.seqgate.gateway.script.SequenceSql;
import io.seqgate.gateway.script.SqlQuoting;
import io.seqgate.gateway.terminal.Progress;
import io.seqgate.store.api.SequenceState;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/** Applies an import to Seqgate. Every step is idempotent, so a failed import can be repeated. */
record TargetDatabase(ConnectionOptions remote) {
  private static final int CREATES_PER_COMMIT = 500;

  /** Each CREATE waits for the leader to lock its name, so several run concurrently. */
  private static final int CREATING_CONNECTIONS = 16;

  private static final int ADVANCES_PER_ROUND_TRIP = 50;

  /** Each {@code advance_to} is a commit, and commits from many connections share a log entry. */
  private static final int ADVANCING_CONNECTIONS = 200;

  /** Returns Seqgate's existing sequences, keyed by qualified name. */
  Map<String, ImportPlan.ExistingSequence> listSequences() throws SQLException {
    try (Connection connection = remote.connect()) {
      return Queries.queryList(
              connection,
              "SELECT schemaname, sequencename, increment_by, min_value, max_value, cycle,"
                  + " last_value FROM pg_catalog.pg_sequences",
              row ->
                  Map.entry(
                      SqlQuoting.quoteQualifiedName(row.getString(1), row.getString(2)),
                      new ImportPlan.ExistingSequence(
                          row.getLong(3),
                          row.getLong(4),
                          row.getLong(5),
                          row.getBoolean(6),
                          row.getObject(7, Long.class))))
          .stream()
          .collect(toMap(Map.Entry::getKey, Map.Entry::getValue, (_, latest) -> latest));
    }
  }

  void createSequences(List<SourceSequence> sources, Progress progress) throws SQLException {
    createSchemas(sources);
    new BatchRunner(remote::connect, CREATES_PER_COMMIT, CREATING_CONNECTIONS)
        .run(sources, progress, TargetDatabase::createBatch);
  }

  void advanceSequences(List<SourceSequence> sources, Progress progress) throws SQLException {
    new BatchRunner(remote::connect, ADVANCES_PER_ROUND_TRIP, ADVANCING_CONNECTIONS)
        .run(sources, progress, TargetDatabase::advanceBatch);
  }

  /**
   * Creates each sequence at the source's last value, and allocates that value if the source has
   * issued it. {@code setval} would have the same result, but the audit log would report every new
   * sequence as moved.
   */
  private static void createBatch(Connection connection, List<SourceSequence> batch)
      throws SQLException {
    connection.setAutoCommit(false);
    try (Statement create = connection.createStatement();
        PreparedStatement nextval = connection.prepareStatement("SELECT nextval(?)")) {
      create.setEscapeProcessing(false);
      StringJoiner script = new StringJoiner(";");
      for (SourceSequence source : batch) {
        String name = source.getQualifiedName();
        SequenceState sequence = source.sequence();
        script.add(
            SequenceSql.renderCreate(name, sequence.options())
                + " RESTART "
                + sequence.lastValue());
        if (sequence.called()) {
          nextval.setString(1, name);
          nextval.addBatch();
        }
      }
      create.execute(script.toString());
      nextval.executeBatch();
    }
    connection.commit();
  }

  /** {@code advance_to} never moves backwards, so allocations since the planning are safe. */
  private static void advanceBatch(Connection connection, List<SourceSequence> batch)
      throws SQLException {
    try (PreparedStatement advance = connection.prepareStatement("SELECT advance_to(?, ?)")) {
      for (SourceSequence source : batch) {
        advance.setString(1, source.getQualifiedName());
        advance.setLong(2, source.sequence().getCurrentValue().longValueExact());
        advance.addBatch();
      }
      advance.executeBatch();
    }
  }

  /** Creates only the missing schemas, because even IF NOT EXISTS requires the CREATE privilege. */
  private void createSchemas(List<SourceSequence> sources) throws SQLException {
    Set<String> missing =
        sources.stream().map(SourceSequence::schema).collect(toCollection(LinkedHashSet::new));
    try (Connection connection = remote.connect();
        Statement statement = connection.createStatement()) {
      Queries.queryList(
              connection, "SELECT nspname FROM pg_catalog.pg_namespace", row -> row.getString(1))
          .forEach(missing::remove);
      statement.setEscapeProcessing(false);
      for (String schema : missing) {
        statement.addBatch("CREATE SCHEMA " + SqlQuoting.quoteIdentifier(schema));
      }
      statement.executeBatch();
    }
  }
}
