package io.seqgate.benchmark;

import static java.util.Objects.requireNonNull;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.PostgresServer;
import io.seqgate.tests.harness.RunningProcess;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.UnprivilegedUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, and Valkey if a workload needs it. Not thread-safe. */
final class PeerDeployment implements Deployment {
  private final BenchmarkEnvironment environment;
  private final List<PostgresServer> servers = new ArrayList<>();
  private @Nullable Endpoint database;
  private @Nullable Valkey valkey;

  PeerDeployment(BenchmarkEnvironment environment) {
    this.environment = environment;
  }

  @Override
  public void start() throws IOException {
    switch (environment.topology) {
      case NODE -> startPrimary();
      case MANY -> startPrimary("max_connections=1100");
      case TLS -> startWithTls();
      case CLUSTER -> startWithStandbys();
    }
    database = servers.getFirst().createReferenceDatabase();
    environment.populate(database, HeadlineScenarios.POSTGRES_SEQUENCES);
    if (environment.topology == Topology.MANY) {
      database.execute(ExtendedScenarios.POSTGRES_KEYS);
      database.execute("VACUUM ANALYZE");
      database.execute("CHECKPOINT");
    }
  }

  @Override
  public LoadGenerator newGenerator(Workload workload) {
    if (workload.target() != Workload.Target.VALKEY) {
      List<RunningProcess> processes = servers.stream().map(PostgresServer::getProcess).toList();
      return environment.newGenerator(workload, requireNonNull(database), processes);
    }
    if (valkey == null) {
      valkey = new Valkey(environment.options);
    }
    return valkey;
  }

  @Override
  public void close() {
    servers.forEach(PostgresServer::close);
    if (valkey != null) {
      valkey.close();
    }
  }

  private void startPrimary(String... settings) {
    servers.add(PostgresServer.start(environment.options.findPostgresDirectory(), settings));
  }

  private void startWithTls() throws IOException {
    Path hbaFile =
        Files.writeString(
            environment.tlsDirectory.resolve("pg_hba.conf"),
            "host all postgres 127.0.0.1/32 trust\nhostssl all app 127.0.0.1/32 scram-sha-256\n");
    startPrimary(
        "ssl=on",
        "ssl_cert_file=" + environment.tlsCertificate,
        "ssl_key_file=" + UnprivilegedUser.changeOwner(environment.tlsKey),
        "hba_file=" + hbaFile);
  }

  private void startWithStandbys() {
    startPrimary("synchronous_standby_names=ANY 1 (a, b)");
    PostgresServer primary = servers.getFirst();
    servers.add(primary.startStandby("a"));
    servers.add(primary.startStandby("b"));
    try (SqlConnection sql = primary.connect()) {
      String standbys = "SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'quorum'";
      Poller.waitUntil("both standbys are synchronous", () -> sql.queryLong(standbys) == 2);
    }
  }
}
