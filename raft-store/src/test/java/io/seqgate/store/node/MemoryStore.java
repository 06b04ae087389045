package io.seqgate.store.node;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Store;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.spi.ReplicatedLog;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/**
 * A real single-node store with its log and storage in memory. A dedicated thread applies the log.
 */
public final class MemoryStore implements AutoCloseable {
  private final ScheduledExecutorService applyExecutor =
      Executors.newSingleThreadScheduledExecutor();
  private final Node node;
  private long index;

  private MemoryStore(long blockSize) {
    NodeConfig config = new NodeConfig("n1", 1, true, Duration.ofMillis(300), blockSize);
    node =
        new Node(config, new MemoryKeyValueStore(), new MemoryLog(), 0, Clock.SYSTEM, (_, _) -> {});
    node.onElected(1, System.nanoTime());
    var _ = applyExecutor.scheduleAtFixedRate(node::tick, 0, 10, MILLISECONDS);
    node.getStore().ensureReady().join();
  }

  public static MemoryStore open() {
    return open(0);
  }

  /** Opens a store as if it were created by {@code init --block-size}. */
  public static MemoryStore open(long blockSize) {
    return new MemoryStore(blockSize);
  }

  public Store getStore() {
    return node.getStore();
  }

  @Override
  public void close() {
    node.stop().join();
    applyExecutor.shutdownNow();
  }

  private final class MemoryLog implements ReplicatedLog {
    @Override
    public CompletableFuture<?> appendEntry(byte[] entry) {
      return CompletableFuture.runAsync(
          () -> node.applyEntry(1, ++index, ByteBuffer.wrap(entry)),
          task -> {
            if (!applyExecutor.isShutdown()) {
              applyExecutor.execute(task);
            }
          });
    }

    @Override
    public void sendMessage(String node, byte[] message) {
      throw new AssertionError("a store of one node has no peers");
    }

    @Override
    public CompletableFuture<?> transferLeadership(String node) {
      return CompletableFuture.failedFuture(new IllegalStateException("no other voter"));
    }

    @Override
    public CompletableFuture<Integer> fetchCommonFormatVersion() {
      return CompletableFuture.completedFuture(FormatVersion.LATEST);
    }
  }
}
