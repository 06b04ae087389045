package io.seqgate.store;

import static io.seqgate.store.TestFiles.SECTOR_BYTES;
import static io.seqgate.store.TestFiles.editFile;
import static io.seqgate.store.TestFiles.truncateFile;
import static io.seqgate.store.TestFiles.zeroSector;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.ratis.workaround.SegmentMirror;
import io.seqgate.store.ratis.workaround.TestSegment;
import io.seqgate.store.ratis.workaround.TestSegment.Extent;
import io.seqgate.store.ratis.workaround.VerifiedStorage;
import io.seqgate.store.recovery.StoppedStore;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.LmdbKeyValueStore;
import io.seqgate.store.storage.TestDirectories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Cuts the power during a write to a real log, with and without a bad sector or bit. Each entry at
 * the end of the log allocates one value, and the applied index is as stale as it can be.
 *
 * <p>{@code -Dlog.seeds=N} sets the number of random cases.
 */
class LogRepairTest {
  private static final int SEED_COUNT = Integer.getInteger("log.seeds", 50);
  private static final int CHECKPOINTED_COUNT = 20;
  private static final int ISSUED_COUNT = 80;
  private static final int MAX_WRITE_ENTRIES = 4;

  @TempDir static Path crashedDirectory;

  @TempDir Path directory;
  private TestSegment segment;

  @BeforeAll
  static void createCrashedDirectory(@TempDir Path original) throws IOException {
    RaftStore.init(original, InitOptions.SINGLE_NODE);
    try (RaftStore node = TestStores.open(original)) {
      TestStores.createSequence(node, "invoices", Map.of());
      TestStores.allocateValues(node, "invoices", CHECKPOINTED_COUNT);
    }
    try (RaftStore node = TestStores.open(original)) {
      node.getStore().ensureReady().join();
      long id = node.getStore().findEntry(TestStores.toName("invoices")).id();
      Transaction transaction = node.getStore().newTransaction();
      for (int value = CHECKPOINTED_COUNT + 1; value <= ISSUED_COUNT; value++) {
        // Keys of many lengths put the records at many offsets within their sectors.
        transaction.allocateRangeWithKey(id, 1, value + "k".repeat(value * 37 % 250)).join();
      }
      TestFiles.copyDirectory(original, crashedDirectory);
    }
  }

  @BeforeEach
  void resetDirectory() throws IOException {
    DurableFiles.deleteRecursively(directory);
    TestFiles.copyDirectory(crashedDirectory, directory);
    TestDirectories.acceptCopy(directory);
    TestSegment.writeAppliedIndex(directory, -1);
    segment = TestSegment.listSegments(directory).getLast();
  }

  @Test
  void powerLossAloneNeverRejectsOrLosesAcknowledgedValue() throws IOException {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      resetDirectory();
      int acknowledged = losePowerDuringWrite(new Random(seed));

      repairLog();

      assertThat(readLastValue())
          .as("seed %d", seed)
          .isBetween((long) acknowledged, (long) acknowledged + MAX_WRITE_ENTRIES);
      assertThat(StoppedStore.read(directory, StoppedStore::warnings))
          .as("seed %d", seed)
          .isEmpty();
    }
  }

  @Test
  void powerLossWithBadSectorOrBitNeverLosesAcknowledgedValue() throws IOException {
    int rejectedCount = 0;
    for (int seed = 0; seed < 2 * SEED_COUNT; seed++) {
      resetDirectory();
      Random random = new Random(seed);
      int acknowledged = losePowerDuringWrite(random);
      String description = "seed %d: %s".formatted(seed, injectDamage(random, acknowledged));

      assertThat(readLastValue()).as("backup, " + description).isGreaterThanOrEqualTo(acknowledged);
      try {
        repairLog();
      } catch (StoreException e) {
        assertThat(e.getDirectoryProblem()).as(description).isNotNull();
        rejectedCount++;
        continue;
      }
      assertThat(TestSegment.listSegments(directory).getLast().file().getFileName().toString())
          .as(description)
          .matches(name -> Long.parseLong(name.replaceAll(".*-", "")) >= toIndex(acknowledged));
      assertThat(StoppedStore.read(directory, StoppedStore::warnings)).as(description).isEmpty();
    }
    assertThat(rejectedCount).as("rejected cases").isBetween(1, 2 * SEED_COUNT - 1);
  }

  /** These are exactly the bytes of a write that never happened, but for the mirror. */
  @Test
  void openRestoresLastEntryThatVanishedWithoutTrace() throws IOException {
    Extent last = getExtent(ISSUED_COUNT);
    editFile(segment.file(), bytes -> erase(bytes, last.startOffset(), last.endOffset()));

    assertThat(openAndAllocate()).isEqualTo(ISSUED_COUNT + 1);
  }

  @Test
  void openTruncatesEntryTornInBothCopiesAndKeepsOriginal() throws IOException {
    Extent last = getExtent(ISSUED_COUNT);
    editFile(
        segment.file(),
        bytes -> {
          erase(bytes, last.startOffset() + 10, SegmentMirror.OFFSET);
          erase(bytes, SegmentMirror.OFFSET + last.startOffset() + 20, bytes.length);
        });
    byte[] tornSegment = segment.readBytes();

    assertThat(openAndAllocate()).isEqualTo(ISSUED_COUNT);
    assertThat(segment.file().resolveSibling("torn-segment")).hasBinaryContent(tornSegment);
  }

  @Test
  void repairAcceptsFirstWriteThatLostItsMirror() throws IOException {
    truncateFile(segment.file(), 1 << 20);
    editFile(segment.file(), bytes -> erase(bytes, 20, bytes.length));

    repairLog();

    assertThat(readLastValue()).isEqualTo(CHECKPOINTED_COUNT);
  }

  /** Ratis truncates the mirror before it renames a full segment. */
  @Test
  void repairRejectsZeroedEndOfSegmentThatWasNotYetRenamed() throws IOException {
    Extent last = getExtent(ISSUED_COUNT);
    truncateFile(segment.file(), last.endOffset());
    editFile(segment.file(), bytes -> erase(bytes, last.startOffset(), last.endOffset()));

    assertRepairFails();
  }

  @Test
  void repairRejectsBadChecksumWithNoUnwrittenSector() throws IOException {
    useInitialFormat();
    Extent last = getExtent(ISSUED_COUNT);
    editFile(
        segment.file(),
        bytes -> Arrays.fill(bytes, last.startOffset() + 10, last.endOffset(), (byte) 1));

    assertRepairFails();
  }

  @Test
  void repairRejectsMoreEntriesAfterZeroedSectorThanOneWriteHas() throws IOException {
    useInitialFormat();
    editFile(
        segment.file(), bytes -> zeroSector(bytes, getExtent(ISSUED_COUNT - 10).startOffset()));

    assertRepairFails();
  }

  @Test
  void repairTruncatesTornWriteOfInitialFormat() throws IOException {
    useInitialFormat();
    Extent last = getExtent(ISSUED_COUNT);
    editFile(segment.file(), bytes -> erase(bytes, last.startOffset() + 10, bytes.length));

    repairLog();

    assertThat(readLastValue()).isEqualTo(ISSUED_COUNT - 1);
  }

  /**
   * Leaves a random number of entries synced, and the next few written in part. Returns the last
   * acknowledged value.
   */
  private int losePowerDuringWrite(Random random) throws IOException {
    int acknowledged = random.nextInt(CHECKPOINTED_COUNT + 1, ISSUED_COUNT - MAX_WRITE_ENTRIES);
    int writeStart = getExtent(acknowledged).endOffset();
    int writeEnd = getExtent(acknowledged + random.nextInt(MAX_WRITE_ENTRIES + 1)).endOffset();
    editFile(
        segment.file(),
        bytes -> {
          for (int copyOffset : new int[] {0, SegmentMirror.OFFSET}) {
            erase(bytes, copyOffset + writeEnd, copyOffset + getExtent(ISSUED_COUNT).endOffset());
            for (int start = writeStart, end; start < writeEnd; start = end) {
              end = (start / SECTOR_BYTES + 1) * SECTOR_BYTES;
              // The sector is lost, torn or written.
              int[] persistedEnds = {start, random.nextInt(start, end), end};
              erase(bytes, copyOffset + persistedEnds[random.nextInt(3)], copyOffset + end);
            }
          }
        });
    return acknowledged;
  }

  /** Damages the last acknowledged entries in half of the cases, and otherwise any data. */
  private String injectDamage(Random random, int acknowledged) throws IOException {
    Path file = segment.file();
    int offset;
    if (random.nextBoolean()) {
      offset = Math.max(0, getExtent(acknowledged).endOffset() - random.nextInt(1, SECTOR_BYTES));
      offset += random.nextInt(4) == 0 ? SegmentMirror.OFFSET : 0;
    } else {
      List<Path> files = listNonEmptyFiles();
      file = files.get(random.nextInt(files.size()));
      byte[] bytes = Files.readAllBytes(file);
      int[] offsets =
          IntStream.range(0, bytes.length).filter(i -> i == 0 || bytes[i] != 0).toArray();
      offset = offsets[random.nextInt(offsets.length)];
    }
    int damagedOffset = offset;
    int bit = random.nextBoolean() ? random.nextInt(Byte.SIZE) : -1;
    editFile(
        file,
        bytes -> {
          if (bit < 0) {
            zeroSector(bytes, damagedOffset);
          } else {
            bytes[damagedOffset] ^= (byte) (1 << bit);
          }
        });
    return "%s at offset %d of %s"
        .formatted(bit < 0 ? "sector" : "bit " + bit, offset, file.getFileName());
  }

  private List<Path> listNonEmptyFiles() throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      return files
          .filter(file -> Files.isRegularFile(file) && file.toFile().length() > 0)
          .sorted()
          .toList();
    }
  }

  /** Leaves the directory as the first release writes it: with no mirror, in format version 1. */
  private void useInitialFormat() throws IOException {
    truncateFile(segment.file(), 1 << 20);
    Path identity = directory.resolve("identity");
    String body =
        Files.readString(identity)
            .replaceFirst("format=\\d+", "format=1")
            .replaceFirst("(?s)checksum=.*", "");
    CRC32C checksum = new CRC32C();
    checksum.update(body.getBytes(UTF_8));
    Files.writeString(identity, "%schecksum=%x\n".formatted(body, checksum.getValue()));
  }

  /** Runs the checks of a start, without starting Ratis. */
  private void repairLog() throws IOException {
    try (DataDirectory dataDirectory = DataDirectory.open(directory);
        LmdbKeyValueStore keyValueStore = LmdbKeyValueStore.open(dataDirectory.getDatabaseFile())) {
      dataDirectory.verifyBootFile();
      VerifiedStorage.verify(dataDirectory, keyValueStore);
    }
  }

  private void assertRepairFails() {
    assertThatThrownBy(this::repairLog)
        .hasMessageContainingAll(segment.file().toString(), "is unreadable");
  }

  private long openAndAllocate() {
    try (RaftStore node = TestStores.open(directory)) {
      return TestStores.allocateValues(node, "invoices", 1);
    }
  }

  private long readLastValue() throws IOException {
    return StoppedStore.read(
        directory,
        store ->
            store
                .snapshot()
                .findEntry(TestStores.toName("invoices"))
                .requireSequence()
                .lastValue());
  }

  private long toIndex(int value) {
    return segment.getLastIndex() - (ISSUED_COUNT - value);
  }

  private Extent getExtent(int value) {
    return segment.getExtent(toIndex(value));
  }

  private static void erase(byte[] bytes, int startOffset, int endOffset) {
    Arrays.fill(bytes, startOffset, endOffset, (byte) 0);
  }
}
