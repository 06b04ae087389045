package io.seqgate.tests.protocol;

import static io.seqgate.tests.protocol.RawClient.FLUSH;
import static io.seqgate.tests.protocol.RawClient.SSL_REQUEST;
import static io.seqgate.tests.protocol.RawClient.VERSION_3_0;
import static io.seqgate.tests.protocol.RawClient.encodeBind;
import static io.seqgate.tests.protocol.RawClient.encodeClose;
import static io.seqgate.tests.protocol.RawClient.encodeDescribe;
import static io.seqgate.tests.protocol.RawClient.encodeExecute;
import static io.seqgate.tests.protocol.RawClient.encodeInt32;
import static io.seqgate.tests.protocol.RawClient.encodeMessage;
import static io.seqgate.tests.protocol.RawClient.encodePacket;
import static io.seqgate.tests.protocol.RawClient.encodeParse;
import static io.seqgate.tests.protocol.RawClient.encodeParseBindExecute;
import static io.seqgate.tests.protocol.RawClient.encodeQuery;
import static io.seqgate.tests.protocol.RawClient.encodeStartup;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * The protocol behaviour that a server needs to be compatible with PostgreSQL 18. These tests also
 * run on PostgreSQL.
 */
abstract class ProtocolContract {
  private static final AtomicInteger SCHEMA_COUNTER = new AtomicInteger();
  private static final String NEXTVAL_SQL = "SELECT nextval('s')";
  private static final List<Integer> NO_FORMATS = List.of();
  private static final List<Integer> BINARY_FORMAT = List.of(1);

  private RawClient client;

  abstract Endpoint getServer();

  @BeforeEach
  void connectAndCreateSequence() throws IOException {
    client = RawClient.connectAndLogIn(getServer());
    String schema = "protocol" + SCHEMA_COUNTER.incrementAndGet();
    assertThat(
            client.sendQuery(
                "CREATE SCHEMA %1$s; SET search_path = %1$s; CREATE SEQUENCE s".formatted(schema)))
        .doesNotContain("E(");
  }

  @AfterEach
  void closeClient() throws IOException {
    client.close();
  }

  private void assertSyncResponse(String expected, String... messages) throws IOException {
    assertThat(client.sendWithSync(messages)).isEqualTo(expected);
  }

  private void assertQueryResponse(String expected, String sql) throws IOException {
    assertThat(client.sendQuery(sql)).isEqualTo(expected);
  }

  private void assertNextValue(long value) throws IOException {
    assertQueryResponse("T(nextval:20) D(" + value + ") C(SELECT 1) Z(I)", NEXTVAL_SQL);
  }

  private String sendOnNewConnection(String bytes) throws IOException {
    try (RawClient other = RawClient.connect(getServer())) {
      return other.sendAndReceive(bytes);
    }
  }

  private String sendStartup(int version, String... parameters) throws IOException {
    return sendOnNewConnection(encodeStartup(getServer(), version, parameters));
  }

  @Test
  void sslRequestIsDeclinedAndStartupContinues() throws IOException {
    try (RawClient other = RawClient.connect(getServer())) {
      assertThat(other.sendMessages(SSL_REQUEST).readByte()).isEqualTo('N');
      assertThat(other.sendAndReceive(encodeStartup(getServer(), VERSION_3_0)))
          .endsWith("K(4) Z(I)");
    }
  }

  @Test
  void startupNegotiatesProtocolVersion() throws IOException {
    assertThat(sendStartup(0x30002)).startsWith("R(0)").endsWith("K(32) Z(I)");
    assertThat(sendStartup(0x30005)).startsWith("v(30002:) R(0)");
    assertThat(sendStartup(VERSION_3_0, "_pq_.x", "1")).startsWith("v(30000:_pq_.x) R(0)");
  }

  @Test
  void invalidStartupIsFatal() throws IOException {
    assertThat(sendStartup(0x40000)).isEqualTo("E(FATAL 0A000) closed");
    assertThat(sendOnNewConnection(encodePacket(VERSION_3_0, "\0")))
        .isEqualTo("E(FATAL 28000) closed");
    assertThat(sendStartup(VERSION_3_0, "nonsense", "1")).isEqualTo("R(0) E(FATAL 42704) closed");
    assertThat(sendStartup(VERSION_3_0, "client_encoding", "x")).endsWith("E(FATAL 22023) closed");
    assertThat(sendStartup(VERSION_3_0, "database", "prod")).endsWith("E(FATAL 3D000) closed");
  }

  @Test
  void startupReportsStandardParameters() throws IOException {
    String names =
        "application_name client_encoding DateStyle default_transaction_read_only in_hot_standby"
            + " integer_datetimes IntervalStyle is_superuser scram_iterations search_path"
            + " server_encoding server_version session_authorization"
            + " standard_conforming_strings TimeZone";
    String response = sendStartup(VERSION_3_0, "client_encoding", "'utf-8'");

    assertThat(names.split(" ", -1)).allMatch(name -> response.contains("S(" + name + "="));
    assertThat(response).contains("S(client_encoding=UTF8)", "S(server_version=18.");
  }

  @Test
  void resetAllRestoresStartupOptions() throws IOException {
    String options = "-c lock_timeout=9000 -capplication_name=a\\ b --statement-timeout=1min";
    try (RawClient other = RawClient.connect(getServer())) {
      other.sendAndReceive(encodeStartup(getServer(), VERSION_3_0, "options", options));
      other.sendQuery("SET lock_timeout = 0; SET application_name = x");

      assertThat(other.sendQuery("RESET ALL; SHOW lock_timeout; SHOW statement_timeout"))
          .contains("D(9s)", "D(1min)", "S(application_name=a b)");
    }
  }

  @Test
  void changedParameterIsReportedBeforeReadyForQuery() throws IOException {
    assertQueryResponse("C(SET) S(application_name=a) Z(I)", "SET application_name = a");
    assertQueryResponse("C(SET) Z(I)", "SET application_name = a");
    assertQueryResponse(
        "C(BEGIN) C(SET) S(application_name=b) Z(T)", "BEGIN; SET application_name = b");
    assertQueryResponse("C(ROLLBACK) S(application_name=a) Z(I)", "ROLLBACK");
  }

  @Test
  void invalidMessageIsFatalOnlyForUnknownType() throws IOException {
    assertSyncResponse("E(08P01) Z(I)", encodeMessage('E', "\0"));
    assertSyncResponse(
        "Z(I)", encodeMessage('d', "x"), encodeMessage('c', ""), encodeMessage('f', "x\0"));
    assertThat(client.sendAndReceive(encodeMessage('?', ""))).isEqualTo("E(FATAL 08P01) closed");
  }

  @Test
  void emptyQuerySucceedsEvenInFailedTransaction() throws IOException {
    for (String empty : List.of("", ";", "-- nothing", " ; /* */ ;")) {
      assertQueryResponse("I Z(I)", empty);
    }
    assertSyncResponse(
        "1 2 n I Z(I)",
        encodeParse("", ""),
        encodeBind("", ""),
        encodeDescribe("P"),
        encodeExecute("", 0));
    client.sendQuery("BEGIN; SELECT 1/0");
    assertQueryResponse("I Z(E)", ";");
  }

  @Test
  void errorRollsBackDdlButNotAllocations() throws IOException {
    assertThat(
            client.sendQuery("CREATE SEQUENCE t; " + NEXTVAL_SQL + "; SELECT nextval('missing')"))
        .isEqualTo("C(CREATE SEQUENCE) T(nextval:20) D(1) C(SELECT 1) E(42P01) Z(I)");
    assertQueryResponse("E(42P01) Z(I)", "SELECT nextval('t')");
    assertNextValue(2);
  }

  @Test
  void syntaxErrorInMultiStatementQueryExecutesNothing() throws IOException {
    assertQueryResponse("E(42601) Z(I)", NEXTVAL_SQL + "; SELEC");
    assertSyncResponse("E(42601) Z(I)", encodeParse("", NEXTVAL_SQL + "; " + NEXTVAL_SQL));
    assertNextValue(1);
  }

  @Test
  void commitAndBeginIncludePrecedingStatements() throws IOException {
    assertQueryResponse(
        "C(CREATE SEQUENCE) N(WARNING 25P01) C(COMMIT) E(42P01) Z(I)",
        "CREATE SEQUENCE kept; COMMIT; DROP SEQUENCE missing");
    assertQueryResponse("C(CREATE SEQUENCE) C(BEGIN) Z(T)", "CREATE SEQUENCE lost; BEGIN");
    assertQueryResponse("C(ROLLBACK) C(DROP SEQUENCE) Z(I)", "ROLLBACK; DROP SEQUENCE kept");
    assertQueryResponse("E(42P01) Z(I)", "DROP SEQUENCE lost");
  }

  @Test
  void rowsBeforeErrorAreSent() throws IOException {
    client.sendQuery("ALTER SEQUENCE s MAXVALUE 2");
    assertQueryResponse(
        "T(nextval:20) D(1) D(2) E(2200H) Z(I)", NEXTVAL_SQL + " FROM generate_series(1, 3)");
  }

  @Test
  void failedTransactionRejectsStatementsUntilEnded() throws IOException {
    client.sendQuery("BEGIN");
    client.sendWithSync(
        encodeParse("a", NEXTVAL_SQL), encodeBind("p", "a"), encodeParse("", "SELEC"));

    assertQueryResponse("E(25P02) Z(E)", NEXTVAL_SQL);
    assertQueryResponse("E(42601) Z(E)", "SELEC");
    for (String message :
        List.of(encodeParse("", NEXTVAL_SQL), encodeBind("", "a"), encodeDescribe("Sa"))) {
      assertSyncResponse("E(25P02) Z(E)", message);
    }
    assertSyncResponse("E(25P02) Z(E)", encodeExecute("p", 0));
    assertSyncResponse("3 Z(E)", encodeClose("Sa"));
    assertQueryResponse("C(ROLLBACK) Z(I)", "COMMIT");
  }

  @Test
  void noticesIncludeSqlState() throws IOException {
    assertQueryResponse(
        "C(BEGIN) N(WARNING 25001) C(BEGIN) C(COMMIT) Z(I)", "BEGIN; BEGIN; COMMIT");
    assertQueryResponse("N(WARNING 25P01) C(COMMIT) Z(I)", "COMMIT");
    assertQueryResponse(
        "N(NOTICE 42P07) C(CREATE SEQUENCE) Z(I)", "CREATE SEQUENCE IF NOT EXISTS s");
    assertQueryResponse("N(NOTICE 00000) C(DROP SEQUENCE) Z(I)", "DROP SEQUENCE IF EXISTS missing");
  }

  @Test
  void cancelWhileIdleDoesNotAffectNextQuery() throws IOException {
    assertThat(sendOnNewConnection(client.encodeCancelRequest())).isEqualTo("closed");
    assertThat(client.sendQuery("SELECT pg_sleep(0.05)")).endsWith("C(SELECT 1) Z(I)");
  }

  @Test
  void cancelRequiresCorrectKey() throws IOException {
    String validRequest = client.encodeCancelRequest();
    String invalidRequest =
        validRequest.substring(0, validRequest.length() - 1)
            + (validRequest.endsWith("x") ? "y" : "x");
    String activeQuery =
        "SELECT 1 FROM pg_stat_activity WHERE state = 'active' AND query = 'SELECT pg_sleep(59)'";
    client.sendMessages(encodeQuery("SELECT pg_sleep(59)"));
    try (var observer = getServer().connect()) {
      Poller.waitUntil("the query runs", () -> !observer.queryRows(activeQuery).isEmpty());
      assertThat(sendOnNewConnection(invalidRequest)).isEqualTo("closed");
      assertThat(observer.queryRows(activeQuery)).hasSize(1);
    }
    assertThat(sendOnNewConnection(validRequest)).isEqualTo("closed");
    assertThat(client.sendAndReceive()).isEqualTo("T(pg_sleep:2278) E(57014) Z(I)");
    assertNextValue(1);
  }

  @Test
  void errorSkipsMessagesUntilSyncAndRollsBackDdl() throws IOException {
    client.sendWithSync(encodeParse("a", NEXTVAL_SQL));
    client.sendMessages(encodeParseBindExecute("CREATE SEQUENCE t"), encodeParse("", "SELEC"));
    assertThat(
            List.of(
                client.readMessage(),
                client.readMessage(),
                client.readMessage(),
                client.readMessage()))
        .containsExactly("1", "2", "C(CREATE SEQUENCE)", "E(42601)");

    assertSyncResponse("Z(I)", encodeQuery(NEXTVAL_SQL), encodeClose("Sa"));
    assertSyncResponse(
        "2 D(1) C(SELECT 1) E(42P01) Z(I)",
        encodeBind("", "a"),
        encodeExecute("", 0),
        encodeParseBindExecute("TABLE t"));
  }

  @Test
  void flushSendsResponsesWithoutCommitting() throws IOException {
    client.sendMessages(encodeParseBindExecute("CREATE SEQUENCE t"), FLUSH);
    assertThat(List.of(client.readMessage(), client.readMessage(), client.readMessage()))
        .containsExactly("1", "2", "C(CREATE SEQUENCE)");

    assertSyncResponse("E(26000) Z(I)", encodeBind("", "missing"));
    assertQueryResponse("E(42P01) Z(I)", "DROP SEQUENCE t");
  }

  @Test
  void parseBindAndDescribeExecuteNothing() throws IOException {
    assertSyncResponse(
        "1 2 t T(nextval:20) T(nextval:20:binary) Z(I)",
        encodeParse("", NEXTVAL_SQL),
        encodeBind("", "", NO_FORMATS, BINARY_FORMAT),
        encodeDescribe("S"),
        encodeDescribe("P"));
    assertSyncResponse(
        "1 2 n Z(I)", encodeParse("", "DROP SEQUENCE s"), encodeBind("", ""), encodeDescribe("P"));
    assertNextValue(1);
  }

  @Test
  void completedPortalDoesNotExecuteAgain() throws IOException {
    assertSyncResponse(
        "1 2 D(1) C(SELECT 1) C(SELECT 0) Z(I)",
        encodeParseBindExecute(NEXTVAL_SQL),
        encodeExecute("", 0));
    assertSyncResponse(
        "1 2 C(CREATE SEQUENCE) E(55000) Z(I)",
        encodeParseBindExecute("CREATE SEQUENCE t"),
        encodeExecute("", 0));
  }

  @Test
  void bindRequiresZeroOneOrMatchingFormatCodeCount() throws IOException {
    client.sendWithSync(
        encodeParse("two", "SELECT $1::int4, $2::int4"), encodeParse("ddl", "CREATE SEQUENCE t"));
    String seven = encodeInt32(7);
    List<Integer> threeFormats = List.of(0, 0, 0);

    assertSyncResponse(
        "2 D(7," + seven + ") C(SELECT 1) Z(I)",
        encodeBind("", "two", BINARY_FORMAT, List.of(0, 1), seven, seven),
        encodeExecute("", 0));
    assertSyncResponse("E(08P01) Z(I)", encodeBind("", "two", threeFormats, NO_FORMATS, "1", "2"));
    assertSyncResponse("E(08P01) Z(I)", encodeBind("", "two", NO_FORMATS, threeFormats, "1", "2"));
    assertSyncResponse("E(22023) Z(I)", encodeBind("", "two", List.of(2), NO_FORMATS, "1", "2"));
    assertSyncResponse("2 Z(I)", encodeBind("", "ddl", NO_FORMATS, threeFormats));
  }

  @Test
  void parameterTypesAreInferredOrEchoed() throws IOException {
    assertThat(describeParameterTypes("SELECT nextval($1)")).isEqualTo("t(2205)");
    assertThat(describeParameterTypes("SELECT nextval($1)", 705)).isEqualTo("t(2205)");
    assertThat(describeParameterTypes("SELECT nextval($1)", 1043)).isEqualTo("t(1043)");
    assertThat(describeParameterTypes("SELECT setval($1, $2, $3)", 0)).isEqualTo("t(2205,20,16)");
    assertThat(describeParameterTypes("SELECT $1")).isEqualTo("t(25)");
    assertThat(describeParameterTypes("SELECT generate_series(1, $1)")).isEqualTo("t(23)");
  }

  private String describeParameterTypes(String sql, int... declaredTypes) throws IOException {
    return client.sendWithSync(encodeParse("", sql, declaredTypes), encodeDescribe("S"))
        .split(" ", -1)[1];
  }

  @Test
  void regclassParameterAcceptsNameOrOid() throws IOException {
    String oid = client.sendQuery("SELECT 's'::regclass::oid").replaceAll(".*D\\((\\d+).*", "$1");
    client.sendWithSync(encodeParse("a", "SELECT nextval($1)"));

    assertSyncResponse("2 D(1) C(SELECT 1) Z(I)", encodeBind("", "a", "s"), encodeExecute("", 0));
    assertSyncResponse("2 D(2) C(SELECT 1) Z(I)", encodeBind("", "a", oid), encodeExecute("", 0));
    String binary =
        encodeBind("", "a", BINARY_FORMAT, NO_FORMATS, encodeInt32(Integer.parseInt(oid)));
    assertSyncResponse("2 D(3) C(SELECT 1) Z(I)", binary, encodeExecute("", 0));
  }

  @Test
  void missingSequenceFailsAsSoonAsNameIsKnown() throws IOException {
    assertSyncResponse("E(42P01) Z(I)", encodeParseBindExecute("SELECT nextval('missing')"));
    assertSyncResponse("1 E(42P01) Z(I)", encodeParseBindExecute("SELECT nextval($1)", "missing"));
    assertSyncResponse(
        "1 2 E(42P01) Z(I)",
        encodeParse("", "SELECT nextval($1)", 25),
        encodeBind("", "", "missing"),
        encodeExecute("", 0));
    assertSyncResponse("1 2 E(42P01) Z(I)", encodeParseBindExecute("DROP SEQUENCE missing"));
  }

  @Test
  void invalidParameterValuesFailAtBind() throws IOException {
    client.sendWithSync(encodeParse("a", "SELECT $1::int4"));

    assertSyncResponse("E(08P01) Z(I)", encodeBind("", "a"));
    assertSyncResponse("E(22P02) Z(I)", encodeBind("", "a", "x"));
    assertSyncResponse("E(22003) Z(I)", encodeBind("", "a", "99999999999"));
    assertSyncResponse("E(22021) Z(I)", encodeBind("", "a", "\377"));
    assertSyncResponse("E(08P01) Z(I)", encodeBind("", "a", BINARY_FORMAT, NO_FORMATS, "abc"));
    assertSyncResponse("E(22P03) Z(I)", encodeBind("", "a", BINARY_FORMAT, NO_FORMATS, "abcde"));
  }

  @Test
  void misplacedParametersAreRejected() throws IOException {
    assertSyncResponse("E(42883) Z(I)", encodeParse("", "SELECT setval('s', $1)", 25));
    assertSyncResponse("E(42P18) Z(I)", encodeParse("", "SELECT $2::int4"));
    assertSyncResponse("E(42601) Z(I)", encodeParse("", "CREATE SEQUENCE t START $1"));
    assertQueryResponse("E(42P02) Z(I)", "SELECT $1");
  }

  @Test
  void nullArgumentReturnsNullWithoutEffect() throws IOException {
    assertSyncResponse(
        "1 2 D(null) C(SELECT 1) Z(I)",
        encodeParseBindExecute("SELECT nextval($1)", (String) null));
    assertSyncResponse(
        "1 2 D(null) C(SELECT 1) Z(I)",
        encodeParseBindExecute("SELECT setval('s', $1)", (String) null));
    assertNextValue(1);
  }

  @Test
  void executeWithRowLimitAllocatesOnlySentRows() throws IOException {
    client.sendWithSync(
        encodeParse("one", NEXTVAL_SQL),
        encodeParse("three", NEXTVAL_SQL + " FROM generate_series(1, 3)"));

    assertSyncResponse("2 D(1) s Z(I)", encodeBind("", "one"), encodeExecute("", 1));
    assertSyncResponse(
        "2 D(2) D(3) s D(4) C(SELECT 1) Z(I)",
        encodeBind("", "three"),
        encodeExecute("", 2),
        encodeExecute("", 2));
    assertSyncResponse("2 D(5) s Z(I)", encodeBind("", "three"), encodeExecute("", 1));
    assertNextValue(6);
  }

  @Test
  void unnamedStatementIsDroppedByQueryOrParse() throws IOException {
    client.sendWithSync(encodeParse("", NEXTVAL_SQL));
    assertSyncResponse("2 Z(I)", encodeBind("", ""));
    client.sendQuery("SELECT 1");
    assertSyncResponse("E(26000) Z(I)", encodeBind("", ""));
    client.sendWithSync(encodeParse("", NEXTVAL_SQL), encodeParse("", "SELEC"));
    assertSyncResponse("E(26000) Z(I)", encodeBind("", ""));
  }

  @Test
  void namedStatementSurvivesRollbackAndResolvesNameAgain() throws IOException {
    client.sendQuery("BEGIN");
    client.sendWithSync(encodeParse("a", NEXTVAL_SQL), encodeParse("", "SELEC"));
    client.sendQuery("ROLLBACK");
    client.sendQuery("ALTER SEQUENCE s RENAME TO old; CREATE SEQUENCE s START 50");
    assertSyncResponse("2 D(50) C(SELECT 1) Z(I)", encodeBind("", "a"), encodeExecute("", 0));

    for (String drop : List.of("DEALLOCATE a", "DISCARD ALL")) {
      client.sendWithSync(encodeClose("Sa"), encodeParse("a", "SELECT 1"));
      client.sendQuery(drop);
      assertSyncResponse("E(26000) Z(I)", encodeBind("", "a"));
    }
  }

  @Test
  void portalClosesWithTransactionButSurvivesStatementClose() throws IOException {
    client.sendWithSync(encodeParse("a", NEXTVAL_SQL), encodeBind("p", "a"));
    assertSyncResponse("E(34000) Z(I)", encodeExecute("p", 0));

    client.sendQuery("BEGIN");
    client.sendWithSync(encodeBind("early", "a"), encodeBind("", "a"));
    client.sendQuery("SAVEPOINT x");
    client.sendWithSync(encodeBind("late", "a"), encodeClose("Sa"));
    for (String closedPortal : List.of("", "late")) {
      client.sendQuery("ROLLBACK TO x");
      assertSyncResponse("E(34000) Z(E)", encodeExecute(closedPortal, 0));
    }
    client.sendQuery("ROLLBACK TO x");
    assertSyncResponse("D(1) C(SELECT 1) Z(T)", encodeExecute("early", 0));
  }

  @Test
  void simpleQueryInTransactionLeavesNoUnnamedPortal() throws IOException {
    client.sendQuery("BEGIN");
    client.sendQuery(NEXTVAL_SQL);

    assertSyncResponse("E(34000) Z(E)", encodeExecute("", 0));
  }

  @Test
  void queriesBeforeTerminateAreExecutedAfterHalfClose() throws IOException {
    client
        .sendMessages(
            encodeQuery(NEXTVAL_SQL + " FROM pg_sleep(0.2)").repeat(3), encodeMessage('X', ""))
        .shutdownOutput();

    for (int value = 1; value <= 3; value++) {
      assertThat(client.readResponses()).contains("D(" + value + ")").endsWith("Z(I)");
    }
    assertThat(client.readResponses()).isEqualTo("closed");
  }

  @Test
  void duplicateOrMissingNamesAreRejectedExceptByClose() throws IOException {
    assertSyncResponse(
        "1 E(42P05) Z(I)", encodeParse("a", NEXTVAL_SQL), encodeParse("a", NEXTVAL_SQL));
    assertSyncResponse("2 E(42P03) Z(I)", encodeBind("p", "a"), encodeBind("p", "a"));
    assertSyncResponse("E(26000) Z(I)", encodeDescribe("Smissing"));
    assertSyncResponse("E(34000) Z(I)", encodeDescribe("Pmissing"));
    assertSyncResponse("3 3 Z(I)", encodeClose("Smissing"), encodeClose("Pmissing"));
  }
}
