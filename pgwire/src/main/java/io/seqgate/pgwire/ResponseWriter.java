package io.seqgate.pgwire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.seqgate.pgwire.backend.ErrorFields;
import io.seqgate.pgwire.backend.ResponseSink;
import io.seqgate.pgwire.message.MessageWriter;
import java.util.function.Consumer;

/**
 * Buffers a connection's responses and decides when to flush them. As in PostgreSQL, that is when
 * the client may be waiting for them or when the buffer is large. A round trip therefore costs one
 * write, even if it waits for a commit in between. Confined to the connection's event loop.
 */
final class ResponseWriter extends MessageWriter implements ResponseSink {
  private static final int FLUSH_THRESHOLD_BYTES = 32 << 10;

  private final ChannelHandlerContext context;
  private final ConnectionHandler handler;
  private final InputBuffer input;
  private final Consumer<ByteBuf> bufferWriter;
  private boolean flushRequested;
  private boolean backpressureReported;

  /** Saves asking the channel for each row. It is cleared by whatever can change the answer. */
  private boolean knownWritable;

  ResponseWriter(ChannelHandlerContext context, ConnectionHandler handler, InputBuffer input) {
    this.context = context;
    this.handler = handler;
    this.input = input;
    bufferWriter =
        buffer -> {
          var _ = context.write(buffer, context.voidPromise());
        };
  }

  /** Records that the client may be waiting for the responses written so far. */
  void requestFlush() {
    flushRequested = true;
  }

  void flushIfRequested() {
    if (flushRequested) {
      flush();
    }
  }

  void flush() {
    if (size() > 0 && context.channel().isActive()) {
      flushRequested = false;
      knownWritable = false;
      drain(context.alloc(), bufferWriter);
      context.flush();
    }
  }

  /** Returns the bytes of responses that the kernel has not accepted yet. */
  long getUnsentBytes() {
    ChannelOutboundBuffer outbound = context.channel().unsafe().outboundBuffer();
    return size() + (outbound == null ? 0 : outbound.totalPendingWriteBytes());
  }

  void onWritabilityChanged() {
    knownWritable = false;
  }

  /** Returns whether {@link #isBackpressured} has returned true since the last call. */
  boolean getAndClearBackpressure() {
    boolean wasReported = backpressureReported;
    backpressureReported = false;
    return wasReported;
  }

  @Override
  public boolean isBackpressured() {
    if (size() >= FLUSH_THRESHOLD_BYTES) {
      flush();
    }
    if (!knownWritable) {
      knownWritable = context.channel().isWritable();
    }
    if (knownWritable) {
      return false;
    }
    backpressureReported = true;
    handler.updateBufferCharge();
    return true;
  }

  @Override
  public void completeRequest() {
    handler.completeRequest(null);
  }

  @Override
  public void failRequest(ErrorFields error) {
    handler.completeRequest(error);
  }

  @Override
  public void terminate(ErrorFields error) {
    handler.terminate(error);
  }

  @Override
  public void writeNotice(String severity, ErrorFields notice) {
    writeErrorOrNotice('N', severity, notice);
    requestFlush();
  }

  @Override
  public boolean isSyncNext() {
    return input.hasHeader() && input.peekType() == 'S' && input.peekLength() == Integer.BYTES;
  }

  @Override
  public int getQueuedRepeatCount() {
    return input.getRepeatCount();
  }
}
