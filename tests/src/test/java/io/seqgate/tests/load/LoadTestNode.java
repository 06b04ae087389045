package io.seqgate.tests.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.tests.harness.Endpoint;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import io.seqgate.tests.harness.TempResources;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A node that the tests of one class share. {@link WellBehavedClients} run during each test. After
 * each test, the node must be alive, must have logged no error, and must hold no memory for
 * clients. One thread controls it; any thread may connect to it.
 */
final class LoadTestNode
    implements Endpoint, BeforeEachCallback, AfterEachCallback, AfterAllCallback {
  /** Stands for the launcher's choice of heap size. */
  static final String DEFAULT_HEAP = "default";

  static final String SMALL_HEAP = System.getProperty("load.heap", "128m");

  private final String heapSize;
  private String httpAddress;
  private SeqgateNode node;
  private WellBehavedClients wellBehavedClients;
  private Offenders offenders;

  /** {@code heapSize} is a value of {@code -Xmx}, or {@link #DEFAULT_HEAP}. */
  LoadTestNode(String heapSize) {
    this.heapSize = heapSize;
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    if (node == null || !node.isAlive()) {
      startNode();
    }
    wellBehavedClients = WellBehavedClients.start(node);
    offenders = new Offenders(node);
  }

  private void startNode() {
    String heapOption = heapSize.equals(DEFAULT_HEAP) ? "" : " -Xmx" + heapSize;
    httpAddress = LOOPBACK + ":" + TempResources.allocatePort();
    node =
        SeqgateNode.init()
            .withEnvironment("SEQGATE_JAVA_OPTS", SeqgateNode.getJavaOptions() + heapOption)
            .withFlags("--http", httpAddress)
            .start();
  }

  /** Returns the connections of the current test. They are closed after it. */
  Offenders getOffenders() {
    return offenders;
  }

  /** Waits until each well-behaved client has completed {@code callCount} further calls. */
  void awaitWellBehavedCalls(int callCount) {
    wellBehavedClients.awaitCalls(callCount);
  }

  boolean isAlive() {
    return node.isAlive();
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    // A failed test may leave the node blocked, so the next test gets a new one.
    boolean isReusable = false;
    try {
      offenders.close();
      assertThat(node.isAlive()).as(() -> "the node is alive:\n" + node.readOutput()).isTrue();
      if (context.getExecutionException().isEmpty()) {
        verifyRecovery();
        isReusable = true;
      }
    } finally {
      if (!isReusable) {
        System.err.println(node.readOutput());
        node.close();
      }
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    node.close();
  }

  private void verifyRecovery() throws IOException {
    wellBehavedClients.stopAndVerify();
    offenders.assertNoUnexpectedError();
    try (SqlConnection sql = node.connect()) {
      Poller.waitUntil(
          "all other sessions have ended",
          () -> sql.queryLong("SELECT count(*) FROM pg_stat_activity") == 1);
    }
    assertThat(readMetric("seqgate_client_memory_limit_bytes")).isPositive();
    Poller.waitUntil(
        "seqgate_client_memory_bytes is 0", () -> readMetric("seqgate_client_memory_bytes") == 0);
    assertThat(node.readOutput().lines())
        .noneMatch(line -> line.contains("Exception") || line.contains("ERROR"));
  }

  private double readMetric(String name) throws IOException {
    try (InputStream body = URI.create("http://" + httpAddress + "/metrics").toURL().openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> line.startsWith(name + " "))
          .mapToDouble(line -> Double.parseDouble(line.substring(name.length() + 1)))
          .findAny()
          .orElseThrow(() -> new AssertionError("there is no metric " + name));
    }
  }

  @Override
  public int getPort() {
    return node.getPort();
  }

  @Override
  public String getDatabase() {
    return node.getDatabase();
  }
}
