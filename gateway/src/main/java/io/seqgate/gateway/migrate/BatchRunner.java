package io.seqgate.gateway.migrate;

import static java.util.stream.Collectors.toCollection;

import io.seqgate.gateway.terminal.Progress;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Gatherers;

/**
 * Processes a list in batches of {@code batchSize} items, over at most {@code maxConnections}
 * connections to one server, each on its own thread. The first failure stops the remaining batches.
 */
record BatchRunner(ConnectionFactory connectionFactory, int batchSize, int maxConnections) {
  private static final String TOO_MANY_CONNECTIONS = "53300";

  interface ConnectionFactory {
    Connection connect() throws SQLException;

    /**
     * Returns a factory that yields {@code open} first. Reusing it avoids a reconnect, during which
     * the closed connection might still count against a connection limit.
     */
    default ConnectionFactory startingWith(Connection open) {
      Iterator<Connection> first = List.of(open).iterator();
      return () -> first.hasNext() ? first.next() : connect();
    }
  }

  interface BatchTask<T> {
    void run(Connection connection, List<T> batch) throws SQLException;
  }

  <T> void run(List<T> items, Progress progress, BatchTask<T> task) throws SQLException {
    Queue<List<T>> pending =
        items.stream()
            .gather(Gatherers.windowFixed(batchSize))
            .collect(toCollection(ConcurrentLinkedQueue::new));
    List<CompletableFuture<Void>> workers = new ArrayList<>();
    try {
      while (workers.size() < maxConnections && !pending.isEmpty()) {
        Connection connection = connectionFactory.connect();
        workers.add(
            CompletableFuture.runAsync(
                () -> processBatches(pending, connection, progress, task),
                Thread.ofVirtual().name("import")::start));
      }
    } catch (SQLException e) {
      // At the server's connection limit, continue with the connections that are open.
      if (workers.isEmpty() || !TOO_MANY_CONNECTIONS.equals(e.getSQLState())) {
        pending.clear();
        throw e;
      }
    }
    CompletableFuture.allOf(workers.toArray(CompletableFuture<?>[]::new)).join();
  }

  private static <T> void processBatches(
      Queue<List<T>> pending, Connection connection, Progress progress, BatchTask<T> task) {
    try (connection) {
      for (List<T> batch = pending.poll(); batch != null; batch = pending.poll()) {
        task.run(connection, batch);
        progress.add(batch.size());
      }
    } catch (SQLException e) {
      throw new CompletionException(e);
    } finally {
      pending.clear();
    }
  }
}
