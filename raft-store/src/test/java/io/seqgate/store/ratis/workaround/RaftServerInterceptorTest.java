package io.seqgate.store.ratis.workaround;

import static io.seqgate.store.ratis.workaround.RatisFakes.newFake;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.LifeCycle;
import org.junit.jupiter.api.Test;

class RaftServerInterceptorTest {
  private static final RaftPeerId SELF = RaftPeerId.valueOf("n1");
  private static final RaftGroupId GROUP_ID = RaftGroupId.randomId();

  private final List<String> events = new ArrayList<>();

  @Test
  void appendEntriesFailsUntilEntryIsSynced() throws IOException {
    AppendEntriesRequestProto append =
        AppendEntriesRequestProto.newBuilder()
            .setServerRequest(newHeader("n1"))
            .addEntries(LogEntryProto.newBuilder().setIndex(5))
            .build();
    assertThat(newInterceptedServer(4).appendEntriesAsync(append)).isCompletedExceptionally();
    assertThat(newInterceptedServer(5).appendEntriesAsync(append).join().getMatchIndex())
        .isEqualTo(5);
    assertThat(events).containsExactly("leader contact", "leader contact");
  }

  @Test
  void requestVoteSyncsVoteAndRejectsOtherRecipient() throws IOException {
    RequestVoteRequestProto.Builder vote = RequestVoteRequestProto.newBuilder();
    assertThatThrownBy(() ->
            newInterceptedServer(0).requestVote(vote.setServerRequest(newHeader("n2")).build()))
        .hasMessage("the request is addressed to node n2, but this is node n1");
    newInterceptedServer(0).requestVote(vote.setServerRequest(newHeader("n1")).build());
    assertThat(events).containsExactly("synced");
  }

  @Test
  void adminRequestIsRejected() {
    GroupManagementRequest delete =
        GroupManagementRequest.newRemove(ClientId.randomId(), SELF, 1, GROUP_ID, true, false);
    assertThatThrownBy(() -> newInterceptedServer(0).groupManagementAsync(delete))
        .hasMessageContaining("only Seqgate");
  }

  private static RaftRpcRequestProto newHeader(String node) {
    RaftRpcRequestProto.Builder header = RaftRpcRequestProto.newBuilder();
    header.getRaftGroupIdBuilder().setId(GROUP_ID.toByteString());
    return header.setReplyId(RaftPeerId.valueOf(node).toByteString()).build();
  }

  /** Wraps a server that acknowledges entry 5 immediately, as Ratis does for a retransmission. */
  private RaftServer newInterceptedServer(long flushIndex) {
    RaftLog log = newFake(RaftLog.class, Map.of("getFlushIndex", flushIndex));
    AppendEntriesReplyProto reply = AppendEntriesReplyProto.newBuilder().setMatchIndex(5).build();
    DivisionInfo info =
        newFake(DivisionInfo.class, Map.of("getLifeCycleState", LifeCycle.State.RUNNING));
    RaftServer server =
        newFake(
            RaftServer.class,
            Map.of(
                "getId", SELF,
                "getDivision",
                    newFake(RaftServer.Division.class, Map.of("getRaftLog", log, "getInfo", info)),
                "appendEntriesAsync", CompletableFuture.completedFuture(reply),
                "requestVote", RequestVoteReplyProto.getDefaultInstance()));
    return RaftServerInterceptor.wrap(
        server,
        () -> events.add("leader contact"),
        () -> events.add("synced"),
        RaftServer::installSnapshot);
  }
}
