package io.seqgate.store.transport;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.lease.LatencyWindow;
import io.seqgate.store.storage.DataDirectory;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ClientCall;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/**
 * The outbound stream to one peer. Whenever the stream ends, it reconnects and repeats the
 * handshake. While it lasts, the handshake is also repeated on a separate stream, so that each side
 * knows how far the other has progressed. Thread-safe: the monitor serializes writes to the stream.
 */
final class PeerConnection implements AutoCloseable {
  private static final long RECONNECT_DELAY_MILLIS = 100;
  private static final long REPEAT_HANDSHAKE_MILLIS = 500;
  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(5);
  private static final int ROUND_TRIP_SAMPLE_COUNT = 4;

  /** While more than this is waiting to be sent, further messages are dropped. */
  private static final int MAX_UNSENT_BYTES = 8 << 20;

  /** Called on gRPC's threads. */
  interface Listener {
    void onHandshakeResponse(PeerConnection connection, HandshakeResponse response);

    /** A serving peer has accepted the handshake of a new stream. */
    void onConnected(PeerConnection connection);

    /** The peer rejected this node, because it does not support the cluster's format version. */
    void onFormatVersionRejected(String message);

    /** {@code description} completes "n2 at HOST:PORT ...". */
    void onConnectionFailure(PeerConnection connection, String description);
  }

  final String node;
  final String address;
  final ManagedChannel channel;

  private final DataDirectory directory;
  private final Listener listener;
  private final LatencyWindow roundTrip = new LatencyWindow(ROUND_TRIP_SAMPLE_COUNT);

  /** The current stream, once a serving peer has accepted its handshake. */
  private volatile @Nullable ClientCall<byte[], byte[]> acceptedCall;

  private volatile int maxFormatVersion = FormatVersion.INITIAL;

  PeerConnection(
      String node,
      String address,
      ManagedChannel channel,
      DataDirectory directory,
      Listener listener) {
    this.node = node;
    this.address = address;
    this.channel = channel;
    this.directory = directory;
    this.listener = listener;
  }

  boolean isConnected() {
    return acceptedCall != null;
  }

  /**
   * Returns the highest format version that the peer supports. While it is disconnected, this is
   * the initial version, because the peer may restart with an older release.
   */
  int getMaxFormatVersion() {
    return maxFormatVersion;
  }

  /** Returns the round trip of a handshake, or 0 until it has been measured. */
  long getRoundTripNanos() {
    return roundTrip.getMinNanos();
  }

  void connect() {
    connect(FormatVersion.LATEST);
  }

  private void connect(int formatVersion) {
    if (channel.isShutdown()) {
      return;
    }
    ClientCall<byte[], byte[]> call =
        channel.newCall(
            PeerProtocol.newStreamMethod(formatVersion),
            CallOptions.DEFAULT.withOnReadyThreshold(MAX_UNSENT_BYTES));
    CallListener callListener = new CallListener(call, formatVersion);
    sendHandshake(call, callListener, formatVersion);
    schedule(HANDSHAKE_TIMEOUT.toMillis(), callListener::cancelUnlessResponded);
  }

  private void sendHandshake(
      ClientCall<byte[], byte[]> call,
      ClientCall.Listener<byte[]> callListener,
      int formatVersion) {
    HandshakeRequest request = HandshakeRequest.of(directory, node);
    call.start(callListener, new Metadata());
    call.request(2);
    synchronized (this) {
      call.sendMessage(PeerMessageCodec.HANDSHAKE_REQUEST.encode(request, formatVersion));
    }
  }

  private static void schedule(long delayMillis, Runnable task) {
    CompletableFuture.delayedExecutor(delayMillis, TimeUnit.MILLISECONDS, Runnable::run)
        .execute(task);
  }

  /** Sends {@code message}, or drops it if the peer is disconnected or too slow. */
  synchronized void send(byte[] message) {
    ClientCall<byte[], byte[]> call = acceptedCall;
    if (call != null && call.isReady()) {
      call.sendMessage(message);
    }
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private final class CallListener extends ClientCall.Listener<byte[]> {
    private final ClientCall<byte[], byte[]> call;
    private final int formatVersion;
    private volatile boolean responded;

    CallListener(ClientCall<byte[], byte[]> call, int formatVersion) {
      this.call = call;
      this.formatVersion = formatVersion;
    }

    @Override
    public void onMessage(byte[] message) {
      responded = true;
      HandshakeResponse response = reportResponse(message);
      if (response.isAccepted() && response.serving()) {
        maxFormatVersion = response.maxFormatVersion();
        acceptedCall = call;
        listener.onConnected(PeerConnection.this);
        if (response.state() != null) {
          schedule(REPEAT_HANDSHAKE_MILLIS, this::repeatHandshake);
        }
      }
    }

    private HandshakeResponse reportResponse(byte[] message) {
      HandshakeResponse response =
          PeerMessageCodec.HANDSHAKE_RESPONSE.decode(message, formatVersion);
      listener.onHandshakeResponse(PeerConnection.this, response);
      return response;
    }

    void cancelUnlessResponded() {
      if (!responded) {
        cancelAfterTimeout();
      }
    }

    /** Does nothing if the call has already ended. */
    private void cancelAfterTimeout() {
      synchronized (PeerConnection.this) {
        if (call.equals(acceptedCall)) {
          acceptedCall = null;
        }
        call.cancel(
            "no response",
            new IOException("no response in " + HANDSHAKE_TIMEOUT.toSeconds() + " s"));
      }
    }

    private void repeatHandshake() {
      if (!call.equals(acceptedCall)) {
        return;
      }
      ClientCall<byte[], byte[]> repeatedCall =
          channel.newCall(
              PeerProtocol.newStreamMethod(formatVersion),
              CallOptions.DEFAULT.withDeadlineAfter(HANDSHAKE_TIMEOUT));
      long sentAtNanos = System.nanoTime();
      sendHandshake(
          repeatedCall,
          new ClientCall.Listener<>() {
            @Override
            public void onMessage(byte[] message) {
              roundTrip.addSample(System.nanoTime() - sentAtNanos);
              reportResponse(message);
            }

            @Override
            public void onClose(Status status, Metadata trailers) {
              // The stream itself notices any other failure.
              if (status.getCode() == Status.Code.DEADLINE_EXCEEDED) {
                cancelAfterTimeout();
              }
            }
          },
          formatVersion);
      repeatedCall.halfClose();
      schedule(REPEAT_HANDSHAKE_MILLIS, this::repeatHandshake);
    }

    @Override
    public void onClose(Status status, Metadata trailers) {
      acceptedCall = null;
      maxFormatVersion = FormatVersion.INITIAL;
      boolean unimplemented = status.getCode() == Status.Code.UNIMPLEMENTED;
      if (unimplemented && formatVersion > directory.getFormatVersion()) {
        connect(formatVersion - 1);
        return;
      }
      if (status.getCode() == Status.Code.FAILED_PRECONDITION) {
        listener.onFormatVersionRejected(String.valueOf(status.getDescription()));
      } else if (unimplemented && formatVersion > FormatVersion.INITIAL) {
        listener.onConnectionFailure(
            PeerConnection.this,
            PeerProtocol.describeUnsupportedVersion(formatVersion - 1, formatVersion));
      } else if (!status.isOk() && !channel.isShutdown()) {
        listener.onConnectionFailure(
            PeerConnection.this,
            "cannot be reached (" + StoreException.getRootCauseMessage(status.asException()) + ")");
      }
      if (!status.isOk()) {
        // Discards the socket, the reconnect backoff and the addresses that gRPC has cached,
        // because
        // the peer may return on another IP address.
        channel.enterIdle();
      }
      schedule(RECONNECT_DELAY_MILLIS, PeerConnection.this::connect);
    }
  }
}
