package io.seqgate.store.ratis;

import io.seqgate.store.ratis.workaround.CustomRpcType;
import io.seqgate.store.ratis.workaround.EntryChunker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.server.RaftServerConfigKeys.Snapshot;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/**
 * Derives Ratis's settings from the store's options.
 *
 * @param lease the lease duration. The election timeout is between 0.8 and 1.2 times as long, so
 *     the previous leader's leases have usually expired when an election ends.
 * @param checkpointEntries the number of log entries between checkpoints
 */
public record RatisConfig(Duration lease, int checkpointEntries) {

  /** How long a node that is being added may be unresponsive before the change is aborted. */
  public static final Duration LEARNER_TIMEOUT = Duration.ofSeconds(10);

  /** Ratis caches the open segment on the heap, where a small entry takes seven times its size. */
  private static final int MAX_SEGMENT_BYTES = 1 << 20;

  private static final TimeDuration NEVER = TimeDuration.valueOf(3650, TimeUnit.DAYS);

  private static final int MIN_SEGMENT_BYTES = 16 << 10;
  private static final int SMALL_ENTRY_BYTES = 200;

  /** Returns the maximum time that a follower waits for its leader before it starts an election. */
  long getElectionTimeoutMillis() {
    return lease.toMillis() * 6 / 5;
  }

  /** {@code singleNode} is true for a sole voter that has no peer address, so it cannot grow. */
  RaftProperties toProperties(Path storageDirectory, boolean soleVoter, boolean singleNode) {
    RaftProperties properties = new RaftProperties();
    RaftServerConfigKeys.setStorageDir(properties, List.of(storageDirectory.toFile()));
    RaftConfigKeys.Rpc.setType(properties, new CustomRpcType());
    configureDurability(properties);
    configureElections(properties, soleVoter, singleNode);
    configureThroughput(properties);
    configureLimits(properties);
    return properties;
  }

  private static void configureDurability(RaftProperties properties) {
    // Any other value lets Ratis acknowledge an entry that is not durable, or skip a corrupt one.
    Log.setAppendEntriesComposeEnabled(properties, false);
    Log.setUnsafeFlushEnabled(properties, false);
    Log.setAsyncFlushEnabled(properties, false);
    Log.setCorruptionPolicy(properties, Log.CorruptionPolicy.EXCEPTION);
    // Checkpoints replace Ratis's snapshots, which it would write on the apply thread.
    Snapshot.setAutoTriggerEnabled(properties, false);
  }

  private void configureElections(
      RaftProperties properties, boolean soleVoter, boolean singleNode) {
    Rpc.setTimeoutMin(properties, toDuration(lease.toMillis() * 4 / 5));
    Rpc.setTimeoutMax(properties, toDuration(getElectionTimeoutMillis()));
    Rpc.setRequestTimeout(properties, toDuration(Math.max(3000, 3 * lease.toMillis())));
    // Ratis also steps down after a JVM pause of this length. That would turn a single node's
    // blocks
    // into gaps, although no other node can have taken over.
    LeaderElection.setLeaderStepDownWaitTime(
        properties, singleNode ? NEVER : toDuration(2 * lease.toMillis()));
    RaftServerConfigKeys.setStagingTimeout(properties, toDuration(LEARNER_TIMEOUT.toMillis()));
    // By default Ratis closes permanently after a long JVM pause. Leases make such a pause safe.
    RaftServerConfigKeys.setCloseThreshold(properties, NEVER);
    if (soleVoter) {
      Rpc.setFirstElectionTimeoutMin(properties, toDuration(1));
      Rpc.setFirstElectionTimeoutMax(properties, toDuration(2));
    }
  }

  private static void configureThroughput(RaftProperties properties) {
    // A metadata entry for each new commit index would double the number of syncs.
    Log.setLogMetadataEnabled(properties, false);
    Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
    Log.Appender.setRetryPolicy(properties, "1ms,10, 50ms," + Integer.MAX_VALUE);
  }

  private void configureLimits(RaftProperties properties) {
    // Ratis purges whole segments, so a segment holds at most about one checkpoint interval.
    long checkpointBytes = (long) checkpointEntries * SMALL_ENTRY_BYTES;
    long segmentBytes = Math.clamp(checkpointBytes, MIN_SEGMENT_BYTES, MAX_SEGMENT_BYTES);
    Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segmentBytes));
    Log.setPreallocatedSize(properties, SizeInBytes.valueOf(segmentBytes));
    Log.setSegmentCacheNumMax(properties, 1);
    Log.setPurgeGap(properties, 1);
    Log.Appender.setBufferByteLimit(
        properties, SizeInBytes.valueOf(2 * EntryChunker.MAX_CHUNK_BYTES));
    Log.setWriteBufferSize(properties, SizeInBytes.valueOf(2 * EntryChunker.MAX_CHUNK_BYTES + 8));
    Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.ONE_MB);
    // Expiry is the retry cache's only bound, and the state machine detects duplicates itself.
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, toDuration(100));
  }

  private static TimeDuration toDuration(long millis) {
    return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
  }
}
