package io.seqgate.sql.session;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A fair semaphore whose waits are futures, so that a statement can be canceled while it waits.
 * Thread-safe.
 */
final class PermitQueue {
  private final Queue<CompletableFuture<@Nullable Void>> waiters = new ArrayDeque<>();
  private int freeCount;

  PermitQueue(int permitCount) {
    freeCount = permitCount;
  }

  /** Returns a future that completes when the caller holds a permit. Canceling it ends the wait. */
  synchronized CompletableFuture<@Nullable Void> acquire() {
    CompletableFuture<@Nullable Void> permit = new CompletableFuture<>();
    if (freeCount > 0) {
      freeCount--;
      permit.complete(null);
    } else {
      waiters.add(permit);
    }
    return permit;
  }

  synchronized void release() {
    while (!waiters.isEmpty()) {
      if (waiters.remove().complete(null)) {
        return;
      }
    }
    freeCount++;
  }
}
