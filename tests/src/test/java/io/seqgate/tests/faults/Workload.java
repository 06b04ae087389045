package io.seqgate.tests.faults;

import static org.assertj.core.api.Assertions.catchThrowable;

import io.seqgate.store.history.Allocation;
import io.seqgate.store.history.HistoryChecker;
import io.seqgate.store.history.HistoryChecker.ValueRange;
import io.seqgate.tests.harness.Histories;
import io.seqgate.tests.harness.SqlConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The clients' operations, and the guarantees that their history must satisfy. An unknown outcome
 * weakens the checks of its sequence, so each kind of call has its own sequence. Any thread may run
 * a job.
 */
final class Workload {
  /**
   * Short enough that keys expire during a long run, and much longer than the delay before a key is
   * retried.
   */
  private static final String KEY_RETENTION = "3min";

  private static final Duration LEASE_EXPIRY_TIMEOUT = Duration.ofSeconds(10);

  /** After a restore, the keys that returned within this time before the backup are retried. */
  private static final Duration RESTORED_KEY_WINDOW = Duration.ofSeconds(1);

  private final HistoryRecorder orders = new HistoryRecorder("orders");
  private final HistoryRecorder batches = new HistoryRecorder("batches");
  private final HistoryRecorder events = new HistoryRecorder("events");
  private final HistoryRecorder tickets = new HistoryRecorder("tickets");
  private final HistoryRecorder invoices = new HistoryRecorder("invoices");
  private final HistoryRecorder nonces = new HistoryRecorder("nonces");
  private final StaleValueWorkload staleValueWorkload = new StaleValueWorkload();
  private final AtomicLong keyCount = new AtomicLong();
  private final List<Restore> restores = new CopyOnWriteArrayList<>();

  /** The only values that a sequence without blocks may skip. Guarded by the fault lock. */
  private final Map<HistoryRecorder, Set<ValueRange>> restoredGaps =
      Map.of(tickets, new HashSet<>(), invoices, new HashSet<>(), nonces, new HashSet<>());

  private record KeyedCall(HistoryRecorder recorder, String key, long count) {}

  /**
   * Keyed calls to retry: those without a response, and some that succeeded. Any client may retry
   * them on any node.
   */
  private final Queue<KeyedCall> pendingCalls = new ConcurrentLinkedQueue<>();

  void createSequences(FaultTestCluster cluster) {
    cluster.executeWithRetry("ALTER SYSTEM SET seqgate.key_retention = '" + KEY_RETENTION + "'");
    for (String sequence :
        List.of(
            "orders BLOCK SIZE 200",
            "batches",
            "events NO ORDER",
            "tickets BLOCK SIZE 1",
            "invoices BLOCK SIZE 1",
            "nonce.nonces")) {
      cluster.executeWithRetry("CREATE SEQUENCE IF NOT EXISTS " + sequence);
    }
  }

  /**
   * Returns the jobs that have a client on every node. Allocations from blocks have dedicated
   * clients, which keep calling a partitioned node while the other clients are blocked on a commit.
   */
  List<Consumer<FailoverClient>> listPerNodeJobs() {
    return List.of(
        orders::callNextval,
        staleValueWorkload::allocateValue,
        this::runUnorderedJob,
        this::runGaplessJob,
        this::runKeyedJob,
        this::runCounterJob);
  }

  List<Consumer<FailoverClient>> listSingletonJobs() {
    return List.of(staleValueWorkload::advanceSequence, this::runRangeJob);
  }

  List<HistoryRecorder> listRecorders() {
    return List.of(orders, batches, events, tickets, invoices, nonces, staleValueWorkload.recorder);
  }

  /** Call after a restore with a skip, before the restored store starts. */
  void onRestore(Restore restore) {
    restores.add(restore);
    staleValueWorkload.abandonSequence();
    invoices.history.stream()
        .filter(call ->
            call.isOutcomeKnown()
                && call.endNanos() < restore.backupNanos()
                && call.endNanos() + RESTORED_KEY_WINDOW.toNanos() > restore.backupNanos())
        .forEach(call -> pendingCalls.add(new KeyedCall(invoices, call.key(), call.count())));
  }

  /** Call after each restore, because the store later merges old gaps into one wider row. */
  void readRestoredGaps(SqlConnection sql) {
    restoredGaps.forEach((recorder, gaps) ->
        gaps.addAll(Histories.readGaps(recorder.sequenceName, "restored", sql)));
  }

  private void runUnorderedJob(FailoverClient client) {
    switch (client.getRandom().nextInt(10)) {
      case 0 -> events.callNextvalSeries(client, 1 + client.getRandom().nextInt(500));
      case 1 -> events.callReserve(client, 1 + client.getRandom().nextInt(50));
      default -> events.callNextval(client);
    }
  }

  private void runGaplessJob(FailoverClient client) {
    switch (client.getRandom().nextInt(6)) {
      case 0 -> tickets.callNextvalSeries(client, 3);
      case 1 -> tickets.callReserve(client, 2);
      default -> tickets.callNextval(client);
    }
  }

  private void runRangeJob(FailoverClient client) {
    int count = 1 + client.getRandom().nextInt(2000);
    switch (client.getRandom().nextInt(10)) {
      case 0 -> client.execute("ALTER SEQUENCE orders BLOCK SIZE " + (2 + count / 4));
      case 1 -> orders.callReserve(client, 1 + count / 100);
      case 2 -> orders.callNextvalSeries(client, 1 + count / 100);
      case 3 -> {
        client.execute("BEGIN");
        orders.callNextval(client);
        client.execute("ROLLBACK");
      }
      case 4, 5 -> batches.callNextvalSeries(client, count);
      default -> batches.callReserve(client, 10L * count);
    }
  }

  private void runKeyedJob(FailoverClient client) {
    KeyedCall call = pendingCalls.poll();
    if (call == null) {
      int choice = client.getRandom().nextInt(8);
      call =
          new KeyedCall(
              choice < 2 ? orders : invoices, "k" + keyCount.incrementAndGet(), 1 + choice % 2);
    }
    boolean shouldRetry = true;
    try {
      call.recorder().callWithKey(client, call.key(), call.count());
      shouldRetry = client.getRandom().nextInt(4) == 0;
    } finally {
      if (shouldRetry) {
        pendingCalls.add(call);
      }
    }
  }

  private void runCounterJob(FailoverClient client) {
    String nextNonceQuery = "SELECT next_nonce('nonces')";
    switch (client.getRandom().nextInt(4)) {
      case 0 -> client.execute("BEGIN", nextNonceQuery, "ROLLBACK");
      case 1 ->
          nonces.recordAllocation(
              client,
              null,
              2,
              sql -> {
                sql.execute("BEGIN");
                long first = sql.queryLong(nextNonceQuery);
                sql.execute("SAVEPOINT s");
                sql.execute(nextNonceQuery);
                sql.execute("ROLLBACK TO s");
                long second = sql.queryLong(nextNonceQuery);
                sql.execute("COMMIT");
                if (second != first + 1) {
                  throw new AssertionError("one transaction committed " + first + " and " + second);
                }
                return first;
              });
      default -> nonces.recordAllocation(client, null, 1, sql -> sql.queryLong(nextNonceQuery));
    }
  }

  /**
   * After the last fault, retries every pending key so that {@code invoices} has no unknown
   * outcomes, and returns the recorded gaps of each sequence.
   */
  Map<String, List<ValueRange>> resolvePendingCalls(
      FaultTestCluster cluster, FailoverClient client) {
    cluster.waitUntil(
        "every keyed call has a response",
        () -> {
          for (KeyedCall call;
              (call = pendingCalls.peek()) != null && client.connect();
              pendingCalls.remove()) {
            call.recorder().callWithKey(client, call.key(), call.count());
          }
          return pendingCalls.isEmpty();
        });
    // A block that a node still holds is recorded as a gap only after it is closed.
    cluster.executeWithRetry("ALTER SEQUENCE events BLOCK SIZE 7");
    Map<String, List<ValueRange>> gaps = new HashMap<>();
    // The blocks of a recently removed node become gaps when the leader expires that node's lease.
    long leaseExpiryDeadlineNanos = System.nanoTime() + LEASE_EXPIRY_TIMEOUT.toNanos();
    cluster.waitUntil(
        "the gaps are read",
        () -> {
          if (!client.connect()) {
            return false;
          }
          for (HistoryRecorder recorder : listRecorders()) {
            gaps.put(
                recorder.sequenceName,
                client.runStatements(sql -> Histories.readGaps(recorder.sequenceName, sql)));
          }
          return areEventsAccountedFor(gaps) || System.nanoTime() - leaseExpiryDeadlineNanos > 0;
        });
    return gaps;
  }

  private boolean areEventsAccountedFor(Map<String, List<ValueRange>> gaps) {
    return catchThrowable(
            () -> HistoryChecker.checkAccountedFor(events.history, gaps.get(events.sequenceName)))
        == null;
  }

  /** Checks the histories, and returns a description of each violated guarantee. */
  List<String> checkGuarantees(Map<String, List<ValueRange>> gaps) {
    List<String> violations = new ArrayList<>();
    for (HistoryRecorder recorder : listRecorders()) {
      Collection<Allocation> history = applyRestores(recorder.history);
      List<Runnable> checks = new ArrayList<>();
      checks.add(() -> HistoryChecker.checkUnique(history));
      checks.add(() -> HistoryChecker.checkOneResultPerKey(history));
      if (!List.of(events, staleValueWorkload.recorder).contains(recorder)) {
        checks.add(() -> HistoryChecker.checkOrdered(history));
      }
      if (restoredGaps.containsKey(recorder)) {
        checks.add(() -> HistoryChecker.checkAccountedFor(history, restoredGaps.get(recorder)));
      } else if (recorder.equals(staleValueWorkload.recorder)) {
        checks.add(staleValueWorkload::assertNoStaleValues);
      } else if (gaps.containsKey(recorder.sequenceName)) {
        checks.add(
            () -> HistoryChecker.checkAccountedFor(history, gaps.get(recorder.sequenceName)));
      }
      for (Runnable check : checks) {
        try {
          check.run();
        } catch (AssertionError e) {
          violations.add(recorder.sequenceName + ": " + e.getMessage());
        }
      }
      if (recorder.callCount.sum() == 0) {
        violations.add(recorder.sequenceName + ": no call succeeded, so nothing was checked");
      }
    }
    return violations;
  }

  private Collection<Allocation> applyRestores(Collection<Allocation> history) {
    Collection<Allocation> renamed = history;
    for (Restore restore : restores) {
      renamed = new ArrayList<>(restore.renameLostKeys(renamed));
      renamed.addAll(restore.listUnresolvedCalls(history));
    }
    return renamed;
  }
}
