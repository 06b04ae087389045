package io.seqgate.store.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.seqgate.store.InitOptions;
import io.seqgate.store.RaftStore;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.PeerAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the negotiation of the format version between n1 and n2, over loopback sockets. */
class PeerTransportTest implements PeerTransport.Listener {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  @TempDir Path root;
  private final List<AutoCloseable> resources = new ArrayList<>();
  private DataDirectory localDirectory;
  private DataDirectory peerDirectory;
  private PeerTransport transport;

  @BeforeEach
  void startLocalNode() throws IOException {
    String peers;
    try (ServerSocket first = bindLoopback();
        ServerSocket second = bindLoopback()) {
      peers =
          "n1=127.0.0.1:%d,n2=127.0.0.1:%d".formatted(first.getLocalPort(), second.getLocalPort());
    }
    localDirectory = initDirectory("n1", peers);
    peerDirectory = initDirectory("n2", peers);
    transport = closeLater(new PeerTransport(localDirectory, null, this));
  }

  @AfterEach
  void closeResources() throws Exception {
    for (AutoCloseable resource : resources.reversed()) {
      resource.close();
    }
  }

  @Test
  void commonFormatVersionIsLatestOnlyWhileEveryMemberIsConnected() throws Exception {
    assertThat(transport.getCommonFormatVersion()).isEqualTo(1);
    Server peer = startCurrentPeer();
    connectToPeer();
    assertThat(transport.getCommonFormatVersion()).isEqualTo(FormatVersion.LATEST);

    peer.shutdownNow();
    await().until(() -> transport.getCommonFormatVersion() == 1);
  }

  @Test
  void commonFormatVersionIncludesInvitedNode() throws Exception {
    startCurrentPeer();
    connectToPeer();
    transport.invite("n3", "127.0.0.1:" + closeLater(bindLoopback()).getLocalPort());
    assertThat(transport.getCommonFormatVersion()).isEqualTo(1);

    transport.disconnect("n3");
    assertThat(transport.getCommonFormatVersion()).isEqualTo(FormatVersion.LATEST);
  }

  @Test
  void version1PeerConnectsAndKeepsCommonFormatVersionAt1() throws IOException {
    startVersion1Peer();
    connectToPeer();
    assertThat(transport.getCommonFormatVersion()).isEqualTo(1);
    transport.requireClusterFormatVersion("n2");

    localDirectory.raiseFormatVersion(2);
    assertThatThrownBy(() -> transport.requireClusterFormatVersion("n2"))
        .hasMessageContainingAll("n2", "at most format version 1", "uses format version 2");
  }

  @Test
  void version2ClusterDoesNotConnectToVersion1Peer() throws IOException {
    startVersion1Peer();
    localDirectory.raiseFormatVersion(2);
    transport.updateConnections();
    await()
        .untilAsserted(() ->
            assertThat(transport.describeFailure("n2"))
                .contains("at most format version 1", "uses format version 2"));
    assertThat(transport.isConnected("n2")).isFalse();
  }

  @Test
  void version2ClusterRejectsHandshakeFromVersion1Peer() {
    localDirectory.raiseFormatVersion(2);
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(
                PeerAddress.parse(localDirectory.getIdentity().address()).resolve())
            .usePlaintext()
            .build();
    resources.add(channel::shutdownNow);
    byte[] request =
        String.join("\0", localDirectory.getIdentity().clusterId(), "n2", "id", "n1", "", "-1", "")
            .getBytes(UTF_8);

    assertThatThrownBy(() ->
            ClientCalls.blockingUnaryCall(
                channel,
                PeerProtocol.newStreamMethod(1),
                CallOptions.DEFAULT.withDeadlineAfter(TIMEOUT),
                request))
        .hasMessageContainingAll("node n2", "at most format version 1", "uses format version 2");
    assertThat(localDirectory.getIdentity().peerDirectoryIds()).isEmpty();
  }

  @Test
  void admissionToNewerClusterFailsWithBothVersions() throws Exception {
    peerDirectory.raiseFormatVersion(FormatVersion.LATEST + 1);
    startCurrentPeer();
    CompletableFuture<?> admission = transport.requestAdmission();
    await().until(admission::isDone);
    assertThat(admission.exceptionNow())
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll(
            "node n1",
            "at most format version " + FormatVersion.LATEST,
            "uses format version " + (FormatVersion.LATEST + 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void adminRequestReachesPeerThatHasNotRaisedItsVersion(int senderVersion) throws Exception {
    localDirectory.raiseFormatVersion(senderVersion);
    startCurrentPeer();
    connectToPeer();
    AdminRequest request = new AdminRequest.RemoveMember("n9", true);
    assertThat(transport.sendAdminRequest("n2", request, TIMEOUT))
        .isEqualTo(handleAdminRequest(request));
  }

  private void connectToPeer() {
    transport.updateConnections();
    await().until(() -> transport.isConnected("n2"));
  }

  private Server startCurrentPeer() throws IOException, InterruptedException {
    PeerTransport peer = closeLater(new PeerTransport(peerDirectory, null, this));
    peer.updateConnections();
    peer.stopHandshakeServer();
    return startServer(
        peer.configureServer(newPeerServerBuilder(), PeerProtocol.newStreamMethod(1)));
  }

  /** Starts a server that accepts a handshake as a node that supports only version 1 does. */
  private void startVersion1Peer() throws IOException {
    startServer(
        newPeerServerBuilder()
            .addService(
                ServerServiceDefinition.builder("seqgate.v1.Peer")
                    .addMethod(
                        PeerProtocol.newStreamMethod(1),
                        (call, _) -> {
                          call.sendHeaders(new Metadata());
                          call.sendMessage("WELCOME\0n2\0id\0true\0false".getBytes(UTF_8));
                          return new ServerCall.Listener<>() {};
                        })
                    .build()));
  }

  private NettyServerBuilder newPeerServerBuilder() {
    return NettyServerBuilder.forAddress(
        PeerAddress.parse(peerDirectory.getIdentity().address()).resolve());
  }

  private Server startServer(NettyServerBuilder builder) throws IOException {
    Server server = builder.build().start();
    resources.add(server::shutdownNow);
    return server;
  }

  private DataDirectory initDirectory(String node, String peers) throws IOException {
    RaftStore.init(root.resolve(node), new InitOptions(node, peers, null, 0));
    return closeLater(DataDirectory.open(root.resolve(node)));
  }

  private static ServerSocket bindLoopback() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  private <T extends AutoCloseable> T closeLater(T resource) {
    resources.add(resource);
    return resource;
  }

  @Override
  public AdminResponse handleAdminRequest(AdminRequest request) {
    return new AdminResponse.Rejected("received " + request);
  }

  @Override
  public void onMessage(byte[] message) {}

  @Override
  public void onPeerConnected(String node) {}

  @Override
  public void onRemovedFromCluster() {}
}
