package io.seqgate.tests.faults;

import static java.util.stream.Collectors.joining;

import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SqlConnection;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.core.ConditionTimeoutException;

/** The hosts of one fault test run. One thread changes the membership; any thread may read it. */
final class FaultTestCluster implements AutoCloseable {
  /** Several round trips of the longest delay between peers. */
  private static final int PROBE_TIMEOUT_SECONDS = 4;

  private final List<Host> hosts = new CopyOnWriteArrayList<>();
  private final LogCollector logs;
  private final HostsFile hostsFile = new HostsFile();
  private final Security security;
  private int createdHostCount;

  FaultTestCluster(LogCollector logs, Security security) throws IOException {
    this.logs = logs;
    this.security = security;
  }

  Security getSecurity() {
    return security;
  }

  void bootstrap(int nodeCount) {
    while (hosts.size() < nodeCount) {
      hosts.add(createHost());
    }
    for (Host host : hosts) {
      host.init(nodeCount == 1 ? new Object[0] : new Object[] {"--peers", formatPeers()});
    }
    hosts.forEach(Host::launch);
    // Block size 1 makes every allocation commit, so a successful nextval proves that commits
    // work.
    executeWithRetry("CREATE SEQUENCE IF NOT EXISTS probe BLOCK SIZE 1");
    security.requirePassword(this);
    awaitAllAvailable();
  }

  String formatPeers() {
    return hosts.stream().map(host -> host + "=" + host.getPeerAddress()).collect(joining(","));
  }

  /** Returns a name that no node has had. */
  String generateNodeName() {
    return "n" + ++createdHostCount;
  }

  /** Adds an empty host for a clone of {@code original}. Clients use it like any other. */
  Host addClone(Host original) {
    Host clone = createHost();
    clone.setName(original + "-clone");
    hosts.add(clone);
    return clone;
  }

  void removeHost(Host host) throws IOException {
    hosts.remove(host);
    host.close();
  }

  List<Host> listHosts() {
    return List.copyOf(hosts);
  }

  /**
   * Returns the leader according to the first node that responds. The result may already be stale.
   */
  Optional<Host> findLeader() {
    return listHosts().stream()
        .flatMap(host ->
            host.tryQuery(1, "SELECT node FROM seqgate.nodes WHERE role = 'leader'").stream())
        .findFirst()
        .flatMap(
            name -> listHosts().stream().filter(host -> host.toString().equals(name)).findAny());
  }

  /** Returns 1 if another node lists {@code host} as a voter, 0 if not, and -1 if none responds. */
  int countVoters(Host host) {
    String query = "SELECT count(*) FROM seqgate.nodes WHERE node = ? AND role <> 'learner'";
    return listHosts().stream()
        .filter(other -> !other.equals(host))
        .flatMap(other -> other.tryQuery(2, query, host.toString()).stream())
        .findFirst()
        .map(Integer::valueOf)
        .orElse(-1);
  }

  void awaitAnyAvailable() {
    waitUntil(
        "some node serves", () -> listHosts().stream().anyMatch(FaultTestCluster::isAvailable));
  }

  void awaitAllAvailable() {
    awaitAvailable(hosts);
  }

  void awaitAvailable(List<Host> expectedHosts) {
    expectedHosts.forEach(host -> waitUntil(host + " serves", () -> isAvailable(host)));
  }

  static boolean isAvailable(Host host) {
    return host.tryQuery(PROBE_TIMEOUT_SECONDS, "SELECT nextval('probe')").isPresent();
  }

  /** Executes an idempotent statement on each node in turn until it succeeds. */
  void executeWithRetry(String statement) {
    waitUntil(statement, () -> listHosts().stream().anyMatch(host -> tryExecute(host, statement)));
  }

  /** Starts a new node, which waits for {@link #addMember}. */
  Host startJoiningHost() {
    Host host = createHost();
    host.init("--join", host.getPeerAddress());
    host.setJoining(true);
    host.launch();
    hosts.add(host);
    return host;
  }

  void addMember(Host host) {
    changeMembership(
        host, "SELECT seqgate.add_node('%s', '%s')".formatted(host, host.getPeerAddress()), 1);
    host.setJoining(false);
  }

  void removeMember(Host host) {
    host.allowExit();
    changeMembership(host, "SELECT seqgate.remove_node('%s')".formatted(host), 0);
  }

  private Host createHost() {
    return new Host(++createdHostCount, logs, hostsFile, security);
  }

  /**
   * Retries a membership change until it succeeds or {@link #countVoters} is {@code expectedCount}.
   * A concurrent fault may interrupt the statement, and then only the member list shows whether it
   * took effect.
   */
  private void changeMembership(Host subject, String statement, int expectedCount) {
    waitUntil(
        statement,
        () ->
            listHosts().stream()
                .filter(host -> !host.equals(subject))
                .anyMatch(
                    host -> tryExecute(host, statement) || countVoters(subject) == expectedCount));
  }

  /**
   * Executes an administrative statement, which the cluster may reject, and returns whether it
   * succeeded.
   */
  static boolean tryExecute(Host host, String command) {
    try (SqlConnection sql = host.connect(FailoverClient.TIMEOUT_SECONDS)) {
      sql.execute(command);
      return true;
    } catch (SqlConnection.Failure failure) {
      if (!failure.getSqlState().equals("55000")) {
        FailureClassifier.assertExpected(failure);
      }
      return false;
    }
  }

  /** Waits until {@code condition} is true. Fails immediately if a node exits unexpectedly. */
  void waitUntil(String description, Callable<Boolean> condition) {
    try {
      Poller.waitUntil(
          description,
          () -> {
            if (Thread.interrupted()) {
              throw new InterruptedException();
            }
            hosts.forEach(Host::assertNoUnexpectedExit);
            return condition.call();
          });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("timed out waiting until " + description, e);
    }
  }

  @Override
  public void close() throws IOException {
    for (Host host : hosts) {
      host.close();
    }
  }
}
