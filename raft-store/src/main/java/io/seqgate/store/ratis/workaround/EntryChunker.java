package io.seqgate.store.ratis.workaround;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

/**
 * Splits a large entry into several Ratis entries, and reassembles it.
 *
 * <p>Ratis rejects an entry that exceeds its buffer limit, and permanently allocates a write buffer
 * of that size, so raising the limit to the largest entry would waste memory on every node.
 *
 * <p>A chunk starts with two bytes: its index, and the number of chunks that follow it. An instance
 * holds the reassembly state and is confined to Ratis's apply thread.
 */
public final class EntryChunker {
  public static final int MAX_CHUNK_BYTES = 512 << 10;

  private static final int HEADER_BYTES = 2;
  private static final int MAX_CHUNK_COUNT = 128;

  private final List<ByteString> pendingChunks = new ArrayList<>();
  private long firstCallId;
  private long firstTerm;

  /** Returns the chunks of {@code entry}, which must be submitted with consecutive call ids. */
  public static List<ByteString> splitEntry(byte[] entry) {
    int chunkCount = Math.max(1, Math.ceilDiv(entry.length, MAX_CHUNK_BYTES));
    if (chunkCount > MAX_CHUNK_COUNT) {
      throw new IllegalArgumentException(
          "entry size (%d bytes) exceeds the limit (%d bytes)"
              .formatted(entry.length, MAX_CHUNK_COUNT * MAX_CHUNK_BYTES));
    }
    List<ByteString> chunks = new ArrayList<>(chunkCount);
    for (int chunkIndex = 0; chunkIndex < chunkCount; chunkIndex++) {
      int length = Math.min(MAX_CHUNK_BYTES, entry.length - chunkIndex * MAX_CHUNK_BYTES);
      ByteBuffer chunk = ByteBuffer.allocate(HEADER_BYTES + length);
      chunk.put((byte) chunkIndex).put((byte) (chunkCount - 1 - chunkIndex));
      chunks.add(
          UnsafeByteOperations.unsafeWrap(
              chunk.put(entry, chunkIndex * MAX_CHUNK_BYTES, length).array()));
    }
    return chunks;
  }

  /**
   * Returns the reassembled entry if {@code chunk} is its last chunk, and null otherwise. An entry
   * that lacks a chunk, for example after a change of leader, is discarded. The decision depends
   * only on the log, so every replica discards the same entries.
   */
  public @Nullable ByteBuffer addChunk(long term, long callId, ByteString chunk) {
    int chunkIndex = chunk.byteAt(0);
    if (chunkIndex == 0) {
      pendingChunks.clear();
      firstCallId = callId;
      firstTerm = term;
    } else if (chunkIndex != pendingChunks.size()
        || callId != firstCallId + chunkIndex
        || term != firstTerm) {
      pendingChunks.clear();
      return null;
    }
    pendingChunks.add(chunk.substring(HEADER_BYTES));
    if (chunk.byteAt(1) > 0) {
      return null;
    }
    ByteBuffer entry = ByteString.copyFrom(pendingChunks).asReadOnlyByteBuffer();
    pendingChunks.clear();
    return entry;
  }

  /**
   * Returns whether an entry is partly reassembled. No checkpoint may be written then, because a
   * replay from that checkpoint would miss the entry's first chunks.
   */
  public boolean hasPendingChunks() {
    return !pendingChunks.isEmpty();
  }

  public void clear() {
    pendingChunks.clear();
  }
}
