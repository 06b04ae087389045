package io.seqgate.tests.harness;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;

/**
 * A cluster of nodes named {@code n1}, {@code n2} and so on, on the loopback interface. One thread
 * controls it.
 */
public final class TestCluster implements AutoCloseable {
  private final Map<String, SeqgateNode> nodes = new LinkedHashMap<>();

  private String passwordParameter = "";

  private TestCluster() {}

  /**
   * Creates a cluster by running {@code init} with the extra {@code flags}, but does not start it.
   */
  public static TestCluster init(int nodeCount, Object... flags) {
    return initWith(SeqgateNode.LAUNCHER, nodeCount, flags);
  }

  /** Like {@link #init}, for the build that {@code launcher} runs. */
  public static TestCluster initWith(Path launcher, int nodeCount, Object... flags) {
    List<String> names = IntStream.rangeClosed(1, nodeCount).mapToObj(i -> "n" + i).toList();
    String peers =
        names.stream()
            .map(name -> name + "=" + Endpoint.LOOPBACK + ":" + TempResources.allocatePort())
            .collect(joining(","));
    TestCluster cluster = new TestCluster();
    for (String name : names) {
      List<Object> initFlags = new ArrayList<>(List.of("--node", name, "--peers", peers));
      initFlags.addAll(List.of(flags));
      cluster.addNode(name, SeqgateNode.initWith(launcher, initFlags.toArray()));
    }
    return cluster;
  }

  /** Starts the nodes that are not running, and waits for a leader. */
  public TestCluster start() {
    List<SeqgateNode> stopped = listNodes().stream().filter(node -> !node.isAlive()).toList();
    stopped.forEach(SeqgateNode::launch);
    stopped.forEach(node -> node.getProcess().awaitPort(node.getHost(), node.getPort()));
    awaitLeader();
    return this;
  }

  /** Sets the password that subsequent connections use. */
  public void setPassword(String password) {
    passwordParameter = "&password=" + password;
  }

  /** Adds a node to this object. The caller must add it to the Raft membership separately. */
  public void addNode(String name, SeqgateNode node) {
    nodes.put(name, node);
  }

  public List<SeqgateNode> listNodes() {
    return List.copyOf(nodes.values());
  }

  public SeqgateNode getNode(String name) {
    return nodes.get(name);
  }

  public String getNodeName(SeqgateNode node) {
    return nodes.keySet().stream()
        .filter(name -> node.equals(getNode(name)))
        .findAny()
        .orElseThrow();
  }

  /**
   * Waits until a responsive node reports itself as the leader in {@code seqgate.nodes}, and
   * returns it.
   */
  public SeqgateNode awaitLeader() {
    AtomicReference<Optional<SeqgateNode>> leader = new AtomicReference<>();
    Poller.waitUntil(
        "a node is the leader",
        () -> {
          leader.set(listNodes().stream().filter(this::isLeader).findFirst());
          return leader.get().isPresent();
        });
    return leader.get().orElseThrow();
  }

  /** Returns the running nodes other than the leader. */
  public List<SeqgateNode> listFollowers() {
    SeqgateNode leader = awaitLeader();
    return listNodes().stream().filter(node -> node.isAlive() && !node.equals(leader)).toList();
  }

  /** Returns a JDBC URL that lists every node. */
  public String getJdbcUrl() {
    String hosts = listNodes().stream().map(SeqgateNode::getAddress).collect(joining(","));
    return "jdbc:postgresql://" + hosts + "/seqgate?user=postgres" + passwordParameter;
  }

  @Override
  public void close() {
    listNodes().forEach(SeqgateNode::close);
  }

  private boolean isLeader(SeqgateNode node) {
    // The timeout is for a paused node, which accepts connections but never responds.
    try (SqlConnection sql =
        node.connect("socketTimeout=2", "sslmode=disable" + passwordParameter)) {
      return sql.queryStrings("SELECT node FROM seqgate.nodes WHERE role = 'leader'")
          .contains(getNodeName(node));
    } catch (SqlConnection.Failure _) {
      return false;
    }
  }
}
