package io.seqgate.tests.load;

import static io.seqgate.tests.protocol.RawClient.SYNC;
import static io.seqgate.tests.protocol.RawClient.encodeBind;
import static io.seqgate.tests.protocol.RawClient.encodeExecute;
import static io.seqgate.tests.protocol.RawClient.encodeParse;
import static io.seqgate.tests.protocol.RawClient.encodeParseBindExecute;
import static io.seqgate.tests.protocol.RawClient.encodeQuery;

import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The kinds of request that make a session hold memory, a lock or a worker. */
enum RandomRequest {
  LARGE_STATEMENT(95_000),
  SMALL_STATEMENTS(3000),
  STAR_EXPANSION(5000),
  REGULAR_EXPRESSIONS(300),
  LONG_QUERY_TEXT(4_000_000),
  LONG_LITERAL(4_000_000),
  MANY_STATEMENTS_IN_ONE_TEXT(30_000),
  TEXT_PARAMETER(4_000_000),
  ARRAY_PARAMETER(1_000_000),
  MANY_PORTALS(900),
  PORTALS_WITH_WIDE_ROWS(4_000_000),
  PORTAL_WITH_SORT(200_000),
  COMPLETED_PORTAL(4_000_000),
  STATEMENT_FAILING_ON_LARGE_VALUE(4_000_000),
  WIDE_ROWS(4_000_000),
  MANY_ROWS(500_000),
  SAVEPOINTS(30_000),
  SETTINGS(240),
  SETTINGS_UNDER_SAVEPOINTS(3000),
  CURRVALS(RandomRequest.SEQUENCE_COUNT),
  DEFINITIONS(10_000),
  KEYS_IN_WRITE_SET(50_000),
  NOTICES(20_000),
  AGGREGATES(200_000),
  LARGE_VALUES(4_000_000),
  LOCK_WAIT(2000),
  SLEEP(2000),
  COMMIT(1),
  ROLLBACK(1);

  static final int SEQUENCE_COUNT = 10_000;

  /** Creates the sequences that {@link #CURRVALS} uses. */
  static final String SETUP_SQL =
      "SELECT count(*) FROM generate_series(1, %d) n, create_sequence('mixed' || n)"
          .formatted(SEQUENCE_COUNT);

  private static final int COUNTER_COUNT = 4;

  /** The maximum count of items, characters or milliseconds in a request. */
  private final int maxSize;

  RandomRequest(int maxSize) {
    this.maxSize = maxSize;
  }

  /** Returns the SQLSTATEs that this request may get although it is within every limit. */
  Set<String> getExpectedStates() {
    // A session that is idle for 60 s while it holds a lock gets 25P03.
    return switch (this) {
      case LOCK_WAIT -> Set.of("25P03", "55P03", "40P01");
      case STATEMENT_FAILING_ON_LARGE_VALUE -> Set.of("25P03", "22012");
      default -> Set.of("25P03");
    };
  }

  /**
   * Returns messages to which the node responds with exactly one ReadyForQuery. Their size is
   * log-uniform, so most requests are small.
   *
   * @param name an identifier that is not a prefix of any that another request uses
   */
  String encodeMessages(RandomGenerator random, String name) {
    int size = (int) Math.ceil(Math.pow(maxSize, random.nextDouble()));
    // A WHERE clause moves a plan from the event loop to a worker.
    String where = random.nextBoolean() ? "" : " WHERE n > 0";
    String series = " FROM generate_series(1, " + size + ") n";
    return switch (this) {
      case LARGE_STATEMENT ->
          encodeParse(name, "SELECT ARRAY[1" + ",1".repeat(size) + "] AS " + name) + SYNC;
      case SMALL_STATEMENTS ->
          join(size, "", i -> encodeParse(name + i, "SELECT $1::int + 1 AS " + name + i)) + SYNC;
      case STAR_EXPANSION -> encodeParse(name, buildStarExpansion(name, size)) + SYNC;
      case REGULAR_EXPRESSIONS ->
          encodePortals(
              name,
              "SELECT "
                  + join(size, ", ", i -> "n::text ~ '(a{90}){90}" + name + i + "'")
                  + " FROM generate_series(1, 2) n"
                  + where,
              1);
      case LONG_QUERY_TEXT -> encodeQuery("SELECT 1 AS " + name + " -- " + "x".repeat(size));
      case LONG_LITERAL ->
          encodePortals(name, "SELECT length('" + "x".repeat(size) + "') AS " + name, 1);
      case MANY_STATEMENTS_IN_ONE_TEXT -> encodeQuery(("SELECT 1 AS " + name + ";").repeat(size));
      case TEXT_PARAMETER ->
          encodePortals(
              name, "SELECT length($1) FROM generate_series(1, 2) n" + where, 1, "x".repeat(size));
      case ARRAY_PARAMETER ->
          encodePortals(
              name,
              "SELECT n::text = ANY ($1::text[]) FROM generate_series(1, 3) n" + where,
              1,
              "{a" + ",a".repeat(size) + "}");
      case MANY_PORTALS ->
          encodePortals(name, "SELECT n FROM generate_series(1, 9) n" + where, size);
      case PORTALS_WITH_WIDE_ROWS ->
          encodePortals(name, buildWideRowQuery(size) + where, random.nextInt(1, 5));
      case PORTAL_WITH_SORT ->
          encodePortals(name, "SELECT lpad(n::text, 200, 'x')" + series + " ORDER BY -n", 1);
      case COMPLETED_PORTAL ->
          encodeParseBindExecute("BEGIN")
              + encodeParse("", buildWideRowQuery(size) + where)
              + encodeBind(name, "")
              + encodeExecute(name, 0)
              + SYNC;
      case STATEMENT_FAILING_ON_LARGE_VALUE ->
          encodeParse(name, "SELECT concat(lpad('', $1), 1 / (n - 1)) FROM abs(1) n" + where)
              + encodeBind("", name, "" + size)
              + encodeExecute("", 0)
              + SYNC;
      case WIDE_ROWS -> encodeQuery(buildWideRowQuery(size) + where);
      case MANY_ROWS -> encodeQuery("SELECT n, 'padding'" + series + where);
      case SAVEPOINTS -> encodeQuery("BEGIN;" + "SAVEPOINT point;".repeat(size));
      case SETTINGS ->
          encodeQuery(
              "SELECT length(set_config('custom.s' || n, lpad(n::text, 8000, 'x'), false))"
                  + series);
      case SETTINGS_UNDER_SAVEPOINTS ->
          encodeQuery(
              "BEGIN;"
                  + "SAVEPOINT point; SELECT length(set_config('a.b', lpad('', 8000), true));"
                      .repeat(size));
      case CURRVALS -> encodeQuery("SELECT count(nextval('mixed' || n))" + series);
      case DEFINITIONS ->
          encodeQuery("BEGIN; SELECT count(*)" + series + ", create_sequence('" + name + "' || n)");
      case KEYS_IN_WRITE_SET ->
          encodeQuery(
              "BEGIN; CREATE SEQUENCE %1$s; SELECT count(nextval('%1$s', lpad(n::text, 200)))%2$s"
                  .formatted(name, series));
      case NOTICES ->
          encodeQuery("DROP SEQUENCE IF EXISTS " + join(size, ",", i -> "missing." + name + i));
      case AGGREGATES -> encodeQuery(choose(random, listAggregateQueries(series)));
      case LARGE_VALUES -> encodeQuery(choose(random, listLargeValueQueries(size)));
      case LOCK_WAIT ->
          encodeQuery(
              "BEGIN; SET LOCAL lock_timeout = %d; SELECT next_nonce('mixed%d') FROM abs(1) n%s"
                  .formatted(size, random.nextInt(COUNTER_COUNT), where));
      case SLEEP -> encodeQuery("SELECT pg_sleep(" + size / 1000.0 + ") FROM abs(1) n" + where);
      case COMMIT, ROLLBACK -> encodeQuery(name());
    };
  }

  /** Opens {@code portalCount} portals in a transaction, and fetches one row from each. */
  private static String encodePortals(String name, String sql, int portalCount, String... values) {
    return encodeParseBindExecute("BEGIN")
        + encodeParse("", sql)
        + join(portalCount, "", i -> encodeBind(name + i, "", values) + encodeExecute(name + i, 1))
        + SYNC;
  }

  /** Returns a query that expands {@code *} to 1,000 columns {@code starCount} times. */
  private static String buildStarExpansion(String name, int starCount) {
    return "WITH %s AS (SELECT 1%s) SELECT ARRAY[%s]"
        .formatted(
            name,
            ",1".repeat(999),
            join(starCount, ",", _ -> "EXISTS (SELECT * FROM " + name + ")"));
  }

  private static String buildWideRowQuery(int width) {
    return "SELECT lpad(n::text, %1$d, 'x'), lpad(n::text, %1$d, 'y') FROM generate_series(1, 3) n"
        .formatted(width);
  }

  private static List<String> listAggregateQueries(String series) {
    return List.of(
        "SELECT count(DISTINCT n::text)" + series,
        "SELECT length(string_agg(n::text, ',' ORDER BY -n))" + series,
        "SELECT cardinality(array_agg(lpad(n::text, 100)))" + series,
        "SELECT count(*) FROM (SELECT n, sum(n), max(n)" + series + " GROUP BY n) t",
        "SELECT max(r) FROM (SELECT rank() OVER (ORDER BY -n) r" + series + ") t",
        "WITH t AS (SELECT n" + series + ") SELECT count(*) FROM t a JOIN t b USING (n)");
  }

  /** These queries return little, but their intermediate values are large. */
  private static List<String> listLargeValueQueries(int length) {
    String text = "lpad('', " + length + ", 'x,')";
    return List.of(
        "SELECT length(upper(" + text + "))",
        "SELECT length(replace(" + text + ", 'x', chr(8364)))",
        "SELECT cardinality(string_to_array(" + text + ", ','))",
        "SELECT count(*) FROM unnest(string_to_array(" + text + ", ','))",
        "SELECT cardinality(ARRAY[" + join(7, ", ", _ -> text) + "])");
  }

  static <T> T choose(RandomGenerator random, List<T> alternatives) {
    return alternatives.get(random.nextInt(alternatives.size()));
  }

  private static String join(int count, String delimiter, IntFunction<String> element) {
    return IntStream.range(0, count).mapToObj(element).collect(Collectors.joining(delimiter));
  }
}
