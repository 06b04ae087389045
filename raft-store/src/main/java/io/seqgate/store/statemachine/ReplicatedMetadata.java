package io.seqgate.store.statemachine;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Since;
import io.seqgate.store.codec.Codec;
import io.seqgate.store.statemachine.Command.RenewLease;
import io.seqgate.store.statemachine.LogEntry.RequestId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The replicated state that changes with nearly every log entry: clocks, counts, leases, and
 * results that their nodes have not acknowledged. It is kept in memory and written with each
 * checkpoint. Confined to the apply thread.
 */
public final class ReplicatedMetadata {
  static final Codec<Snapshot> CODEC = new Codec<>(Snapshot.class);
  static final Snapshot EMPTY =
      new Snapshot(
          0, "", 0, false, 0, 0, CatalogEntry.FIRST_USER_ID, 0, 0, Map.of(), FormatVersion.INITIAL);

  long term;
  String leader;
  long entryNumber;
  boolean resigned;
  long nowMicros;
  long logicalTimeNanos;
  long nextId;
  long receiptCount;
  int formatVersion;
  private long lastRecordNumber;
  private final Map<String, NodeState> nodeStates = new TreeMap<>();

  /**
   * An immutable copy of the metadata.
   *
   * @param term identifies the last applied entry, together with {@code leader} and {@code
   *     entryNumber}
   * @param resigned whether the leader resigned in that entry
   * @param nowMicros a hybrid logical clock, which follows the wall clock but never decreases
   * @param logicalTimeNanos the total running time of all leaders; receipts expire by this time, so
   *     a jump of the wall clock cannot expire one early
   * @param lastRecordNumber makes the keys of gaps and of the receipt expiry index unique
   * @param formatVersion the store's {@link FormatVersion}
   */
  public record Snapshot(
      long term,
      String leader,
      long entryNumber,
      boolean resigned,
      long nowMicros,
      long logicalTimeNanos,
      long nextId,
      long receiptCount,
      long lastRecordNumber,
      Map<String, NodeState> nodeStates,
      @Since(value = FormatVersion.POSITION_RECORDS, defaultValue = FormatVersion.INITIAL)
          int formatVersion) {}

  /** A node's latest renewal, whether that lease has ended, and its unacknowledged results. */
  public record NodeState(RenewLease renewal, boolean leaseEnded, List<RetainedResult> results) {
    NodeState copy() {
      return new NodeState(renewal, leaseEnded, new ArrayList<>(results));
    }
  }

  /** The result of a request, retained so that a resent request is not applied twice. */
  public record RetainedResult(long requestNumber, CommandResult result) {}

  ReplicatedMetadata(Snapshot snapshot) {
    term = snapshot.term();
    leader = snapshot.leader();
    entryNumber = snapshot.entryNumber();
    resigned = snapshot.resigned();
    nowMicros = snapshot.nowMicros();
    logicalTimeNanos = snapshot.logicalTimeNanos();
    nextId = snapshot.nextId();
    receiptCount = snapshot.receiptCount();
    lastRecordNumber = snapshot.lastRecordNumber();
    formatVersion = snapshot.formatVersion();
    snapshot.nodeStates().forEach((node, nodeState) -> nodeStates.put(node, nodeState.copy()));
  }

  Snapshot toSnapshot() {
    Map<String, NodeState> copies = new TreeMap<>();
    nodeStates.forEach((node, nodeState) -> copies.put(node, nodeState.copy()));
    return new Snapshot(
        term,
        leader,
        entryNumber,
        resigned,
        nowMicros,
        logicalTimeNanos,
        nextId,
        receiptCount,
        lastRecordNumber,
        copies,
        formatVersion);
  }

  long allocateRecordNumber() {
    return ++lastRecordNumber;
  }

  void markIdUsed(long id) {
    nextId = Math.max(nextId, id + 1);
  }

  /** Records a renewal, and returns whether it ended the lease of the node's previous process. */
  boolean renewLease(RenewLease renewal) {
    NodeState previous = nodeStates.get(renewal.node());
    if (previous != null && !renewal.isNewerThan(previous.renewal())) {
      return false;
    }
    boolean rebooted = previous != null && previous.renewal().bootNumber() != renewal.bootNumber();
    List<RetainedResult> results =
        previous == null || rebooted ? new ArrayList<>() : previous.results();
    results.removeIf(
        retained -> renewal.acknowledgement().includesRequest(retained.requestNumber()));
    nodeStates.put(renewal.node(), new NodeState(renewal, false, results));
    return rebooted;
  }

  /**
   * Returns whether the lease was ended. The results are retained, because the node may only be
   * partitioned and may resend its requests.
   */
  boolean endLease(Command.EndLease command) {
    NodeState nodeState = nodeStates.get(command.node());
    if (nodeState == null
        || nodeState.renewal().bootNumber() != command.bootNumber()
        || nodeState.renewal().renewalNumber() != command.renewalNumber()) {
      return false;
    }
    nodeStates.put(command.node(), new NodeState(nodeState.renewal(), true, nodeState.results()));
    return true;
  }

  /** Returns false, and changes nothing, if the node's lease has not ended. */
  boolean forgetNode(String node) {
    if (hasLease(node)) {
      return false;
    }
    nodeStates.remove(node);
    return true;
  }

  boolean hasLease(String node) {
    NodeState nodeState = nodeStates.get(node);
    return nodeState != null && !nodeState.leaseEnded();
  }

  void retainResult(RequestId requestId, CommandResult result) {
    NodeState nodeState = nodeStates.get(requestId.node());
    if (nodeState != null && nodeState.renewal().bootNumber() == requestId.bootNumber()) {
      nodeState.results().add(new RetainedResult(requestId.requestNumber(), result));
    }
  }
}
