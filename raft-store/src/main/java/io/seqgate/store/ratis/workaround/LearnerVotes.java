package io.seqgate.store.ratis.workaround;

import java.lang.reflect.Method;
import org.apache.ratis.proto.RaftProtos.RaftPeerRole;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * Makes a node that is being added vote. Ratis keeps such a node in the state {@code STARTING}, in
 * which it fails every vote request, until a leader contacts it. That can prevent all elections:
 *
 * <ol>
 *   <li>The leader appends a configuration in which the new node is needed for a majority.
 *   <li>The new node restarts before it has the final configuration, so it is {@code STARTING}.
 *   <li>The leader steps down, and cannot be elected again without that node's vote.
 * </ol>
 *
 * <p>In Raft a node votes whatever its own configuration is, since the candidate's decides.
 */
final class LearnerVotes {
  private LearnerVotes() {}

  /** Returns the reply to {@code request}, or null if Ratis can now process it. */
  static @Nullable RequestVoteReplyProto prepareForVote(
      RaftServer.Division division, RequestVoteRequestProto request) {
    synchronized (division) { // Ratis leaves STARTING under this lock.
      if (division.getInfo().getLifeCycleState() != LifeCycle.State.STARTING) {
        return null;
      }
      if (!request.getPreVote()) {
        startAsFollower(division);
        return null;
      }
    }
    // A running node that is not in its own configuration shuts down if no leader appears. So it
    // starts only for a real election. Granting a pre-vote is always safe, as it changes no state.
    RequestVoteReplyProto.Builder reply = RequestVoteReplyProto.newBuilder();
    reply
        .getServerReplyBuilder()
        .setRequestorId(request.getServerRequest().getRequestorId())
        .setReplyId(request.getServerRequest().getReplyId())
        .setRaftGroupId(request.getServerRequest().getRaftGroupId())
        .setCallId(request.getServerRequest().getCallId())
        .setSuccess(true);
    return reply.setTerm(division.getInfo().getCurrentTerm()).build();
  }

  /**
   * The public way is an AppendEntries request, which would also record its sender as the leader.
   */
  private static void startAsFollower(RaftServer.Division division) {
    try {
      Method method = division.getClass().getDeclaredMethod("startAsPeer", RaftPeerRole.class);
      method.setAccessible(true);
      method.invoke(division, RaftPeerRole.FOLLOWER);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot call the method RaftServerImpl.startAsPeer of Ratis", e);
    }
  }
}
