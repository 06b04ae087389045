package io.seqgate.gateway.backup;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** Streams a snapshot from a running node's {@code seqgate.backup}. Not thread-safe. */
final class BackupDownloader implements AutoCloseable {
  private static final int FETCH_SIZE = 2000;

  private final ResultSet row;

  /** Opens the snapshot. */
  BackupDownloader(Connection connection, boolean needsReceipts) throws SQLException {
    Statement statement = connection.createStatement();
    // The role's timeouts are meant for short statements. The node ends a backup that stalls.
    statement.execute(
        "SET transaction_timeout = 0; SET statement_timeout = 0; SET"
            + " idle_in_transaction_session_timeout = 0");
    // Outside a transaction pgjdbc would read all the rows into memory.
    connection.setAutoCommit(false);
    statement.setFetchSize(FETCH_SIZE);
    row =
        statement.executeQuery(
            "SELECT * FROM seqgate.backup" + (needsReceipts ? "" : " WHERE kind <> 'receipt'"));
  }

  /** Returns false for a node of release 0.1.0, whose snapshot omits the receipts. */
  boolean supportsReceipts() throws SQLException {
    ResultSetMetaData columns = row.getMetaData();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      if (columns.getColumnLabel(column).equals("receipt_key")) {
        return true;
      }
    }
    return false;
  }

  void download(BackupSink sink) throws SQLException, IOException {
    while (row.next()) {
      SnapshotRecord record = readRecord();
      sink.accept(record);
      if (record instanceof SnapshotRecord.End) {
        return;
      }
    }
    throw new SQLException("the node's snapshot broke off");
  }

  @Override
  public void close() throws SQLException {
    row.getStatement().close();
  }

  private SnapshotRecord readRecord() throws SQLException {
    return switch (row.getString("kind")) {
      case "entry" -> readEntry();
      case "gap" -> readGap();
      case "receipt" -> readReceipt();
      case "end" -> new SnapshotRecord.End(row.getLong("id"));
      default -> throw new SQLException("the node is newer than this command; use its own");
    };
  }

  private CatalogEntry readEntry() throws SQLException {
    Map<String, String> attributes = new HashMap<>();
    String[] pairs = (String[]) row.getArray("attributes").getArray();
    for (int i = 0; i < pairs.length; i += 2) {
      attributes.put(pairs[i], pairs[i + 1]);
    }
    return new CatalogEntry(
        row.getLong("id"),
        new EntryName(row.getLong("parent"), row.getString("name")),
        row.getLong("revision"),
        attributes,
        row.getObject("bits") == null ? null : readSequence(),
        row.getLong("created_at_micros"),
        row.getLong("updated_at_micros"));
  }

  private SequenceState readSequence() throws SQLException {
    SequenceOptions options =
        new SequenceOptions(
            row.getInt("bits"),
            row.getLong("start"),
            row.getLong("increment"),
            row.getLong("min_value"),
            row.getLong("max_value"),
            row.getBoolean("cycle"),
            row.getLong("block_size"),
            row.getBoolean("ordered"));
    return new SequenceState(
        options, row.getLong("last_value"), row.getBoolean("called"), row.getLong("incarnation"));
  }

  private Gap readGap() throws SQLException {
    return new Gap(
        row.getLong("id"),
        new Range(row.getLong("gap_first"), row.getLong("gap_increment"), row.getLong("gap_count")),
        Gap.Reason.fromStoredName(row.getString("gap_reason")),
        row.getLong("gap_at_micros"));
  }

  private SequenceReceipt readReceipt() throws SQLException {
    Range range =
        new Range(
            row.getLong("receipt_first"),
            row.getLong("receipt_increment"),
            row.getLong("receipt_count"));
    return new SequenceReceipt(
        row.getLong("id"),
        new Receipt(row.getString("receipt_key"), range, row.getLong("receipt_at_micros")));
  }
}
