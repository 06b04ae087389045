package io.seqgate.gateway.migrate;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.remote.Connector;
import io.seqgate.gateway.remote.Queries;
import io.seqgate.gateway.remote.ServerUrl;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Predicate;

/** Reads the catalog of the application's PostgreSQL. Not thread-safe. */
final class SourceDatabase {
  private static final String SEQUENCES_QUERY =
      """
      SELECT c.oid, n.nspname, c.relname, t.typlen * 8, s.seqstart, s.seqincrement,
             s.seqmin, s.seqmax, s.seqcycle, s.seqcache
      FROM pg_sequence s
      JOIN pg_class c ON c.oid = s.seqrelid
      JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN pg_type t ON t.oid = s.seqtypid
      WHERE c.relpersistence <> 't'
      ORDER BY n.nspname, c.relname\
      """;

  private static final String COLUMNS_QUERY =
      """
      SELECT d.refobjid, a.attrelid::regclass::text, quote_ident(a.attname),
             pg_get_expr(f.adbin, f.adrelid), d.refobjid::regclass::text
      FROM pg_depend d
      JOIN pg_sequence s ON s.seqrelid = d.refobjid
      JOIN pg_attrdef f ON f.oid = d.objid
      JOIN pg_attribute a ON a.attrelid = f.adrelid AND a.attnum = f.adnum
      JOIN pg_class c ON c.oid = a.attrelid AND c.relpersistence <> 't'
      WHERE d.classid = 'pg_attrdef'::regclass AND d.refclassid = 'pg_class'::regclass
      UNION
      SELECT d.objid, a.attrelid::regclass::text, quote_ident(a.attname), NULL, d.objid::regclass::text
      FROM pg_depend d
      JOIN pg_sequence s ON s.seqrelid = d.objid
      JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
      WHERE d.classid = 'pg_class'::regclass AND d.deptype = 'i'
      ORDER BY 2, 3\
      """;

  private final Connection connection;

  SourceDatabase(Connection connection) throws SQLException {
    this.connection = connection;
    try (Statement statement = connection.createStatement()) {
      // With these settings PostgreSQL prints schema-qualified names and standard string literals.
      statement.execute("SET search_path = pg_catalog; SET standard_conforming_strings = on");
    }
  }

  /**
   * Connects, and rejects a standby. Every connection is checked, because one URL can resolve to
   * several servers.
   */
  static Connection connect(ServerUrl url) throws SQLException {
    Connection connection = Connector.connectToPostgres(url);
    if (!Queries.queryList(
            connection, "SELECT pg_catalog.pg_is_in_recovery()", row -> row.getBoolean(1))
        .getFirst()) {
      return connection;
    }
    connection.close();
    throw new CommandException("--from is a standby, whose sequences may lag; use the primary");
  }

  /** Returns the sequences whose {@code schema.name} matches, each positioned at its start. */
  List<SourceSequence> listSequences(Predicate<String> filter) throws SQLException {
    return Queries.queryList(connection, SEQUENCES_QUERY, SourceDatabase::readSequence).stream()
        .filter(sequence -> filter.test(sequence.schema() + "." + sequence.name()))
        .toList();
  }

  private static SourceSequence readSequence(ResultSet row) throws SQLException {
    long cache = row.getLong(10);
    SequenceOptions options =
        new SequenceOptions(
            row.getInt(4),
            row.getLong(5),
            row.getLong(6),
            row.getLong(7),
            row.getLong(8),
            row.getBoolean(9),
            cache == 1 ? SequenceOptions.DEFAULT_BLOCK_SIZE : cache,
            true);
    return new SourceSequence(
        row.getLong(1), row.getString(2), row.getString(3), SequenceState.of(options));
  }

  /** Returns every column whose values come from a sequence. */
  List<CutoverScript.Column> listColumns() throws SQLException {
    return Queries.queryList(
        connection,
        COLUMNS_QUERY,
        row ->
            new CutoverScript.Column(
                row.getLong(1),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getString(5)));
  }
}
