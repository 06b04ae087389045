package io.seqgate.tests.differential;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.postgresql.core.QueryExecutor.QUERY_BOTH_ROWS_AND_STATUS;
import static org.postgresql.core.QueryExecutor.QUERY_EXECUTE_AS_SIMPLE;
import static org.postgresql.core.QueryExecutor.QUERY_ONESHOT;
import static org.postgresql.core.QueryExecutor.QUERY_SUPPRESS_BEGIN;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.SqlConnection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Field;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.SqlCommand;
import org.postgresql.core.TransactionState;
import org.postgresql.core.Tuple;

/**
 * A connection that records everything in a server's response except the text of messages. It uses
 * pgjdbc's query executor directly, because JDBC hides command tags and rewrites statements.
 * Confined to one thread.
 */
final class RecordingConnection implements AutoCloseable {
  enum Protocol {
    SIMPLE,
    EXTENDED
  }

  private final SqlConnection sql;
  private final QueryExecutor executor;
  private final int flags;

  RecordingConnection(Endpoint server, Protocol protocol) {
    sql = server.connect("socketTimeout=30");
    executor = ((BaseConnection) sql.getConnection()).getQueryExecutor();
    flags =
        QUERY_ONESHOT
            | QUERY_SUPPRESS_BEGIN
            | QUERY_BOTH_ROWS_AND_STATUS
            | (protocol == Protocol.SIMPLE ? QUERY_EXECUTE_AS_SIMPLE : 0);
  }

  /**
   * A recorded response.
   *
   * @param lines the comparable parts, one per line
   * @param message the error message, which is only shown in the report of a difference
   */
  record Response(List<String> lines, String message) {}

  Response executeStatement(String statement) {
    Recorder recorder = new Recorder();
    String message = "";
    try {
      Query query =
          executor.wrap(List.of(new NativeQuery(statement, new int[0], false, SqlCommand.BLANK)));
      executor.execute(query, null, recorder, 0, 0, flags);
    } catch (SQLException e) {
      recorder.lines.add("error " + e.getSQLState());
      message = e.getMessage().lines().findFirst().orElse("");
    }
    recorder.lines.add("transaction " + getTransactionState());
    return new Response(recorder.lines, message);
  }

  TransactionState getTransactionState() {
    return executor.getTransactionState();
  }

  @Override
  public void close() {
    sql.close();
  }

  private static final class Recorder extends ResultHandlerBase {
    private final List<String> lines = new ArrayList<>();

    @Override
    public void handleResultRows(
        Query query, Field[] fields, List<Tuple> rows, ResultCursor cursor) {
      lines.add(
          "columns "
              + Stream.of(fields)
                  .map(field -> field.getColumnLabel() + ":" + field.getOID())
                  .toList());
      for (Tuple row : rows) {
        lines.add(
            IntStream.range(0, fields.length).mapToObj(i -> formatValue(row.get(i))).toList() + "");
      }
    }

    @Override
    public void handleCommandStatus(String tag, long count, long oid) {
      lines.add("tag " + tag);
    }

    @Override
    public void handleWarning(SQLWarning notice) {
      lines.add("notice " + notice.getSQLState());
    }

    private static String formatValue(byte[] value) {
      return value == null ? "NULL" : "'" + new String(value, UTF_8) + "'";
    }
  }
}
