package io.seqgate.tests.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

/**
 * Sends the statements of postgres_fdw directly, so that the settings of the installation script do
 * not affect the results.
 */
class BridgeStatementIT {
  private static final String DRAW_NEXTVAL_SQL =
      "UPDATE seqgate.draw_nextval SET n = ?::bigint WHERE ((name = ?::text)) RETURNING value";
  private static final String DRAW_NONCE_SQL =
      "UPDATE seqgate.draw_nonce SET n = 1::bigint WHERE ((name = 'bridged')) RETURNING value";

  @Test
  void sequenceNameResolvesWithStartupSearchPath() {
    SeqgateNode.getShared().execute("CREATE SCHEMA bridged; CREATE SEQUENCE bridged.s START 7");
    try (SqlConnection sql = SeqgateNode.getShared().connect("options=-c%20search_path=bridged")) {
      sql.execute("SET search_path = pg_catalog");
      assertThat(sql.queryLong(DRAW_NEXTVAL_SQL, 3, "s")).isEqualTo(7);
      assertThat(sql.queryLong(DRAW_NEXTVAL_SQL, 1, "s")).isEqualTo(10);

      sql.execute("DROP SEQUENCE bridged.s; CREATE SEQUENCE bridged.s START 50");
      assertThat(sql.queryLong(DRAW_NEXTVAL_SQL, 1, "s")).isEqualTo(50);
    }
  }

  @Test
  void counterWaitEndsOnCancelOrDefaultLockTimeout() throws SQLException {
    try (SqlConnection holder = SeqgateNode.getShared().connect();
        SqlConnection waiter = SeqgateNode.getShared().connect();
        Statement cancelled = waiter.getConnection().createStatement()) {
      holder.execute("START TRANSACTION ISOLATION LEVEL REPEATABLE READ");
      assertThat(holder.queryLong(DRAW_NONCE_SQL)).isEqualTo(1);

      cancelled.setQueryTimeout(1);
      assertThatThrownBy(() -> cancelled.execute(DRAW_NONCE_SQL))
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("57014"));
      assertThat(waiter.queryString("SHOW lock_timeout")).isEqualTo("0");
      assertThat(waiter.expectFailure(DRAW_NONCE_SQL).getSqlState()).isEqualTo("55P03");

      waiter.execute("START TRANSACTION ISOLATION LEVEL SERIALIZABLE; SELECT 1");
      holder.execute("COMMIT TRANSACTION");
      assertThat(waiter.queryLong(DRAW_NONCE_SQL)).isEqualTo(2);
    }
  }
}
