package io.seqgate.store.transport;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.BootFile;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.Membership;
import io.seqgate.store.storage.NodeIdentity;
import io.seqgate.store.transport.HandshakeResponse.Verdict;
import io.seqgate.store.transport.PeerTransport.Admission;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Acts on handshakes: records what they show about peers, keeps a starting node out of Raft until
 * the {@link AdmissionPolicy} is met, and rejects its directory if a peer shows it to be unsafe.
 *
 * <p>Raft is safe only if a voter never loses its log or its vote. A directory that was wiped,
 * reverted or cloned, or that belongs to another cluster, must therefore neither vote nor lead.
 * Every node records each peer's random directory id at their first handshake, and its latest boot
 * at every handshake.
 *
 * <p>Thread-safe: the monitor guards the state of the admission.
 */
final class AdmissionController {
  private static final Logger LOG = LoggerFactory.getLogger(AdmissionController.class);

  private final DataDirectory directory;
  private final CompletableFuture<Admission> admission = new CompletableFuture<>();
  private final CompletableFuture<StoreException> rejection = new CompletableFuture<>();

  /** By peer, the last run whose rejection was logged, because a peer repeats its handshake. */
  private final Map<String, Long> rejectedBootIds = new ConcurrentHashMap<>();

  private final Map<String, HandshakeResponse> acceptances = new HashMap<>();
  private final Set<String> foreignPeers = new HashSet<>();
  private int memberCount;
  private volatile String waitDescription = "for its peers";

  AdmissionController(DataDirectory directory) {
    this.directory = directory;
    memberCount = directory.getIdentity().membership().getAllVoters().size();
  }

  /** Returns a future that fails with a {@link StoreException} if this node is rejected first. */
  CompletableFuture<Admission> getAdmission() {
    return admission;
  }

  /** Returns a future that completes if this node is rejected, before or after its admission. */
  CompletableFuture<StoreException> getRejection() {
    return rejection;
  }

  /**
   * Durably records the directory id of {@code peer}. Call it before acting on an accepted
   * handshake, so that this node still recognizes a replaced directory after a crash.
   */
  void recordDirectoryId(String peer, String directoryId) {
    if (!directory.getIdentity().peerDirectoryIds().containsKey(peer)) {
      directory.updateIdentityOrHalt(identity -> identity.withPeerDirectoryId(peer, directoryId));
    }
  }

  /** Acts on a request to which this node has responded with {@code verdict}. */
  void onHandshakeRequest(HandshakeRequest request, Verdict verdict) {
    String peer = request.senderNode();
    switch (verdict) {
      case ACCEPTED -> onRequestAccepted(request);
      case SENDER_DIRECTORY_MISMATCH, SENDER_REVERTED ->
          logPeerRejection(peer, verdict, request.senderState());
      case RECEIVER_REVERTED ->
          rejectDirectory(peer + " " + Verdict.SENDER_REVERTED.describe(peer));
      case RECEIVER_DIRECTORY_MISMATCH -> {
        // A node that was initialized with --join sends no handshake, so it learns only here that
        // its name is in use.
        if (directory.getIdentity().clusterId().isEmpty()) {
          rejectDirectory(peer + " " + Verdict.SENDER_DIRECTORY_MISMATCH.describe(peer));
        }
      }
      case NODE_MISMATCH,
          CLUSTER_MISMATCH,
          SENDER_REMOVED,
          RECEIVER_NOT_ADDED,
          SENDER_UNCONFIRMED -> {}
    }
  }

  private void onRequestAccepted(HandshakeRequest request) {
    BootFile bootFile = directory.getBootFile();
    DirectoryState state = request.senderState();
    if (state != null && bootFile.isKnownRun(request.senderNode(), state.history().getCurrent())) {
      bootFile.recordPeerBoot(request.senderNode(), state.history().getCurrent());
    }
    if (admission.isDone()) {
      return;
    }
    NodeIdentity self = directory.getIdentity();
    if (self.clusterId().isEmpty()) {
      Membership members = new Membership(request.membersIndex(), request.members(), Map.of());
      admission.complete(new Admission(request.clusterId(), members));
    } else if (request.membersIndex() > self.membership().index()) {
      limitMemberCount(request.members().size());
    }
  }

  /** The cluster may have shrunk while this node was down, and removed members never accept it. */
  private synchronized void limitMemberCount(int currentMemberCount) {
    memberCount = Math.min(memberCount, Math.max(2, currentMemberCount));
    admitIfAccepted();
  }

  /** Acts on the response of the process that listens on the address of {@code peer}. */
  void onHandshakeResponse(String peer, String address, HandshakeResponse response) {
    String reason = peer + " at " + address + " " + response.describeVerdict();
    switch (response.verdict()) {
      case ACCEPTED -> {
        recordPeer(peer, response);
        addAcceptance(peer, response);
      }
      case SENDER_UNCONFIRMED -> recordPeer(peer, response);
      case SENDER_REVERTED -> rejectDirectory(reason);
      case SENDER_DIRECTORY_MISMATCH -> {
        // A peer that was never admitted may itself be the one with the wrong directory, so it
        // cannot exclude a node that was.
        if (response.isFromFormedCluster() || !directory.getIdentity().admitted()) {
          rejectDirectory(reason);
        }
      }
      case CLUSTER_MISMATCH -> {
        if (response.isFromFormedCluster()) {
          addForeignPeer(peer, reason);
        }
      }
      case RECEIVER_DIRECTORY_MISMATCH, RECEIVER_REVERTED ->
          logPeerRejection(peer, response.verdict(), response.state());
      case NODE_MISMATCH, SENDER_REMOVED, RECEIVER_NOT_ADDED -> {}
    }
  }

  private void recordPeer(String peer, HandshakeResponse response) {
    recordDirectoryId(peer, response.directoryId());
    DirectoryState state = response.state();
    if (state != null) {
      directory.getBootFile().recordPeerBoot(peer, state.history().getCurrent());
    }
  }

  private synchronized void addAcceptance(String peer, HandshakeResponse response) {
    acceptances.put(peer, response);
    foreignPeers.remove(peer);
    admitIfAccepted();
  }

  /**
   * A rejection is permanent, so one stray node on a member's address must not cause it for a
   * directory with data. That takes so many that the others cannot form a majority.
   */
  private synchronized void addForeignPeer(String peer, String reason) {
    foreignPeers.add(peer);
    if (!admission.isDone()
        && (!directory.getIdentity().admitted() || 2 * foreignPeers.size() >= memberCount)) {
      rejectDirectory(reason);
    }
  }

  private void rejectDirectory(String reason) {
    StoreException error = directory.getBootFile().recordRejection(reason);
    admission.completeExceptionally(error);
    rejection.complete(error);
  }

  private void logPeerRejection(String peer, Verdict verdict, @Nullable DirectoryState state) {
    String reason =
        verdict == Verdict.SENDER_REVERTED || verdict == Verdict.RECEIVER_REVERTED
            ? "was reverted or cloned: it lacks a state in which this node has seen " + peer
            : "was wiped or replaced: it is not the one that this node has recorded for " + peer;
    Long bootId = state == null ? 0 : state.history().getCurrent().id();
    if (!bootId.equals(rejectedBootIds.put(peer, bootId))) {
      LOG.warn("Rejected {}: a process under that name has a data directory that {}", peer, reason);
    }
  }

  /** Returns what this node waits for, as a phrase that follows "waiting". */
  String describeWait() {
    return waitDescription;
  }

  /** Admits this node if enough peers have accepted it, and otherwise logs which have not. */
  synchronized void admitIfAccepted() {
    NodeIdentity self = directory.getIdentity();
    if (admission.isDone()) {
      return;
    }
    if (self.clusterId().isEmpty()) {
      logWait(
          "to be added: run \"seqgate cluster add %s %s\" against the cluster"
              .formatted(self.node(), self.address()));
      return;
    }
    int missingCount = AdmissionPolicy.countRequiredAcceptances(memberCount) - acceptances.size();
    String clusterId =
        self.admitted()
            ? (missingCount <= 0 ? self.clusterId() : null)
            : AdmissionPolicy.selectClusterId(self, acceptances.values());
    String missingPeers =
        self.membership().getAllVoters().keySet().stream()
            .filter(peer -> !peer.equals(self.node()) && !acceptances.containsKey(peer))
            .collect(Collectors.joining(", "));
    if (clusterId != null) {
      admission.complete(new Admission(clusterId, self.membership()));
    } else if (self.admitted()) {
      logWait("for %d of %s to accept this node".formatted(missingCount, missingPeers));
    } else if (missingPeers.isEmpty()) {
      logWait("for the other initial members to meet each other");
    } else {
      logWait(
          "for " + missingPeers + ": a new cluster forms once all its initial members have met");
    }
  }

  private void logWait(String description) {
    if (!description.equals(waitDescription)) {
      waitDescription = description;
      LOG.info("Waiting {}", description);
    }
  }
}
