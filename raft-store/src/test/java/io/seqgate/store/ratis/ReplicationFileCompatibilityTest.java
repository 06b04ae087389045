package io.seqgate.store.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.ratis.workaround.AppliedIndexFile;
import io.seqgate.store.ratis.workaround.EntryChunker;
import io.seqgate.store.storage.LmdbKeyValueStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.zip.GZIPInputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Pins the snapshot, the applied-index file and the chunk header, as commit 697a96d wrote them. */
class ReplicationFileCompatibilityTest {
  /** A snapshot at term 3 and index 7 that maps key "K" to bytes 1 and 2, in gzip and Base64. */
  private static final String VERSION_1_SNAPSHOT =
      """
      H4sIAAAAAAAA/+3ZoQ7CMBCA4WsRVLUINA+CwiHQ6ImFZISEIXgZ3oWQPgAWyyuQzKEg6bqMLSwzI5j/E9cTl2vt
      9UQqJsS7f1yUNE1iMAvp9Yr6K5v17TsBAAAAAMBw6rn7F/N/3andU3ec/AMAAAAAADA8/ZFNxTvvru6PzwEAAAAA
      AF+U87uSldIyC7kNO/g026S7Q77dH6uN+iie49tp/bRFYuS8nNs3UKoPQAAwAAA=
      """;

  @TempDir Path directory;

  @Test
  void version1SnapshotInstalls() throws IOException {
    Path transferDirectory = Files.createDirectories(directory.resolve("in/request-id"));
    byte[] compressed = Base64.getMimeDecoder().decode(VERSION_1_SNAPSHOT);
    try (InputStream snapshot = new GZIPInputStream(new ByteArrayInputStream(compressed))) {
      Files.copy(snapshot, transferDirectory.resolve("snapshot.mdb"));
    }
    Files.createFile(transferDirectory.resolve("snapshot.mdb.md5"));
    Path file = directory.resolve("tables.mdb");
    LmdbKeyValueStore.create(file);
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file)) {
      new SnapshotStorage(directory, keyValueStore).stageReceivedSnapshot();
      keyValueStore.installSnapshot();
      assertThat(keyValueStore.getCheckpoint().term()).isEqualTo(3);
      assertThat(keyValueStore.getCheckpoint().index()).isEqualTo(7);
      assertThat(keyValueStore.getCheckpoint().digest()).isEqualTo(-3055316344008188152L);
      assertThat(keyValueStore.getCheckpoint().installed()).isTrue();
      byte[] value = keyValueStore.read(reader -> reader.get(new byte[] {'K'}));
      assertThat(value).containsExactly(1, 2);
    }
  }

  @Test
  void version1AppliedIndexFileIsReadAndWritten() throws IOException {
    Path file = directory.resolve("applied");
    AppliedIndexFile.create(file);
    assertThat(file).hasBinaryContent(parseHex("ffffffffffff9e37"));
    AppliedIndexFile.open(file).advanceTo(123_456);
    assertThat(file).hasBinaryContent(parseHex("00000001e2403d7c"));
    assertThat(AppliedIndexFile.open(file).getIndex()).isEqualTo(123_456);
  }

  @Test
  void version1ChunkHeaderIsReadAndWritten() {
    assertThat(new EntryChunker().addChunk(1, 0, ByteString.copyFrom(parseHex("00000708"))))
        .isEqualTo(ByteBuffer.wrap(new byte[] {7, 8}));
    assertThat(EntryChunker.splitEntry(new byte[(1 << 20) + 1]))
        .extracting(
            chunk -> HexFormat.of().formatHex(chunk.toByteArray(), 0, 2) + " " + chunk.size())
        .containsExactly("0002 524290", "0101 524290", "0200 3");
  }

  private static byte[] parseHex(String hex) {
    return HexFormat.of().parseHex(hex);
  }
}
