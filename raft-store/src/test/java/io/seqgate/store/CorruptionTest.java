package io.seqgate.store;

import static io.seqgate.store.TestFiles.copyDirectory;
import static io.seqgate.store.TestFiles.editFile;
import static io.seqgate.store.TestFiles.truncateFile;
import static io.seqgate.store.TestFiles.zeroSector;
import static io.seqgate.store.TestStores.allocateValues;
import static io.seqgate.store.TestStores.open;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.seqgate.store.api.StoreException;
import io.seqgate.store.ratis.workaround.SegmentMirror;
import io.seqgate.store.ratis.workaround.TestSegment;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.TestDirectories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that crashed and was then corrupted either issues the next value or does not start. */
class CorruptionTest {
  private static final int CHECKPOINTED_COUNT = 600;
  private static final int ISSUED_COUNT = 1200;
  private static final int SEGMENT_HEADER_BYTES = 8;

  /** Has log segments before its checkpoint, and several after it that startup must replay. */
  @TempDir static Path crashedDirectory;

  @TempDir Path directory;

  interface Corruption {
    void applyTo(Path directory) throws IOException;
  }

  @BeforeAll
  static void createCrashedDirectory(@TempDir Path original) throws IOException {
    RaftStore.init(original, InitOptions.SINGLE_NODE);
    // Each start begins a new segment.
    for (int startCount = 0; startCount < 2; startCount++) {
      try (RaftStore node = open(original)) {
        if (startCount == 0) {
          TestStores.createSequence(node, "invoices", Map.of());
        }
        allocateValues(node, "invoices", CHECKPOINTED_COUNT / 2);
      }
    }
    byte[] checkpoint = Files.readAllBytes(original.resolve("tables.mdb"));
    try (RaftStore node = open(original)) {
      allocateValues(node, "invoices", (ISSUED_COUNT - CHECKPOINTED_COUNT) / 2);
    }
    try (RaftStore node = open(original)) {
      assertThat(allocateValues(node, "invoices", (ISSUED_COUNT - CHECKPOINTED_COUNT) / 2))
          .isEqualTo(ISSUED_COUNT);
      copyDirectory(original, crashedDirectory);
    }
    Files.write(crashedDirectory.resolve("tables.mdb"), checkpoint);
  }

  @BeforeEach
  void copyCrashedDirectory() throws IOException {
    copyDirectory(crashedDirectory, directory);
    TestDirectories.acceptCopy(directory);
    assertThat(TestSegment.listSegments(directory)).hasSize(4);
  }

  static Stream<Named<Corruption>> listFatalCorruptions() {
    return Stream.of(
        named(
            "zeroed header",
            root ->
                editFile(
                    getSegment(root, 3),
                    bytes -> Arrays.fill(bytes, 0, SEGMENT_HEADER_BYTES, (byte) 0))),
        named(
            "zeroed newest segment",
            root -> editFile(getSegment(root, 3), bytes -> Arrays.fill(bytes, (byte) 0))),
        named("missing newest segment", root -> Files.delete(getSegment(root, 3))),
        named("missing required segment", root -> Files.delete(getSegment(root, 2))),
        named(
            "flipped length byte",
            root ->
                editFile(getSegment(root, 3), bytes -> bytes[SEGMENT_HEADER_BYTES] ^= (byte) 0x80)),
        named(
            "flipped bit in the newest segment",
            root -> editFile(getSegment(root, 3), bytes -> bytes[999] ^= 1)),
        named(
            "flipped bit in a required segment",
            root -> editFile(getSegment(root, 2), bytes -> bytes[999] ^= 1)),
        named(
            "flipped bit in the last entry",
            root -> editFile(getSegment(root, 3), bytes -> bytes[findEndOffset(bytes) - 9] ^= 1)),
        named(
            "zeroed block",
            root ->
                editFile(getSegment(root, 3), bytes -> Arrays.fill(bytes, 4096, 8192, (byte) 0))),
        named(
            "zeroed end",
            root ->
                editFile(
                    getSegment(root, 3),
                    bytes -> Arrays.fill(bytes, 4096, bytes.length, (byte) 0))),
        named(
            "flipped bit, and no applied index file",
            root -> {
              editFile(getSegment(root, 3), bytes -> bytes[999] ^= 1);
              Files.delete(root.resolve("applied"));
            }),
        named("missing applied index file", root -> Files.delete(root.resolve("applied"))),
        named(
            "flipped bit in the applied index file",
            root -> editFile(root.resolve("applied"), bytes -> bytes[1] ^= 1)),
        named(
            "altered vote",
            root -> {
              Path file = resolveLogFile(root, "raft-meta");
              Files.writeString(file, Files.readString(file).replace("votedFor=n1", "votedFor=n3"));
            }),
        named(
            "segment truncated at a record, with no truncation in progress",
            root -> {
              truncateThirdSegment(root);
              Files.delete(getSegment(root, 3));
            }),
        named(
            "truncation in progress that would remove applied entries",
            root -> {
              Files.createFile(resolveLogFile(root, "truncating"));
              Files.delete(getSegment(root, 2));
            }),
        named("truncated required segment", root -> truncateFile(getSegment(root, 2), 4096)),
        named("missing log", root -> DurableFiles.deleteRecursively(root.resolve("log"))),
        named("missing vote", root -> Files.delete(resolveLogFile(root, "raft-meta"))),
        named(
            "old term",
            root -> Files.writeString(resolveLogFile(root, "raft-meta"), "term=1\nvotedFor=n1\n")),
        named("missing database", root -> Files.delete(root.resolve("tables.mdb"))),
        named("empty database", root -> truncateFile(root.resolve("tables.mdb"), 0)),
        named("truncated database", root -> truncateFile(root.resolve("tables.mdb"), 8192)),
        named(
            "changed record",
            root -> editFile(root.resolve("tables.mdb"), CorruptionTest::renameInvoices)),
        named("missing identity", root -> Files.delete(root.resolve("identity"))),
        named(
            "flipped bit in the identity",
            root -> editFile(root.resolve("identity"), bytes -> bytes[70] ^= 1)));
  }

  @ParameterizedTest
  @MethodSource("listFatalCorruptions")
  void openRejectsFatalCorruptionOnEveryStart(Corruption corruption) throws IOException {
    corruption.applyTo(directory);
    for (int startCount = 0; startCount < 2; startCount++) {
      assertThatThrownBy(() -> open(directory).close())
          .isInstanceOf(StoreException.class)
          .hasMessageContainingAll(directory.toString(), "is corrupt", "seqgate restore");
    }
  }

  static Stream<Named<Corruption>> listRecoverableCorruptions() {
    return Stream.of(
        named("none", root -> {}),
        named("interrupted purge", root -> Files.delete(getSegment(root, 1))),
        named(
            "flipped bit before the checkpoint",
            root -> editFile(getSegment(root, 1), bytes -> bytes[999] ^= 1)),
        named(
            "invalid configuration file",
            root -> Files.writeString(resolveLogFile(root, "raft-meta.conf"), "garbled")),
        named(
            "vote emptied by a full disk",
            root -> truncateFile(resolveLogFile(root, "raft-meta"), 0)),
        named(
            "zeroed vote copy",
            root ->
                editFile(resolveLogFile(root, "vote-copy"), bytes -> Arrays.fill(bytes, (byte) 0))),
        named(
            "zeroed mirror sector",
            root ->
                editFile(getSegment(root, 3), bytes -> zeroSector(bytes, SegmentMirror.OFFSET))));
  }

  @ParameterizedTest
  @MethodSource("listRecoverableCorruptions")
  void openRecoversAndContinuesSequence(Corruption corruption) throws IOException {
    corruption.applyTo(directory);
    try (RaftStore node = open(directory)) {
      assertThat(allocateValues(node, "invoices", 1)).isEqualTo(ISSUED_COUNT + 1);
    }
  }

  @Test
  void openTruncatesSectorPersistedOutOfOrder() throws IOException {
    editFile(
        getSegment(directory, 3),
        bytes ->
            System.arraycopy(bytes, SEGMENT_HEADER_BYTES, bytes, findEndOffset(bytes) + 1024, 512));
    try (RaftStore node = open(directory)) {
      assertThat(allocateValues(node, "invoices", 1)).isEqualTo(ISSUED_COUNT + 1);
    }
    assertThat(resolveLogFile(directory, "torn-segment")).exists();
  }

  /**
   * A crash came before the rename. The deletion of the later segment may not be durable either.
   */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void openFinishesInterruptedTruncation(boolean isLaterSegmentDeleted) throws IOException {
    Path marker = Files.createFile(resolveLogFile(directory, "truncating"));
    truncateThirdSegment(directory);
    if (isLaterSegmentDeleted) {
      Files.delete(getSegment(directory, 3));
    }
    try (RaftStore node = open(directory)) {
      assertThat(marker).doesNotExist();
      assertThat(allocateValues(node, "invoices", 1))
          .isBetween(CHECKPOINTED_COUNT + 90L, CHECKPOINTED_COUNT + 100L);
    }
  }

  /** Keeps its first 100 entries, as a follower does if the rest conflict with its leader's. */
  private static void truncateThirdSegment(Path root) throws IOException {
    TestSegment segment = TestSegment.listSegments(root).get(2);
    truncateFile(segment.file(), segment.extents().get(99).endOffset());
    TestSegment.writeAppliedIndex(root, segment.firstIndex());
  }

  private static void renameInvoices(byte[] bytes) {
    String text = new String(bytes, ISO_8859_1).replace("invoices", "invoicez");
    System.arraycopy(text.getBytes(ISO_8859_1), 0, bytes, 0, bytes.length);
  }

  /** Returns an offset just past the last entry, whose checksum may itself end in zero bytes. */
  private static int findEndOffset(byte[] segment) {
    int offset = SegmentMirror.OFFSET;
    while (segment[offset - 1] == 0) {
      offset--;
    }
    return offset + 4;
  }

  private static Path resolveLogFile(Path directory, String name) throws IOException {
    return TestSegment.getSegmentDirectory(directory).resolve(name);
  }

  private static Path getSegment(Path directory, int index) throws IOException {
    return TestSegment.listSegments(directory).get(index).file();
  }
}
