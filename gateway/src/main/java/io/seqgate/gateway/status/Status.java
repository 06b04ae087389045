package io.seqgate.gateway.status;

import io.seqgate.gateway.remote.Queries;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's status. The component names of these records are the keys of {@code status --json}.
 *
 * @param sequences those with the highest usage, out of {@code sequenceCount}
 */
record Status(List<NodeRow> nodes, long sequenceCount, List<Usage> sequences) {

  /** {@code currentValue} and {@code percentUsed} are null if the user may not see them. */
  record Usage(
      String schema,
      String name,
      String dataType,
      @Nullable BigDecimal currentValue,
      @Nullable BigDecimal blockSize,
      @Nullable Double percentUsed) {}

  static Status queryStatus(Connection connection, long limit) throws SQLException {
    List<NodeRow> nodes = NodeRow.queryAll(connection);
    long count =
        Queries.queryList(
                connection, "SELECT count(*) FROM seqgate.sequences", row -> row.getLong(1))
            .getFirst();
    List<Usage> sequences =
        Queries.queryList(
            connection,
            "SELECT schema, name, data_type, current_value, block_size, percent_used FROM"
                + " seqgate.sequences ORDER BY percent_used DESC NULLS LAST, schema, name LIMIT "
                + limit,
            row ->
                new Usage(
                    row.getString(1),
                    row.getString(2),
                    row.getString(3),
                    row.getBigDecimal(4),
                    row.getBigDecimal(5),
                    row.getObject(6) == null ? null : row.getDouble(6)));
    return new Status(nodes, count, sequences);
  }
}
