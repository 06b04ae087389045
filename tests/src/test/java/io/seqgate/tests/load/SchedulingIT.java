package io.seqgate.tests.load;

import static io.seqgate.tests.protocol.RawClient.encodeQuery;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.protocol.RawClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements that wait, or that compute without end, must not keep others from running. */
@Tag("slow")
class SchedulingIT {
  /** A small heap does not admit {@link #WAITER_COUNT} connections. */
  @RegisterExtension static final LoadTestNode NODE = new LoadTestNode(LoadTestNode.DEFAULT_HEAP);

  private static final int WAITER_COUNT = 5000;
  private static final int CPU_BOUND_QUERY_COUNT = 32;
  private static final String ENDLESS_SERIES = " FROM generate_series(1, 1000000000000000) n";
  private static final String ENDLESS_AGGREGATE = "SELECT count(*)" + ENDLESS_SERIES;

  @Test
  void definitionsWaitingForOneLockAllFinish() throws IOException {
    assertThat(executeAsLockWaiters("CREATE SEQUENCE IF NOT EXISTS contended"))
        .containsOnly("N(NOTICE 42P07) C(CREATE SEQUENCE) Z(I)");
  }

  @Test
  void queriesWaitingForOneCounterAllFinish() throws IOException {
    List<String> responses =
        executeAsLockWaiters("WITH t AS (SELECT next_nonce('contended') n) SELECT n FROM t");

    assertThat(responses.stream().sorted().toList())
        .isEqualTo(
            IntStream.rangeClosed(2, WAITER_COUNT + 1)
                .mapToObj(value -> "T(n:20) D(" + value + ") C(SELECT 1) Z(I)")
                .sorted()
                .toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {ENDLESS_AGGREGATE, "SELECT n" + ENDLESS_SERIES + " WHERE n < 0"})
  void cpuBoundQueriesDoNotBlockOtherClients(String sql) throws IOException {
    List<RawClient> busyClients = startQueries(sql, CPU_BOUND_QUERY_COUNT, "state = 'active'");

    NODE.awaitWellBehavedCalls(30);

    cancelQueries(busyClients);
  }

  /**
   * Executes {@code sql} in a transaction, and then on {@link #WAITER_COUNT} connections, which
   * wait for its lock. Returns their responses after the commit.
   */
  private static List<String> executeAsLockWaiters(String sql) throws IOException {
    try (SqlConnection holder = NODE.connect("socketTimeout=60")) {
      holder.execute("SET idle_in_transaction_session_timeout = 0; BEGIN; " + sql);
      List<RawClient> waiters = startQueries(sql, WAITER_COUNT + 1, "wait_event_type = 'Lock'");
      List<RawClient> busyClients =
          startQueries(ENDLESS_AGGREGATE, CPU_BOUND_QUERY_COUNT, "state = 'active'");

      NODE.awaitWellBehavedCalls(1);
      cancelQueries(List.of(waiters.remove(WAITER_COUNT / 2)));
      holder.execute("CREATE SCHEMA temporary_schema; DROP SCHEMA temporary_schema");
      cancelQueries(busyClients);
      holder.execute("COMMIT");

      List<String> responses = new ArrayList<>();
      for (RawClient waiter : waiters) {
        responses.add(waiter.readResponses());
      }
      return responses;
    }
  }

  /**
   * Sends {@code sql} on each of {@code count} new connections, and waits until all of them satisfy
   * {@code activityCondition} in {@code pg_stat_activity}.
   */
  private static List<RawClient> startQueries(String sql, int count, String activityCondition)
      throws IOException {
    List<RawClient> clients = new ArrayList<>();
    while (clients.size() < count) {
      clients.add(NODE.getOffenders().connect().sendMessages(encodeQuery(sql)));
    }
    String countQuery =
        "SELECT count(*) FROM pg_stat_activity WHERE query = ? AND " + activityCondition;
    try (SqlConnection observer = NODE.connect("socketTimeout=60")) {
      Poller.waitUntil(
          count + " sessions have " + activityCondition,
          () -> observer.queryLong(countQuery, sql) == count);
    }
    return clients;
  }

  private static void cancelQueries(List<RawClient> clients) throws IOException {
    for (RawClient client : clients) {
      try (RawClient canceller = RawClient.connect(NODE)) {
        assertThat(canceller.sendAndReceive(client.encodeCancelRequest())).isEqualTo("closed");
      }
      assertThat(client.readResponses()).endsWith("E(57014) Z(I)");
    }
  }
}
