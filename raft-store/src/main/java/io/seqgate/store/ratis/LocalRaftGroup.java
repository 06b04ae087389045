package io.seqgate.store.ratis;

import io.seqgate.store.lease.Lease;
import io.seqgate.store.ratis.workaround.AdaptiveTimeouts;
import io.seqgate.store.ratis.workaround.EntryChunker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.ServerRpcProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Submits requests directly to this node's running Ratis server, without a socket. Thread-safe. */
public final class LocalRaftGroup {
  /**
   * The leader's view of another node.
   *
   * @param voter false for a learner, which is still catching up
   * @param matchIndex the index of the last entry that the node is known to have
   */
  public record Follower(
      String node, String address, boolean voter, long matchIndex, long millisSinceLastResponse) {}

  private static final Executor FAILURE_EXECUTOR =
      Executors.newThreadPerTaskExecutor(
          Thread.ofVirtual().name("seqgate-request-failure").factory());

  /** A new leader must connect, with TLS, and get a response within one election timeout. */
  private static final int ROUND_TRIPS_PER_ELECTION_TIMEOUT = 5;

  /**
   * An election may also fail because two candidates split the vote, which is no sign of slowness.
   */
  private static final int FAILED_ELECTIONS_BEFORE_BACKOFF = 2;

  private static final Duration APPENDER_RECONNECT_TIMEOUT = Duration.ofSeconds(1);

  private final RaftServer server;
  private final RaftServer.Division division;
  private final RaftGroupId groupId;
  private final AdaptiveTimeouts timeouts;

  // Random for each start. Otherwise Ratis's retry cache would match call ids of the previous
  // process and return their results.
  private final ClientId clientId = ClientId.randomId();
  private final AtomicLong nextCallId = new AtomicLong();

  LocalRaftGroup(RaftServer server, RaftGroupId groupId) throws IOException {
    this.server = server;
    this.division = server.getDivision(groupId);
    this.groupId = groupId;
    this.timeouts = AdaptiveTimeouts.install(division);
  }

  /**
   * Lengthens the election timeouts, which are configured for {@code lease}, to fit the round trip
   * to the farthest peer. Also doubles them for each election that has failed since the last
   * leader, for example because votes took too long to sync.
   */
  void adaptTimeouts(Duration lease, long roundTripNanos) {
    TermIndex lastEntry = division.getRaftLog().getLastEntryTermIndex();
    TermIndex lastApplied = division.getStateMachine().getLastAppliedTermIndex();
    long lastLeaderTerm =
        lastEntry != null ? lastEntry.getTerm() : lastApplied != null ? lastApplied.getTerm() : 0;
    long failedElectionCount = division.getInfo().getCurrentTerm() - lastLeaderTerm;
    long doublingCount = Math.clamp(failedElectionCount - FAILED_ELECTIONS_BEFORE_BACKOFF, 0, 8);
    long timeoutNanos =
        Math.max(lease.toNanos(), ROUND_TRIPS_PER_ELECTION_TIMEOUT * roundTripNanos)
            << doublingCount;
    long limitedNanos = Math.min(timeoutNanos, Lease.MAX_DURATION.toNanos());
    timeouts.setScale((double) limitedNanos / lease.toNanos());
  }

  CompletableFuture<?> append(byte[] entry) {
    List<ByteString> chunks = EntryChunker.splitEntry(entry);
    long firstCallId = nextCallId.getAndAdd(chunks.size());
    List<CompletableFuture<?>> replies = new ArrayList<>(chunks.size());
    for (ByteString chunk : chunks) {
      RaftClientRequest request =
          RaftClientRequest.newBuilder()
              .setClientId(clientId)
              .setServerId(server.getId())
              .setGroupId(groupId)
              .setCallId(firstCallId + replies.size())
              .setType(RaftClientRequest.writeRequestType())
              .setMessage(Message.valueOf(chunk))
              .build();
      // RaftServer's method of the same name would pass the request to a thread pool and wait.
      replies.add(
          submitRequest(
              () -> ((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request)));
    }
    return replies.size() == 1
        ? replies.getFirst()
        : CompletableFuture.allOf(replies.toArray(CompletableFuture[]::new));
  }

  /**
   * Transfers leadership to {@code node}, or to the most up-to-date voter if it is null. Ratis
   * rejects writes during a transfer, so the request fails immediately if the target is
   * unresponsive.
   */
  CompletableFuture<?> transferLeadership(@Nullable String node) {
    if (server.getId().toString().equals(node)) {
      return CompletableFuture.completedFuture(null);
    }
    return listFollowers().stream()
        .filter(follower -> follower.voter() && isResponsive(follower))
        .filter(follower -> node == null || follower.node().equals(node))
        .max(Comparator.comparingLong(Follower::matchIndex))
        .<CompletableFuture<?>>map(follower -> requestTransfer(RaftPeerId.valueOf(follower.node())))
        .orElseGet(() ->
            CompletableFuture.failedFuture(
                new IOException("no responsive voter can become the leader")));
  }

  /** Gives up leadership, which is the only way to abort a membership change. */
  public CompletableFuture<?> stepDown() {
    return requestTransfer(null);
  }

  private CompletableFuture<?> requestTransfer(@Nullable RaftPeerId node) {
    TransferLeadershipRequest request =
        new TransferLeadershipRequest(
            clientId,
            server.getId(),
            groupId,
            nextCallId.getAndIncrement(),
            node,
            3L * timeouts.maxRpcTimeoutMs());
    return submitRequest(() -> server.transferLeadershipAsync(request));
  }

  /**
   * Sets the voters to {@code members}. A new node is a learner until it has caught up: it receives
   * the log but does not vote.
   */
  public CompletableFuture<?> changeMembers(Map<String, String> members) {
    SetConfigurationRequest request =
        new SetConfigurationRequest(
            clientId,
            server.getId(),
            groupId,
            nextCallId.getAndIncrement(),
            RaftConfigurations.toRaftPeers(members));
    return submitRequest(() -> server.setConfigurationAsync(request));
  }

  /** Returns a future that fails if the request is rejected or its reply carries an exception. */
  private static CompletableFuture<?> submitRequest(
      CheckedSupplier<CompletableFuture<RaftClientReply>, IOException> request) {
    try {
      return request
          .get()
          .handle((reply, failure) -> reply != null ? reply.getException() : failure)
          .thenCompose(failure ->
              failure == null
                  ? CompletableFuture.completedFuture(null)
                  // Ratis fails requests while it holds its lock. The caller's callbacks must not
                  // run under that lock, so they run on another thread.
                  : CompletableFuture.failedFuture(failure)
                      .whenCompleteAsync((_, _) -> {}, FAILURE_EXECUTOR));
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  public @Nullable String getLeader() {
    return Objects.toString(division.getInfo().getLeaderId(), null);
  }

  public boolean isLeader() {
    return division.getInfo().isLeaderReady();
  }

  public long getCommitIndex() {
    return division.getRaftLog().getLastCommittedIndex();
  }

  /** Returns the followers and learners, or an empty list if this node is not the leader. */
  public List<Follower> listFollowers() {
    long[] matchIndexes;
    List<ServerRpcProto> followerInfos;
    synchronized (division) { // Ratis changes its list of followers under this lock.
      matchIndexes = division.getInfo().getFollowerMatchIndices();
      followerInfos = division.getInfo().getRoleInfoProto().getLeaderInfo().getFollowerInfoList();
    }
    List<Follower> followers = new ArrayList<>();
    if (matchIndexes == null || matchIndexes.length != followerInfos.size()) {
      return followers;
    }
    for (int i = 0; i < matchIndexes.length; i++) {
      ServerRpcProto info = followerInfos.get(i);
      RaftPeerId node = RaftPeerId.valueOf(info.getId().getId());
      followers.add(
          new Follower(
              node.toString(),
              info.getId().getAddress(),
              division.getRaftConf().getPeer(node) != null,
              matchIndexes[i],
              info.getLastRpcElapsedTimeMs()));
    }
    return followers;
  }

  public boolean isResponsive(Follower follower) {
    return follower.millisSinceLastResponse() < timeouts.maxRpcTimeoutMs();
  }

  /**
   * Starts to purge the log up to {@code index}. It must not wait: when a snapshot arrives, Ratis
   * discards the queued purge without completing it.
   */
  void purgeLog(long index) {
    var _ = division.getRaftLog().purge(index);
  }

  /**
   * Replaces Ratis's connection to a peer that is reachable again, before an election needs it: the
   * existing connection may be in a reconnect backoff of minutes, or lead to the peer's previous IP
   * address. The new connection is opened by a pre-vote request for term 0, which changes no state.
   * Blocks.
   */
  void reconnect(String node) {
    if (division.getInfo().isLeader()) {
      // A log appender usually reconnects by itself, and a reset would interrupt its transfer.
      LockSupport.parkNanos(APPENDER_RECONNECT_TIMEOUT.toNanos());
      if (listFollowers().stream()
          .anyMatch(follower -> follower.node().equals(node) && isResponsive(follower))) {
        return;
      }
    }
    RaftPeerId peer = RaftPeerId.valueOf(node);
    RaftRpcRequestProto.Builder header =
        RaftRpcRequestProto.newBuilder()
            .setRequestorId(server.getId().toByteString())
            .setReplyId(peer.toByteString());
    header.getRaftGroupIdBuilder().setId(groupId.toByteString());
    try {
      server.getServerRpc().handleException(peer, new IOException("reconnect"), true);
      server
          .getServerRpc()
          .requestVote(
              RequestVoteRequestProto.newBuilder()
                  .setServerRequest(header)
                  .setPreVote(true)
                  .build());
    } catch (IOException | RuntimeException e) {
      LoggerFactory.getLogger(LocalRaftGroup.class).debug("Cannot reconnect to {}", node, e);
    }
  }

  void close() throws IOException {
    server.close();
  }
}
