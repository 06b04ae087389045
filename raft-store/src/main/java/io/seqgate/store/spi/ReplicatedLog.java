package io.seqgate.store.spi;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The replicated log and the transport to the other members. Thread-safe; no method blocks. */
public interface ReplicatedLog {
  /**
   * Proposes {@code entry}, which succeeds only on the leader. Once committed, it is passed to
   * {@link Replica#applyEntry}. A failed future means an unknown outcome: the entry may still
   * commit.
   */
  CompletableFuture<?> appendEntry(byte[] entry);

  /**
   * Sends {@code message} to {@link Replica#receiveMessage} on {@code node}. It may be lost,
   * delayed or duplicated.
   */
  void sendMessage(String node, byte[] message);

  /**
   * Transfers leadership from this node to {@code node}, or to the most up-to-date voter if {@code
   * node} is null.
   */
  CompletableFuture<?> transferLeadership(@Nullable String node);

  /** Returns whether {@code node} is known to have been removed. Its name is never used again. */
  default boolean wasRemoved(String node) {
    return false;
  }

  /**
   * Returns the highest format version that every member supports, including learners and this
   * node. Only the leader calls it. The future may fail if a member's version is unknown.
   */
  CompletableFuture<Integer> fetchCommonFormatVersion();
}
