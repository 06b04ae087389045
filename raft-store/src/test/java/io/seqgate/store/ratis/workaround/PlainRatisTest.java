package io.seqgate.store.ratis.workaround;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.seqgate.store.storage.DurableFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.metrics.MetricRegistries;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.proto.RaftProtos.RaftGroupIdProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.rpc.SupportedRpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.AtomicFileOutputStream;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Demonstrates, on a Ratis server without workarounds, each behaviour that this package corrects.
 * If a test fails after an upgrade of Ratis, check whether the workaround that its enclosing class
 * is named after can be deleted.
 *
 * <p>The server is follower n1. It never starts an election, and the tests act as its leader n2.
 */
@Timeout(30)
class PlainRatisTest {
  private static final RaftGroupId GROUP_ID = RaftGroupId.randomId();
  private static final RaftPeerId SELF = RaftPeerId.valueOf("n1");
  private static final String ENTRY_DATA = "entry data";

  @TempDir Path root;
  private final RaftProperties properties = new RaftProperties();
  private Path logDirectory;
  private RaftServer server;

  /** Ratis's log writer waits for this future before it completes a sync. */
  private volatile CompletableFuture<Void> flushFuture = CompletableFuture.completedFuture(null);

  @BeforeEach
  void configureServer() {
    logDirectory = root.resolve(GROUP_ID.getUuid().toString()).resolve("current");
    RaftServerConfigKeys.setStorageDir(properties, List.of(root.toFile()));
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, TimeDuration.valueOf(1, TimeUnit.HOURS));
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, TimeDuration.valueOf(2, TimeUnit.HOURS));
    RaftServerConfigKeys.Log.setAppendEntriesComposeEnabled(properties, false);
    RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(4096));
    GrpcConfigKeys.Server.setHost(properties, "127.0.0.1");
  }

  @AfterEach
  void closeServer() throws IOException {
    flushFuture.complete(null);
    if (server != null) {
      server.close();
    }
  }

  /** Also covers {@link AppliedIndexFile} and {@link SegmentMirror}, which serve the verifier. */
  @Nested
  class NeedsRaftLogVerifier {
    private Path segment;

    @BeforeEach
    void writeOneEntry() throws IOException {
      startServer("n1", "n2");
      assertThat(appendEntry(1).join().getMatchIndex()).isZero();
      server.close();
      segment = logDirectory.resolve("log_inprogress_0");
    }

    @Test
    void startWithZeroedSegmentLosesAcknowledgedEntry() throws IOException {
      Files.write(segment, new byte[(int) Files.size(segment)]);
      startServer("n1", "n2");
      assertThat(getDivision().getRaftLog().getLastEntryTermIndex()).isNull();
    }

    @Test
    void startWithTornLastEntryFails() throws IOException {
      String content = Files.readString(segment, ISO_8859_1);
      String torn = content.substring(0, content.indexOf(ENTRY_DATA)) + "\0".repeat(512);
      Files.writeString(segment, torn, ISO_8859_1);
      assertThatThrownBy(() -> startServer("n1", "n2"))
          .hasStackTraceContaining("ChecksumException");
    }
  }

  /** Also covers {@link VerifiedStorage}, which applies these corrections before a start. */
  @Nested
  class NeedsRaftLogDirectory {
    @Test
    void recoverWithMissingDirectoryForgetsTerm() throws IOException {
      startServer("n1", "n2");
      appendEntry(5).join();
      assertThat(getDivision().getInfo().getCurrentTerm()).isEqualTo(5);
      server.close();
      DurableFiles.deleteRecursively(logDirectory.getParent());
      startServer("n1", "n2");
      assertThat(getDivision().getInfo().getCurrentTerm()).isZero();
    }

    @Test
    void voteAndAppendSyncTheirFilesButNotTheDirectory() throws IOException {
      startServer("n1", "n2");
      Path recordingFile = root.resolve("syncs.jfr");
      try (Recording recording = new Recording()) {
        recording.enable("jdk.FileForce").withThreshold(Duration.ZERO);
        recording.start();
        server.requestVote(newVoteRequest("n1"));
        appendEntry(1).join();
        recording.dump(recordingFile);
      }
      assertThat(RecordingFile.readAllEvents(recordingFile))
          .extracting(event -> Path.of(event.getString("path")).getFileName().toString())
          .contains("raft-meta.tmp", "log_inprogress_0")
          .doesNotContain("current");
    }

    /** Ratis writes its vote through this stream, in a try-with-resources statement. */
    @Test
    void failedAtomicWriteReplacesFileWithEmptyOne() throws IOException {
      Path file = Files.writeString(root.resolve("raft-meta"), "term=1");
      assertThatThrownBy(
              () -> {
                try (OutputStream out = new AtomicFileOutputStream(file.toFile())) {
                  out.write(new byte[0], 0, 1); // Fails without writing, as on a full disk.
                }
              })
          .isInstanceOf(IndexOutOfBoundsException.class);
      assertThat(file).isEmptyFile();
    }

    @Test
    void startWithAlteredConfigurationFileAcceptsIt() throws IOException {
      startServer("n1", "n2");
      LogEntryProto.Builder entry =
          LogEntryProto.newBuilder().setTerm(1).setConfigurationEntry(newConfiguration());
      server.appendEntriesAsync(newAppendRequest(1).addEntries(entry).build()).join();
      Path file = logDirectory.resolve("raft-meta.conf");
      await().until(() -> Files.exists(file));
      server.close();

      Files.delete(logDirectory.resolve("log_inprogress_0")); // As a purge does.
      Files.writeString(file, Files.readString(file, ISO_8859_1).replace("n2", "n3"), ISO_8859_1);
      startServer("n1", "n2");
      assertThat(getDivision().getRaftConf().getPeer(RaftPeerId.valueOf("n3"))).isNotNull();
    }
  }

  @Nested
  class NeedsFailStopRaftStorage {
    @Test
    void retryAfterFailedPersistIsAcknowledgedInUnsavedTerm() throws IOException {
      startServer("n1", "n2");
      // A directory with the temporary file's name makes every write of the term fail.
      Files.createDirectory(logDirectory.resolve("raft-meta.tmp"));
      assertThatThrownBy(() -> appendEntry(5).join()).hasStackTraceContaining("raft-meta.tmp");

      AppendEntriesReplyProto reply = appendEntry(5).join();
      assertThat(reply.getResult()).isEqualTo(AppendEntriesReplyProto.AppendResult.SUCCESS);
      assertThat(reply.getTerm()).isEqualTo(5);
      assertThat(logDirectory.resolve("raft-meta")).content().contains("term=0");
    }
  }

  @Nested
  class NeedsRaftServerInterceptor {
    @Test
    void retransmittedEntryIsAcknowledgedBeforeItIsSynced() throws IOException {
      startServer("n1", "n2");
      flushFuture = new CompletableFuture<>();
      CompletableFuture<?> original = appendEntry(1);

      assertThat(appendEntry(1))
          .succeedsWithin(Duration.ofSeconds(5))
          .extracting(AppendEntriesReplyProto::getMatchIndex)
          .isEqualTo(0L);
      assertThat(original).isNotDone();
      assertThat(getDivision().getRaftLog().getFlushIndex()).isNegative();
      flushFuture.complete(null);
      original.join();
    }

    @Test
    void voteRequestForAnotherNodeIsGranted() throws IOException {
      startServer("n1", "n2");
      assertThat(server.requestVote(newVoteRequest("n3")).getServerReply().getSuccess()).isTrue();
    }

    @Test
    void adminRequestFromUnknownClientIsExecuted() throws IOException {
      startServer("n1", "n2");
      server.groupManagement(
          GroupManagementRequest.newRemove(ClientId.randomId(), SELF, 1, GROUP_ID, true, false));
      assertThat(logDirectory).doesNotExist();
    }
  }

  @Nested
  class NeedsSnapshotAppender {
    /** A leader whose log starts at entry 1 sends this request, and no snapshot. */
    @Test
    void entryOneWithoutItsPredecessorIsRejected() throws IOException {
      startServer("n1", "n2");
      appendEntry(1).join();
      LogEntryProto.Builder entry = LogEntryProto.newBuilder().setTerm(1).setIndex(1);
      assertThatThrownBy(
              () -> server.appendEntriesAsync(newAppendRequest(1).addEntries(entry).build()).join())
          .hasStackTraceContaining("Unexpected Index");
    }
  }

  @Nested
  class NeedsLearnerVotes {
    @Test
    void nodeOutsideItsConfigurationVotesOnlyThroughInterceptor() throws IOException {
      startServer();
      RaftConfigurationProto.Builder configuration =
          RaftConfigurationProto.newBuilder().addPeers(toPeers("n2").getFirst().getRaftPeerProto());
      LogEntryProto.Builder entry =
          LogEntryProto.newBuilder().setTerm(1).setConfigurationEntry(configuration);
      server
          .appendEntriesAsync(newAppendRequest(1).setInitializing(true).addEntries(entry).build())
          .join();
      RequestVoteRequestProto vote =
          newVoteRequest("n1").toBuilder()
              .setCandidateTerm(2)
              .setCandidateLastEntry(TermIndex.valueOf(1, 1).toProto())
              .build();
      assertThatThrownBy(() -> server.requestVote(vote)).hasMessageContaining("STARTING");

      RaftServer intercepted =
          RaftServerInterceptor.wrap(server, () -> {}, () -> {}, RaftServer::installSnapshot);
      RequestVoteRequestProto preVote = vote.toBuilder().setPreVote(true).build();
      assertThat(intercepted.requestVote(preVote).getServerReply().getSuccess()).isTrue();
      assertThat(getDivision().getInfo().getCurrentTerm()).isOne();
      assertThat(intercepted.requestVote(vote).getServerReply().getSuccess()).isTrue();
      assertThat(logDirectory.resolve("raft-meta")).content().contains("term=2", "votedFor=n2");
    }
  }

  @Nested
  class NeedsAdaptiveTimeouts {
    @Test
    void changedPropertiesDoNotReachRunningServer() throws IOException {
      startServer("n1", "n2");
      RaftServerConfigKeys.Rpc.setTimeoutMax(
          server.getProperties(), TimeDuration.valueOf(6, TimeUnit.HOURS));
      assertThat(getDivision().properties().maxRpcTimeout().toLong(TimeUnit.HOURS)).isEqualTo(2);

      AdaptiveTimeouts timeouts = AdaptiveTimeouts.install(getDivision());
      timeouts.setScale(3);
      assertThat(getDivision().properties().maxRpcTimeout().toLong(TimeUnit.HOURS)).isEqualTo(6);

      int minMillis = timeouts.minRpcTimeoutMs();
      timeouts.setScale(1);
      assertThat(timeouts.maxRpcTimeoutMs()).isGreaterThan(minMillis);
    }
  }

  @Nested
  class NeedsEntryChunker {
    @Test
    void startWithWriteBufferSmallerThanEntryLimitFails() {
      RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf("32MB"));
      assertThatThrownBy(() -> startServer("n1")).hasStackTraceContaining("write.buffer.size");
    }
  }

  @Nested
  class NeedsNoOpServerRpc {
    @Test
    void singleMemberListensOnSocket() throws IOException {
      assertThat(SupportedRpcType.values())
          .containsOnly(SupportedRpcType.GRPC, SupportedRpcType.NETTY, SupportedRpcType.HADOOP);
      startServer("n1");
      assertThat(server.getServerRpc().getInetSocketAddress().getPort()).isPositive();
    }
  }

  @Nested
  class NeedsCustomRpcType {
    @Test
    void builderAcceptsNoTransportInstance() {
      assertThat(RaftServer.Builder.class.getMethods())
          .flatExtracting((Method method) -> List.of(method.getParameterTypes()))
          .doesNotContain(ServerFactory.class, RpcType.class);
    }
  }

  @Nested
  class NeedsNoOpMetricRegistries {
    @Test
    void ratisProvidesNoMetricsImplementation() {
      assertThat(ServiceLoader.load(MetricRegistries.class))
          .hasExactlyElementsOfTypes(NoOpMetricRegistries.class);
      // Without a provider, Ratis falls back to this class, which is in a separate artifact.
      assertThatThrownBy(() -> Class.forName("org.apache.ratis.metrics.impl.MetricRegistriesImpl"))
          .isInstanceOf(ClassNotFoundException.class);
    }
  }

  private void startServer(String... members) throws IOException {
    server =
        RaftServer.newBuilder()
            .setServerId(SELF)
            .setGroup(RaftGroup.valueOf(GROUP_ID, toPeers(members)))
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setProperties(properties)
            .setStateMachine(
                new BaseStateMachine() {
                  @Override
                  public CompletableFuture<Void> flush(long index) {
                    return flushFuture;
                  }
                })
            .build();
    server.start();
  }

  private RaftServer.Division getDivision() throws IOException {
    return server.getDivision(GROUP_ID);
  }

  private static RaftConfigurationProto.Builder newConfiguration() {
    RaftConfigurationProto.Builder configuration = RaftConfigurationProto.newBuilder();
    toPeers("n1", "n2").forEach(peer -> configuration.addPeers(peer.getRaftPeerProto()));
    return configuration;
  }

  private static List<RaftPeer> toPeers(String... nodes) {
    return Stream.of(nodes).map(node -> RaftPeer.newBuilder().setId(node).build()).toList();
  }

  /** Sends the entry with index 0 in {@code term}, without committing it. */
  private CompletableFuture<AppendEntriesReplyProto> appendEntry(long term) throws IOException {
    StateMachineLogEntryProto.Builder data =
        StateMachineLogEntryProto.newBuilder()
            .setClientId(ClientId.randomId().toByteString())
            .setLogData(ByteString.copyFromUtf8(ENTRY_DATA));
    LogEntryProto.Builder entry =
        LogEntryProto.newBuilder().setTerm(term).setStateMachineLogEntry(data);
    return server.appendEntriesAsync(
        newAppendRequest(term).setLeaderCommit(-1).addEntries(entry).build());
  }

  private static AppendEntriesRequestProto.Builder newAppendRequest(long term) {
    return AppendEntriesRequestProto.newBuilder()
        .setServerRequest(newHeader("n1"))
        .setLeaderTerm(term);
  }

  private static RequestVoteRequestProto newVoteRequest(String receiver) {
    return RequestVoteRequestProto.newBuilder()
        .setServerRequest(newHeader(receiver))
        .setCandidateTerm(1)
        .build();
  }

  private static RaftRpcRequestProto newHeader(String receiver) {
    return RaftRpcRequestProto.newBuilder()
        .setRaftGroupId(RaftGroupIdProto.newBuilder().setId(GROUP_ID.toByteString()))
        .setRequestorId(ByteString.copyFromUtf8("n2"))
        .setReplyId(ByteString.copyFromUtf8(receiver))
        .build();
  }
}
