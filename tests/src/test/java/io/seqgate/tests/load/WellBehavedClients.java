package io.seqgate.tests.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.ConcurrentClients;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.SqlConnection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * JDBC clients that hold little memory, and so must never get an error. Each has a sequence of its
 * own, from which it must receive 1, 2, 3 and so on. One thread controls an instance.
 */
record WellBehavedClients(List<ConcurrentClients<Long>> clients) {
  private static final Duration THINK_TIME = Duration.ofMillis(5);
  private static final AtomicInteger INSTANCE_COUNT = new AtomicInteger();

  static WellBehavedClients start(Endpoint server) {
    String schema = "well_behaved" + INSTANCE_COUNT.incrementAndGet();
    server.execute(
        """
        CREATE SCHEMA %1$s; SET search_path = %1$s;
        CREATE SEQUENCE cached; CREATE SEQUENCE gapless BLOCK SIZE 1;
        CREATE SEQUENCE monitored; CREATE SEQUENCE reconnecting
        """
            .formatted(schema));
    return new WellBehavedClients(
        Stream.<Function<SqlConnection, Long>>of(
                sql -> allocateAndCheckCurrval(sql, schema + ".cached"),
                sql -> allocateAndCheckCurrval(sql, schema + ".gapless"),
                sql -> allocateInTransaction(sql, schema),
                sql -> allocateWithMonitoringQuery(sql, schema + ".monitored"),
                _ -> allocateOnNewConnection(server, schema + ".reconnecting"))
            .map(call ->
                ConcurrentClients.startClients(
                    server,
                    1,
                    sql -> {
                      LockSupport.parkNanos(THINK_TIME.toNanos());
                      return call.apply(sql);
                    }))
            .toList());
  }

  private static long allocateAndCheckCurrval(SqlConnection sql, String sequence) {
    long value = sql.queryLong("SELECT nextval(?)", sequence);
    assertThat(sql.queryLong("SELECT currval(?)", sequence)).isEqualTo(value);
    return value;
  }

  private static long allocateInTransaction(SqlConnection sql, String counter) {
    sql.execute("BEGIN");
    long value = sql.queryLong("SELECT next_nonce(?)", counter);
    sql.execute("COMMIT");
    return value;
  }

  private static long allocateWithMonitoringQuery(SqlConnection sql, String sequence) {
    return sql.queryLong(
        "SELECT nextval(?) FROM pg_stat_activity WHERE pid = pg_backend_pid()", sequence);
  }

  private static long allocateOnNewConnection(Endpoint server, String sequence) {
    try (SqlConnection sql = server.connect("sslmode=disable")) {
      return allocateAndCheckCurrval(sql, sequence);
    }
  }

  void awaitCalls(int callCount) {
    clients.forEach(client -> client.awaitCalls(callCount));
  }

  /** Stops the clients, and asserts that each got no error and received consecutive values. */
  void stopAndVerify() {
    awaitCalls(1);
    for (ConcurrentClients<Long> client : clients) {
      long expectedValue = 1;
      for (ConcurrentClients.Call<Long> call : client.stopAndGetCalls()) {
        assertThat(call.value()).isEqualTo(expectedValue++);
      }
    }
  }
}
