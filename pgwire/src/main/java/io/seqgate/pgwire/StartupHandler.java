package io.seqgate.pgwire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.ScheduledFuture;
import io.seqgate.pgwire.backend.Backend;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.Credential;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.message.FieldReader;
import io.seqgate.pgwire.message.MessageWriter;
import io.seqgate.pgwire.message.SqlStates;
import io.seqgate.pgwire.message.StartupMessage;
import io.seqgate.pgwire.scram.ScramExchange;
import io.seqgate.pgwire.scram.ScramVerifier;
import io.seqgate.pgwire.tls.ServerCertificate;
import io.seqgate.pgwire.tls.TlsProvider;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Serves a connection until login: TLS negotiation, the startup message and authentication. It then
 * replaces itself in the pipeline with a {@link ConnectionHandler}. Every error is fatal. Confined
 * to the connection's event loop.
 */
final class StartupHandler extends ByteToMessageDecoder {
  static final int AUTHENTICATION_OK = 0;
  private static final int SASL = 10;
  private static final int SASL_CONTINUE = 11;
  private static final int SASL_FINAL = 12;

  // These codes appear in place of a startup message's protocol version.
  private static final int CANCEL_REQUEST = 80877102;
  private static final int SSL_REQUEST = 80877103;
  private static final int GSS_REQUEST = 80877104;

  private static final byte TLS_HANDSHAKE_RECORD = 0x16;
  private static final int NONCE_BYTES = 18;

  private final ConnectionRegistry connections;
  private final Backend backend;
  private final @Nullable TlsProvider tls;
  private final long timeoutNanos;

  /**
   * The certificate that was presented to this client, or null if the connection is not encrypted.
   */
  private final @Nullable ServerCertificate presentedCertificate;

  private ChannelHandlerContext context;
  private ScheduledFuture<?> timeoutTask;

  /**
   * The reader for the current protocol state. It consumes no input until a complete message has
   * arrived.
   */
  private Consumer<ByteBuf> inputReader = this::readStartup;

  private boolean sslNegotiated;
  private boolean gssNegotiated;
  private boolean needsAlpn;

  StartupHandler(ConnectionRegistry connections, Backend backend, @Nullable TlsProvider tls) {
    this(connections, backend, tls, connections.getLimits().loginTimeout().toNanos(), null);
  }

  @SuppressWarnings("NullAway.Init") // Netty calls handlerAdded first.
  private StartupHandler(
      ConnectionRegistry connections,
      Backend backend,
      @Nullable TlsProvider tls,
      long timeoutNanos,
      @Nullable ServerCertificate presentedCertificate) {
    this.connections = connections;
    this.backend = backend;
    this.tls = tls;
    this.timeoutNanos = timeoutNanos;
    this.presentedCertificate = presentedCertificate;
    sslNegotiated = presentedCertificate != null;
    gssNegotiated = presentedCertificate != null;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext handlerContext) {
    context = handlerContext;
    timeoutTask =
        handlerContext.executor().schedule(this::onLoginTimeout, timeoutNanos, NANOSECONDS);
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext unused) {
    timeoutTask.cancel(false);
  }

  @Override
  protected void decode(ChannelHandlerContext unused, ByteBuf in, List<Object> out) {
    inputReader.accept(in);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable exception) {
    close(ExceptionMapper.toErrorFields(exception));
  }

  private void onLoginTimeout() {
    close(ErrorFields.of(SqlStates.QUERY_CANCELED, "canceling authentication due to timeout"));
  }

  private void close(@Nullable ErrorFields error) {
    inputReader = in -> in.skipBytes(in.readableBytes());
    if (error != null) {
      sendMessage(out -> out.writeErrorOrNotice('E', "FATAL", error));
    }
    var _ = context.close();
  }

  private void readStartup(ByteBuf in) {
    if (!sslNegotiated && !gssNegotiated && in.getByte(in.readerIndex()) == TLS_HANDSHAKE_RECORD) {
      if (tls == null) {
        close(null);
      } else {
        startTls(tls).needsAlpn = true;
      }
      return;
    }
    FieldReader packet = readMessage(in, 0, "invalid length of startup packet");
    if (packet == null) {
      return;
    }
    if (needsAlpn && !ServerCertificate.APPLICATION_PROTOCOL.equals(getApplicationProtocol())) {
      throw new ClientErrorException(
          SqlStates.PROTOCOL_VIOLATION,
          "a direct TLS connection must request \"postgresql\" by ALPN");
    }
    int code = packet.readInt32();
    if (code == CANCEL_REQUEST) {
      handleCancelRequest(packet.readInt32(), packet.readRemaining());
    } else if (code == SSL_REQUEST && !sslNegotiated) {
      sslNegotiated = true;
      respondToEncryptionRequest(in, tls);
    } else if (code == GSS_REQUEST && !gssNegotiated) {
      gssNegotiated = true;
      respondToEncryptionRequest(in, null);
    } else {
      lookUpCredential(StartupMessage.decode(code, packet));
    }
  }

  private void respondToEncryptionRequest(ByteBuf in, @Nullable TlsProvider offeredTls) {
    if (in.isReadable()) {
      // A man in the middle could have injected these bytes, and they would be treated as if they
      // had been encrypted.
      throw new ClientErrorException(
          SqlStates.PROTOCOL_VIOLATION, "received unencrypted data after an encryption request");
    }
    writeAndFlush(context.alloc().ioBuffer(1).writeByte(offeredTls == null ? 'N' : 'S'));
    if (offeredTls != null) {
      startTls(offeredTls);
    }
  }

  /**
   * Restarts the startup exchange over TLS, with a new handler. Removing this handler passes its
   * unread bytes on to the TLS handler.
   */
  private StartupHandler startTls(TlsProvider offeredTls) {
    ServerCertificate certificate = offeredTls.getCertificate();
    StartupHandler tlsStartupHandler =
        new StartupHandler(
            connections, backend, offeredTls, timeoutTask.getDelay(NANOSECONDS), certificate);
    context
        .pipeline()
        .addLast(offeredTls.newHandler(certificate, context.alloc()), tlsStartupHandler);
    context.pipeline().remove(this);
    return tlsStartupHandler;
  }

  private @Nullable String getApplicationProtocol() {
    return context.pipeline().get(SslHandler.class).applicationProtocol();
  }

  /**
   * Handles a CancelRequest. The connection closes only after the request is delivered: the client
   * waits for the close, so the cancel cannot hit its next query.
   */
  private void handleCancelRequest(int processId, byte[] secret) {
    inputReader = this::bufferInput;
    ConnectionHandler target = connections.findHandler(processId);
    if (target == null) {
      close(null);
    } else {
      target.cancelRequest(secret).addListener(_ -> context.executor().execute(() -> close(null)));
    }
  }

  private void lookUpCredential(StartupMessage startup) {
    inputReader = this::bufferInput;
    if (startup.needsNegotiation()) {
      sendMessage(out ->
          out.writeNegotiateProtocolVersion(startup.getNegotiatedVersion(), startup.extensions()));
    }
    CompletableFuture<Credential> lookup =
        backend.lookUpCredential(startup.user(), presentedCertificate != null);
    if (lookup.isDone()) {
      onCredentialLoaded(startup, lookup);
    } else {
      var _ =
          lookup.whenCompleteAsync(
              (_, _) -> onCredentialLoaded(startup, lookup), context.executor());
    }
  }

  private void onCredentialLoaded(StartupMessage startup, CompletableFuture<Credential> lookup) {
    if (lookup.isCompletedExceptionally()) {
      exceptionCaught(context, lookup.exceptionNow());
      return;
    }
    try {
      authenticate(startup, lookup.resultNow());
    } catch (RuntimeException | Error e) {
      exceptionCaught(context, e);
    }
  }

  /** Leaves the input buffered, up to a limit, while the server is not expecting a message. */
  private void bufferInput(ByteBuf in) {
    if (in.readableBytes() > ProtocolLimits.MAX_QUEUED_INPUT_BYTES) {
      throw new ClientErrorException(
          SqlStates.PROTOCOL_VIOLATION, "too much data before authentication");
    }
  }

  private void authenticate(StartupMessage startup, Credential credential) {
    switch (credential) {
      case Credential.Password(String verifier) ->
          startScram(startup, ScramVerifier.parse(verifier));
      case Credential.Unknown(String secret) ->
          startScram(startup, ScramVerifier.createMock(startup.user(), secret));
      case Credential.Trust _ -> completeLogin(startup, true);
    }
  }

  private void startScram(StartupMessage startup, ScramVerifier verifier) {
    String nonce = Base64.getEncoder().encodeToString(connections.generateRandomBytes(NONCE_BYTES));
    byte[] certificateHash =
        presentedCertificate == null ? new byte[0] : presentedCertificate.getCertificateHash();
    ScramExchange scram = new ScramExchange(verifier, certificateHash, nonce);
    sendMessage(
        out -> out.writeAuthentication(SASL, String.join("\0", scram.listMechanisms()) + "\0\0"));
    expectSaslResponse(clientFirst -> {
      String challenge =
          scram.handleClientFirst(
              clientFirst.readString(), decodeUtf8(clientFirst.readBytes(clientFirst.readInt32())));
      clientFirst.requireEnd();
      sendMessage(out -> out.writeAuthentication(SASL_CONTINUE, challenge));
      expectSaslResponse(
          clientFinal -> verifyProof(startup, scram, decodeUtf8(clientFinal.readRemaining())));
    });
  }

  private void verifyProof(StartupMessage startup, ScramExchange scram, String proof) {
    String signature = scram.handleClientFinal(proof).orElse(null);
    if (signature == null) {
      connections.onLoginFailed(startup.user(), context.channel().remoteAddress());
      throw new ClientErrorException(
          SqlStates.INVALID_PASSWORD,
          "password authentication failed for user \"" + startup.user() + "\"");
    }
    sendMessage(out -> out.writeAuthentication(SASL_FINAL, signature));
    completeLogin(startup, false);
  }

  private void expectSaslResponse(Consumer<FieldReader> reader) {
    inputReader =
        in -> {
          byte type = in.getByte(in.readerIndex());
          if (type == 'X') {
            close(null);
          } else if (type != 'p') {
            throw new ClientErrorException(
                SqlStates.PROTOCOL_VIOLATION, "expected SASL response, got message type " + type);
          } else {
            FieldReader response = readMessage(in, 1, "invalid length of SASL response");
            if (response != null) {
              reader.accept(response);
            }
          }
        };
  }

  private void completeLogin(StartupMessage startup, boolean trusted) {
    if (!context.channel().isActive()) {
      return;
    }
    byte[] cancelSecret = connections.generateRandomBytes(startup.getCancelSecretLength());
    ConnectionHandler handler = new ConnectionHandler(connections, cancelSecret);
    context.pipeline().addLast(handler);
    handler.startSession(backend, startup, presentedCertificate != null, trusted);
    context.pipeline().remove(this);
  }

  /**
   * Consumes the next message and returns a reader of its fields, or returns null if it is
   * incomplete. Its length field is at {@code lengthOffset}.
   */
  private static @Nullable FieldReader readMessage(
      ByteBuf in, int lengthOffset, String errorMessage) {
    int headerSize = lengthOffset + Integer.BYTES;
    if (in.readableBytes() < headerSize) {
      return null;
    }
    int length = in.getInt(in.readerIndex() + lengthOffset);
    if (length < Integer.BYTES || length > ProtocolLimits.MAX_LOGIN_MESSAGE_BYTES) {
      throw new ClientErrorException(SqlStates.PROTOCOL_VIOLATION, errorMessage);
    }
    int size = lengthOffset + length;
    return in.readableBytes() < size
        ? null
        : new FieldReader(ByteBufUtil.getBytes(in.readSlice(size)), headerSize);
  }

  private static String decodeUtf8(byte[] bytes) {
    return new String(bytes, UTF_8);
  }

  private void sendMessage(Consumer<MessageWriter> message) {
    MessageWriter out = new MessageWriter();
    message.accept(out);
    out.drain(context.alloc(), this::writeAndFlush);
  }

  private void writeAndFlush(ByteBuf bytes) {
    var _ = context.writeAndFlush(bytes);
  }
}
