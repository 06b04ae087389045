package io.seqgate.tests.harness;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * A pgjdbc connection with convenience methods that throw only unchecked exceptions. It is used by
 * one thread at a time.
 */
public final class SqlConnection implements AutoCloseable {
  /** The failure of a statement or a connection. */
  public static final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1;
    private final String sqlState;

    Failure(String operation, SQLException cause) {
      super(operation + ": " + cause.getSQLState() + " " + cause.getMessage(), cause);
      sqlState = cause.getSQLState();
    }

    /** Returns the SQLSTATE. */
    public String getSqlState() {
      return sqlState;
    }
  }

  private final Connection connection;

  private SqlConnection(Connection connection) {
    this.connection = connection;
  }

  public static SqlConnection connect(String jdbcUrl) {
    try {
      return new SqlConnection(DriverManager.getConnection(jdbcUrl));
    } catch (SQLException e) {
      throw new Failure("connecting", e);
    }
  }

  public Connection getConnection() {
    return connection;
  }

  /** Executes one or more semicolon-separated statements. Each {@code ?} is a parameter. */
  public void execute(String sql, Object... parameters) {
    queryRows(sql, parameters);
  }

  /** Returns all rows as text, with null for SQL NULL. */
  public List<List<String>> queryRows(String sql, Object... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i]);
      }
      return statement.execute() ? readRows(statement.getResultSet()) : List.of();
    } catch (SQLException e) {
      throw new Failure(sql, e);
    }
  }

  /** Returns the remaining rows of {@code result} as text. */
  public static List<List<String>> readRows(ResultSet result) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>();
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(result.getString(column));
      }
      rows.add(row);
    }
    return rows;
  }

  /** Asserts that the query returns exactly one row, and returns it. */
  public List<String> queryRow(String sql, Object... parameters) {
    List<List<String>> rows = queryRows(sql, parameters);
    if (rows.size() != 1) {
      throw new AssertionError(sql + " returned " + rows.size() + " rows; expected 1");
    }
    return rows.getFirst();
  }

  /** Returns the first column of the query's only row. */
  public String queryString(String sql, Object... parameters) {
    return queryRow(sql, parameters).getFirst();
  }

  public long queryLong(String sql, Object... parameters) {
    return Long.parseLong(queryString(sql, parameters));
  }

  /** Returns the first column of every row. */
  public List<String> queryStrings(String sql, Object... parameters) {
    return queryRows(sql, parameters).stream().map(row -> row.getFirst()).toList();
  }

  public List<Long> queryLongs(String sql, Object... parameters) {
    return queryStrings(sql, parameters).stream().map(Long::valueOf).toList();
  }

  /** Asserts that the statement fails, and returns the failure. */
  public Failure expectFailure(String sql, Object... parameters) {
    try {
      execute(sql, parameters);
    } catch (Failure expected) {
      return expected;
    }
    throw new AssertionError(sql + " did not fail");
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new Failure("closing", e);
    }
  }
}
