package io.seqgate.tests.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.seqgate.tests.harness.SqlConnection;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PgjdbcIT extends ServerPairTestBase {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "prepareThreshold=5",
        "prepareThreshold=-1",
        "preferQueryMode=simple",
        "stringtype=unspecified",
        "protocolVersion=3.2",
        "targetServerType=primary"
      })
  void preparedStatementsAllocateAndResolveRecreatedSequence(String mode) {
    try (SqlConnection sql = server.connect(mode)) {
      for (long value = 1; value < 40; value += 4) {
        assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(value);
        assertThat(sql.queryLong("SELECT nextval(?)", "orders")).isEqualTo(value + 1);
        assertThat(sql.queryLong("SELECT * FROM reserve(?, ?)", "orders", 2)).isEqualTo(value + 2);
      }
      sql.execute("DROP SEQUENCE orders");
      assertThat(sql.expectFailure("SELECT nextval('orders')").getSqlState()).isEqualTo("42P01");
      sql.execute("CREATE SEQUENCE orders START 500");
      assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(500);
      assertThat(sql.queryLong("SELECT setval(?, ?, ?)", "orders", (short) 7, false)).isEqualTo(7);
    }
  }

  @Test
  void callableStatementsReturnValuesAndRanges() throws SQLException {
    try (SqlConnection sql = server.connect();
        CallableStatement nextvalCall = sql.getConnection().prepareCall("{? = call nextval(?)}");
        CallableStatement reserveCall =
            sql.getConnection().prepareCall("{call reserve(?, ?, ?, ?, ?)}")) {
      nextvalCall.registerOutParameter(1, Types.BIGINT);
      nextvalCall.setString(2, "orders");
      nextvalCall.execute();
      assertThat(nextvalCall.getLong(1)).isEqualTo(1);

      reserveCall.setString(1, "orders");
      reserveCall.setLong(2, 50);
      for (int parameterIndex = 3; parameterIndex <= 5; parameterIndex++) {
        reserveCall.registerOutParameter(parameterIndex, Types.BIGINT);
      }
      reserveCall.execute();
      assertThat(List.of(reserveCall.getLong(3), reserveCall.getLong(4))).containsExactly(2L, 51L);
    }
  }

  @Test
  void batchCommitsAtomicallyOrReleasesCounterValues() throws SQLException {
    try (SqlConnection sql = server.connect();
        PreparedStatement allocation =
            sql.getConnection().prepareStatement("SELECT next_nonce('n') / ?")) {
      addBatch(allocation, 600, 1);
      assertThat(allocation.executeBatch()).hasSize(600);
      addBatch(allocation, 5, 1);
      addBatch(allocation, 1, 0);
      assertThatExceptionOfType(SQLException.class).isThrownBy(allocation::executeBatch);
      assertThat(sql.queryLong("SELECT next_nonce('n')")).isEqualTo(601);
    }
  }

  @Test
  void autosaveRollsBackOnlyFailedStatement() throws SQLException {
    try (SqlConnection sql = server.connect("autosave=always", "cleanupSavepoints=true")) {
      sql.getConnection().setAutoCommit(false);
      assertThat(sql.queryLong("SELECT next_nonce('n')")).isEqualTo(1);
      assertThat(sql.expectFailure("SELECT next_nonce('n') / 0").getSqlState()).isEqualTo("22012");
      sql.getConnection().commit();
      assertThat(sql.queryLong("SELECT next_nonce('n')")).isEqualTo(2);
    }
  }

  @Test
  void cursorAllocatesOnlyFetchedRows() throws SQLException {
    try (SqlConnection sql = server.connect();
        Statement statement = sql.getConnection().createStatement()) {
      sql.getConnection().setAutoCommit(false);
      statement.setFetchSize(3);
      ResultSet rows =
          statement.executeQuery("SELECT nextval('orders') FROM generate_series(1, 5)");
      assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(4);
      assertThat(readColumn(rows, 1)).containsExactly("1", "2", "3", "5", "6");
    }
  }

  @Test
  void queryTimeoutEndsLockWait() throws SQLException {
    try (SqlConnection holder = server.connect();
        SqlConnection waiter = server.connect();
        Statement statement = waiter.getConnection().createStatement()) {
      holder.execute("BEGIN; SELECT next_nonce('n')");
      statement.setQueryTimeout(1);
      assertThatExceptionOfType(SQLException.class)
          .isThrownBy(() -> statement.execute("SELECT next_nonce('n')"))
          .extracting(SQLException::getSQLState)
          .isEqualTo("57014");
    }
  }

  @Test
  void connectionPropertiesRoundTrip() throws SQLException {
    try (SqlConnection sql = server.connect()) {
      Connection connection = sql.getConnection();
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      connection.setClientInfo("ApplicationName", "it's orders");
      connection.setSchema("public");
      assertThat(connection.getTransactionIsolation())
          .isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
      assertThat(connection.getClientInfo("ApplicationName")).isEqualTo("it's orders");
      assertThat(connection.getCatalog() + "." + connection.getSchema())
          .isEqualTo("seqgate.public");
      connection.setAutoCommit(false);
      connection.setReadOnly(true);
      assertThat(sql.expectFailure("SELECT nextval('orders')").getSqlState()).isEqualTo("25006");
      assertThat(connection.isValid(30)).isTrue();
    }
  }

  @Test
  void metadataDescribesServer() throws SQLException {
    try (SqlConnection sql = server.connect()) {
      DatabaseMetaData metadata = sql.getConnection().getMetaData();
      assertThat(metadata.getDatabaseMajorVersion()).isEqualTo(18);
      assertThat(metadata.getDefaultTransactionIsolation())
          .isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
      assertThat(metadata.getMaxTableNameLength()).isGreaterThanOrEqualTo(63);
      assertThat(readColumn(metadata.getCatalogs(), 1)).contains("seqgate");
      assertThat(readColumn(metadata.getSchemas(), 1)).contains("public", "pg_catalog");
      assertThat(readColumn(metadata.getTypeInfo(), 1)).contains("int8", "text");
      assertThat(readColumn(metadata.getTables(null, "public", "%", new String[] {"SEQUENCE"}), 3))
          .containsExactly("orders");
      assertThat(readColumn(metadata.getColumns(null, "public", "orders", "%"), 4)).isEmpty();
      assertThat(readColumn(metadata.getPrimaryKeys(null, "public", "orders"), 4)).isEmpty();
      assertThat(readColumn(metadata.getProcedures(null, "public", "%"), 3)).isEmpty();
      assertThat(readColumn(metadata.getFunctions(null, null, "next%"), 3))
          .contains("nextval", "next_nonce");
      assertThat(readColumn(metadata.getFunctionColumns(null, null, "reserve", "%"), 4))
          .contains("first_value", "last_value", "count");
    }
  }

  @Test
  void describeStatementAllocatesNothing() throws SQLException {
    try (SqlConnection sql = server.connect();
        PreparedStatement allocation = sql.getConnection().prepareStatement("SELECT nextval(?)");
        PreparedStatement select = sql.getConnection().prepareStatement("SELECT * FROM orders")) {
      assertThat(allocation.getParameterMetaData().getParameterTypeName(1)).isEqualTo("regclass");
      assertThat(allocation.getMetaData().getColumnType(1)).isEqualTo(Types.BIGINT);
      assertThat(select.getMetaData().getColumnTypeName(3)).isEqualTo("bool");
      assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(1);
    }
  }

  private static void addBatch(PreparedStatement statement, int count, int argument)
      throws SQLException {
    for (int i = 0; i < count; i++) {
      statement.setInt(1, argument);
      statement.addBatch();
    }
  }

  private static List<String> readColumn(ResultSet result, int columnIndex) throws SQLException {
    return SqlConnection.readRows(result).stream().map(row -> row.get(columnIndex - 1)).toList();
  }
}
