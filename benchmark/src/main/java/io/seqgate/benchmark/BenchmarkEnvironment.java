package io.seqgate.benchmark;

import io.seqgate.tests.harness.Command;
import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.UnprivilegedUser;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The setup that Seqgate and its peer share for one topology. Not thread-safe. */
final class BenchmarkEnvironment {
  private static final String CREATE_ROLES =
      "CREATE ROLE admin SUPERUSER LOGIN PASSWORD 'benchmark';"
          + " CREATE ROLE app LOGIN PASSWORD 'benchmark'; GRANT USAGE ON SEQUENCE orders TO app";

  private static final int CREATES_PER_TRANSACTION = 1000;

  final BenchmarkOptions options;
  final Topology topology;
  final Path tlsDirectory = UnprivilegedUser.createDirectory("tls");
  final Path tlsKey = tlsDirectory.resolve("key.pem");
  final Path tlsCertificate = tlsDirectory.resolve("certificate.pem");

  BenchmarkEnvironment(BenchmarkOptions options, Topology topology) {
    this.options = options;
    this.topology = topology;
    if (topology == Topology.TLS) {
      Command.of("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", 2)
          .withArguments(
              "-subj", "/CN=" + Endpoint.LOOPBACK, "-keyout", tlsKey, "-out", tlsCertificate)
          .runAndGetOutput();
    }
  }

  /** Runs {@code createSequences}, and creates the topology's roles and further sequences. */
  void populate(Endpoint server, String createSequences) {
    server.execute(createSequences + (topology == Topology.TLS ? "; " + CREATE_ROLES : ""));
    if (topology == Topology.MANY) {
      for (int first = 1;
          first <= ExtendedScenarios.SEQUENCE_COUNT;
          first += CREATES_PER_TRANSACTION) {
        server.execute(
            IntStream.range(first, first + CREATES_PER_TRANSACTION)
                .mapToObj(number -> "CREATE SEQUENCE s" + number)
                .collect(Collectors.joining(";")));
      }
    }
  }

  /** Returns a generator that connects to {@code server}, and measures {@code processes}. */
  LoadGenerator newGenerator(Workload workload, Endpoint server, List<RunningProcess> processes) {
    Map<String, String> variables = new HashMap<>(server.getLibpqEnvironment());
    if (topology == Topology.TLS) {
      variables.putAll(
          Map.of("PGUSER", "app", "PGPASSWORD", "benchmark", "PGSSLMODE", "verify-full"));
      variables.putAll(
          Map.of("PGSSLROOTCERT", tlsCertificate.toString(), "PGCHANNELBINDING", "require"));
    }
    return switch (workload.target()) {
      case JDBC -> ClosedLoopGenerator.forJdbc(server, processes);
      case PSQL ->
          ClosedLoopGenerator.forPsql(
              options.findPostgresDirectory().resolve("psql"), server, processes);
      default -> new Pgbench(options, variables, processes);
    };
  }
}
