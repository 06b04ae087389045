package io.seqgate.gateway.metrics;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.core.metrics.SummaryWithCallback;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.prometheus.metrics.model.snapshots.Quantiles;
import io.prometheus.metrics.model.snapshots.Unit;
import io.seqgate.gateway.version.ProductVersion;
import io.seqgate.pgwire.WireServer;
import io.seqgate.pgwire.tls.TlsProvider;
import io.seqgate.store.RaftStore;
import io.seqgate.store.api.Cluster;
import io.seqgate.store.spi.CommitObserver;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Defines every metric. Except for the histograms, values are read at scrape time and add no cost
 * to a request. Thread-safe.
 */
public final class Metrics implements CommitObserver {
  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Histogram commitTime =
      registerHistogram(
          "commit_seconds", "From proposing a log entry to applying it", 0.000125, 16);
  private final Histogram commitSize =
      registerHistogram("commit_commands", "Commands that shared one log entry", 1, 12);

  @Override
  public void onEntryCommitted(int commandCount, long nanos) {
    commitTime.observe(Unit.nanosToSeconds(nanos));
    commitSize.observe(commandCount);
  }

  /** Registers the metrics of the node's components, once those have started. */
  public void registerComponents(RaftStore store, WireServer server, @Nullable TlsProvider tls) {
    registerStoreMetrics(store);
    registerClientMetrics(server);
    registerProcessMetrics();
    if (tls != null) {
      registerGauge(
          "certificate_expiry_timestamp_seconds",
          "When the certificate shown to clients expires",
          () -> (double) tls.getCertificate().getExpiry().getEpochSecond());
    }
  }

  MetricSnapshots scrape() {
    return registry.scrape();
  }

  private void registerStoreMetrics(RaftStore store) {
    SummaryWithCallback.builder()
        .name("seqgate_queue_seconds")
        .help("How long sampled tasks waited for the store's serial executor")
        .callback(summary -> {
          var status = store.getStatus();
          summary.call(
              status.queueTimeSampleCount(),
              Unit.nanosToSeconds(status.queueTimeNanos()),
              Quantiles.EMPTY);
        })
        .register(registry);
    registerCounter(
        "values",
        "Values issued to this node's clients",
        () -> store.getStatus().issuedValueCount());
    registerGauge(
        "ready", "1 if this node can serve requests", () -> store.getStatus().serving() ? 1 : 0);
    registerGauge(
        "leader", "1 if this node is the leader", () -> store.getStatus().isLeader() ? 1 : 0);
    registerGauge(
        "applied_index", "The last log entry applied", () -> store.getStatus().appliedIndex());
    registerGauge(
        "keys", "Idempotency keys that are stored", () -> store.getStatus().receiptCount());
    registerGauge(
        "open_blocks", "Blocks that this node holds", () -> store.getStatus().openBlockCount());
    registerLabeledGauge(
        "lag_entries",
        "Committed log entries that a node lacks; only the leader reports it",
        callback ->
            listMembers(store)
                .forEach(member -> callback.call((double) member.lag(), member.node())),
        "node");
    SequenceUsageScanner usageScanner = new SequenceUsageScanner(store.getStore());
    registerLabeledGauge(
        "sequence_used_ratio",
        "The used fraction of the range, for the sequences nearest exhaustion",
        callback ->
            usageScanner
                .getHighestUsage()
                .forEach(usage -> callback.call(usage.ratio(), usage.schema(), usage.name())),
        "schema",
        "sequence");
  }

  private static List<Cluster.Member> listMembers(RaftStore store) {
    if (!store.getStatus().isLeader()) {
      return List.of();
    }
    // A scrape must not hang or fail while the cluster is unhealthy.
    return store
        .getCluster()
        .listMembers()
        .orTimeout(1, SECONDS)
        .exceptionally(e -> List.of())
        .join();
  }

  private void registerClientMetrics(WireServer server) {
    registerGauge(
        "connections",
        "Clients that are logged in",
        () -> server.getStatistics().connectionCount());
    registerGauge(
        "connection_limit",
        "The maximum number of connections",
        () -> server.getLimits().maxConnections());
    registerGauge(
        "client_memory_bytes",
        "Memory that clients make this node hold",
        () -> server.getStatistics().memoryBytes());
    registerGauge(
        "client_memory_limit_bytes",
        "The budget for that memory",
        () -> server.getLimits().memoryBytes());
    registerCounter("logins", "Successful logins", () -> server.getStatistics().loginCount());
    registerCounter(
        "failed_logins",
        "Logins with a wrong password",
        () -> server.getStatistics().failedLoginCount());
    registerCounter(
        "refused_connections",
        "Connections rejected at the limit",
        () -> server.getStatistics().rejectedCount());
  }

  private void registerProcessMetrics() {
    Runtime runtime = Runtime.getRuntime();
    registerLabeledGauge(
        "running", "Always 1", callback -> callback.call(1, ProductVersion.get()), "version");
    registerGauge(
        "heap_used_bytes", "Java heap in use", () -> runtime.totalMemory() - runtime.freeMemory());
    registerGauge("heap_limit_bytes", "The maximum size of the Java heap", runtime::maxMemory);
    registerCounter("gc_seconds", "Time spent collecting garbage", Metrics::getGcSeconds);
  }

  private static double getGcSeconds() {
    return Unit.millisToSeconds(
        ManagementFactory.getGarbageCollectorMXBeans().stream()
            .mapToLong(GarbageCollectorMXBean::getCollectionTime)
            .sum());
  }

  /** Registers a histogram in which each bucket's upper bound is twice the previous one. */
  private Histogram registerHistogram(
      String name, String help, double firstBound, int bucketCount) {
    return Histogram.builder()
        .name("seqgate_" + name)
        .help(help)
        .classicOnly()
        .classicExponentialUpperBounds(firstBound, 2, bucketCount)
        .withoutExemplars()
        .register(registry);
  }

  private void registerCounter(String name, String help, DoubleSupplier value) {
    CounterWithCallback.builder()
        .name("seqgate_" + name + "_total")
        .help(help)
        .callback(counter -> counter.call(value.getAsDouble()))
        .register(registry);
  }

  private void registerGauge(String name, String help, DoubleSupplier value) {
    registerLabeledGauge(name, help, gauge -> gauge.call(value.getAsDouble()));
  }

  private void registerLabeledGauge(
      String name, String help, Consumer<GaugeWithCallback.Callback> values, String... labels) {
    GaugeWithCallback.builder()
        .name("seqgate_" + name)
        .help(help)
        .labelNames(labels)
        .callback(values)
        .register(registry);
  }
}
