package io.seqgate.benchmark;

import static io.seqgate.benchmark.HeadlineScenarios.NEXTVAL;
import static io.seqgate.benchmark.Topology.CLUSTER;
import static io.seqgate.benchmark.Topology.MANY;
import static io.seqgate.benchmark.Topology.TLS;

import io.seqgate.benchmark.HeadlineScenarios.Scenario;
import java.util.List;

/** Scenarios for all other common usage. In each, the target is to match PostgreSQL. */
final class ExtendedScenarios {
  static final int SEQUENCE_COUNT = 100_000;

  /** The equivalent of idempotency keys on PostgreSQL: a table that stores each key's value. */
  static final String POSTGRES_KEYS =
      "CREATE TABLE receipts (key text PRIMARY KEY, value bigint NOT NULL)";

  private static final String SIMPLE = "--protocol=simple";
  private static final String RANDOM_UNIQUE = "\\set n random(1, 1000000000000000)\n";
  private static final String RANDOM_OF_100K = "\\set n random(1, " + SEQUENCE_COUNT + ")\n";
  private static final String RANDOM_OF_10K = "\\set n random(1, " + SEQUENCE_COUNT / 10 + ")\n";
  private static final String BY_PARAMETER = "SELECT nextval('s' || :n)";

  private static final Workload UNNAMED = NEXTVAL.withFlag("--protocol=extended");
  private static final Workload IN_TRANSACTION =
      Workload.of("BEGIN;\nSELECT nextval('orders');\nCOMMIT;");
  private static final Workload IN_EXPRESSION =
      Workload.of(
          "SELECT 'INV-' || lpad(nextval('orders')::text, 12, '0'), currval('orders') % 97");
  private static final Workload NAME_AS_PARAMETER = Workload.of(RANDOM_OF_10K + BY_PARAMETER);
  private static final Workload NAME_AS_PARAMETER_100K = Workload.of(RANDOM_OF_100K + BY_PARAMETER);
  private static final Workload NAME_IN_TEXT =
      Workload.of(RANDOM_OF_10K + "SELECT nextval('s:n')").withFlag(SIMPLE);
  private static final Workload UNIQUE_TEXTS =
      Workload.of(RANDOM_UNIQUE + "SELECT nextval('orders'), :n").withFlag(SIMPLE);
  private static final Workload KEYED = Workload.of(RANDOM_UNIQUE + "SELECT nextval('orders', :n)");
  private static final Workload RECEIPTS =
      Workload.of(
          RANDOM_UNIQUE
              + "INSERT INTO receipts VALUES (:n, nextval('orders'))"
              + " ON CONFLICT (key) DO UPDATE SET value = receipts.value RETURNING value");
  private static final Workload SETVAL =
      Workload.of(RANDOM_OF_10K + "SELECT setval('s' || :n, 1000)");
  private static final Workload DDL =
      Workload.of(
              RANDOM_UNIQUE
                  + "CREATE SEQUENCE t:n;\nALTER SEQUENCE t:n INCREMENT 2;\nDROP SEQUENCE t:n;")
          .withValueCount(3)
          .withFlag(SIMPLE);
  private static final Workload LOOKUP =
      Workload.of(
              RANDOM_OF_100K
                  + "SELECT * FROM pg_sequences WHERE schemaname = 'public' AND sequencename ="
                  + " 's:n'")
          .withFlag(SIMPLE);
  private static final Workload LISTING =
      Workload.of(
              "SELECT sequencename, last_value FROM pg_sequences WHERE sequencename LIKE 's1___'")
          .withValueCount(1000);
  private static final Workload JDBC = NEXTVAL.withTarget(Workload.Target.JDBC);
  private static final Workload PSQL = NEXTVAL.withTarget(Workload.Target.PSQL);
  private static final Workload PSQL_SCRIPT =
      Workload.of((NEXTVAL.script() + ";\n").repeat(1000))
          .withValueCount(1000)
          .withTarget(Workload.Target.PSQL);
  private static final Workload LOGIN = NEXTVAL.withFlag("--connect");

  static final List<Scenario> ALL =
      List.of(
          compareSameWorkload(19, MANY, "`nextval`, unnamed statements", 64, UNNAMED),
          compareSameWorkload(20, MANY, "`nextval` in a transaction", 16, IN_TRANSACTION),
          compareSameWorkload(21, MANY, "`nextval` in an expression", 16, IN_EXPRESSION),
          compareSameWorkload(
              22, MANY, "10,000 sequences, names as parameters", 16, NAME_AS_PARAMETER),
          compareSameWorkload(
              23, MANY, "100,000 sequences, names as parameters", 16, NAME_AS_PARAMETER_100K),
          compareSameWorkload(24, MANY, "10,000 sequences, names in the text", 16, NAME_IN_TEXT),
          compareSameWorkload(25, MANY, "texts that never repeat", 16, UNIQUE_TEXTS),
          compareSameWorkload(26, MANY, "`nextval`", 1000, NEXTVAL),
          new Scenario(27, MANY, "`nextval` with a new key", 64, KEYED, RECEIPTS, 1),
          compareSameWorkload(28, MANY, "`setval`", 16, SETVAL),
          compareSameWorkload(29, MANY, "`CREATE`, `ALTER` and `DROP`", 1, DDL),
          compareSameWorkload(30, MANY, "`CREATE`, `ALTER` and `DROP`", 16, DDL),
          compareSameWorkload(31, MANY, "one row of `pg_sequences`", 4, LOOKUP),
          compareSameWorkload(32, MANY, "1,000 rows of `pg_sequences`", 1, LISTING),
          compareSameWorkload(33, MANY, "`nextval`, JDBC", 1, JDBC),
          compareSameWorkload(34, MANY, "`nextval`, JDBC", 16, JDBC),
          compareSameWorkload(35, MANY, "a psql for each call", 1, PSQL),
          compareSameWorkload(36, MANY, "a psql script of 1,000 calls", 1, PSQL_SCRIPT),
          compareSameWorkload(37, TLS, "a connection for each call, TLS and SCRAM", 4, LOGIN),
          new Scenario(
              38,
              CLUSTER,
              "three nodes, through a follower",
              1,
              NEXTVAL.withTarget(Workload.Target.FOLLOWER),
              NEXTVAL,
              1));

  private ExtendedScenarios() {}

  private static Scenario compareSameWorkload(
      int number, Topology topology, String description, int clients, Workload workload) {
    return new Scenario(number, topology, description, clients, workload, workload, 1);
  }
}
