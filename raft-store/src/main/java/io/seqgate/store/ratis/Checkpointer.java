package io.seqgate.store.ratis;

import io.seqgate.store.spi.Replica;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.LmdbKeyValueStore;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when to write a checkpoint of the key-value store, and writes it on a separate thread.
 * Confined to Ratis's apply thread, which blocks only when writes arrive faster than the disk
 * accepts them.
 */
final class Checkpointer {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpointer.class);

  /** Bounds both the memory of unflushed writes and the amount of log that a restart replays. */
  private static final long CHECKPOINT_THRESHOLD_BYTES = 4 << 20;

  /** Above this size, the apply thread waits for the previous checkpoint to finish. */
  private static final long BACKPRESSURE_THRESHOLD_BYTES = 4 * CHECKPOINT_THRESHOLD_BYTES;

  private final LmdbKeyValueStore keyValueStore;
  private final Replica replica;
  private final int intervalEntries;
  private final LongConsumer onCheckpointWritten;
  private CompletableFuture<?> pendingFlush = CompletableFuture.completedFuture(null);
  private long logBytes;

  /** {@code onCheckpointWritten} receives the index of each checkpoint once it is durable. */
  Checkpointer(
      LmdbKeyValueStore keyValueStore,
      Replica replica,
      int intervalEntries,
      LongConsumer onCheckpointWritten) {
    this.keyValueStore = keyValueStore;
    this.replica = replica;
    this.intervalEntries = intervalEntries;
    this.onCheckpointWritten = onCheckpointWritten;
  }

  void onEntryApplied(long term, long index, int entryBytes) {
    logBytes += entryBytes;
    long pendingBytes = Math.max(logBytes, keyValueStore.getUnsealedBytes());
    // All replicas checkpoint at multiples of intervalEntries, so that their digests can be
    // compared.
    boolean due =
        pendingBytes > CHECKPOINT_THRESHOLD_BYTES || (index > 0 && index % intervalEntries == 0);
    if (due
        && replica.canCheckpoint()
        && (pendingFlush.isDone() || pendingBytes > BACKPRESSURE_THRESHOLD_BYTES)) {
      sealWrites();
      pendingFlush =
          CompletableFuture.runAsync(
              () -> {
                writeCheckpoint(term, index);
                onCheckpointWritten.accept(index);
              },
              task -> new Thread(task, "seqgate-checkpoint").start());
    }
  }

  /**
   * Writes a checkpoint on the calling thread, so that the next start replays nothing. Call {@link
   * #awaitFlush} first.
   */
  void writeFinalCheckpoint(long term, long index) {
    if (index > keyValueStore.getCheckpoint().index() && replica.canCheckpoint()) {
      sealWrites();
      writeCheckpoint(term, index);
    }
  }

  void awaitFlush() {
    // A failed flush halts the process, so a failure here comes from starting the log purge. It can
    // be
    // ignored, because the next purge covers the same entries.
    pendingFlush.exceptionally(_ -> null).join();
  }

  private void sealWrites() {
    awaitFlush();
    replica.prepareCheckpoint();
    keyValueStore.sealWrites();
    logBytes = 0;
  }

  private void writeCheckpoint(long term, long index) {
    try {
      keyValueStore.flushSealedWrites(term, index);
    } catch (RuntimeException | Error e) {
      throw DurableFiles.haltProcess("cannot write a checkpoint", e);
    }
    LOG.debug(
        "Checkpoint at entry {} has digest {}", index, keyValueStore.getCheckpoint().digest());
  }
}
