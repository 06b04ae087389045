package io.seqgate.tests.access;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Executes every operation under every privilege scenario. Each row of a matrix has the letters of
 * the scenarios that permit the operation; all other scenarios must fail with 42501.
 */
class PrivilegesIT {
  private static final String SETUP_SQL =
      """
      CREATE ROLE renter; CREATE ROLE landlord; CREATE SCHEMA shop AUTHORIZATION landlord;
      CREATE SCHEMA depot; GRANT ALL ON SCHEMA depot TO renter; GRANT USAGE ON SCHEMA shop TO renter;
      CREATE SEQUENCE shop.s; ALTER SEQUENCE shop.s OWNER TO landlord; SELECT nextval('shop.s')
      """;

  private record Scenario(char letter, String setupSql) {}

  private static final List<Scenario> SCENARIOS =
      List.of(
          new Scenario('n', "SELECT 'nothing'"),
          new Scenario('r', "GRANT SELECT ON SEQUENCE shop.s TO renter"),
          new Scenario('U', "GRANT USAGE ON SEQUENCE shop.s TO renter"),
          new Scenario('w', "GRANT UPDATE ON SEQUENCE shop.s TO renter"),
          new Scenario('P', "GRANT ALL ON SEQUENCE shop.s TO PUBLIC"),
          new Scenario(
              'X', "GRANT ALL ON shop.s TO renter; REVOKE USAGE ON SCHEMA shop FROM renter"),
          new Scenario('C', "GRANT CREATE ON SCHEMA shop TO renter"),
          new Scenario('O', "ALTER SEQUENCE shop.s OWNER TO renter"),
          new Scenario('S', "ALTER SCHEMA shop OWNER TO renter"),
          new Scenario('M', "GRANT landlord TO renter"),
          new Scenario('A', "ALTER ROLE renter SUPERUSER"));

  private static final String POSTGRESQL_OPERATIONS =
      """
      --UwP--O-MA SELECT nextval('shop.s')
      -rU-P--O-MA SELECT currval('shop.s')
      -rU-PX-O-MA SELECT lastval()
      ---wP--O-MA SELECT setval('shop.s', 5)
      -r--P--O-MA SELECT last_value FROM shop.s
      ------C-SMA CREATE SEQUENCE shop.t
      -------O-MA ALTER SEQUENCE shop.s RESTART
      ---------MA ALTER SEQUENCE shop.s RENAME TO t
      -------O-MA ALTER SEQUENCE shop.s SET SCHEMA depot
      ---------MA ALTER SEQUENCE shop.s OWNER TO landlord
      -------O-MA COMMENT ON SEQUENCE shop.s IS 'mine'
      -------OSMA DROP SEQUENCE shop.s
      -rUwP--O-MA GRANT USAGE ON SEQUENCE shop.s TO landlord
      ----------A CREATE SCHEMA mine
      ----------A ALTER SCHEMA shop RENAME TO store
      --------SMA COMMENT ON SCHEMA shop IS 'mine'
      --------SMA DROP SCHEMA shop CASCADE
      ---------MA ALTER DEFAULT PRIVILEGES FOR ROLE landlord GRANT USAGE ON SEQUENCES TO renter
      ---------MA SET ROLE landlord
      ---------MA DROP OWNED BY landlord CASCADE
      ----------A CREATE ROLE another
      ----------A ALTER ROLE renter LOGIN
      ----------A GRANT landlord TO renter
      nrUwPXCOSMA ALTER ROLE renter PASSWORD NULL
      """;

  private static final String SEQGATE_OPERATIONS =
      """
      --UwP--O-MA SELECT nextval('shop.s', 'key')
      --UwP--O-MA SELECT reserve('shop.s', 5)
      --UwP--O-MA SELECT reserve('shop.s', 5, 'batch')
      ---wP--O-MA SELECT advance_to('shop.s', 5)
      ------C-SMA SELECT create_sequence('shop.t')
      -------O-MA SELECT update_sequence('shop.s', increment => 2)
      -------OSMA SELECT drop_sequence('shop.s')
      ----------A SELECT next_nonce('renter')
      """;

  @Test
  void operationsOnSeqgateMatchPrivilegeMatrix() {
    assertMatrix(SeqgateNode.getShared(), POSTGRESQL_OPERATIONS + SEQGATE_OPERATIONS);
  }

  @Test
  @Tag("interop")
  void operationsOnPostgresqlMatchPrivilegeMatrix() {
    assertMatrix(PostgresServer.getShared(18).createDatabase(), POSTGRESQL_OPERATIONS);
  }

  private static void assertMatrix(Endpoint server, String expectedMatrix) {
    try (SqlConnection sql = server.connect()) {
      sql.execute("BEGIN;" + SETUP_SQL);
      sql.execute("SAVEPOINT fresh");
      String actualMatrix =
          expectedMatrix
              .lines()
              .map(line -> line.substring(SCENARIOS.size() + 1))
              .map(operation -> computeMatrixRow(sql, operation) + " " + operation + "\n")
              .collect(Collectors.joining());
      assertThat(actualMatrix).isEqualTo(expectedMatrix);
    }
  }

  private static String computeMatrixRow(SqlConnection sql, String operation) {
    StringBuilder row = new StringBuilder();
    for (Scenario scenario : SCENARIOS) {
      sql.execute(scenario.setupSql() + "; SET SESSION AUTHORIZATION renter");
      try {
        sql.execute(operation);
        row.append(scenario.letter());
      } catch (SqlConnection.Failure failure) {
        assertThat(failure.getSqlState()).as(failure.getMessage()).isEqualTo("42501");
        row.append('-');
      }
      sql.execute("ROLLBACK TO fresh");
    }
    return row.toString();
  }
}
