package io.seqgate.store;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.lease.Lease;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The runtime options of one node. None of them changes the result of a request.
 *
 * @param lease the minimum time for which a node may serve without contact with a quorum; the
 *     minimum election timeout is derived from it
 * @param peerAddress the {@code HOST:PORT} on which a single-node store starts to listen for peers;
 *     it is persisted
 * @param peerTls the directory with {@code ca.crt}, {@code NODE.crt} and {@code NODE.key}; by
 *     default {@code tls} in the data directory, if that exists
 * @param checkpointEntries the number of log entries between checkpoints; the log retains a few
 *     times as many
 */
public record StoreOptions(
    Duration lease, @Nullable String peerAddress, @Nullable Path peerTls, int checkpointEntries) {
  public static final StoreOptions DEFAULTS =
      new StoreOptions(Duration.ofMillis(300), null, null, 20_000);

  public StoreOptions {
    if (lease.compareTo(Duration.ofMillis(50)) < 0 || lease.compareTo(Lease.MAX_DURATION) > 0) {
      throw new StoreException(
          "the lease (%dms) must be between 50ms and 5s".formatted(lease.toMillis()));
    }
    if (checkpointEntries < 1) {
      throw new StoreException(
          "the number of entries between checkpoints (%d) must be at least 1"
              .formatted(checkpointEntries));
    }
  }
}
