package io.seqgate.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.StoreException;
import io.seqgate.store.node.MemoryKeyValueStore;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.LogEntry;
import io.seqgate.store.statemachine.StateMachine;
import io.seqgate.store.storage.Checkpoint;
import io.seqgate.store.storage.DataDirectory;
import io.seqgate.store.storage.LmdbKeyValueStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Raises a store that the first release wrote to format version 2, which adds position records. */
class FormatVersion2Test {
  private static final HexFormat HEX = HexFormat.of();
  private static final long TERM = 2;
  private static final long ORDERS_ID = 16385;
  private static final EntryName ORDERS = new EntryName(EntryName.PUBLIC_SCHEMA_ID, "orders");
  private static final String ORDERS_POSITION_KEY = "5000000000000008986f7264657273";
  private static final Command RAISE = new Command.RaiseFormatVersion(2);

  private final MemoryKeyValueStore store = new MemoryKeyValueStore();
  private StateMachine stateMachine;
  private long entryNumber = 7;

  @BeforeEach
  void openVersion1Store() {
    store.write(FormatFixtures.getKeyValuePairs());
    stateMachine = new StateMachine(new RecordCache(store));
  }

  @Test
  void raisingEntryIsEncodedInNewVersion() {
    LogEntry entry = new LogEntry(1, 2, 3, 4, List.of(new LogEntry.Item(null, RAISE)));

    assertThat(HEX.formatHex(entry.encode(1))).isEqualTo("040204060802001a04");
    assertThat(LogEntry.CODEC.decode(entry.encode(1))).isEqualTo(entry);
    assertThat(createLogEntry(new Command.NoOp()).encode(1)).startsWith(2);
  }

  @Test
  void newCommandsHavePinnedBytes() {
    Receipt receipt = new Receipt("k", new Range(3, 4, 5), 6);
    assertEncoding(
        new Command.RestoreReceipts(List.of(new SequenceReceipt(2, receipt))),
        "1c0204026b06080a0c");
    assertEncoding(new Command.ForgetNode("n2"), "1e046e32");
    assertEncoding(
        new Command.CommitPart(3, List.of(new Command.Write(4, 5, null, List.of())), true),
        "200602080a000002");
  }

  private static void assertEncoding(Command command, String expectedHex) {
    LogEntry entry = new LogEntry(1, 2, 3, 4, List.of(new LogEntry.Item(null, command)));

    assertThat(HEX.formatHex(entry.encode(2))).isEqualTo("04020406080200" + expectedHex);
    assertThat(LogEntry.CODEC.decode(entry.encode(2))).isEqualTo(entry);
  }

  @Test
  void formatVersionSurvivesRestartAndNeverDecreases() {
    assertThat(stateMachine.getFormatVersion()).isEqualTo(1);
    apply(RAISE, new Command.RaiseFormatVersion(1));
    stateMachine.saveMetadata();

    assertThat(new StateMachine(new RecordCache(store)).getFormatVersion()).isEqualTo(2);
    // The metadata starts with version 2, which the first release rejects, and ends with the field.
    assertThat(dumpPairs().get("4c")).startsWith("04").endsWith("04");
  }

  @Test
  void allocationWritesOnlyPositionRecord() {
    apply(RAISE);
    Map<String, String> expected = dumpPairs();
    // Version 2, revision 6, last value 22, called, updated at 9000 microseconds.
    expected.put(ORDERS_POSITION_KEY, "04" + "0c" + "2c" + "02" + "d08c01");

    apply(createAllocate(ORDERS_ID));

    assertThat(dumpPairs()).isEqualTo(expected);
    CatalogEntry orders = new RecordCache(store).findEntry(ORDERS);
    assertThat(orders.revision()).isEqualTo(6);
    assertThat(orders.requireSequence().lastValue()).isEqualTo(22);
    assertThat(orders.updatedAtMicros()).isEqualTo(9000);
    assertThat(orders.createdAtMicros()).isEqualTo(2000);
  }

  @Test
  void definitionChangeDeletesPositionRecord() {
    apply(RAISE, createAllocate(ORDERS_ID));
    CatalogEntry orders = new RecordCache(store).getEntry(ORDERS_ID);

    apply(
        createCommit(orders, orders.withSequence(orders.requireSequence().withPosition(5, false))));

    assertThat(dumpPairs()).doesNotContainKey(ORDERS_POSITION_KEY);
    assertThat(new RecordCache(store).getEntry(ORDERS_ID).requireSequence().lastValue())
        .isEqualTo(5);
  }

  @Test
  void recreatedSequenceDoesNotInheritPosition() {
    apply(RAISE, createAllocate(ORDERS_ID));
    CatalogEntry recreated =
        CatalogEntry.of(20_000, ORDERS, Map.of(), SequenceState.of(SequenceOptions.COUNTER));

    apply(
        createCommit(new RecordCache(store).getEntry(ORDERS_ID), null),
        createCommit(recreated, recreated));

    assertThat(new RecordCache(store).findEntry(ORDERS).sequence()).isEqualTo(recreated.sequence());
  }

  @Test
  void snapshotKeepsPositionOfItsCreation() {
    apply(RAISE, createAllocate(ORDERS_ID));
    try (Store.Snapshot snapshot = new RecordCache(store).openSnapshot(() -> 0)) {
      apply(createAllocate(ORDERS_ID));

      assertThat(
              snapshot
                  .listChildren(EntryName.PUBLIC_SCHEMA_ID, "")
                  .map(entry -> entry.requireSequence().lastValue()))
          .containsExactly(22L);
    }
  }

  @Test
  void randomCommandsGiveSameResultsAndEntriesInBothVersions() {
    MemoryKeyValueStore version1Store = store.createSnapshot();
    RecordCache version1Records = new RecordCache(version1Store);
    StateMachine version1 = new StateMachine(version1Records);
    Random random = new Random(1);
    version1.applyEntry(TERM, createLogEntry(new Command.NoOp()));
    entryNumber--;
    apply(RAISE);

    for (int i = 0; i < 1500; i++) {
      LogEntry entry =
          createLogEntry(
              Stream.generate(() -> generateCommand(random, version1Records))
                  .limit(4)
                  .toArray(Command[]::new));
      List<CommandResult> expected = version1.applyEntry(TERM, entry).results();
      assertThat(stateMachine.applyEntry(TERM, entry).results()).isEqualTo(expected);
    }

    // A new cache reads from the key-value store. The listing spans more than one page.
    List<CatalogEntry> expected =
        version1Records.listChildren(EntryName.PUBLIC_SCHEMA_ID, "").toList();
    assertThat(expected).hasSizeGreaterThan(256);
    assertThat(new RecordCache(store).listChildren(EntryName.PUBLIC_SCHEMA_ID, ""))
        .isEqualTo(expected);
    assertThat(new RecordCache(store).listChildren(EntryName.PUBLIC_SCHEMA_ID, "s1"))
        .isEqualTo(version1Records.listChildren(EntryName.PUBLIC_SCHEMA_ID, "s1").toList());
    // With so few matches, those after the first page are looked up.
    assertThat(
            new RecordCache(store)
                .listChildren(EntryName.PUBLIC_SCHEMA_ID, "", name -> name.endsWith("7")))
        .isEqualTo(expected.stream().filter(entry -> entry.name().text().endsWith("7")).toList());
    for (CatalogEntry entry : expected) {
      assertThat(new RecordCache(store).getEntry(entry.id())).isEqualTo(entry);
      assertThat(new RecordCache(store).findEntry(entry.name())).isEqualTo(entry);
    }
    assertThat(dumpPairs().keySet()).anyMatch(key -> key.startsWith("50"));
  }

  @Test
  void replayAfterCrashBeforeCheckpointGivesSameDigest(@TempDir Path directory) throws IOException {
    List<LogEntry> log = new ArrayList<>();
    for (int index = 1; index <= 7; index++) {
      log.add(LogEntry.CODEC.decode(FormatFixtures.getBytes("log." + index)));
    }
    log.add(createLogEntry(createAllocate(ORDERS_ID), RAISE));
    log.add(createLogEntry(createAllocate(ORDERS_ID)));
    Path uninterrupted = directory.resolve("uninterrupted.mdb");
    LmdbKeyValueStore.create(uninterrupted);
    Checkpoint expected = replay(uninterrupted, log, log.size());

    for (int checkpointCount = 1; checkpointCount < log.size(); checkpointCount++) {
      Path file = directory.resolve(checkpointCount + ".mdb");
      LmdbKeyValueStore.create(file);
      replay(file, log, checkpointCount);

      assertThat(replay(file, log, log.size())).isEqualTo(expected);
      try (LmdbKeyValueStore reopened = LmdbKeyValueStore.open(file)) {
        assertThat(new RecordCache(reopened).getEntry(ORDERS_ID).requireSequence().lastValue())
            .isEqualTo(23);
      }
    }
  }

  @Test
  void raiseFormatVersionRewritesIdentityFile(@TempDir Path root) throws IOException {
    Path file = Files.write(root.resolve("identity"), FormatFixtures.getBytes("identity"));
    try (DataDirectory directory = DataDirectory.open(root)) {
      directory.raiseFormatVersion(2);
      directory.raiseFormatVersion(1);
    }

    assertThat(file).content().contains("\nformat=2\n");
    try (DataDirectory directory = DataDirectory.open(root)) {
      assertThat(directory.getFormatVersion()).isEqualTo(2);
    }
  }

  @Test
  void openRejectsNewerIdentityFileInsteadOfReportingCorruption(@TempDir Path root)
      throws IOException {
    String body = "format=3\nunknown=field\n";
    CRC32C crc = new CRC32C();
    crc.update(body.getBytes(UTF_8));
    Files.writeString(root.resolve("identity"), "%schecksum=%x\n".formatted(body, crc.getValue()));

    assertThatThrownBy(() -> DataDirectory.open(root))
        .isInstanceOf(StoreException.class)
        .hasMessageContainingAll("identity has format version 3", "format versions 1 to 2");
  }

  /**
   * Applies all of {@code log} that follows the file's checkpoint, but writes a checkpoint only
   * after entry number {@code checkpointCount}. Later changes are lost, as in a crash.
   */
  private static Checkpoint replay(Path file, List<LogEntry> log, int checkpointCount)
      throws IOException {
    try (LmdbKeyValueStore lmdbStore = LmdbKeyValueStore.open(file)) {
      StateMachine replica = new StateMachine(new RecordCache(lmdbStore));
      for (int index = (int) lmdbStore.getCheckpoint().index() + 1; index < log.size(); index++) {
        LogEntry entry = log.get(index);
        replica.applyEntry(entry.term(), entry);
        if (index + 1 == checkpointCount) {
          replica.saveMetadata();
          lmdbStore.sealWrites();
          lmdbStore.flushSealedWrites(entry.term(), index);
        }
      }
      return lmdbStore.getCheckpoint();
    }
  }

  /** Returns a create, allocation, rename, restart or drop of one of 400 sequences. */
  private static Command generateCommand(Random random, RecordCache records) {
    long id = 20_000L + random.nextInt(400);
    EntryName name = new EntryName(EntryName.PUBLIC_SCHEMA_ID, "s" + random.nextInt(1000));
    CatalogEntry entry = records.getEntry(id);
    if (entry == null) {
      CatalogEntry created =
          CatalogEntry.of(
              id, name, Map.of("owner", "10"), SequenceState.of(SequenceOptions.COUNTER));
      return createCommit(created, created);
    }
    return switch (random.nextInt(12)) {
      case 0 -> createCommit(entry, entry.withName(name));
      case 1 ->
          createCommit(entry, entry.withSequence(entry.requireSequence().withPosition(1, false)));
      case 2 -> createCommit(entry, null);
      default -> createAllocate(id);
    };
  }

  private static Command createAllocate(long sequenceId) {
    return new Command.Allocate(sequenceId, 1, 1, null, null);
  }

  private static Command createCommit(CatalogEntry original, CatalogEntry replacement) {
    return new Command.Commit(
        List.of(new Command.Write(original.id(), original.revision(), replacement, List.of())),
        true);
  }

  private LogEntry createLogEntry(Command... commands) {
    entryNumber++;
    return new LogEntry(
        TERM,
        entryNumber,
        1000 * entryNumber,
        10,
        Arrays.stream(commands).map(command -> new LogEntry.Item(null, command)).toList());
  }

  private void apply(Command... commands) {
    stateMachine.applyEntry(TERM, createLogEntry(commands));
  }

  private Map<String, String> dumpPairs() {
    return store.scan(new byte[0], new byte[0], Integer.MAX_VALUE).stream()
        .collect(
            toMap(pair -> HEX.formatHex(pair.getKey()), pair -> HEX.formatHex(pair.getValue())));
  }
}
