package io.seqgate.tests.load;

import static io.seqgate.tests.protocol.RawClient.SYNC;
import static io.seqgate.tests.protocol.RawClient.encodeBind;
import static io.seqgate.tests.protocol.RawClient.encodeExecute;
import static io.seqgate.tests.protocol.RawClient.encodeParse;
import static io.seqgate.tests.protocol.RawClient.encodeParseBindExecute;
import static io.seqgate.tests.protocol.RawClient.encodeQuery;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.protocol.RawClient;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each test stays within the limits of one session, but asks for more memory than the heap has.
 * {@link LoadTestNode} has the assertions that all tests share.
 */
@Tag("slow")
class MemoryExhaustionIT {
  @RegisterExtension static final LoadTestNode NODE = new LoadTestNode(LoadTestNode.SMALL_HEAP);

  /** The offenders are still connected at this point. */
  @AfterEach
  void awaitWellBehavedCalls() {
    NODE.awaitWellBehavedCalls(3);
  }

  @Test
  void largePreparedStatementsDoNotExhaustHeap() throws IOException {
    String elements = ",1".repeat(95_000);
    for (int i = 0; i < 3; i++) {
      String prefix = "SELECT ARRAY[" + i;
      sendUntilRejected("", 10, n -> encodeParse("s" + n, prefix + "," + n + elements + "]"));
    }
  }

  @Test
  void smallPreparedStatementsDoNotExhaustHeap() throws IOException {
    for (int i = 0; i < 6; i++) {
      String prefix = "SELECT relname, " + i + " FROM pg_class WHERE oid = ";
      sendUntilRejected(
          "", 9, batch -> joinBatch(batch, 1000, n -> encodeParse("s" + n, prefix + n)));
    }
  }

  @Test
  void savepointsDoNotExhaustHeap() throws IOException {
    String savepoint = "SAVEPOINT " + "p".repeat(200);
    for (int i = 0; i < 6; i++) {
      sendUntilRejected(
          encodeParseBindExecute("BEGIN"),
          90,
          batch -> joinBatch(batch, 1000, n -> encodeParseBindExecute(savepoint + n)));
    }
  }

  @Test
  void settingsSavedBySavepointsDoNotExhaustHeap() throws IOException {
    String begin =
        encodeUnprivilegedBegin()
            + encodeParse("save", "SAVEPOINT point")
            + encodeParse("set", "SELECT length(set_config('a.b', lpad($1, 8000, 'x'), false))");
    sendUntilRejected(
        begin,
        20,
        batch ->
            joinBatch(batch, 1000, n -> encodeExecution("save") + encodeExecution("set", "" + n)));
  }

  /** The plan runs inline without a WHERE clause, and on a worker with one. */
  @ParameterizedTest
  @ValueSource(strings = {"", " WHERE n > 0"})
  void suspendedPortalsDoNotExhaustHeap(String whereClause) throws IOException {
    String sql = "SELECT lpad(n::text, 1000000, 'x') FROM generate_series(1, 3) n" + whereClause;
    sendUntilRejected(
        encodeUnprivilegedBegin() + encodeParse("wide", sql),
        200,
        n -> encodeBind("p" + n, "wide") + encodeExecute("p" + n, 1));
  }

  /** The search for each pattern leaves about 4 MB of matcher state in the compiled pattern. */
  @Test
  void compiledRegularExpressionsDoNotExhaustHeap() throws IOException {
    String sql = "SELECT regexp_match(repeat('a', 200), '" + "(a?)".repeat(490) + "|%d') IS NULL";
    sendUntilRejected("", 64, n -> encodeParseBindExecute(sql.formatted(n)));
  }

  @Test
  void longCommentsDoNotExhaustHeap() throws IOException {
    // The prefix is the UTF-8 of U+0100, with which Java stores two bytes for every character.
    String comment = "COMMENT ON SEQUENCE commented%d IS '\u00c4\u0080" + "x".repeat(60_000) + "'";
    IntFunction<String> definition =
        n ->
            encodeParseBindExecute("CREATE SEQUENCE commented" + n)
                + encodeParseBindExecute(comment.formatted(n));
    sendUntilRejected("", 100, batch -> joinBatch(batch, 10, definition));

    try (SqlConnection sql = NODE.connect()) {
      assertThat(
              sql.queryLong(
                  "SELECT count(*) FROM pg_sequences WHERE sequencename LIKE 'commented%'"))
          .isEqualTo(1000);
    }
  }

  @Test
  void idleConnectionsAfterLongQueryDoNotExhaustHeap() throws IOException {
    String comment = " -- " + "x".repeat(4_000_000);
    for (int i = 0; i < 32; i++) {
      String query = encodeQuery("SELECT " + i + comment);
      RawClient client = NODE.getOffenders().connect().sendMessages(query);
      NODE.getOffenders().readResponse(client, "query", Set.of());
    }
  }

  @Test
  void unreadRowsDoNotExhaustHeap() throws IOException {
    String sql =
        "SELECT lpad('', 4000000, 'x'), lpad('', 4000000, 'y') FROM generate_series(1, 99)";
    for (int i = 0; i < 24; i++) {
      RawClient client = NODE.getOffenders().connect().sendMessages(encodeQuery(sql));
      assertThat(client.readMessage()).matches("T.*|E\\((FATAL )?53200\\)");
    }
  }

  /**
   * Sends {@code setup} and then {@code requestCount} requests on a new connection, each with a
   * Sync. Stops when the node rejects one or ends the connection.
   */
  private static void sendUntilRejected(String setup, int requestCount, IntFunction<String> request)
      throws IOException {
    Offenders offenders = NODE.getOffenders();
    RawClient client = offenders.connect();
    assertThat(client.sendWithSync(setup)).doesNotContain("E(");
    try {
      for (int i = 0; i < requestCount; i++) {
        client.sendMessages(request.apply(i), SYNC);
        if (!offenders.readResponse(client, "request", Set.of()).isSuccess()) {
          return;
        }
      }
    } catch (SocketTimeoutException e) {
      throw e;
    } catch (IOException _) {
      offenders.disconnect(client);
    }
  }

  private static String encodeUnprivilegedBegin() {
    NODE.execute("DROP ROLE IF EXISTS unprivileged; CREATE ROLE unprivileged");
    return encodeParseBindExecute("SET ROLE unprivileged") + encodeParseBindExecute("BEGIN");
  }

  private static String encodeExecution(String statement, String... values) {
    return encodeBind("", statement, values) + encodeExecute("", 0);
  }

  /** Joins the messages of the batch with index {@code batchIndex}. */
  private static String joinBatch(int batchIndex, int batchSize, IntFunction<String> message) {
    return IntStream.range(batchSize * batchIndex, batchSize * (batchIndex + 1))
        .mapToObj(message)
        .collect(Collectors.joining());
  }
}
