package io.seqgate.store.ratis.workaround;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/**
 * Intercepts the requests that Ratis's gRPC transport passes to its server. Corrects these
 * behaviours of Ratis, for which it has no hook:
 *
 * <ul>
 *   <li>It acknowledges a retransmitted entry before that entry is synced.
 *   <li>It grants a vote before the rename that persists the vote is durable.
 *   <li>It ignores the vote of a node whose log is empty.
 *   <li>It ignores a failure to write a snapshot, and keeps the partial file.
 *   <li>It does not vote on a node that is being added: see {@link LearnerVotes}.
 *   <li>It serves requests that are addressed to another node.
 *   <li>It serves its client and admin APIs on the peer port, with no authentication of their own.
 * </ul>
 *
 * <p>Thread-safe; runs on gRPC's threads.
 */
public record RaftServerInterceptor(
    RaftServer server,
    Runnable onLeaderContact,
    Runnable syncVote,
    SnapshotReceiver snapshotReceiver)
    implements InvocationHandler {

  /** Passes one chunk of a snapshot on to {@code server}. */
  public interface SnapshotReceiver {
    InstallSnapshotReplyProto receiveChunk(RaftServer server, InstallSnapshotRequestProto request)
        throws IOException;
  }

  /**
   * Returns a proxy for {@code server}.
   *
   * @param onLeaderContact runs before Ratis processes entries or a snapshot from a leader
   * @param syncVote makes the persisted vote durable; runs before a vote response is returned
   */
  public static RaftServer wrap(
      RaftServer server,
      Runnable onLeaderContact,
      Runnable syncVote,
      SnapshotReceiver snapshotReceiver) {
    return (RaftServer)
        Proxy.newProxyInstance(
            RaftServerInterceptor.class.getClassLoader(),
            new Class<?>[] {RaftServer.class},
            new RaftServerInterceptor(server, onLeaderContact, syncVote, snapshotReceiver));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    switch (arguments == null ? null : arguments[0]) {
      case AppendEntriesRequestProto append -> {
        return appendEntries(append);
      }
      case RequestVoteRequestProto vote -> {
        return requestVote(vote);
      }
      case InstallSnapshotRequestProto snapshot -> {
        requireAddressedToThisNode(snapshot.getServerRequest());
        onLeaderContact.run();
        return snapshotReceiver.receiveChunk(server, snapshot);
      }
      case StartLeaderElectionRequestProto start ->
          requireAddressedToThisNode(start.getServerRequest());
      case RaftClientRequest _ ->
          throw new UnsupportedOperationException(
              "Ratis's client and admin APIs are disabled: this port serves only Seqgate nodes");
      case null, default -> {}
    }
    try {
      return method.invoke(server, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private CompletableFuture<AppendEntriesReplyProto> appendEntries(
      AppendEntriesRequestProto request) throws IOException {
    requireAddressedToThisNode(request.getServerRequest());
    if (request.getEntriesCount() == 0) {
      return server.appendEntriesAsync(request);
    }
    onLeaderContact.run();
    RaftLog log = getDivision(request.getServerRequest()).getRaftLog();
    return server
        .appendEntriesAsync(request)
        .thenApply(reply -> {
          // 1. The leader sends an entry, and Ratis queues it for the log writer.
          // 2. The leader sends it again, for example after a reconnect.
          // 3. Ratis finds it in its log cache and acknowledges it, although it is not synced.
          // Failing the response makes the leader retry.
          if (reply.getMatchIndex() > log.getFlushIndex()) {
            throw new IllegalStateException(
                "matchIndex (%d) exceeds flushIndex (%d)"
                    .formatted(reply.getMatchIndex(), log.getFlushIndex()));
          }
          return reply;
        });
  }

  private RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    requireAddressedToThisNode(request.getServerRequest());
    RequestVoteReplyProto learnerReply =
        LearnerVotes.prepareForVote(getDivision(request.getServerRequest()), request);
    RequestVoteReplyProto reply = learnerReply != null ? learnerReply : server.requestVote(request);
    if (!request.getPreVote()) {
      syncVote.run(); // Ratis persists a vote by a rename, which a power loss can undo.
    }
    // A candidate uses lastEntry only to discount a voter that may have been wiped. The handshake
    // excludes those, and a member that has not received its first entry may be needed for a
    // majority.
    return reply.toBuilder().clearLastEntry().build();
  }

  private RaftServer.Division getDivision(RaftRpcRequestProto request) throws IOException {
    return server.getDivision(RaftGroupId.valueOf(request.getRaftGroupId().getId()));
  }

  /**
   * A node that listens on a former member's address must not count as both members in a quorum.
   */
  private void requireAddressedToThisNode(RaftRpcRequestProto request) throws IOException {
    if (!request.getReplyId().equals(server.getId().toByteString())) {
      throw new IOException(
          "the request is addressed to node %s, but this is node %s"
              .formatted(request.getReplyId().toStringUtf8(), server.getId()));
    }
  }
}
