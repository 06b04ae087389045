package io.seqgate.store.ratis;

import static java.util.Objects.requireNonNull;

import io.seqgate.store.ratis.workaround.EntryChunker;
import io.seqgate.store.ratis.workaround.SegmentMirror;
import io.seqgate.store.ratis.workaround.VerifiedStorage;
import io.seqgate.store.spi.FatalErrorHandler;
import io.seqgate.store.spi.Replica;
import io.seqgate.store.storage.Checkpoint;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.Membership;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes committed entries and Ratis's events to the {@link Replica}, and installs snapshots.
 *
 * <p>The chunker, the checkpointer and the applied-index file are confined to Ratis's apply thread.
 * Ratis calls {@link #flush} on its log writer thread, {@link #pause} on a gRPC thread, and the
 * notifications on several threads.
 */
final class RatisStateMachine extends BaseStateMachine {
  private static final Logger LOG = LoggerFactory.getLogger(RatisStateMachine.class);
  private static final CompletableFuture<Message> APPLIED =
      CompletableFuture.completedFuture(Message.EMPTY);
  private static final CompletableFuture<Void> COMPLETED = CompletableFuture.completedFuture(null);

  /** Receives the events that the rest of the adapter acts on. */
  interface Listener {
    /**
     * Called on the checkpoint thread, for one checkpoint at a time. The entries after {@code
     * maxPurgeIndex} must be retained for an exported snapshot.
     */
    void onCheckpointWritten(long index, long maxPurgeIndex);

    void onMembersChanged();

    /** Ratis has stopped applying entries, either on request or after a failure. */
    void onClosed();
  }

  private final VerifiedStorage storage;
  private final Replica replica;
  private final Listener listener;
  private final SnapshotStorage snapshotStorage;
  private final SnapshotExporter snapshotExporter;
  private final Checkpointer checkpointer;
  private final EntryChunker chunker = new EntryChunker();
  // The term of the latest configuration entry. A leader begins its term with such an entry, so
  // this is its own term once it is ready. Guarded by this.
  private long configurationTerm;
  private volatile boolean installing;
  private volatile @Nullable SegmentMirror segmentMirror;

  private volatile long lastLeaderContactNanos = System.nanoTime();

  RatisStateMachine(
      VerifiedStorage storage, Replica replica, int checkpointEntries, Listener listener) {
    this.storage = storage;
    this.replica = replica;
    this.listener = listener;
    this.snapshotStorage =
        new SnapshotStorage(storage.directory().getTransferDirectory(), storage.keyValueStore());
    this.snapshotExporter =
        new SnapshotExporter(
            snapshotStorage.getSnapshotDir().toPath(),
            storage.keyValueStore(),
            SnapshotExporter.SYSTEM);
    this.checkpointer =
        new Checkpointer(
            storage.keyValueStore(),
            replica,
            checkpointEntries,
            index -> listener.onCheckpointWritten(index, snapshotExporter.getRetainedIndex()));
    storage.directory().raiseFormatVersion(replica.getClusterFormatVersion());
    resumeFrom(storage.keyValueStore().getCheckpoint());
  }

  private void resumeFrom(Checkpoint checkpoint) {
    if (checkpoint.index() >= 0) {
      setLastAppliedTermIndex(TermIndex.valueOf(checkpoint.term(), checkpoint.index()));
    }
  }

  SnapshotStorage getSnapshotStorage() {
    return snapshotStorage;
  }

  SnapshotExporter getSnapshotExporter() {
    return snapshotExporter;
  }

  Membership getCommittedMembers() {
    return storage.directory().getIdentity().membership();
  }

  /**
   * Records the time at which entries or a snapshot arrive from a leader. Call it before Ratis
   * processes them, because {@link Replica#onElected} needs the time of the last such contact.
   */
  void onLeaderContact() {
    lastLeaderContactNanos = System.nanoTime();
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId groupId, RaftStorage raftStorage)
      throws IOException {
    super.initialize(server, groupId, raftStorage);
    segmentMirror = new SegmentMirror(server.getDivision(groupId), storage.logDirectory());
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return snapshotStorage;
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    LogEntryProto entry = transaction.getLogEntry();
    ByteString data = entry.getStateMachineLogEntry().getLogData();
    try {
      storage.appliedIndexFile().advanceTo(entry.getIndex());
      ByteBuffer reassembled =
          chunker.addChunk(entry.getTerm(), entry.getStateMachineLogEntry().getCallId(), data);
      if (reassembled != null) {
        int entryBytes = reassembled.remaining();
        replica.applyEntry(entry.getTerm(), entry.getIndex(), reassembled);
        storage.directory().raiseFormatVersion(replica.getClusterFormatVersion());
        checkpointer.onEntryApplied(entry.getTerm(), entry.getIndex(), entryBytes);
      }
      updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());

    } catch (RuntimeException | Error e) {
      // Skipping the entry would make this replica diverge from the others.
      throw FatalErrorHandler.haltProcess(
          "cannot apply entry " + entry.getIndex() + " of the log", e);
    }
    return APPLIED;
  }

  @Override
  public void notifyTermIndexUpdated(long term, long index) {
    storage.appliedIndexFile().advanceTo(index);
    updateLastAppliedTermIndex(term, index);
  }

  /**
   * Stores a changed member list in the identity file. Ratis also calls this for the first entry of
   * each term, and for the configuration that accompanies a snapshot.
   */
  @Override
  public synchronized void notifyConfigurationChanged(
      long term, long index, RaftConfigurationProto configuration) {
    configurationTerm = term;
    Membership known = storage.directory().getIdentity().membership();
    Membership next = RaftConfigurations.toMembership(index, configuration, known);
    boolean unchanged =
        next.current().equals(known.current()) && next.previous().equals(known.previous());
    if (index <= known.index() || (unchanged && known.index() >= 0)) {
      return;
    }
    storage.directory().updateIdentityOrHalt(identity -> identity.withMembership(next));
    if (!unchanged && next.previous().isEmpty()) {
      LOG.info("The members are now {}", String.join(", ", next.current().keySet()));
    }
    listener.onMembersChanged();
  }

  @Override
  public void notifyLeaderReady() {
    long term;
    synchronized (this) {
      term = configurationTerm;
    }
    replica.onElected(term, lastLeaderContactNanos);
  }

  @Override
  public void notifyLeaderChanged(RaftGroupMemberId self, RaftPeerId leader) {
    if (storage.directory().getIdentity().membership().getAllVoters().size() > 1) {
      // Ratis persisted the term, and a leader's own vote, by a rename.
      storage.logDirectory().sync();
      LOG.info("The leader is now {}{}", leader, leader.equals(getId()) ? " (this node)" : "");
    }
  }

  /** Ratis's log writer calls this before each sync, and so before each acknowledgement. */
  @Override
  public CompletableFuture<Void> flush(long index) {
    requireNonNull(segmentMirror).copyPendingRecords();
    return COMPLETED;
  }

  /** Ratis calls this before it queues the truncation for its log writer. */
  @Override
  public CompletableFuture<Void> truncate(long index) {
    storage.logDirectory().markTruncation();
    return COMPLETED;
  }

  /**
   * Halts the process. If this method returned, a follower would acknowledge entries that it failed
   * to write.
   */
  @Override
  public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
    throw DurableFiles.haltProcess(
        "cannot write the log in " + storage.directory().getRoot(), cause);
  }

  /**
   * Stages a snapshot that has been received completely. Ratis discards the log after this call and
   * only then calls {@link #reinitialize}, so the snapshot must be durable when this method
   * returns. After a crash between the two calls, the next start installs the staged file.
   */
  @Override
  public void pause() {
    if (installing) {
      throw new IllegalStateException("the previous snapshot is still being installed");
    }
    snapshotStorage.stageReceivedSnapshot();
    installing = true;
  }

  @Override
  public LifeCycle.State getLifeCycleState() {
    return installing ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
  }

  @Override
  public void reinitialize() {
    try {
      checkpointer.awaitFlush();
      storage.keyValueStore().installSnapshot();
      chunker.clear();
      resumeFrom(storage.keyValueStore().getCheckpoint());
    } catch (IOException | RuntimeException e) {
      throw DurableFiles.haltProcess("cannot install a snapshot", e);
    }
    try {
      replica.onSnapshotInstalled(storage.keyValueStore().getCheckpoint().index());
    } catch (RuntimeException e) {
      // The file has passed its checksum, so the disk is not the cause. A snapshot of a newer
      // format version fails here.
      throw FatalErrorHandler.haltProcess(
          "cannot load the leader's snapshot: " + e.getMessage(), e);
    }
    storage.directory().raiseFormatVersion(replica.getClusterFormatVersion());
    installing = false;
    LOG.info(
        "Caught up to entry {} from the leader's snapshot",
        storage.keyValueStore().getCheckpoint().index());
  }

  @Override
  public void close() {
    TermIndex last = getLastAppliedTermIndex();
    checkpointer.awaitFlush();
    if (!chunker.hasPendingChunks()) {
      checkpointer.writeFinalCheckpoint(last.getTerm(), last.getIndex());
    }
    listener.onClosed();
  }
}
