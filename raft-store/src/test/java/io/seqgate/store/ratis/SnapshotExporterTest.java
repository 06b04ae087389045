package io.seqgate.store.ratis;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.storage.LmdbKeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SnapshotExporterTest implements SnapshotExporter.Environment {
  @TempDir Path root;
  private final Queue<Runnable> tasks = new ArrayDeque<>();
  private long usableBytes = Long.MAX_VALUE;
  private Path directory;
  private LmdbKeyValueStore keyValueStore;
  private SnapshotExporter exporter;

  @BeforeEach
  void openStore() throws IOException {
    LmdbKeyValueStore.create(root.resolve("tables.mdb"));
    keyValueStore = LmdbKeyValueStore.open(root.resolve("tables.mdb"));
    writeCheckpoint(7);
    directory = root.resolve("out");
    exporter = new SnapshotExporter(directory, keyValueStore, this);
  }

  @AfterEach
  void closeStore() {
    keyValueStore.close();
  }

  @Test
  void pollExportsOnceOffTheCallingThreadAndKeepsFile() {
    assertThat(exporter.pollSnapshot(5)).isNull();
    assertThat(exporter.pollSnapshot(5)).isNull();
    assertThat(directory).doesNotExist();
    assertThat(tasks).hasSize(1);
    tasks.remove().run();

    SingleFileSnapshotInfo snapshot = exporter.pollSnapshot(5);
    writeCheckpoint(9);

    assertThat(snapshot.getIndex()).isEqualTo(7);
    assertThat(exporter.pollSnapshot(7)).isSameAs(snapshot);
    assertThat(exporter.getRetainedIndex()).isEqualTo(7);
  }

  @Test
  void pollReplacesSnapshotThatIsTooOldOrDeleted() throws IOException {
    exportSnapshot(5);
    writeCheckpoint(9);

    SingleFileSnapshotInfo second = exportSnapshot(8);

    assertThat(second.getIndex()).isEqualTo(9);
    assertThat(directory.toFile().list()).hasSize(1);
    Files.delete(second.getFile().getPath());
    assertThat(exportSnapshot(8).getFile().getPath()).exists();
  }

  @Test
  void unusedSnapshotIsDeletedAndRetainsNoLog() {
    Path file = exportSnapshot(5).getFile().getPath();

    tasks.remove().run();
    assertThat(file).as("used in the last period").exists();
    tasks.remove().run();

    assertThat(file).doesNotExist();
    assertThat(exporter.getRetainedIndex()).isEqualTo(Long.MAX_VALUE);
    assertThat(tasks).isEmpty();
  }

  @Test
  void exportWithoutSpaceWritesNothingAndIsRetriedAfterDelay() {
    usableBytes = 1 << 20;

    assertThat(exportSnapshot(5)).isNull();

    assertThat(directory).isEmptyDirectory();
    assertThat(exporter.getRetainedIndex()).isEqualTo(Long.MAX_VALUE);
    usableBytes = 100 << 20;
    tasks.remove().run();
    assertThat(exportSnapshot(5).getIndex()).isEqualTo(7);
  }

  private SingleFileSnapshotInfo exportSnapshot(long minIndex) {
    tasks.clear();
    assertThat(exporter.pollSnapshot(minIndex)).isNull();
    tasks.remove().run();
    return exporter.pollSnapshot(minIndex);
  }

  private void writeCheckpoint(long index) {
    keyValueStore.write(Map.of(new byte[] {'K'}, new byte[] {(byte) index}));
    keyValueStore.sealWrites();
    keyValueStore.flushSealedWrites(1, index);
  }

  @Override
  public void schedule(Duration delay, Runnable task) {
    tasks.add(task);
  }

  @Override
  public long getUsableBytes(Path path) {
    return usableBytes;
  }
}
