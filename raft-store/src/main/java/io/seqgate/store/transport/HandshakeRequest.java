package io.seqgate.store.transport;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.OptionalField;
import io.seqgate.store.api.Since;
import io.seqgate.store.storage.Boot;
import io.seqgate.store.storage.BootFile;
import io.seqgate.store.storage.BootHistory;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.transport.HandshakeResponse.Verdict;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The first message of a stream between two nodes.
 *
 * @param expectedReceiverDirectoryId the directory id that the sender has recorded for {@code
 *     receiverNode}, or empty if it has none
 * @param membersIndex the log index of the configuration that {@code members} comes from
 * @param members the peer addresses of the voters, by node name, as the sender knows them
 * @param maxFormatVersion the highest format version that the sender supports
 * @param senderState null if the sender runs the first release
 * @param observedReceiverBoot the latest state in which the sender has seen the receiver, if any
 */
record HandshakeRequest(
    String clusterId,
    String senderNode,
    String senderDirectoryId,
    String receiverNode,
    String expectedReceiverDirectoryId,
    long membersIndex,
    Map<String, String> members,
    int maxFormatVersion,
    @Since(FormatVersion.POSITION_RECORDS) @OptionalField @Nullable DirectoryState senderState,
    @Since(FormatVersion.POSITION_RECORDS) @OptionalField @Nullable Boot observedReceiverBoot) {

  static HandshakeRequest of(DataDirectory directory, String receiverNode) {
    NodeIdentity sender = directory.getIdentity();
    return new HandshakeRequest(
        sender.clusterId(),
        sender.node(),
        sender.directoryId(),
        receiverNode,
        sender.peerDirectoryIds().getOrDefault(receiverNode, ""),
        sender.membership().index(),
        sender.membership().getAllVoters(),
        FormatVersion.LATEST,
        DirectoryState.of(directory),
        directory.getBootFile().getPeerBoot(receiverNode));
  }

  /** Compares this request with the directory of the node that received it. */
  Verdict evaluate(DataDirectory directory) {
    NodeIdentity receiver = directory.getIdentity();
    Verdict verdict = evaluateIdentities(receiver);
    return verdict == Verdict.ACCEPTED && senderState != null
        ? evaluateBoots(senderState.history(), receiver, directory.getBootFile())
        : verdict;
  }

  private Verdict evaluateIdentities(NodeIdentity receiver) {
    if (!receiverNode.equals(receiver.node())) {
      return Verdict.NODE_MISMATCH;
    }
    String recordedDirectoryId =
        receiver.peerDirectoryIds().getOrDefault(senderNode, senderDirectoryId);
    // A sender that was never admitted may not know the final cluster id: it was wiped, or it built
    // this request before it had met every member. Its directory id tells the two apart.
    boolean identifiedByDirectory =
        receiver.admitted()
            && receiver.peerDirectoryIds().containsKey(senderNode)
            && senderState != null
            && !senderState.admitted();
    if (!identifiedByDirectory && !isSameCluster(receiver)) {
      return Verdict.CLUSTER_MISMATCH;
    }
    if (receiver.wasRemoved(senderNode)) {
      return Verdict.SENDER_REMOVED;
    }
    if (!recordedDirectoryId.equals(senderDirectoryId)) {
      return Verdict.SENDER_DIRECTORY_MISMATCH;
    }
    if (!expectedReceiverDirectoryId.isEmpty()
        && !expectedReceiverDirectoryId.equals(receiver.directoryId())) {
      return Verdict.RECEIVER_DIRECTORY_MISMATCH;
    }
    // A node that has no cluster yet accepts only an invitation, which is a request from a cluster
    // that does not list it. If it is listed, it has reused the name of an existing member.
    return receiver.clusterId().isEmpty() && members.containsKey(receiverNode)
        ? Verdict.RECEIVER_NOT_ADDED
        : Verdict.ACCEPTED;
  }

  /** While a cluster forms, some members already have its final id and others do not. */
  private boolean isSameCluster(NodeIdentity receiver) {
    return receiver.clusterId().isEmpty()
        || clusterId.equals(receiver.clusterId())
        || (senderState != null
            && !senderState.finalClusterId().isEmpty()
            && senderState.finalClusterId().equals(receiver.computeFinalClusterId()));
  }

  private Verdict evaluateBoots(BootHistory senderHistory, NodeIdentity receiver, BootFile boots) {
    // Within the known run a lower index proves nothing, because this request may have been
    // overtaken by a later message. The sender makes that comparison itself, as a receiver.
    boolean knownRun = boots.isKnownRun(senderNode, senderHistory.getCurrent());
    Boot observedSenderBoot = boots.getPeerBoot(senderNode);
    if (!knownRun
        && observedSenderBoot != null
        && !senderHistory.descendsFrom(observedSenderBoot)) {
      return Verdict.SENDER_REVERTED;
    }
    if (observedReceiverBoot != null && !boots.getHistory().descendsFrom(observedReceiverBoot)) {
      return Verdict.RECEIVER_REVERTED;
    }
    // A member is the process that listens on the member's address. So a new run is recorded only
    // from the response to a handshake that this node sent there. Otherwise a clone on another
    // address, which descends from the original at first, would get the original rejected.
    return knownRun || !receiver.membership().getAllVoters().containsKey(senderNode)
        ? Verdict.ACCEPTED
        : Verdict.SENDER_UNCONFIRMED;
  }
}
