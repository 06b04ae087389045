package io.seqgate.tests.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/**
 * Runs concurrent clients. Each client has its own thread and connection, and repeats one call
 * until it is stopped, or until the call fails or returns null. One thread controls an instance.
 */
public final class ConcurrentClients<T> {
  /** A call that completed successfully. */
  public record Call<T>(long startNanos, long endNanos, T value) {}

  private final List<CompletableFuture<Void>> clientTasks = new ArrayList<>();
  private final Queue<Call<T>> calls = new ConcurrentLinkedQueue<>();
  private final Queue<SqlConnection.Failure> failures = new ConcurrentLinkedQueue<>();
  private final AtomicLong completedCallCount = new AtomicLong();
  private volatile boolean stopped;

  private ConcurrentClients() {}

  public static <T> ConcurrentClients<T> startClients(
      Endpoint server, int clientCount, Function<SqlConnection, T> call) {
    ConcurrentClients<T> clients = new ConcurrentClients<>();
    for (int i = 0; i < clientCount; i++) {
      SqlConnection sql = server.connect();
      clients.clientTasks.add(
          CompletableFuture.runAsync(
              () -> clients.repeatCall(sql, call), Thread.ofPlatform().name("test-client")::start));
    }
    return clients;
  }

  /**
   * Waits until {@code callCount} further calls have completed, and asserts that no call has
   * failed.
   */
  public void awaitCalls(int callCount) {
    long expectedCount = completedCallCount.get() + callCount;
    Poller.waitUntil(
        callCount + " more calls",
        () -> completedCallCount.get() >= expectedCount || !failures.isEmpty());
    assertNoFailure();
  }

  /** Stops the clients, asserts that no call failed, and returns the completed calls. */
  public List<Call<T>> stopAndGetCalls() {
    stopped = true;
    return awaitTermination();
  }

  /**
   * Waits until the clients terminate, asserts that no call failed, and returns the completed
   * calls.
   */
  public List<Call<T>> awaitTermination() {
    clientTasks.forEach(CompletableFuture::join);
    assertNoFailure();
    return List.copyOf(calls);
  }

  /** Stops the clients and returns the completed calls, even if other calls failed. */
  public List<Call<T>> stopIgnoringFailures() {
    stopped = true;
    clientTasks.forEach(CompletableFuture::join);
    return List.copyOf(calls);
  }

  /** Returns the failures so far. Each client has at most one, because it terminates on failure. */
  public List<SqlConnection.Failure> listFailures() {
    return List.copyOf(failures);
  }

  private void assertNoFailure() {
    if (!failures.isEmpty()) {
      stopped = true;
      throw failures.element();
    }
  }

  private void repeatCall(SqlConnection sql, Function<SqlConnection, T> call) {
    try (sql) {
      while (!stopped) {
        long startNanos = System.nanoTime();
        T value = call.apply(sql);
        if (value == null) {
          return;
        }
        calls.add(new Call<>(startNanos, System.nanoTime(), value));
        completedCallCount.incrementAndGet();
      }
    } catch (SqlConnection.Failure failure) {
      failures.add(failure);
    }
  }
}
