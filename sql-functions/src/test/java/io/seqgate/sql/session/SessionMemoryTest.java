package io.seqgate.sql.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that what a session holds is charged to the node's budget, and is released again. */
class SessionMemoryTest {
  private static final long BUDGET_BYTES = 1 << 20;

  private final TestServer server = new TestServer(SessionLimits.DEFAULT, BUDGET_BYTES);
  private final TestConnection client = server.connect("admin");

  @AfterEach
  void closeServer() {
    server.close();
  }

  static Stream<Named<IntFunction<String>>> listAccumulatingStatements() {
    return Stream.of(
        Named.of("prepared statements", index -> "PREPARE p" + index + " AS SELECT 1"),
        Named.of("definitions", index -> "CREATE SEQUENCE s" + index),
        Named.of("savepoints", index -> "SAVEPOINT " + "s".repeat(200) + index),
        Named.of(
            "settings",
            index -> "SELECT length(set_config('a.b" + index + "', repeat('x', 8000), false))"));
  }

  @ParameterizedTest
  @MethodSource("listAccumulatingStatements")
  void accumulatedStateFailsAtBudget(IntFunction<String> statementFactory) {
    client.query("BEGIN");

    assertThat(findFirstError(index -> client.query(statementFactory.apply(index))))
        .startsWith("ERROR 53200");

    client.query("ROLLBACK");
    assertThat(client.query("DISCARD ALL")).contains("TAG DISCARD ALL");
    assertThat(server.memoryBudget.getUsedBytes()).isLessThanOrEqualTo(4096);
  }

  @Test
  void suspendedPortalsWithLargeRowsFailAtBudget() {
    client.query("BEGIN");
    client.parse("large", "SELECT repeat('x', 20000) FROM generate_series(1, 2)");

    String error =
        findFirstError(index -> {
          client.bind("portal" + index, "large");
          return client.execute("portal" + index, 1);
        });

    assertThat(error).startsWith("ERROR 53200");
    client.query("ROLLBACK");
    assertThat(server.memoryBudget.getUsedBytes()).isLessThanOrEqualTo(4096);
  }

  static Stream<Named<String>> listLargeStatements() {
    return Stream.of(
        Named.of("a long literal", "SELECT length('" + "x".repeat(1 << 20) + "')"),
        Named.of("many tokens", "SELECT true" + " OR true".repeat(10_000)),
        Named.of("a large value", "SELECT length(repeat('x', 1000000))"),
        Named.of("a large sort", "SELECT n FROM generate_series(1, 1000000) n ORDER BY -n"),
        Named.of(
            "an expanding plan",
            "WITH w AS (SELECT 1"
                + ", 1".repeat(200)
                + ") SELECT 1"
                + ", (SELECT 1 FROM (TABLE w) t)".repeat(50)));
  }

  @ParameterizedTest
  @MethodSource("listLargeStatements")
  void statementLargerThanBudgetFailsAndReleasesMemory(String sql) {
    assertThat(client.query(sql)).anyMatch(line -> line.startsWith("ERROR 53200"));

    assertThat(server.memoryBudget.getUsedBytes()).isLessThanOrEqualTo(4096);
    assertThat(client.query("SELECT 1")).contains("1");
  }

  @Test
  void rollbackSucceedsWhileAccountIsRevoked() {
    client.query("BEGIN");
    client.memory.addBytes(2 * BUDGET_BYTES);
    assertThat(client.memory.isRevoked()).isTrue();

    assertThat(client.query("ROLLBACK")).containsExactly("TAG ROLLBACK");
  }

  @Test
  void largeCommitIsAppliedAndReleasesMemory() {
    client.query(
        "BEGIN; SELECT count(*) FROM generate_series(1, 400) n, create_sequence('s' || n)");
    assertThat(server.memoryBudget.getUsedBytes()).isGreaterThan(BUDGET_BYTES / 4);

    assertThat(client.query("COMMIT")).containsExactly("TAG COMMIT");

    assertThat(server.memoryBudget.getUsedBytes()).isLessThanOrEqualTo(4096);
    assertThat(server.connect("admin").query("SELECT count(*) FROM pg_sequences")).contains("400");
  }

  @Test
  void idleSessionHoldsNothingAfterLongQuery() {
    assertThat(client.query("BEGIN; SELECT length('" + "x".repeat(50_000) + "')"))
        .contains("50000");

    assertThat(server.memoryBudget.getUsedBytes()).isLessThanOrEqualTo(4096);
  }

  @Test
  void currvalsAreEvictedWhenCachesAreFull() {
    for (int first = 0; first < 3000; first += 100) {
      client.query(
          "SELECT count(*) FROM generate_series(%d, %d) n, create_sequence('s' || n)"
              .formatted(first, first + 99));
    }

    assertThat(client.query("SELECT sum(nextval('s' || n)) FROM generate_series(0, 2999) n"))
        .contains("3000");

    assertThat(server.memoryBudget.getUsedBytes()).isBetween(BUDGET_BYTES / 4, BUDGET_BYTES / 3);
    assertThat(client.query("SELECT currval('s2970')")).contains("1");
    assertThat(client.query("SELECT currval('s0')"))
        .anyMatch(line -> line.startsWith("ERROR 55000"));
  }

  private static String findFirstError(IntFunction<List<String>> request) {
    return IntStream.range(0, 5000)
        .mapToObj(request)
        .flatMap(List::stream)
        .filter(line -> line.startsWith("ERROR"))
        .findFirst()
        .orElse("no error");
  }
}
