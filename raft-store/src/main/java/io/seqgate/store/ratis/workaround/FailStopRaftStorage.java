package io.seqgate.store.ratis.workaround;

import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.channels.ClosedByInterruptException;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.server.storage.RaftStorageDirectory;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.apache.ratis.server.storage.RaftStorageMetadataFile;

/**
 * Halts the process when the term or the vote cannot be persisted.
 *
 * <p>Without it, a node can forget a term that it has acted in:
 *
 * <ol>
 *   <li>A request carries a higher term. Ratis updates the term in memory, and then fails to
 *       persist it.
 *   <li>Ratis fails that one request and keeps running.
 *   <li>The sender retries. The term in memory is unchanged this time, so Ratis persists nothing
 *       and acknowledges the request.
 *   <li>After a restart the node is back in the older term, and can accept entries from a deposed
 *       leader.
 * </ol>
 *
 * <p>Thread-safe, as the delegate is.
 */
public record FailStopRaftStorage(RaftStorage delegate)
    implements RaftStorage, RaftStorageMetadataFile {

  /**
   * Wraps the storage of {@code log}. Call it once the server has started, since the log does not
   * exist before.
   *
   * <p>This is the only change to Ratis's private state. Ratis has no supported alternative: it
   * constructs its storage and its log itself, and reports this failure to no state machine
   * callback. It persists every term and vote through the final field {@code
   * SegmentedRaftLog.storage}, which this method replaces by reflection. If a release of Ratis
   * lacks the field, every start fails, so the protection cannot be lost unnoticed.
   *
   * <p>A vote can be cast between the start and this call. In a cluster, {@link
   * RaftLogDirectory#sync} checks such a vote before the node acts on it. A sole voter has no
   * competing candidate, so its vote needs no check.
   */
  public static void install(RaftLog log) {
    try {
      Field field = SegmentedRaftLog.class.getDeclaredField("storage");
      field.setAccessible(true);
      field.set(log, new FailStopRaftStorage((RaftStorage) field.get(log)));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot replace the field SegmentedRaftLog.storage of Ratis", e);
    }
  }

  @Override
  public void persist(RaftStorageMetadata metadata) throws IOException {
    try {
      delegate.getMetadataFile().persist(metadata);
    } catch (ClosedByInterruptException e) {
      throw e; // Ratis interrupted its own thread to stop it; the disk has not failed.
    } catch (IOException | RuntimeException e) {
      throw DurableFiles.haltProcess(
          "cannot save the vote in " + getStorageDir().getCurrentDir(), e);
    }
  }

  @Override
  public RaftStorageMetadata getMetadata() throws IOException {
    return delegate.getMetadataFile().getMetadata();
  }

  @Override
  public RaftStorageMetadataFile getMetadataFile() {
    return this;
  }

  @Override
  public void initialize() throws IOException {
    delegate.initialize();
  }

  @Override
  public RaftStorageDirectory getStorageDir() {
    return delegate.getStorageDir();
  }

  @Override
  public CorruptionPolicy getLogCorruptionPolicy() {
    return delegate.getLogCorruptionPolicy();
  }

  @Override
  public void close() throws IOException {
    delegate.close();
  }
}
