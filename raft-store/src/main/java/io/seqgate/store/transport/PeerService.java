package io.seqgate.store.transport;

import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.transport.HandshakeResponse.Verdict;
import org.apache.ratis.thirdparty.io.grpc.BindableService;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;

/**
 * The server side of one format version of the {@link PeerProtocol}. Runs on gRPC's threads.
 *
 * @param listener null until this node has been admitted, in which case only handshakes are served
 */
record PeerService(
    int formatVersion,
    DataDirectory directory,
    AdmissionController admissionController,
    PeerTransport.@Nullable Listener listener)
    implements BindableService {

  @Override
  public ServerServiceDefinition bindService() {
    return ServerServiceDefinition.builder(PeerProtocol.getServiceName(formatVersion))
        .addMethod(
            PeerProtocol.newStreamMethod(formatVersion),
            ServerCalls.asyncBidiStreamingCall(InboundStream::new))
        .addMethod(
            PeerProtocol.newAdminMethod(formatVersion),
            ServerCalls.asyncUnaryCall(this::handleAdminRequest))
        .build();
  }

  private void handleAdminRequest(byte[] message, StreamObserver<byte[]> responses) {
    ForwardedAdminRequest forwarded = PeerMessageCodec.ADMIN_REQUEST.decode(message, formatVersion);
    if (listener == null || !forwarded.clusterId().equals(directory.getIdentity().clusterId())) {
      failCall(
          responses, "the receiver is not a running member of cluster " + forwarded.clusterId());
      return;
    }
    AdminResponse response = listener.handleAdminRequest(forwarded.request());
    responses.onNext(PeerMessageCodec.ADMIN_RESPONSE.encode(response, formatVersion));
    responses.onCompleted();
  }

  private static void failCall(StreamObserver<byte[]> responses, String description) {
    responses.onError(Status.FAILED_PRECONDITION.withDescription(description).asException());
  }

  /** The stream from one peer. gRPC calls its methods one at a time. */
  private final class InboundStream implements StreamObserver<byte[]> {
    private final StreamObserver<byte[]> responses;
    private @Nullable String acceptedPeer;
    private boolean closed;

    InboundStream(StreamObserver<byte[]> responses) {
      this.responses = responses;
    }

    @Override
    public void onNext(byte[] message) {
      if (closed) {
        return;
      }
      if (acceptedPeer == null) {
        handleHandshake(PeerMessageCodec.HANDSHAKE_REQUEST.decode(message, formatVersion));
      } else if (listener != null && !directory.getIdentity().wasRemoved(acceptedPeer)) {
        listener.onMessage(message);
      } else {
        onCompleted(); // The peer reconnects, and the next handshake tells it the reason.
      }
    }

    private void handleHandshake(HandshakeRequest request) {
      Verdict verdict = request.evaluate(directory);
      if (verdict == Verdict.ACCEPTED) {
        if (request.maxFormatVersion() < directory.getFormatVersion()) {
          closed = true;
          failCall(
              responses,
              "node "
                  + request.senderNode()
                  + " "
                  + PeerProtocol.describeUnsupportedVersion(
                      request.maxFormatVersion(), directory.getFormatVersion()));
          return;
        }
        admissionController.recordDirectoryId(request.senderNode(), request.senderDirectoryId());
        acceptedPeer = request.senderNode();
      }
      HandshakeResponse response = HandshakeResponse.of(verdict, directory, listener != null);
      responses.onNext(PeerMessageCodec.HANDSHAKE_RESPONSE.encode(response, formatVersion));
      if (acceptedPeer == null || listener == null) {
        onCompleted();
      }
      admissionController.onHandshakeRequest(request, verdict);
    }

    @Override
    public void onError(Throwable failure) {
      closed = true;
    }

    @Override
    public void onCompleted() {
      if (!closed) {
        closed = true;
        responses.onCompleted();
      }
    }
  }
}
