package io.seqgate.benchmark;

import static io.seqgate.benchmark.Topology.CLUSTER;
import static io.seqgate.benchmark.Topology.NODE;
import static io.seqgate.benchmark.Topology.TLS;

import java.util.List;
import java.util.stream.Stream;

/** The headline scenarios, each with its target ratio. Each is a row of the report. */
final class HeadlineScenarios {
  record Scenario(
      int number,
      Topology topology,
      String description,
      int clientCount,
      Workload seqgate,
      Workload peer,
      double target) {
    /** Returns this scenario with the same workload on both systems, and a target of parity. */
    Scenario withSeqgateAsPeer() {
      return new Scenario(number, topology, description, clientCount, seqgate, seqgate, 1);
    }
  }

  static final String SEQGATE_SEQUENCES =
      "CREATE SEQUENCE orders; CREATE SEQUENCE invoices BLOCK SIZE 1";
  static final String POSTGRES_SEQUENCES =
      "CREATE SEQUENCE orders; CREATE SEQUENCE cached CACHE 1000;"
          + " CREATE SEQUENCE hundreds INCREMENT 100";

  static final Workload NEXTVAL = Workload.of("SELECT nextval('orders')");
  static final Workload NO_GAP = Workload.of("SELECT nextval('invoices')");
  private static final Workload SIMPLE = NEXTVAL.withFlag("--protocol=simple");
  private static final Workload PIPELINE = NEXTVAL.withPipeline(100);
  private static final Workload CACHED = Workload.of("SELECT nextval('cached')").withPipeline(100);
  private static final Workload SERIES =
      Workload.of("SELECT nextval('orders') FROM generate_series(1, 1000)").withValueCount(1000);
  private static final Workload CONNECT = NEXTVAL.withFlag("--connect");
  private static final Workload NONCE = Workload.of("SELECT next_nonce('one')");
  private static final Workload NONCES =
      Workload.of("\\set n random(1, 10000)\nSELECT next_nonce(:n)");
  private static final Workload NONCE_IN_TRANSACTION =
      Workload.of("BEGIN;\nSELECT next_nonce('one');\nCOMMIT;");
  private static final Workload RESERVE =
      Workload.of("SELECT * FROM reserve('orders', 100)").withValueCount(100);
  private static final Workload HUNDREDS =
      Workload.of("SELECT nextval('hundreds')").withValueCount(100);
  private static final Workload FORWARDED = NEXTVAL.withTarget(Workload.Target.FOLLOWER);

  static final List<Scenario> ALL =
      List.of(
          new Scenario(1, NODE, "`nextval`", 64, NEXTVAL, NEXTVAL, 4),
          new Scenario(2, NODE, "`nextval`", 16, NEXTVAL, NEXTVAL, 2.5),
          new Scenario(3, NODE, "`nextval`", 1, NEXTVAL, NEXTVAL, 1.3),
          new Scenario(4, NODE, "`nextval`, simple protocol", 64, SIMPLE, SIMPLE, 4),
          new Scenario(5, NODE, "`nextval`, pipelines of 100", 4, PIPELINE, CACHED, 3),
          new Scenario(6, NODE, "`nextval`, 1,000 a statement", 4, SERIES, SERIES, 2),
          new Scenario(7, NODE, "a connection for each call", 4, CONNECT, CONNECT, 10),
          new Scenario(8, NODE, "block size 1", 64, NO_GAP, NONCE, 20),
          new Scenario(9, NODE, "`next_nonce`", 64, NONCE, NONCE, 20),
          new Scenario(10, NODE, "`next_nonce`, 10,000 counters", 64, NONCES, NONCES, 3),
          new Scenario(11, NODE, "`next_nonce`", 1, NONCE, NONCE, 0.7),
          new Scenario(
              12,
              NODE,
              "`next_nonce` in a transaction",
              16,
              NONCE_IN_TRANSACTION,
              NONCE_IN_TRANSACTION,
              2),
          new Scenario(13, NODE, "`reserve` 100", 64, RESERVE, HUNDREDS, 2.5),
          new Scenario(14, CLUSTER, "three nodes, `nextval`", 64, NEXTVAL, NEXTVAL, 4),
          new Scenario(15, CLUSTER, "three nodes, through a follower", 64, FORWARDED, NEXTVAL, 2),
          new Scenario(16, CLUSTER, "three nodes, block size 1", 64, NO_GAP, NONCE, 40),
          new Scenario(
              17, NODE, "`nextval` against Valkey", 64, NEXTVAL, Workload.VALKEY_INCR, 1.3),
          new Scenario(18, TLS, "`nextval`, TLS, plain role", 64, NEXTVAL, NEXTVAL, 2.5));

  private HeadlineScenarios() {}

  static List<Scenario> listAllScenarios() {
    return Stream.concat(ALL.stream(), ExtendedScenarios.ALL.stream()).toList();
  }
}
