package io.seqgate.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.history.Allocation;
import io.seqgate.store.history.HistoryChecker;
import io.seqgate.tests.harness.Histories;
import io.seqgate.tests.harness.Poller;
import io.seqgate.tests.harness.SeqgateNode;
import io.seqgate.tests.harness.SqlConnection;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs clients on each node that continuously allocate from three new sequences, and checks their
 * history. A client may receive an error only while its own node is being terminated. One thread
 * controls an instance.
 */
public final class BackgroundLoad implements AutoCloseable {
  private enum SequenceKind {
    BLOCKS(""),
    KEYED("BLOCK SIZE 1"),
    UNORDERED("NO ORDER");

    final String options;

    SequenceKind(String options) {
      this.options = options;
    }
  }

  private final String suffix = UUID.randomUUID().toString().substring(0, 8);
  private final Map<SequenceKind, Queue<Allocation>> history = new EnumMap<>(SequenceKind.class);
  private final Queue<String> errors = new ConcurrentLinkedQueue<>();
  private final List<Client> clients = new ArrayList<>();

  /**
   * For each node, a counter that is incremented before and after each termination, so it is odd
   * during one.
   */
  private final Map<SeqgateNode, Integer> terminationCounters = new ConcurrentHashMap<>();

  private volatile boolean stopped;

  public BackgroundLoad(List<SeqgateNode> nodes) {
    nodes.forEach(ClusterTestSupport::awaitAvailable);
    for (SequenceKind kind : SequenceKind.values()) {
      nodes.getFirst().execute("CREATE SEQUENCE " + getSequenceName(kind) + " " + kind.options);
      history.put(kind, new ConcurrentLinkedQueue<>());
    }
    nodes.forEach(this::addClients);
    awaitProgress(nodes);
  }

  public void addClients(SeqgateNode node) {
    terminationCounters.put(node, 0);
    for (SequenceKind kind : SequenceKind.values()) {
      clients.add(new Client(node, kind));
    }
  }

  /**
   * Terminates a node's process by running {@code terminationAction}. Its clients reconnect when
   * the node restarts.
   */
  public void terminateNode(SeqgateNode node, Runnable terminationAction) {
    terminationCounters.merge(node, 1, Integer::sum);
    terminationAction.run();
    terminationCounters.merge(node, 1, Integer::sum);
  }

  /** Waits until every client of {@code nodes} has completed further allocations. */
  public void awaitProgress(List<SeqgateNode> nodes) {
    awaitProgress(nodes, 30);
  }

  public void awaitProgress(List<SeqgateNode> nodes, int callCount) {
    for (Client client : clients.stream().filter(client -> nodes.contains(client.node)).toList()) {
      client.remainingCallCount.set(callCount);
    }
    Poller.waitUntil(
        "clients are served",
        () ->
            !errors.isEmpty()
                || clients.stream().allMatch(client -> client.remainingCallCount.get() <= 0));
    assertThat(errors).isEmpty();
  }

  /**
   * Stops the clients and checks every guarantee. Returns the recorded gaps of the ordered sequence
   * that uses blocks.
   */
  public List<HistoryChecker.ValueRange> stopAndVerify(SeqgateNode node) {
    close();
    clients.forEach(client -> client.task.join());
    assertThat(errors).isEmpty();
    history.values().forEach(HistoryChecker::checkUnique);
    HistoryChecker.checkOrdered(history.get(SequenceKind.BLOCKS));
    HistoryChecker.checkOrdered(history.get(SequenceKind.KEYED));
    try (SqlConnection sql = node.connect()) {
      // Retrying the keys that had no response resolves every unknown outcome, so no gap is
      // permitted.
      for (Allocation allocation : List.copyOf(history.get(SequenceKind.KEYED))) {
        if (!allocation.isOutcomeKnown()) {
          history
              .get(SequenceKind.KEYED)
              .add(allocateValue(sql, SequenceKind.KEYED, allocation.key()));
        }
      }
      HistoryChecker.checkGapless(history.get(SequenceKind.KEYED));
      List<HistoryChecker.ValueRange> gaps =
          Histories.readGaps(getSequenceName(SequenceKind.BLOCKS), sql);
      HistoryChecker.checkAccountedFor(history.get(SequenceKind.BLOCKS), gaps);
      return gaps;
    }
  }

  @Override
  public void close() {
    stopped = true;
  }

  private String getSequenceName(SequenceKind kind) {
    return kind.name().toLowerCase(Locale.ROOT) + "_" + suffix;
  }

  private Allocation allocateValue(SqlConnection sql, SequenceKind kind, String key) {
    long startNanos = System.nanoTime();
    long value =
        key == null
            ? sql.queryLong("SELECT nextval('" + getSequenceName(kind) + "')")
            : sql.queryLong("SELECT nextval('" + getSequenceName(kind) + "', ?)", key);
    return new Allocation(startNanos, System.nanoTime(), key, 1, value);
  }

  private final class Client {
    final SeqgateNode node;
    final SequenceKind kind;
    final AtomicInteger remainingCallCount = new AtomicInteger();
    final CompletableFuture<Void> task;

    Client(SeqgateNode node, SequenceKind kind) {
      this.node = node;
      this.kind = kind;
      this.task = CompletableFuture.runAsync(this::run, Thread.ofVirtual()::start);
    }

    private void run() {
      while (!stopped) {
        int counterAtConnect = terminationCounters.get(node);
        try (SqlConnection sql = node.connect("sslmode=disable")) {
          allocateUntilFailure(sql, counterAtConnect);
        } catch (SqlConnection.Failure _) {
          sleepMillis(50);
        }
      }
    }

    private void allocateUntilFailure(SqlConnection sql, int counterAtConnect) {
      while (!stopped) {
        String key = kind == SequenceKind.KEYED ? UUID.randomUUID().toString() : null;
        long startNanos = System.nanoTime();
        try {
          history.get(kind).add(allocateValue(sql, kind, key));
        } catch (SqlConnection.Failure failure) {
          history.get(kind).add(new Allocation(startNanos, System.nanoTime(), key, 1, null));
          if (counterAtConnect % 2 == 0 && terminationCounters.get(node) == counterAtConnect) {
            errors.add(node.getAddress() + " " + kind + ": " + failure.getMessage());
          }
          return;
        }
        remainingCallCount.decrementAndGet();
        sleepMillis(1); // Leaves CPU time for nodes that are starting.
      }
    }

    private static void sleepMillis(long millis) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
    }
  }
}
