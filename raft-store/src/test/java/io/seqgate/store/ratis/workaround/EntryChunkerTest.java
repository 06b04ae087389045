package io.seqgate.store.ratis.workaround;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntryChunkerTest {
  private final EntryChunker chunker = new EntryChunker();

  @ParameterizedTest
  @ValueSource(
      ints = {0, 1, EntryChunker.MAX_CHUNK_BYTES, EntryChunker.MAX_CHUNK_BYTES + 1, 26 << 20})
  void addChunkReturnsEntryWithLastChunk(int length) {
    byte[] entry = new byte[length];
    new Random(length).nextBytes(entry);
    ByteBuffer reassembled = null;
    long callId = 0;
    for (ByteString chunk : EntryChunker.splitEntry(entry)) {
      assertThat(reassembled).isNull();
      reassembled = chunker.addChunk(1, callId++, chunk);
      assertThat(chunker.hasPendingChunks()).isEqualTo(reassembled == null);
    }
    assertThat(reassembled).isEqualTo(ByteBuffer.wrap(entry));
  }

  @Test
  void addChunkNeverJoinsChunksOfDifferentEntries() {
    List<ByteString> chunks = EntryChunker.splitEntry(new byte[EntryChunker.MAX_CHUNK_BYTES + 1]);
    assertThat(chunker.addChunk(1, 0, chunks.get(0))).isNull();
    assertThat(chunker.addChunk(1, 3, chunks.get(1))).as("a later call").isNull();
    assertThat(chunker.addChunk(1, 4, chunks.get(0))).isNull();
    assertThat(chunker.addChunk(2, 5, chunks.get(1))).as("another leader").isNull();
    assertThat(chunker.addChunk(2, 6, chunks.get(0))).isNull();
    assertThat(chunker.addChunk(2, 8, EntryChunker.splitEntry(new byte[] {7}).get(0)))
        .isEqualTo(ByteBuffer.wrap(new byte[] {7}));
  }
}
