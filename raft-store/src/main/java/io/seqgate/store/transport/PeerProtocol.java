package io.seqgate.store.transport;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.ratis.thirdparty.io.grpc.KnownLength;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor.MethodType;

/**
 * Defines the gRPC methods between nodes.
 *
 * <p>Each format version has its own service, such as {@code seqgate.v2.Peer}, whose handshake and
 * administration messages are encoded in that version. A node serves every version that it
 * supports. It sends a handshake in the latest version, and falls back as far as the one that its
 * data directory has reached. A version mismatch thus appears in one of two ways:
 *
 * <ul>
 *   <li>A call to a node that is too old fails with {@code UNIMPLEMENTED}, because that node lacks
 *       the service.
 *   <li>A handshake from a node that is too old fails with {@code FAILED_PRECONDITION} and a
 *       description, which that node can display whatever its version.
 * </ul>
 */
final class PeerProtocol {
  static final String STREAM_METHOD_NAME = "Talk";

  private PeerProtocol() {}

  static String getServiceName(int formatVersion) {
    return "seqgate.v" + formatVersion + ".Peer";
  }

  /**
   * The caller sends a {@link HandshakeRequest}, followed by its node's messages. The only response
   * is a {@link HandshakeResponse}.
   */
  static MethodDescriptor<byte[], byte[]> newStreamMethod(int formatVersion) {
    return newMethod(formatVersion, STREAM_METHOD_NAME, MethodType.BIDI_STREAMING);
  }

  /** The caller sends a {@link ForwardedAdminRequest} and receives an {@link AdminResponse}. */
  static MethodDescriptor<byte[], byte[]> newAdminMethod(int formatVersion) {
    return newMethod(formatVersion, "Ask", MethodType.UNARY);
  }

  /** Returns a phrase that completes "node n2 ...". */
  static String describeUnsupportedVersion(int maxFormatVersion, int clusterFormatVersion) {
    return "supports at most format version %d, but the cluster uses format version %d: upgrade that node"
        .formatted(maxFormatVersion, clusterFormatVersion);
  }

  private static MethodDescriptor<byte[], byte[]> newMethod(
      int formatVersion, String name, MethodType type) {
    return MethodDescriptor.newBuilder(new ByteArrayMarshaller(), new ByteArrayMarshaller())
        .setFullMethodName(
            MethodDescriptor.generateFullMethodName(getServiceName(formatVersion), name))
        .setType(type)
        .build();
  }

  private static final class ByteArrayMarshaller implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new KnownLengthStream(message);
    }

    @Override
    public byte[] parse(InputStream stream) {
      try {
        // gRPC's uncompressed streams know their length, which avoids an 8 KB buffer per message.
        return stream instanceof KnownLength
            ? stream.readNBytes(stream.available())
            : stream.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static final class KnownLengthStream extends ByteArrayInputStream implements KnownLength {
    KnownLengthStream(byte[] message) {
      super(message);
    }
  }
}
