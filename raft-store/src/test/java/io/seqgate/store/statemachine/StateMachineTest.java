package io.seqgate.store.statemachine;

import static io.seqgate.store.statemachine.Command.LEADER_HOLDER;
import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.StoreSetting;
import io.seqgate.store.node.MemoryKeyValueStore;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.statemachine.Command.Allocate;
import io.seqgate.store.statemachine.Command.BlockState;
import io.seqgate.store.statemachine.Command.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(ints = {FormatVersion.INITIAL, FormatVersion.LATEST})
class StateMachineTest {
  private static final long SEQUENCE_ID = CatalogEntry.FIRST_USER_ID;
  private static final SequenceOptions BLOCK_OPTIONS =
      new SequenceOptions(64, 1, 1, 1, Long.MAX_VALUE, false, 10, true);

  @Parameter int formatVersion;

  private final RecordCache recordCache = new RecordCache(new MemoryKeyValueStore());
  private StateMachine stateMachine = new StateMachine(recordCache);
  private long term = 1;
  private long entryNumber;
  private long wallClockMicros = 1000;

  @BeforeEach
  void createOrders() {
    applyCommand(new Command.BeginTerm("n1", 0));
    applyCommand(new Command.RaiseFormatVersion(formatVersion));
    createEntry(
        SEQUENCE_ID,
        new EntryName(EntryName.PUBLIC_SCHEMA_ID, "orders"),
        Map.of(),
        SequenceState.of(BLOCK_OPTIONS));
  }

  @Test
  void applyIgnoresDuplicateEntryAndEntryFromAnotherTerm() {
    LogEntry entry = createLogEntry(0, createAllocate(null));

    assertThat(stateMachine.applyEntry(term + 1, entry)).isNull();
    assertThat(stateMachine.applyEntry(term, entry)).isNotNull();
    assertThat(stateMachine.applyEntry(term, entry)).isNull();
    assertThat(getLastValue()).isEqualTo(1);
  }

  @Test
  void releaseBlockRewindsSequence() {
    releaseBlock(reserveBlock(), new Range(4, 1, 7));

    assertThat(getLastValue()).isEqualTo(3);
    assertThat(recordCache.listGaps()).isEmpty();
  }

  @Test
  void releaseBlockWithStaleRevisionRecordsGap() {
    long token = reserveBlock();
    applyCommand(createAllocate(null));

    releaseBlock(token, new Range(4, 1, 7));

    assertThat(getLastValue()).isEqualTo(11);
    assertThat(recordCache.listGaps().map(Gap::range)).containsExactly(new Range(4, 1, 7));
  }

  @Test
  void beginTermRecordsPreviousLeadersBlockAsGap() {
    long token = reserveBlock();
    term++;
    applyCommand(new Command.BeginTerm("n2", 0));

    releaseBlock(token, new Range(4, 1, 7));

    assertThat(getLastValue()).isEqualTo(10);
    assertThat(recordCache.listGaps().map(Gap::range)).containsExactly(new Range(2, 1, 9));
  }

  @Test
  void receiptsExpireByLogicalTimeNotWallClock() {
    CommandResult firstResult = applyCommand(createAllocate("k"));
    wallClockMicros += Duration.ofDays(1000).toNanos() / 1000;
    stateMachine.applyEntry(
        term, createLogEntry(Duration.ofDays(7).toNanos() - 1, new Command.ExpireReceipts()));
    assertThat(applyCommand(createAllocate("k"))).isEqualTo(firstResult);

    stateMachine.applyEntry(term, createLogEntry(1, new Command.ExpireReceipts()));
    assertThat(applyCommand(createAllocate("k")))
        .isEqualTo(new CommandResult.Allocated(new Range(2, 1, 1), null));
  }

  @Test
  void receiptLimitRejectsOnlyNewKeysAfterRestart() {
    createEntry(
        SEQUENCE_ID + 1,
        StoreSetting.MAX_KEYS.getEntryName(),
        Map.of(StoreSetting.VALUE_ATTRIBUTE, "1"),
        null);
    CommandResult firstResult = applyCommand(createAllocate("a"));
    stateMachine.saveMetadata();
    stateMachine = new StateMachine(recordCache);

    assertThat(applyCommand(createAllocate("b")))
        .isEqualTo(new CommandResult.Rejected(Reason.TOO_MANY_KEYS, 1));
    assertThat(applyCommand(createAllocate("a"))).isEqualTo(firstResult);
    assertThat(getLastValue()).isEqualTo(1);
  }

  @Test
  void restoredReceiptIsReplayedUntilRetentionEnds() {
    Range range = new Range(40, 1, 1);
    Command restore =
        new Command.RestoreReceipts(
            List.of(new SequenceReceipt(SEQUENCE_ID, new Receipt("k", range, 5))));
    applyCommand(restore);
    assertThat(applyCommand(restore)).isEqualTo(CommandResult.reject(Reason.CONFLICT));

    stateMachine.applyEntry(
        term, createLogEntry(Duration.ofDays(7).toNanos() - 1, new Command.ExpireReceipts()));
    assertThat(applyCommand(createAllocate("k")))
        .isEqualTo(new CommandResult.Allocated(range, null));

    stateMachine.applyEntry(term, createLogEntry(1, new Command.ExpireReceipts()));
    assertThat(stateMachine.getMetadata().receiptCount()).isZero();
    assertThat(applyCommand(createAllocate("k")))
        .isEqualTo(new CommandResult.Allocated(new Range(1, 1, 1), null));
  }

  @Test
  void snapshotListsOnlyReceiptsOfCurrentIncarnations() {
    long droppedId = SEQUENCE_ID + 1;
    createEntry(
        droppedId,
        new EntryName(EntryName.PUBLIC_SCHEMA_ID, "dropped"),
        Map.of(),
        SequenceState.of(BLOCK_OPTIONS));
    applyCommand(new Allocate(droppedId, 1, 1, "dropped", null));
    applyCommit(new Write(droppedId, 2, null, List.of()));
    applyCommand(createAllocate("earlier"));
    applyCommand(createSetval(BLOCK_OPTIONS, 10, true));
    applyCommand(createAllocate("current"));

    try (Store.Snapshot snapshot = recordCache.openSnapshot(() -> 0)) {
      assertThat(snapshot.listRecords().filter(SequenceReceipt.class::isInstance))
          .map(record -> ((SequenceReceipt) record).receipt().key())
          .containsExactly("current");
    }
  }

  @Test
  void settingBackTrimsGapsOfThatSequenceOnly() {
    Range otherGap = new Range(1, 1, 500);
    applyCommand(
        new Command.Restore(
            List.of(), List.of(new Gap(SEQUENCE_ID + 1, otherGap, Gap.Reason.RESTORED, 0)), 0));
    Range[] gaps = {new Range(2, 1, 3), new Range(10, 1, 11), new Range(30, 1, 5)};
    addGapsAt(BLOCK_OPTIONS, 100, gaps);

    applyCommand(createSetval(BLOCK_OPTIONS, 15, false));

    assertGaps(List.of(gaps[0], new Range(10, 1, 5)), List.of(gaps));
    assertThat(recordCache.listGaps(SEQUENCE_ID + 1).map(Gap::range)).containsExactly(otherGap);
  }

  @Test
  void reversingDirectionTrimsStartOfGap() {
    addGapsAt(BLOCK_OPTIONS, 20, new Range(10, 1, 11));

    applyCommand(createSetval(new SequenceOptions(64, 1, -1, 1, 100, false, 10, true), 18, true));

    assertGaps(List.of(new Range(18, 1, 3)), List.of(new Range(10, 1, 11)));
  }

  @Test
  void settingBackKeepsGapOfEarlierCycle() {
    SequenceOptions cycling = new SequenceOptions(64, 1, 1, 1, 100, true, 10, true);
    Range[] gaps = {new Range(91, 1, 10), new Range(1, 1, 10)};
    addGapsAt(cycling, 10, gaps);

    applyCommand(createSetval(cycling, 4, true));

    assertGaps(List.of(gaps[0], new Range(1, 1, 4)), List.of(gaps));
  }

  @Test
  void settingBackTrimsGapAddedInSameLogEntry() {
    reserveBlock();
    term++;
    List<LogEntry.Item> items =
        List.of(
            new LogEntry.Item(null, new Command.BeginTerm("n2", 0)),
            new LogEntry.Item(null, createSetval(BLOCK_OPTIONS, 5, true)));

    stateMachine.applyEntry(term, new LogEntry(term, ++entryNumber, wallClockMicros, 0, items));

    assertGaps(List.of(new Range(2, 1, 4)), List.of(new Range(2, 1, 9)));
  }

  @Test
  void blockReleasedAfterSettingBackRecordsOnlyPassedValues() {
    long token = reserveBlock();
    applyCommand(createSetval(BLOCK_OPTIONS, 5, true));

    releaseBlock(token, new Range(4, 1, 7));

    assertGaps(List.of(new Range(4, 1, 2)), List.of(new Range(4, 1, 7)));
  }

  @Test
  void forgetNodeDeletesOnlyEndedLease() {
    applyCommand(
        new Command.RenewLease("n2", 1, 1, 0, 1, null, new Command.Acknowledgement(1, List.of())));
    applyCommand(new Command.ForgetNode("n2"));
    assertThat(stateMachine.getMetadata().nodeStates()).containsOnlyKeys("n2");

    applyCommand(new Command.EndLease("n2", 1, 1));
    applyCommand(new Command.ForgetNode("n2"));

    assertThat(stateMachine.getMetadata().nodeStates()).isEmpty();
  }

  @Test
  void excessGapsAreMergedAndStayCovered() {
    List<Range> gaps = new ArrayList<>();
    for (int i = 0; i < 100; i++) {
      reserveBlock();
      gaps.add(new Range(10L * i + 2, 1, 9));
      term++;
      applyCommand(new Command.BeginTerm("n1", 0));
    }

    List<Range> expected =
        new ArrayList<>(gaps.subList(101 - GapRecorder.MAX_GAPS_PER_SEQUENCE, 100));
    expected.addFirst(new Range(2, 1, expected.getFirst().first() - 3));
    assertGaps(expected, gaps);
    assertThat(recordCache.listGaps().findFirst().orElseThrow().reason())
        .isEqualTo(
            formatVersion == FormatVersion.INITIAL ? Gap.Reason.LEADER_LOST : Gap.Reason.MERGED);
  }

  @Test
  void timestampsIncreaseWhenWallClockMovesBack() {
    long createdAtMicros = recordCache.getEntry(SEQUENCE_ID).updatedAtMicros();
    wallClockMicros = 1;
    applyCommand(createAllocate(null));

    assertThat(recordCache.getEntry(SEQUENCE_ID).updatedAtMicros()).isGreaterThan(createdAtMicros);
    assertThat(recordCache.getEntry(SEQUENCE_ID).createdAtMicros()).isEqualTo(createdAtMicros);
  }

  @Test
  void commitWithStaleRevisionChangesNothing() {
    CatalogEntry staleEntry = recordCache.getEntry(SEQUENCE_ID);
    applyCommand(createAllocate(null));

    assertThat(applyCommit(new Write(SEQUENCE_ID, staleEntry.revision(), staleEntry, List.of())))
        .isEqualTo(CommandResult.reject(Reason.LOCKS_LOST));
    assertThat(recordCache.getEntry(SEQUENCE_ID).requireSequence().called()).isTrue();
  }

  @Test
  void commitRejectsOrphanedEntryAndDuplicateName() {
    CommandResult conflict = CommandResult.reject(Reason.CONFLICT);
    Write dropSchema = new Write(EntryName.PUBLIC_SCHEMA_ID, 1, null, List.of());

    assertThat(
            createEntry(SEQUENCE_ID + 1, recordCache.getEntry(SEQUENCE_ID).name(), Map.of(), null))
        .isEqualTo(conflict);
    assertThat(applyCommit(dropSchema)).isEqualTo(conflict);
    assertThat(applyCommit(dropSchema, new Write(SEQUENCE_ID, 1, null, List.of())))
        .isInstanceOf(CommandResult.Committed.class);
    assertThat(
            createEntry(
                SEQUENCE_ID + 1, new EntryName(EntryName.PUBLIC_SCHEMA_ID, "late"), Map.of(), null))
        .isEqualTo(conflict);
  }

  /** Format version 1 must not trim, because its members may run a release that does not. */
  private void assertGaps(List<Range> expectedTrimmed, List<Range> expectedInVersion1) {
    assertThat(recordCache.listGaps(SEQUENCE_ID).map(Gap::range))
        .isEqualTo(formatVersion == FormatVersion.INITIAL ? expectedInVersion1 : expectedTrimmed);
  }

  private void addGapsAt(SequenceOptions options, long lastValue, Range... ranges) {
    applyCommand(createSetval(options, lastValue, true));
    List<Gap> gaps =
        Stream.of(ranges)
            .map(range -> new Gap(SEQUENCE_ID, range, Gap.Reason.RESTORED, 0))
            .toList();
    applyCommand(new Command.Restore(List.of(), gaps, 0));
  }

  private Command createSetval(SequenceOptions options, long value, boolean isCalled) {
    CatalogEntry entry = recordCache.getEntry(SEQUENCE_ID);
    CatalogEntry moved =
        entry.withSequence(entry.requireSequence().withNewIncarnation(options, value, isCalled));
    return new Command.Commit(
        List.of(new Write(SEQUENCE_ID, entry.revision(), moved, List.of())), false);
  }

  private long reserveBlock() {
    Command.Refill refill = new Command.Refill(new BlockState(LEADER_HOLDER, 0, List.of()), 9);
    return ((CommandResult.Allocated) applyCommand(createAllocate(null).withRefill(refill)))
        .reservation()
        .token();
  }

  private void releaseBlock(long token, Range unissued) {
    applyCommand(
        new Command.ReleaseBlock(
            SEQUENCE_ID, new BlockState(LEADER_HOLDER, token, List.of(unissued))));
  }

  private CommandResult createEntry(
      long id, EntryName name, Map<String, String> attributes, SequenceState sequence) {
    return applyCommit(
        new Write(id, 0, CatalogEntry.of(id, name, attributes, sequence), List.of()));
  }

  private CommandResult applyCommit(Write... writes) {
    return applyCommand(new Command.Commit(List.of(writes), true));
  }

  private static Allocate createAllocate(String key) {
    return new Allocate(SEQUENCE_ID, 1, 1, key, null);
  }

  private long getLastValue() {
    return recordCache.getEntry(SEQUENCE_ID).requireSequence().lastValue();
  }

  private CommandResult applyCommand(Command command) {
    return stateMachine.applyEntry(term, createLogEntry(0, command)).results().get(0);
  }

  private LogEntry createLogEntry(long elapsedNanos, Command command) {
    return new LogEntry(
        term,
        ++entryNumber,
        wallClockMicros,
        elapsedNanos,
        List.of(new LogEntry.Item(null, command)));
  }
}
