package io.seqgate.benchmark;

import static java.util.Objects.requireNonNull;

import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.TestCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One Seqgate node or a cluster, run through a given launcher. Not thread-safe. */
final class SeqgateDeployment implements Deployment {
  private final BenchmarkEnvironment environment;
  private final Path launcher;
  private final List<SeqgateNode> nodes = new ArrayList<>();
  private @Nullable TestCluster cluster;

  SeqgateDeployment(BenchmarkEnvironment environment, Path launcher) {
    this.environment = environment;
    this.launcher = launcher;
  }

  @Override
  public void start() {
    if (environment.topology == Topology.CLUSTER) {
      cluster = TestCluster.initWith(launcher, 3);
      cluster.listNodes().forEach(node -> nodes.add(environment.options.configure(node)));
      cluster.start();
    } else {
      SeqgateNode node = environment.options.configure(SeqgateNode.initWith(launcher));
      if (environment.topology == Topology.TLS) {
        node.withFlags("--tls-cert", environment.tlsCertificate, "--tls-key", environment.tlsKey);
      }
      nodes.add(node.start());
    }
    environment.populate(findLeader(), HeadlineScenarios.SEQGATE_SEQUENCES);
  }

  @Override
  public LoadGenerator newGenerator(Workload workload) {
    SeqgateNode node =
        workload.target() == Workload.Target.FOLLOWER
            ? requireNonNull(cluster).listFollowers().getFirst()
            : findLeader();
    return environment.newGenerator(
        workload, node, nodes.stream().map(SeqgateNode::getProcess).toList());
  }

  /** Runs every workload for an equal share of the warm-up time, which is per node. */
  void warmUp(List<HeadlineScenarios.Scenario> scenarios) {
    int seconds = Math.max(1, environment.options.warmUpSeconds * nodes.size() / scenarios.size());
    for (var scenario : scenarios) {
      newGenerator(scenario.seqgate())
          .measureRate(new LoadRun(scenario.seqgate(), scenario.clientCount(), 1, seconds));
    }
  }

  double readResidentMegabytes() throws IOException {
    return ResourceUsage.readResidentMegabytes(nodes.getFirst().getProcess());
  }

  @Override
  public void close() {
    // Stop cleanly first, so that a profiler writes its recording.
    nodes.stream().filter(SeqgateNode::isAlive).forEach(SeqgateNode::stop);
    nodes.forEach(SeqgateNode::close);
  }

  private SeqgateNode findLeader() {
    return cluster == null ? nodes.getFirst() : cluster.awaitLeader();
  }
}
