package io.seqgate.store.ratis;

import static io.seqgate.store.ratis.workaround.RatisFakes.newFake;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.storage.Membership;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotTransferTest {
  private static final Membership COMMITTED = new Membership(3, Map.of("n1", "a:1"), Map.of());
  private static final Membership UNCOMMITTED =
      new Membership(9, Map.of("n1", "a:1", "n2", "b:1"), COMMITTED.current());

  @TempDir Path directory;

  @Test
  void requestsCarryOnlyCommittedMembers() {
    assertThat(
            SnapshotAppender.withMembers(newRequest(0), COMMITTED)
                .getLastRaftConfigurationLogEntryProto())
        .isEqualTo(RaftConfigurations.toLogEntry(COMMITTED));
    assertThat(
            SnapshotAppender.withMembers(newRequest(1), COMMITTED)
                .hasLastRaftConfigurationLogEntryProto())
        .isFalse();
  }

  @Test
  void firstChunkDeletesAbandonedTransfersUnlessItIsRejected() throws IOException {
    Path abandoned = Files.createDirectories(directory.resolve("in/snapshot-abandoned"));
    Files.createFile(abandoned.resolve("partial.mdb"));
    Path current = Files.createDirectories(directory.resolve("in/snapshot-current"));

    receiveFirstChunk(InstallSnapshotResult.NOT_LEADER);
    assertThat(abandoned).exists();
    receiveFirstChunk(InstallSnapshotResult.SUCCESS);

    assertThat(abandoned).doesNotExist();
    assertThat(current).exists();
  }

  private void receiveFirstChunk(InstallSnapshotResult result) throws IOException {
    RaftServer server =
        newFake(
            RaftServer.class,
            Map.of(
                "installSnapshot", InstallSnapshotReplyProto.newBuilder().setResult(result).build(),
                "getDivision", newFake(RaftServer.Division.class, Map.of())));
    new SnapshotStorage(directory, null).receiveChunk(server, newRequest(0));
  }

  private static InstallSnapshotRequestProto newRequest(int requestIndex) {
    InstallSnapshotRequestProto.Builder request = InstallSnapshotRequestProto.newBuilder();
    request
        .getServerRequestBuilder()
        .getRaftGroupIdBuilder()
        .setId(RaftGroupId.randomId().toByteString());
    request.getSnapshotChunkBuilder().setRequestId("current").setRequestIndex(requestIndex);
    return request
        .setLastRaftConfigurationLogEntryProto(RaftConfigurations.toLogEntry(UNCOMMITTED))
        .build();
  }
}
