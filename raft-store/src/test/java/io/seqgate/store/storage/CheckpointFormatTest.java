package io.seqgate.store.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.FormatFixtures;
import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointFormatTest {
  @Test
  void decodeReadsVersion1Checkpoint() {
    Checkpoint checkpoint =
        Checkpoint.decode(FormatFixtures.getBytes("checkpoint"), Path.of("tables.mdb"));

    assertThat(checkpoint.term()).isEqualTo(2);
    assertThat(checkpoint.index()).isEqualTo(7);
    assertThat(checkpoint.digest()).isEqualTo(6109054251462392828L);
    assertThat(checkpoint.installed()).isFalse();
  }

  @Test
  void decodeRejectsNewerVersionInsteadOfReportingCorruption() {
    byte[] bytes = new byte[40];
    bytes[0] = 3;
    ByteBuffer.wrap(bytes).putInt(36, Checkpoint.computeCrc(bytes, 0, 36));

    assertThatThrownBy(() -> Checkpoint.decode(bytes, Path.of("tables.mdb")))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll("tables.mdb has format version 3", "versions 1 to 2");
  }

  @Test
  void flushWritesVersion1CheckpointAndDigest(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("tables.mdb");
    LmdbKeyValueStore.create(file);
    try (LmdbKeyValueStore store = LmdbKeyValueStore.open(file)) {
      store.write(FormatFixtures.getKeyValuePairs());
      store.sealWrites();
      store.flushSealedWrites(2, 7);

      byte[] key = HexFormat.of().parseHex("ffffffff636865636b706f696e74");
      byte[] stored = store.read(reader -> reader.get(key));
      assertThat(stored).isEqualTo(FormatFixtures.getBytes("checkpoint"));
    }
  }
}
