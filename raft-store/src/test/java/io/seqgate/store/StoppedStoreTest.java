package io.seqgate.store;

import static io.seqgate.store.TestFiles.editFile;
import static io.seqgate.store.TestStores.allocateValues;
import static io.seqgate.store.TestStores.createSequence;
import static io.seqgate.store.TestStores.toName;
import static io.seqgate.store.recovery.StoppedStore.Completeness.COMPLETE;
import static io.seqgate.store.recovery.StoppedStore.Completeness.MAY_LAG;
import static io.seqgate.store.recovery.StoppedStore.Completeness.UNVERIFIED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.ratis.workaround.AppliedIndexFile;
import io.seqgate.store.ratis.workaround.TestSegment;
import io.seqgate.store.recovery.StoppedStore;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.storage.DurableFiles;
import io.seqgate.store.storage.TestDirectories;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads a crashed store's directory in each state in which a node refuses to start from it. */
class StoppedStoreTest {
  private static final Map<String, Long> FINAL_POSITIONS =
      Map.of("invoices", 61L, "reset", 1L, "replaced", 2L, "nonce", 3L);

  /** Has two checkpoints and three segments. The last sets back, drops and replaces sequences. */
  @TempDir static Path crashedDirectory;

  /** The index of the entry before those changes. */
  private static long indexBeforeChanges;

  @TempDir Path directory;
  private List<TestSegment> segments;

  private record Result(
      StoppedStore.Completeness completeness,
      String warnings,
      Map<String, Long> positions,
      List<String> keys) {}

  @BeforeAll
  static void createCrashedDirectory(@TempDir Path original) throws IOException {
    RaftStore.init(original, InitOptions.SINGLE_NODE);
    try (RaftStore node = TestStores.open(original)) {
      for (String name : List.of("invoices", "reset", "dropped", "replaced")) {
        createSequence(node, name, Map.of());
        allocateValues(node, name, 10);
      }
    }
    try (RaftStore node = TestStores.open(original)) {
      allocateValues(node, "invoices", 9);
      allocateWithKey(node, "early");
    }
    try (RaftStore node = TestStores.open(original)) {
      allocateValues(node, "invoices", 40);
      indexBeforeChanges = AppliedIndexFile.readIndex(original.resolve("applied"));
      allocateValues(node, "reset", 5);
      Transaction transaction = node.getStore().newTransaction();
      transaction
          .adjustSequence(
              getId(node, "reset"), state -> state.withNewIncarnation(state.options(), 1, true))
          .join();
      for (String name : List.of("dropped", "replaced")) {
        transaction.dropEntry(transaction.lockName(toName(name)).join().orElseThrow().id());
      }
      // These make the commit large enough to be staged.
      for (int i = 0; i < Command.CommitPart.WRITES_PER_PART; i++) {
        transaction
            .createEntry(new EntryName(EntryName.ROLES_PARENT_ID, "r" + i), Map.of(), null)
            .join();
      }
      transaction.commit().join();
      createSequence(node, "replaced", Map.of());
      allocateValues(node, "replaced", 2);
      allocateWithKey(node, "late");
      for (int i = 0; i < 3; i++) {
        transaction.allocateNonce("nonce", Map.of(), false).join();
        transaction.commit().join();
      }
      TestFiles.copyDirectory(original, crashedDirectory);
    }
  }

  @BeforeEach
  void copyCrashedDirectory() throws IOException {
    TestFiles.copyDirectory(crashedDirectory, directory);
    TestDirectories.acceptCopy(directory);
    segments = TestSegment.listSegments(directory);
  }

  @Test
  void readOfSoleVoterAppliesWholeLogDespiteStaleAppliedIndex() throws IOException {
    TestSegment.writeAppliedIndex(directory, indexBeforeChanges);

    assertThat(readStore())
        .isEqualTo(new Result(COMPLETE, "", FINAL_POSITIONS, List.of("early", "late")));
  }

  @Test
  void readOfPossiblyUncommittedEntriesKeepsHighestPositions() throws IOException {
    Files.delete(directory.resolve("identity"));
    TestSegment.writeAppliedIndex(directory, indexBeforeChanges);

    Result result = readStore();

    assertThat(result.completeness()).isEqualTo(MAY_LAG);
    assertThat(result.positions())
        .isEqualTo(
            Map.of("invoices", 61L, "reset", 15L, "dropped", 10L, "replaced", 10L, "nonce", 3L));
    assertThat(result.keys()).containsExactly("early");
    assertThat(result.warnings())
        .contains("identity is missing", "public.reset keeps its position (15)", "public.dropped");
  }

  @Test
  void readOfPossiblyUncommittedEntriesRecordsTheirValuesAsGaps() throws IOException {
    Files.delete(directory.resolve("identity"));
    TestSegment.writeAppliedIndex(directory, indexBeforeChanges);

    List<Range> gaps =
        StoppedStore.read(directory, store -> store.snapshot().listGaps().map(Gap::range).toList());

    // Those of reset, replaced, invoices and nonce.
    assertThat(gaps)
        .containsExactlyInAnyOrder(
            new Range(11, 1, 5), new Range(1, 1, 10), new Range(61, 1, 1), new Range(1, 1, 3));
  }

  @Test
  void readOfCopyIsNotComplete() throws IOException {
    Result result = readStore(crashedDirectory);

    assertThat(result.completeness()).isEqualTo(MAY_LAG);
    assertThat(result.warnings()).contains("is a copy");
    assertThat(result.positions()).isEqualTo(FINAL_POSITIONS);
  }

  @Test
  void readWithBadSectorInOpenSegmentUsesMirror() throws IOException {
    editFile(segments.getLast().file(), bytes -> TestFiles.zeroSector(bytes, 1024));

    assertCompleteWithWarning(segments.getLast().file() + " is corrupt");
  }

  @Test
  void readWithLostEntriesAppliesLaterOnesWithoutTheirKeys() throws IOException {
    TestSegment segment = segments.getLast();
    TestSegment.Extent lost = segment.getExtent(indexBeforeChanges);
    TestFiles.truncateFile(segment.file(), segment.extents().getLast().endOffset());
    editFile(segment.file(), bytes -> bytes[lost.startOffset() + 10] ^= 1);

    Result result = readStore();

    assertThat(result.completeness()).isEqualTo(MAY_LAG);
    assertThat(result.warnings())
        .contains("entries %d to %d are lost".formatted(indexBeforeChanges, indexBeforeChanges));
    assertThat(result.positions()).contains(entry("invoices", 60L), entry("nonce", 3L));
    assertThat(result.keys()).as("\"late\" would return 60, not 61").containsExactly("early");
  }

  @Test
  void readWithUnreadableSegmentReportsLostEntries() throws IOException {
    Files.delete(segments.getLast().file());
    Files.createDirectory(segments.getLast().file()); // Each read of it fails.

    Result result = readStore();

    assertThat(result.completeness()).isEqualTo(MAY_LAG);
    assertThat(result.warnings())
        .contains("cannot read", segments.getLast().getLastIndex() + " are lost");
    assertThat(result.positions()).contains(entry("invoices", 20L));
  }

  @Test
  void readWithoutAppliedIndexIsNotComplete() throws IOException {
    Files.delete(directory.resolve("applied"));

    Result result = readStore();

    assertThat(result.completeness()).isEqualTo(MAY_LAG);
    assertThat(result.positions()).isEqualTo(FINAL_POSITIONS);
  }

  @Test
  void readWithoutTablesReplaysLogFromItsStart() throws IOException {
    Files.delete(directory.resolve("tables.mdb"));

    assertCompleteWithWarning("from the start of the log");
  }

  @Test
  void readWithCorruptCheckpointUsesPreviousOne() throws IOException {
    Files.delete(segments.getFirst().file());
    alterTables("early"); // Only the last checkpoint has this key.

    assertCompleteWithWarning("from an intact checkpoint");
  }

  @Test
  void readWithZeroedMetaPageUsesOtherOne() throws IOException {
    Files.delete(segments.getFirst().file());
    editFile(directory.resolve("tables.mdb"), bytes -> TestFiles.zeroSector(bytes, 0));

    assertCompleteWithWarning("from an intact checkpoint");
  }

  @Test
  void readWithNoIntactCheckpointSalvagesEntries() throws IOException {
    Files.delete(segments.getFirst().file());
    alterTables("dropped");

    Result result = readStore();

    assertThat(result.completeness()).isEqualTo(UNVERIFIED);
    assertThat(result.positions()).contains(entry("invoices", 61L), entry("nonce", 3L));
    assertThat(result.keys()).isEmpty();
  }

  @Test
  void readWithoutTablesAndLogFails() throws IOException {
    Files.delete(directory.resolve("tables.mdb"));
    DurableFiles.deleteRecursively(directory.resolve("log"));

    assertThatThrownBy(this::readStore).hasMessageContaining("holds no data that is readable");
  }

  @Test
  void readOfMemberThatNeverServedFails(@TempDir Path empty) {
    assertThatThrownBy(() -> readStore(empty)).hasMessageContaining("is not a Seqgate store");
    RaftStore.init(empty, new InitOptions("n1", "n1=localhost:1,n2=localhost:2", null, 0));
    assertThatThrownBy(() -> readStore(empty)).hasMessageContaining("no node has served from it");
  }

  private void assertCompleteWithWarning(String warning) throws IOException {
    Result result = readStore();
    assertThat(result.warnings()).contains(warning);
    assertThat(result)
        .isEqualTo(
            new Result(COMPLETE, result.warnings(), FINAL_POSITIONS, List.of("early", "late")));
  }

  /** Flips a bit in each occurrence of {@code text}. */
  private void alterTables(String text) throws IOException {
    editFile(
        directory.resolve("tables.mdb"),
        bytes -> {
          String content = new String(bytes, ISO_8859_1);
          for (int i = content.indexOf(text); i >= 0; i = content.indexOf(text, i + 1)) {
            bytes[i] ^= 1;
          }
        });
  }

  private Result readStore() throws IOException {
    return readStore(directory);
  }

  private static Result readStore(Path root) throws IOException {
    return StoppedStore.read(
        root,
        store -> {
          Map<String, Long> positions = new TreeMap<>();
          List<String> keys = new ArrayList<>();
          store
              .snapshot()
              .listRecords()
              .forEach(each -> {
                if (each instanceof CatalogEntry entry && entry.sequence() != null) {
                  positions.put(entry.name().text(), entry.requireSequence().lastValue());
                } else if (each instanceof SequenceReceipt saved) {
                  keys.add(saved.receipt().key());
                }
              });
          return new Result(
              store.completeness(), String.join("\n", store.warnings()), positions, keys);
        });
  }

  private static void allocateWithKey(RaftStore node, String key) {
    node.getStore().newTransaction().allocateRangeWithKey(getId(node, "invoices"), 1, key).join();
  }

  private static long getId(RaftStore node, String sequence) {
    return node.getStore().findEntry(toName(sequence)).id();
  }
}
