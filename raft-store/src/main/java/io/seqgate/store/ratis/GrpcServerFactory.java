package io.seqgate.store.ratis;

import io.seqgate.store.ratis.workaround.CustomRpcType;
import io.seqgate.store.ratis.workaround.RaftLogDirectory;
import io.seqgate.store.ratis.workaround.RaftServerInterceptor;
import io.seqgate.store.storage.PeerAddress;
import io.seqgate.store.transport.PeerTls;
import io.seqgate.store.transport.PeerTransport;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcFactory;
import org.apache.ratis.proto.grpc.RaftServerProtocolServiceGrpc;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;

/**
 * Creates Ratis's gRPC transport, extended with the {@link RaftServerInterceptor}, Seqgate's peer
 * service, and log appenders that export snapshots on demand.
 */
record GrpcServerFactory(
    PeerAddress address,
    PeerTransport transport,
    RatisStateMachine stateMachine,
    RaftLogDirectory logDirectory)
    implements ServerFactory {

  @Override
  public RpcType getRpcType() {
    return new CustomRpcType();
  }

  @Override
  public RaftServerRpc newRaftServerRpc(RaftServer server) {
    RaftProperties properties = server.getProperties();
    GrpcConfigKeys.Server.setHost(properties, address.host());
    GrpcConfigKeys.Server.setPort(properties, address.port());

    Parameters parameters = new Parameters();
    GrpcConfigKeys.Server.setServicesCustomizer(
        parameters,
        (builder, _) ->
            transport.configureServer(
                builder, RaftServerProtocolServiceGrpc.getAppendEntriesMethod()));
    PeerTls tls = transport.getTls();
    if (tls != null) {
      GrpcConfigKeys.TLS.setConf(parameters, tls.config());
    }
    return new GrpcFactory(parameters)
        .newRaftServerRpc(
            RaftServerInterceptor.wrap(
                server,
                stateMachine::onLeaderContact,
                logDirectory::sync,
                stateMachine.getSnapshotStorage()::receiveChunk));
  }

  @Override
  public LogAppender newLogAppender(
      RaftServer.Division division, LeaderState state, FollowerInfo follower) {
    return new SnapshotAppender(
        division,
        state,
        follower,
        transport,
        stateMachine.getSnapshotExporter(),
        stateMachine::getCommittedMembers);
  }
}
