package io.seqgate.gateway.remote;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Runs queries whose results fit in memory. */
public final class Queries {
  /** Converts the current row of a result set. */
  public interface RowReader<T> {
    T readRow(ResultSet row) throws SQLException;
  }

  private Queries() {}

  public static <T> List<T> queryList(Connection connection, String sql, RowReader<T> reader)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      List<T> results = new ArrayList<>();
      while (rows.next()) {
        results.add(reader.readRow(rows));
      }
      return results;
    }
  }
}
