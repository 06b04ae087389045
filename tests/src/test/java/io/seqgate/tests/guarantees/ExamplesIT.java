package io.seqgate.tests.guarantees;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ExamplesIT {
  private final SqlConnection sql = SeqgateNode.getShared().connect("currentSchema=examples");

  @BeforeEach
  void createSchema() {
    sql.execute("CREATE SCHEMA examples");
  }

  @AfterEach
  void dropSchema() {
    sql.close();
    SeqgateNode.getShared().execute("DROP SCHEMA examples CASCADE");
  }

  @Test
  void firstNextvalReturnsOneAndReservesBlock() {
    sql.execute("CREATE SEQUENCE orders");
    assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(1);
    assertThat(
            querySequenceColumns(
                "orders", "current_value, initial_value, block_size, ordered, durability"))
        .containsExactly("1000", "0", null, "t", "persistent");
  }

  @Test
  void closingConnectionSkipsNoValue() {
    sql.execute("CREATE SEQUENCE orders");
    SeqgateNode.getShared().execute("SELECT nextval('examples.orders')");
    assertThat(sql.queryLongs("SELECT nextval('orders') FROM generate_series(1, 2500)"))
        .isEqualTo(LongStream.rangeClosed(2, 2501).boxed().toList());
  }

  @Test
  void reserveOnIdleSequenceCommitsExactRange() {
    sql.execute("SELECT * FROM create_sequence('orders', initial_value => 100)");
    assertThat(sql.queryRow("SELECT * FROM reserve('orders', 50)"))
        .containsExactly("101", "150", "50");
    assertThat(querySequenceColumns("orders", "current_value")).containsExactly("150");
  }

  @Test
  void reservePastBoundAllocatesNothing() {
    sql.execute("SELECT * FROM create_sequence('tickets', initial_value => 98, max_value => 100)");
    assertThat(sql.expectFailure("SELECT * FROM reserve('tickets', 5)").getSqlState())
        .isEqualTo("2200H");
    assertThat(sql.expectFailure("SELECT * FROM reserve('tickets', 0)").getSqlState())
        .isEqualTo("22023");
    assertThat(sql.queryLong("SELECT nextval('tickets')")).isEqualTo(99);
  }

  @Test
  void alterSequenceValidatesAfterReleasingUnissuedValues() {
    sql.execute("CREATE SEQUENCE orders");
    sql.execute("SELECT nextval('orders')");
    sql.execute("ALTER SEQUENCE orders MAXVALUE 500");
    assertThat(querySequenceColumns("orders", "current_value, max_value"))
        .containsExactly("1", "500");
    assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(2);
  }

  @Test
  void retryWithKeyReturnsSameValues() {
    sql.execute("CREATE SEQUENCE invoices BLOCK SIZE 1");
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThat(sql.queryLong("SELECT nextval('invoices', 'order-7731')")).isEqualTo(1);
      assertThat(sql.queryRow("SELECT * FROM reserve('invoices', 50, 'batch-9')"))
          .containsExactly("2", "51", "50");
    }
    assertThat(sql.expectFailure("SELECT * FROM reserve('invoices', 49, 'batch-9')").getSqlState())
        .isEqualTo("22023");
    assertThat(
            sql.queryStrings(
                "SELECT key FROM seqgate.receipts WHERE schema = 'examples' ORDER BY 1"))
        .containsExactly("batch-9", "order-7731");
  }

  @Test
  void advanceToNeverMovesBackwards() {
    sql.execute("CREATE SEQUENCE orders");
    sql.execute("SELECT advance_to('orders', 90000)");
    sql.execute("SELECT advance_to('orders', 5)");
    assertThat(sql.queryLong("SELECT nextval('orders')")).isEqualTo(90001);
  }

  @Test
  void definitionFunctionsAcceptBindParameters() {
    String name = "tenant-a/invoices";
    sql.execute(
        "SELECT * FROM create_sequence(?, initial_value => ?, increment => 1, max_value => ?,"
            + " block_size => 1, if_not_exists => true)",
        name,
        100,
        9999L);
    assertThat(sql.queryLong("SELECT nextval(?)", name)).isEqualTo(101);

    long incarnation = Long.parseLong(querySequenceColumns(name, "incarnation").getFirst());
    sql.execute(
        "SELECT * FROM update_sequence(?, current_value => ?, remove_block_size => true)",
        name,
        5000);
    assertThat(Long.parseLong(querySequenceColumns(name, "incarnation").getFirst()))
        .isGreaterThan(incarnation);
    assertThat(sql.queryLong("SELECT nextval(?)", name)).isEqualTo(5001);

    sql.execute("SELECT drop_sequence(?)", name);
    assertThat(sql.expectFailure("SELECT nextval(?)", name).getSqlState()).isEqualTo("42P01");
  }

  @Test
  void connectionLossReleasesCounterValue() {
    assertThat(sql.queryLong("SELECT next_nonce('examples')")).isEqualTo(1);
    try (SqlConnection disconnected = SeqgateNode.getShared().connect()) {
      disconnected.execute("BEGIN");
      assertThat(disconnected.queryLong("SELECT next_nonce('examples')")).isEqualTo(2);
    }
    assertThat(sql.queryLong("SELECT next_nonce('examples')")).isEqualTo(2);
    assertThat(sql.queryRow("SELECT * FROM next_nonce WHERE seq = 'examples'"))
        .containsExactly("examples", "2");
  }

  @Test
  void unsupportedSqlIsRejectedAndConnectionStaysUsable() {
    assertThat(sql.expectFailure("CREATE TABLE orders (id bigint)").getSqlState())
        .isEqualTo("0A000");
    SqlConnection.Failure syntaxError = sql.expectFailure("SELECT nextval('orders'))");
    assertThat(syntaxError.getSqlState()).isEqualTo("42601");
    assertThat(syntaxError).hasMessageContaining("Position: 25");
    assertThat(sql.queryLong("SELECT 1")).isEqualTo(1);
  }

  private List<String> querySequenceColumns(String name, String columns) {
    return sql.queryRow(
        "SELECT " + columns + " FROM seqgate.sequences WHERE schema = 'examples' AND name = ?",
        name);
  }
}
