package io.seqgate.pgwire;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.util.concurrent.Future;
import io.seqgate.pgwire.backend.Backend;
import io.seqgate.pgwire.backend.ClientErrorException;
import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.MemoryAccount;
import io.seqgate.pgwire.backend.Session;
import io.seqgate.pgwire.message.FrontendMessage;
import io.seqgate.pgwire.message.SqlStates;
import io.seqgate.pgwire.message.StartupMessage;
import java.security.MessageDigest;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Serves a connection after login. It passes requests to the session one at a time, in order, and
 * buffers the messages that arrive in the meantime. The socket is still read while a request is
 * pending, so that a disconnect is detected. Confined to the connection's event loop; other threads
 * submit tasks to it.
 */
final class ConnectionHandler extends ChannelInboundHandlerAdapter {
  /**
   * The value of {@link #pendingRequestType} when no request is pending. Apart from {@link #START},
   * its other values are message types.
   */
  private static final byte NONE = 0;

  /** The value of {@link #pendingRequestType} while the session starts. */
  private static final byte START = 1;

  private static final int MAX_LENGTH_FIELD = 1 << 30;

  // The heap that an idle connection holds, with its session.
  private static final long CONNECTION_BYTES = 4 << 10;
  private static final long TLS_CONNECTION_BYTES = 16 << 10;

  /** An ordinary request has fewer messages than this, so it never reads the clock. */
  private static final int MESSAGES_PER_CLOCK_CHECK = 16;

  private static final long PROBE_INTERVAL_MILLIS = 100;
  private static final ErrorFields SHUTDOWN_ERROR =
      ErrorFields.of(
          SqlStates.ADMIN_SHUTDOWN, "terminating connection due to administrator command");

  private final ConnectionRegistry connections;
  private final byte[] cancelSecret;
  private final InputBuffer input = new InputBuffer();
  private final CompletableFuture<Void> closeFuture = new CompletableFuture<>();
  private ChannelHandlerContext context;
  private ResponseWriter output;
  private Session session;
  private MemoryAccount memory;
  private MemoryAccount.Charge bufferCharge;
  private int processId;

  private byte pendingRequestType = START;
  private boolean inProcessMessages;
  private boolean skippingToSync;
  private boolean readyForQuerySent;
  private boolean autoReadEnabled = true;
  private boolean closed;
  private boolean inputClosed;

  // The time slice covers the messages of one read, or of one task.
  private int sliceMessageCount;
  private long sliceStartNanos;
  private boolean yielded;

  @SuppressWarnings(
      "NullAway.Init") // Netty calls handlerAdded, then the startup handler calls start.
  ConnectionHandler(ConnectionRegistry connections, byte[] cancelSecret) {
    this.connections = connections;
    this.cancelSecret = cancelSecret;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext handlerContext) {
    context = handlerContext;
    output = new ResponseWriter(handlerContext, this, input);
  }

  /** Opens the session of an authenticated client, or throws a {@link ClientErrorException}. */
  void startSession(Backend backend, StartupMessage startup, boolean encrypted, boolean trusted) {
    memory =
        connections
            .getMemoryBudget()
            .openAccount(
                encrypted ? TLS_CONNECTION_BYTES : CONNECTION_BYTES, this::scheduleReclamation);
    bufferCharge = memory.newCharge();
    processId = connections.registerConnection(this);
    context.channel().config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    ClientInfo client =
        new ClientInfo(
            startup.user(),
            startup.database(),
            startup.settings(),
            processId,
            context.channel().remoteAddress(),
            encrypted,
            trusted,
            context.executor(),
            memory);
    session = backend.openSession(client, output);
    output.writeAuthentication(StartupHandler.AUTHENTICATION_OK, "");
    session.start();
  }

  @Override
  public void channelRead(ChannelHandlerContext unused, Object bytes) {
    input.append((ByteBuf) bytes);
    processMessages();
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext unused) {
    endTimeSlice();
  }

  /**
   * The end of the input normally means that the client is gone. But one that has sent Terminate
   * may have closed only its own direction, and still be waiting for the responses.
   */
  @Override
  public void userEventTriggered(ChannelHandlerContext unused, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      inputClosed = true;
      if (input.containsTerminate()) {
        scheduleProbe();
      } else {
        terminate(null);
      }
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext unused) {
    output.onWritabilityChanged();
    if (context.channel().isWritable() && output.getAndClearBackpressure()) {
      // Submitted as a task, because Netty may call this method from within one of the session's
      // writes.
      var _ = submitTask(this::onWritable);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable exception) {
    terminate(ExceptionMapper.toErrorFields(exception));
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext unused) {
    closed = true;
    input.clear();

    connections.unregisterConnection(processId);
    if (session != null) {
      session.onDisconnected();
    }
    if (memory != null) {
      memory.close();
    }
    closeFuture.complete(null);
  }

  /**
   * Completes the pending request, which has failed unless {@code error} is null, and continues
   * with the next message.
   */
  void completeRequest(@Nullable ErrorFields error) {
    if (closed) {
      return;
    }
    byte type = pendingRequestType;
    pendingRequestType = NONE;
    if (type == NONE) {
      throw new IllegalStateException("the session completed a request, but none was pending");
    } else if (error == null) {
      writeAcknowledgment(type);
    } else if (type == START) {
      terminate(error);
      return;
    } else {
      output.writeErrorOrNotice('E', "ERROR", error);
      output.requestFlush();
      skippingToSync = !endsWithReadyForQuery(type);
    }
    if (endsWithReadyForQuery(type)) {
      char status = session.prepareReadyForQuery();
      if (type == START) {
        output.writeBackendKeyData(processId, cancelSecret);
      }
      output.writeReadyForQuery(status);
      output.requestFlush();
      readyForQuerySent = true;
    }
    if (memory.isRevoked()) {
      scheduleReclamation();
    }
    if (!inProcessMessages) {
      processAndFlush();
    }
  }

  /**
   * Closes the connection without waiting for the client, after sending {@code error} as FATAL
   * unless it is null.
   */
  void terminate(@Nullable ErrorFields error) {
    if (closed) {
      return;
    }
    closed = true;
    if (error != null) {
      output.writeErrorOrNotice('E', "FATAL", error);
    }
    output.flush();
    var _ = context.close();
  }

  /**
   * Cancels the pending request, if there is one and {@code secret} matches. Any thread may call
   * it.
   */
  Future<?> cancelRequest(byte[] secret) {
    return submitTask(() -> {
      if (pendingRequestType != NONE
          && pendingRequestType != START
          && MessageDigest.isEqual(secret, cancelSecret)) {
        session.cancel();
        output.flushIfRequested();
      }
    });
  }

  /**
   * Closes the connection for a server shutdown: immediately if {@code force} is set, otherwise
   * once it has no outstanding response. Any thread may call it.
   */
  CompletableFuture<Void> shutDown(boolean force) {
    var _ = submitTask(force ? () -> terminate(SHUTDOWN_ERROR) : this::processAndFlush);
    return closeFuture;
  }

  void updateBufferCharge() {
    bufferCharge.setBytes(input.getCapacity() + output.getUnsentBytes());
  }

  private void scheduleReclamation() {
    var _ = submitTask(this::reclaimMemory);
  }

  /**
   * Makes a revoked connection release memory, in the least disruptive way: by rejecting an
   * incomplete message, by failing the pending request, or else by closing. After a failed request
   * this runs again, since the memory may belong to the session rather than to the statement.
   */
  private void reclaimMemory() {
    processAndFlush();
    if (closed || !memory.isRevoked()) {
      return;
    }
    if (pendingRequestType == NONE || bufferCharge.isMainCauseOfRevocation()) {
      terminate(memory.newRevocationError());
    } else {
      session.onMemoryRevoked();
      output.flushIfRequested();
    }
  }

  /**
   * Sends a harmless message periodically. Only a failed write shows that a client which closed its
   * direction is gone, so that its statement must be canceled and its locks released.
   */
  private void scheduleProbe() {
    Runnable probe =
        () -> {
          if (pendingRequestType != NONE && output.getUnsentBytes() == output.size()) {
            output.writeParameterStatus("server_encoding", "UTF8");
            output.requestFlush();
          }
          processAndFlush();
          scheduleProbe();
        };
    var _ = context.executor().schedule(guardTask(probe), PROBE_INTERVAL_MILLIS, MILLISECONDS);
  }

  private Future<?> submitTask(Runnable task) {
    return context.executor().submit(guardTask(task));
  }

  /**
   * Wraps {@code task}, so that it is skipped after a close and its failure closes the connection.
   */
  private Runnable guardTask(Runnable task) {
    return () -> {
      try {
        if (!closed) {
          task.run();
        }
      } catch (RuntimeException e) {
        exceptionCaught(context, e);
      }
    };
  }

  private void onWritable() {
    if (pendingRequestType != NONE) {
      session.resume();
    }
    processAndFlush();
  }

  private void processAndFlush() {
    processMessages();
    endTimeSlice();
  }

  private void endTimeSlice() {
    sliceMessageCount = 0;
    output.flushIfRequested();
    if (!closed) {
      output.trimToSize();
      updateBufferCharge();
    }
  }

  /**
   * Returns false, and continues in a task, if other connections are due to have the event loop.
   */
  private boolean checkTimeSlice() {
    if (!yielded && ++sliceMessageCount % MESSAGES_PER_CLOCK_CHECK == 0) {
      long nowNanos = System.nanoTime();
      if (sliceMessageCount == MESSAGES_PER_CLOCK_CHECK) {
        sliceStartNanos = nowNanos;
      } else if (nowNanos - sliceStartNanos > FairEventLoop.TIME_SLICE_NANOS) {
        yielded = true;
        var _ =
            submitTask(() -> {
              yielded = false;
              processAndFlush();
            });
      }
    }
    return !yielded;
  }

  private void processMessages() {
    inProcessMessages = true;
    try {
      boolean hasMore = true;
      while (hasMore && pendingRequestType == NONE && !closed) {
        if (connections.isStopping() && (readyForQuerySent || !input.hasHeader())) {
          terminate(SHUTDOWN_ERROR);
        } else {
          hasMore =
              input.hasHeader()
                  && !output.isBackpressured()
                  && checkTimeSlice()
                  && processNextMessage();
        }
      }
    } catch (RuntimeException e) {
      exceptionCaught(context, e);
    } finally {
      inProcessMessages = false;
    }
    input.releaseIfEmpty();
    limitQueuedInput();
  }

  /** Processes the next message, or returns false if it has not arrived completely. */
  private boolean processNextMessage() {
    byte type = input.peekType();
    boolean isRequest =
        switch (type) {
          case 'Q', 'P', 'B', 'D', 'E', 'C', 'S', 'F' -> true;
          // Flush, Terminate, and the COPY messages that a client may still send after COPY was
          // rejected.
          case 'H', 'X', 'd', 'c', 'f' -> false;
          default ->
              throw new ClientErrorException(
                  SqlStates.PROTOCOL_VIOLATION,
                  "invalid frontend message type " + Byte.toUnsignedInt(type));
        };
    int length = input.peekLength();
    if (length < Integer.BYTES || length >= MAX_LENGTH_FIELD) {
      throw new ClientErrorException(SqlStates.PROTOCOL_VIOLATION, "invalid message length");
    }
    int size = 1 + length;
    if (type == 'X' && inputClosed && output.getUnsentBytes() > 0) {
      // Closing would discard the responses. The next probe tries again.
      output.requestFlush();
      return false;
    } else if (!isRequest || (skippingToSync && type != 'S')) {
      input.discardBytes(size);
      if (type == 'H') {
        output.requestFlush();
      } else if (type == 'X') {
        terminate(null);
      }
    } else if (length > connections.getLimits().maxMessageBytes()) {
      discardRequest(type, size, newMessageTooLongError(length));
    } else if (input.size() < size) {
      if (!memory.isRevoked()) {
        return false;
      }
      discardRequest(type, size, memory.newRevocationError());
    } else {
      beginRequest(type);
      dispatchMessage(size);
    }
    return true;
  }

  private void beginRequest(byte type) {
    pendingRequestType = type;
    readyForQuerySent = false;
    skippingToSync = false;
  }

  private void dispatchMessage(int size) {
    FrontendMessage request;
    try {
      request = input.readMessage(size);
    } catch (ClientErrorException rejection) {
      rejectMessage(rejection.getErrorFields());
      return;
    }
    request.dispatchTo(session);
  }

  private void discardRequest(byte type, int size, ErrorFields error) {
    input.discardBytes(size);
    beginRequest(type);
    rejectMessage(error);
  }

  private void rejectMessage(ErrorFields error) {
    session.abortTransaction();
    completeRequest(error);
  }

  private ErrorFields newMessageTooLongError(int length) {
    return ErrorFields.of(
            SqlStates.PROGRAM_LIMIT_EXCEEDED, "message of " + length + " bytes is too long")
        .withHint("The limit is " + connections.getLimits().maxMessageBytes() + " bytes.");
  }

  private void writeAcknowledgment(byte type) {
    switch (type) {
      case 'P' -> output.writeEmptyMessage('1');
      case 'B' -> output.writeEmptyMessage('2');
      case 'C' -> output.writeEmptyMessage('3');
      default -> {}
    }
  }

  private static boolean endsWithReadyForQuery(byte type) {
    return type == 'S' || type == 'Q' || type == 'F' || type == START;
  }

  /** Stops reading the socket while too much input is waiting. */
  private void limitQueuedInput() {
    if (closed) {
      input.clear();
      return;
    }
    boolean full =
        input.size() >= ProtocolLimits.MAX_QUEUED_INPUT_BYTES
            && (pendingRequestType != NONE || yielded || !context.channel().isWritable());
    boolean shouldRead = !full;
    if (autoReadEnabled != shouldRead) {
      autoReadEnabled = shouldRead;
      context.channel().config().setAutoRead(autoReadEnabled);
    }
  }
}
