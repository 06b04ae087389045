package io.seqgate.pgwire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.seqgate.pgwire.message.FrontendMessage;
import io.seqgate.pgwire.message.FrontendMessageCache;
import io.seqgate.pgwire.message.FrontendMessageCache.DecodedMessage;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that a client has sent and that have not been processed. It uses Netty's read buffer
 * without copying, unless a message is incomplete or has to wait. An idle connection holds no
 * buffer. Confined to the connection's event loop.
 *
 * <p>It also detects pipelining: an <em>execution</em> is a Bind, an optional Describe and an
 * Execute, and {@link #getRepeatCount} counts the identical executions that are already buffered.
 */
final class InputBuffer {
  /** An execution with a longer message is not retained for comparison. */
  private static final int MAX_COMPARED_BYTES = 4096;

  private final FrontendMessageCache messageCache = FrontendMessageCache.getForCurrentThread();
  private ByteBuf input = Unpooled.EMPTY_BUFFER;
  private int bytesToDiscard;

  // The messages of the current execution.
  private @Nullable DecodedMessage bind;
  private @Nullable DecodedMessage describe;
  private @Nullable DecodedMessage execute;

  /**
   * The number of identical executions known to follow. It is cached so that a long pipeline is
   * scanned only once.
   */
  private int knownRepeatCount;

  void append(ByteBuf bytes) {
    if (input.isReadable()) {
      if (input.refCnt() == 1) {
        input.discardSomeReadBytes();
      }
      input = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(bytes.alloc(), input, bytes);
    } else {
      input.release();
      input = bytes;
    }
    if (bytesToDiscard > 0) {
      discardBytes(bytesToDiscard);
    }
  }

  int size() {
    return input.readableBytes();
  }

  int getCapacity() {
    return input.capacity();
  }

  /** Returns whether the buffered messages include a Terminate. */
  boolean containsTerminate() {
    for (long index = input.readerIndex();
        index + FrontendMessage.HEADER_BYTES <= input.writerIndex();
        index += 1 + input.getUnsignedInt((int) index + 1)) {
      if (input.getByte((int) index) == 'X') {
        return true;
      }
    }
    return false;
  }

  boolean hasHeader() {
    return input.readableBytes() >= FrontendMessage.HEADER_BYTES;
  }

  /** Returns the type of the next message, whose header must have arrived. */
  byte peekType() {
    return input.getByte(input.readerIndex());
  }

  /** Returns the length field of the next message, which excludes the type byte. */
  int peekLength() {
    return input.getInt(input.readerIndex() + 1);
  }

  /** Discards the next {@code count} bytes, including those that have not arrived yet. */
  void discardBytes(int count) {
    int availableCount = Math.min(count, input.readableBytes());
    input.skipBytes(availableCount);
    knownRepeatCount = 0;
    bytesToDiscard = count - availableCount;
  }

  /**
   * Consumes and decodes the next message, which must be complete. A malformed message is consumed
   * too.
   */
  FrontendMessage readMessage(int size) {
    int index = input.readerIndex();
    input.skipBytes(size);
    DecodedMessage message = messageCache.decode(input, index, size);
    FrontendMessage request = message.getMessage();
    if (size > MAX_COMPARED_BYTES) {
      bind = null;
      return request;
    }
    switch (request) {
      case FrontendMessage.Bind _ -> {
        bind = message;
        describe = null;
        execute = null;
      }
      case FrontendMessage.Describe _ when describe == null && execute == null ->
          describe = message;
      case FrontendMessage.Execute _ when execute == null -> {
        execute = message;
        knownRepeatCount = Math.max(0, knownRepeatCount - 1);
      }
      case FrontendMessage.Describe _,
          FrontendMessage.Execute _,
          FrontendMessage.Query _,
          FrontendMessage.Parse _,
          FrontendMessage.Close _,
          FrontendMessage.Sync _ ->
          bind = null;
    }
    return request;
  }

  /**
   * Returns how many identical executions directly follow the one whose Execute was just consumed.
   */
  int getRepeatCount() {
    if (knownRepeatCount == 0) {
      knownRepeatCount = countRepeats();
    }
    return knownRepeatCount;
  }

  private int countRepeats() {
    if (bind == null || execute == null) {
      return 0;
    }
    int repeatCount = 0;
    for (int offset = input.readerIndex(); bind.matchesAt(input, offset); repeatCount++) {
      offset += bind.size();
      if (describe != null && describe.matchesAt(input, offset)) {
        offset += describe.size();
      }
      if (!execute.matchesAt(input, offset)) {
        break;
      }
      offset += execute.size();
    }
    return repeatCount;
  }

  /** Releases the buffer if all of it has been consumed. */
  void releaseIfEmpty() {
    if (!input.isReadable()) {
      clear();
    }
  }

  void clear() {
    input.release();
    input = Unpooled.EMPTY_BUFFER;
  }
}
