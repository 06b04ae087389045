package io.seqgate.store.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.node.MemoryKeyValueStore;
import io.seqgate.store.spi.KeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LmdbKeyValueStoreTest {
  private static final byte[] EMPTY_KEY = {};

  @TempDir Path directory;
  private Path file;
  private final Random random = new Random(7432);
  private final MemoryKeyValueStore model = new MemoryKeyValueStore();

  @BeforeEach
  void createFile() throws IOException {
    file = directory.resolve("tables.mdb");
    LmdbKeyValueStore.create(file);
  }

  @Test
  void readsMatchSortedMapInEveryCheckpointPhase() throws IOException {
    for (int restartCount = 0; restartCount < 5; restartCount++) {
      try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file)) {
        for (int round = 0; round < 10; round++) {
          writeRandomChanges(keyValueStore, 200);
          keyValueStore.sealWrites();
          writeRandomChanges(keyValueStore, 200);
          KeyValueStore.Reader expectedSnapshot = model.createSnapshot();
          try (KeyValueStore.Snapshot snapshot = keyValueStore.createSnapshot()) {
            assertMatchesModel(keyValueStore);
            keyValueStore.flushSealedWrites(1, round);
            assertMatchesModel(keyValueStore);
            writeRandomChanges(keyValueStore, 200);
            writeCheckpoint(keyValueStore, round);
            assertSameContents(snapshot, expectedSnapshot);
          }
        }
      }
    }
  }

  @Test
  void digestDependsOnlyOnPairs() throws IOException {
    Path otherFile = directory.resolve("other.mdb");
    LmdbKeyValueStore.create(otherFile);
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file);
        LmdbKeyValueStore other = LmdbKeyValueStore.open(otherFile)) {
      for (int round = 0; round < 5; round++) {
        writeRandomChanges(keyValueStore, 500);
        writeCheckpoint(keyValueStore, round);
      }
      model
          .scan(EMPTY_KEY, EMPTY_KEY, 9999)
          .forEach(pair -> other.write(Map.of(pair.getKey(), pair.getValue())));
      writeCheckpoint(other, 4);
      assertThat(other.getCheckpoint()).isEqualTo(keyValueStore.getCheckpoint());
      writeRandomChanges(keyValueStore, 5);
      writeCheckpoint(keyValueStore, 4);
      assertThat(other.getCheckpoint()).isNotEqualTo(keyValueStore.getCheckpoint());
    }
  }

  @Test
  void flippedBitIsDetectedOrHarmless() throws IOException {
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file)) {
      for (int round = 0; round < 3; round++) {
        writeRandomChanges(keyValueStore, 150);
        writeCheckpoint(keyValueStore, round);
      }
      writeCheckpoint(keyValueStore, 3); // Both meta pages then refer to the same pairs.
    }
    byte[] originalBytes = Files.readAllBytes(file);
    int rejectedCount = 0;
    for (int trial = 0; trial < 600; trial++) {
      // The header and node offsets are at the start of a page, and branch keys at its end.
      int offset = trial % 2 == 0 ? random.nextInt(160) : 4095 - random.nextInt(200);
      byte[] bytes = originalBytes.clone();
      bytes[random.nextInt(bytes.length / 4096) * 4096 + offset] ^= (byte) (1 << random.nextInt(8));
      Files.write(file, bytes);
      try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file)) {
        assertMatchesModel(keyValueStore);
      } catch (StoreException e) {
        assertThat(e).hasMessageContaining("is corrupt");
        rejectedCount++;
      }
    }
    assertThat(rejectedCount).isGreaterThan(50);
  }

  @Test
  void installSnapshotKeepsOpenReaderUsable() throws IOException {
    Path snapshot = exportRandomSnapshot();
    Path followerFile = directory.resolve("follower.mdb");
    LmdbKeyValueStore.create(followerFile);
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(followerFile)) {
      keyValueStore.write(Map.of(new byte[] {9}, new byte[] {1}));
      writeCheckpoint(keyValueStore, 1);
      try (KeyValueStore.Snapshot oldSnapshot = keyValueStore.createSnapshot()) {
        keyValueStore.stageSnapshot(snapshot);
        keyValueStore.installSnapshot();
        assertMatchesModel(keyValueStore);
        assertThat(keyValueStore.getCheckpoint().index()).isEqualTo(77);
        assertThat(oldSnapshot.get(new byte[] {9})).containsExactly(1);
      }
    }
  }

  @Test
  void openInstallsStagedSnapshot() throws IOException {
    Path snapshot = exportRandomSnapshot();
    Path followerFile = directory.resolve("follower.mdb");
    LmdbKeyValueStore.create(followerFile);
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(followerFile)) {
      keyValueStore.stageSnapshot(snapshot);
    }
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(followerFile)) {
      assertMatchesModel(keyValueStore);
      assertThat(keyValueStore.getCheckpoint().installed()).isTrue();
    }
  }

  @Test
  void stageSnapshotRejectsCorruptFile() throws IOException {
    Path snapshot = exportRandomSnapshot();
    byte[] bytes = Files.readAllBytes(snapshot);
    Arrays.fill(bytes, 3 * 4096, 4 * 4096, (byte) 0);
    Files.write(snapshot, bytes);
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file)) {
      assertThatThrownBy(() -> keyValueStore.stageSnapshot(snapshot))
          .hasMessageContaining("is corrupt");
    }
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file)) {
      assertMatchesModel(keyValueStore);
    }
  }

  @Test
  void closeRejectsNewReadersAndKeepsOpenOnesUsable() throws IOException {
    LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file);
    writeRandomChanges(keyValueStore, 100);
    writeCheckpoint(keyValueStore, 1);
    try (KeyValueStore.Snapshot snapshot = keyValueStore.createSnapshot()) {
      keyValueStore.close();
      assertThatThrownBy(() -> assertMatchesModel(keyValueStore))
          .isInstanceOf(RequestRejectedException.class);
      assertSameContents(snapshot, model);
    }
  }

  private Path exportRandomSnapshot() throws IOException {
    Path snapshot = directory.resolve("snapshot.mdb");
    try (LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(file)) {
      writeRandomChanges(keyValueStore, 1000);
      writeCheckpoint(keyValueStore, 77);
      assertThat(keyValueStore.exportSnapshot(snapshot)).isEqualTo(keyValueStore.getCheckpoint());
    }
    return snapshot;
  }

  private static void writeCheckpoint(LmdbKeyValueStore keyValueStore, long index) {
    keyValueStore.sealWrites();
    keyValueStore.flushSealedWrites(1, index);
  }

  private void writeRandomChanges(KeyValueStore keyValueStore, int count) {
    Map<byte[], byte[]> changes = new TreeMap<>(Arrays::compareUnsigned);
    for (int i = 0; i < count; i++) {
      byte[] value = new byte[random.nextInt(40) == 0 ? random.nextInt(9000) : random.nextInt(60)];
      random.nextBytes(value);
      changes.put(generateKey(), random.nextInt(4) == 0 ? null : value);
    }
    keyValueStore.write(changes);
    model.write(changes);
  }

  /** Uses four byte values, of both signs, so that keys repeat and share prefixes. */
  private byte[] generateKey() {
    byte[] key = new byte[1 + random.nextInt(5)];
    for (int i = 0; i < key.length; i++) {
      key[i] = (byte) (85 * random.nextInt(4));
    }
    return key;
  }

  private void assertMatchesModel(KeyValueStore keyValueStore) {
    keyValueStore.read(reader -> assertSameContents(reader, model));
  }

  private Void assertSameContents(KeyValueStore.Reader actual, KeyValueStore.Reader expected) {
    List<Map.Entry<byte[], byte[]>> expectedPairs = expected.scan(EMPTY_KEY, EMPTY_KEY, 9999);
    assertThat(formatPairs(actual.scan(EMPTY_KEY, EMPTY_KEY, 9999)))
        .isEqualTo(formatPairs(expectedPairs));
    assertThat(expectedPairs)
        .allMatch(pair -> Arrays.equals(actual.get(pair.getKey()), pair.getValue()));
    for (int i = 0; i < 10; i++) {
      byte[] startKey = generateKey();
      byte[] prefix = Arrays.copyOf(startKey, random.nextInt(startKey.length + 1));
      assertThat(actual.get(startKey)).isEqualTo(expected.get(startKey));
      assertThat(formatPairs(actual.scan(prefix, startKey, 7)))
          .isEqualTo(formatPairs(expected.scan(prefix, startKey, 7)));
    }
    return null;
  }

  private static List<String> formatPairs(List<Map.Entry<byte[], byte[]>> pairs) {
    return pairs.stream()
        .map(pair -> HexFormat.of().formatHex(pair.getKey()) + Arrays.hashCode(pair.getValue()))
        .toList();
  }
}
