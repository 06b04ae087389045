package io.seqgate.store.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.InitOptions;
import io.seqgate.store.RaftStore;
import io.seqgate.store.StoreOptions;
import io.seqgate.store.api.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies the directory {@code data} with the programs that an operator would use. */
class BootFileTest {
  @TempDir Path root;
  private Path data;

  @BeforeEach
  void initStore() throws IOException {
    data = root.resolve("data");
    RaftStore.init(data, InitOptions.SINGLE_NODE);
    start(data).close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "cp -r data copy",
        "cp -a data copy",
        "cp -al data copy",
        "mkdir copy; tar -C data -c . | tar -C copy -x"
      })
  void copyBesideOriginalIsRejectedAndOriginalStarts(String copyCommand) throws Exception {
    runShell(copyCommand);
    assertRejected(root.resolve("copy"), "is a copy");
    start(data).close();
    assertRejected(root.resolve("copy"), "is a copy");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cp -r data copy        | cp -r copy/. data
          cp -a data copy        | cp -a copy/. data
          cp -a data copy        | rm -r data; cp -a copy data
          cp -a data copy        | rm -r data; mv copy data
          cp -al data copy       | cp -alf copy/. data
          cp -al data copy       | rm -r data; mv copy data
          tar -cf copy.tar data  | tar -xf copy.tar
          tar -cf copy.tar data  | tar --overwrite -xf copy.tar
          """)
  void copyWrittenOverOriginalIsRejected(String saveCommand, String restoreCommand)
      throws Exception {
    // After an even number of writes, ext4 has given the file its earlier inode number again.
    for (int writeCount = 1; writeCount <= 2; writeCount++) {
      try (DataDirectory directory = start(data)) {
        runShell(saveCommand);
        for (int i = 0; i < writeCount; i++) {
          // Birth times have the resolution of the kernel's tick.
          Thread.sleep(10);
          directory.getBootFile().saveProgress(directory.getSyncedAppliedIndex() + 1);
        }
      }
      runShell(restoreCommand);
      assertRejected(data, "is a copy");
      runShell("rm -rf data copy copy.tar");
      initStore();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mv data moved",
        "mkdir moved; mv data/* moved",
        "ln -s data moved",
        "mv data moved; chmod -R g+rwX moved; chown -R $(id -u):$(id -g) moved",
        "mv data moved; cp -al moved copy",
        // What a crash leaves at each step of a write, before the rename.
        "mv data moved; touch moved/boot.new",
        "mv data moved; head -c 70 moved/boot >moved/boot.new",
        "mv data moved; cp moved/boot moved/boot.new"
      })
  void originalStartsAfterChangeThatIsNoCopy(String command) throws Exception {
    runShell(command);
    start(root.resolve("moved")).close();
    try (DataDirectory directory = start(root.resolve("moved"))) {
      assertThat(directory.getBootFile().getHistory().boots()).hasSize(4);
    }
  }

  /** The first release does this at each start, and so does a crash in the middle of a start. */
  @Test
  void bootNumberRaisedOnlyInIdentityFileIsAccepted() throws IOException {
    Boot observed;
    try (DataDirectory directory = start(data)) {
      observed = directory.getBootFile().getHistory().getCurrent();
      directory.updateIdentity(identity -> identity.withNextBootNumber(0));
    }
    try (DataDirectory directory = start(data)) {
      assertThat(directory.getBootFile().getHistory().descendsFrom(observed)).isTrue();
    }
  }

  @Test
  void missingFileIsAdoptedOnlyInFormatVersion1() throws IOException {
    Files.delete(data.resolve("boot"));
    try (DataDirectory directory = start(data)) {
      directory.raiseFormatVersion(2);
    }
    Files.delete(data.resolve("boot"));
    assertRejected(data, "boot is corrupt: the file is missing");
  }

  @Test
  void saveProgressWithoutProgressWritesNothing() throws IOException {
    try (DataDirectory directory = start(data)) {
      directory.getBootFile().saveProgress(7);
      byte[] content = Files.readAllBytes(data.resolve("boot"));
      directory.getBootFile().saveProgress(7);
      directory.getBootFile().saveProgress(3);
      assertThat(data.resolve("boot")).hasBinaryContent(content);
    }
  }

  @Test
  void saveProgressAfterFailedWriteAnnouncesNothingAndRetries() throws IOException {
    try (DataDirectory directory = start(data)) {
      Path obstacle = Files.createDirectories(data.resolve("boot.new/file"));
      directory.getBootFile().saveProgress(7);
      assertThat(directory.getSyncedAppliedIndex()).isNegative();

      Files.delete(obstacle);
      directory.getBootFile().saveProgress(7);
      assertThat(directory.getSyncedAppliedIndex()).isEqualTo(7);
    }
  }

  @Test
  void failedStartAddsNoRunToHistory() throws IOException {
    BootHistory history = BootRecord.read(data.resolve("boot")).content().history();
    DurableFiles.deleteRecursively(data.resolve("log"));

    assertThatThrownBy(() -> RaftStore.open(data, StoreOptions.DEFAULTS, (_, _) -> {}))
        .hasMessageContaining("is corrupt");

    assertThat(BootRecord.read(data.resolve("boot")).content().history()).isEqualTo(history);
  }

  @Test
  void descendsFromAcceptsStateOlderThanFullHistory() {
    BootHistory history = BootHistory.startingAt(0);
    Boot observed = history.getCurrent();
    for (int number = 1; number <= 2 * BootHistory.MAX_BOOT_COUNT; number++) {
      history = history.withNextBoot(number);
      assertThat(history.descendsFrom(observed)).isTrue();
    }
    assertThat(history.boots()).hasSize(BootHistory.MAX_BOOT_COUNT);
    Boot current = history.getCurrent();
    assertThat(history.descendsFrom(new Boot(current.number(), current.id() + 1, -1))).isFalse();
  }

  /** Closing the result is a kill, because it writes nothing. */
  private static DataDirectory start(Path path) throws IOException {
    DataDirectory directory = DataDirectory.open(path);
    try {
      directory.verifyBootFile();
    } catch (StoreException e) {
      directory.close();
      throw e;
    }
    directory.recordStart(System.currentTimeMillis());
    return directory;
  }

  private static void assertRejected(Path path, String expectedProblem) {
    for (int startCount = 0; startCount < 2; startCount++) {
      assertThatThrownBy(() -> start(path).close())
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(path.toString(), expectedProblem);
    }
  }

  private void runShell(String script) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("sh", "-ec", script)
            .directory(root.toFile())
            .redirectErrorStream(true)
            .start();
    String output = process.inputReader().readAllAsString();
    assertThat(process.waitFor()).as("%s: %s", script, output).isZero();
  }
}
