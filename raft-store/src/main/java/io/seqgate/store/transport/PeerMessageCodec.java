package io.seqgate.store.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.codec.Codec;
import java.util.List;
import java.util.function.Function;

/**
 * Encodes and decodes one type of peer message. Format version 1 joins {@link Version1Fields} with
 * NUL bytes; later versions use the {@link Codec}. Thread-safe.
 */
record PeerMessageCodec<T>(
    Codec<T> codec, Function<T, List<String>> toFields, Function<List<String>, T> fromFields) {
  static final PeerMessageCodec<HandshakeRequest> HANDSHAKE_REQUEST =
      new PeerMessageCodec<>(
          new Codec<>(HandshakeRequest.class),
          Version1Fields::toFields,
          Version1Fields::toHandshakeRequest);
  static final PeerMessageCodec<HandshakeResponse> HANDSHAKE_RESPONSE =
      new PeerMessageCodec<>(
          new Codec<>(HandshakeResponse.class),
          Version1Fields::toFields,
          Version1Fields::toHandshakeResponse);
  static final PeerMessageCodec<ForwardedAdminRequest> ADMIN_REQUEST =
      new PeerMessageCodec<>(
          new Codec<>(ForwardedAdminRequest.class),
          Version1Fields::toFields,
          Version1Fields::toAdminRequest);
  static final PeerMessageCodec<AdminResponse> ADMIN_RESPONSE =
      new PeerMessageCodec<>(
          new Codec<>(AdminResponse.class),
          Version1Fields::toFields,
          Version1Fields::toAdminResponse);

  byte[] encode(T message, int formatVersion) {
    return formatVersion == FormatVersion.INITIAL
        ? String.join("\0", toFields.apply(message)).getBytes(UTF_8)
        : codec.encode(message, formatVersion);
  }

  T decode(byte[] bytes, int formatVersion) {
    return formatVersion == FormatVersion.INITIAL
        ? fromFields.apply(List.of(new String(bytes, UTF_8).split("\0", -1)))
        : codec.decode(bytes);
  }
}
