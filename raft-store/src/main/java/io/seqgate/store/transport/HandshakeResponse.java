package io.seqgate.store.transport;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Since;
import io.seqgate.store.api.Tag;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.NodeIdentity;
import org.jspecify.annotations.Nullable;

/**
 * The response to a {@link HandshakeRequest}. All components but the verdict describe the
 * responding node.
 *
 * @param serving false until the node has been admitted and runs Ratis
 * @param bootstrapping whether the node has not yet applied its cluster's first entry
 * @param maxFormatVersion the highest format version that the node supports
 * @param state null in format version 1
 */
record HandshakeResponse(
    Verdict verdict,
    String node,
    String directoryId,
    boolean serving,
    boolean bootstrapping,
    int maxFormatVersion,
    @Since(FormatVersion.POSITION_RECORDS) @OptionalField @Nullable DirectoryState state) {

  /** The result of a handshake. "Sender" and "receiver" refer to the request. */
  enum Verdict {
    @Tag(0)
    ACCEPTED("WELCOME", "accepts this node"),
    @Tag(1)
    NODE_MISMATCH("OTHER_NODE", "is a different node, named %s"),
    @Tag(2)
    CLUSTER_MISMATCH(
        "OTHER_CLUSTER",
        "belongs to another cluster, or was initialized with a different peer list or block size"),
    @Tag(3)
    SENDER_REMOVED("REMOVED", "reports that this node was removed from the cluster"),
    @Tag(4)
    SENDER_DIRECTORY_MISMATCH(
        "SENDER_REPLACED", "knows another data directory under this node's name"),
    @Tag(5)
    RECEIVER_DIRECTORY_MISMATCH(
        "RECEIVER_REPLACED", "has a different data directory than the one recorded for its name"),
    @Tag(6)
    RECEIVER_NOT_ADDED("NOT_ADDED", "was initialized with --join and has not been added"),
    @Tag(7)
    @Since(FormatVersion.POSITION_RECORDS)
    SENDER_REVERTED(
        "", "has seen this node in a later state, so the directory was reverted or cloned"),
    @Tag(8)
    @Since(FormatVersion.POSITION_RECORDS)
    RECEIVER_REVERTED("", "was seen in a later state, so its directory was reverted or cloned"),
    @Tag(9)
    @Since(FormatVersion.POSITION_RECORDS)
    SENDER_UNCONFIRMED("", "has not reached this process at this node's peer address");

    /** The name that is sent in format version 1, or empty if there is none. It must not change. */
    final String version1Name;

    /** A format string whose optional argument is the name of the receiver. */
    private final String descriptionFormat;

    Verdict(String version1Name, String descriptionFormat) {
      this.version1Name = version1Name;
      this.descriptionFormat = descriptionFormat;
    }

    String describe(String receiverNode) {
      return descriptionFormat.formatted(receiverNode);
    }
  }

  static HandshakeResponse of(Verdict verdict, DataDirectory directory, boolean serving) {
    NodeIdentity self = directory.getIdentity();
    return new HandshakeResponse(
        verdict,
        self.node(),
        self.directoryId(),
        serving,
        self.membership().index() < 0,
        FormatVersion.LATEST,
        DirectoryState.of(directory));
  }

  /** Returns whether the responding node has ever been admitted, so that its cluster has formed. */
  boolean isFromFormedCluster() {
    return state == null ? serving || !bootstrapping : state.admitted();
  }

  boolean isAccepted() {
    return verdict == Verdict.ACCEPTED;
  }

  /** Returns the verdict as a phrase that completes "n2 at HOST:PORT ...". */
  String describeVerdict() {
    return verdict.describe(node);
  }
}
