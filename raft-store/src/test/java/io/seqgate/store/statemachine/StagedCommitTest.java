package io.seqgate.store.statemachine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.Store;
import io.seqgate.store.node.MemoryKeyValueStore;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.statemachine.Command.CommitPart;
import io.seqgate.store.statemachine.Command.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StagedCommitTest {
  private static final long FIRST_SCHEMA_ID = 20_000;
  private static final long FIRST_SEQUENCE_ID = 30_000;
  private static final int SCHEMA_COUNT = 4;
  private static final int SEQUENCE_COUNT = 8;

  private final Random random = new Random(1);
  private final TestReplica staged = new TestReplica();

  /** Applies each commit as one command, in place of its last part. */
  private final TestReplica reference = new TestReplica();

  @Test
  void stagedCommitWithConcurrentCommandsEqualsPlainCommit() {
    Set<String> outcomes = new HashSet<>();
    for (int i = 0; i < 5000; i++) {
      List<Write> writes = generateWrites(3);
      applyToBoth(new CommitPart(0, writes, false), new Command.NoOp());
      applyToBoth(new CommitPart(1, List.of(), false), new Command.NoOp());

      CommandResult result =
          applyToBoth(new CommitPart(2, List.of(), true), new Command.Commit(writes, true));

      outcomes.add(
          result instanceof CommandResult.Rejected rejected ? rejected.reason().name() : "OK");
    }
    assertThat(outcomes).containsExactlyInAnyOrder("OK", "LOCKS_LOST", "CONFLICT");
  }

  @Test
  void newTermDiscardsPartsAndAllowsCheckpoint() {
    CatalogEntry schema = createSchema(FIRST_SCHEMA_ID);
    staged.applyCommands(
        new CommitPart(0, List.of(new Write(schema.id(), 0, schema, List.of())), false));
    staged.applyCommands(new CommitPart(1, List.of(), false));
    assertThatIllegalStateException().isThrownBy(staged.stateMachine::saveMetadata);

    staged.term++;
    staged.applyCommands(new Command.BeginTerm("n2", 0));

    assertThat(staged.stateMachine.canCheckpoint()).isTrue();
    assertThat(staged.applyCommands(new CommitPart(2, List.of(), true)))
        .hasExactlyElementsOfTypes(CommandResult.Rejected.class);
    assertThat(staged.records.getEntry(schema.id())).isNull();
  }

  /** Applies each command in one log entry after the same random one, and compares the replicas. */
  private CommandResult applyToBoth(Command stagedCommand, Command referenceCommand) {
    Command concurrent = generateCommand();
    List<CommandResult> expected = reference.applyCommands(concurrent, referenceCommand);

    assertThat(
            staged.applyCommands(concurrent, stagedCommand).stream()
                .map(StagedCommitTest::removeTimes))
        .isEqualTo(expected.stream().map(StagedCommitTest::removeTimes).toList());
    assertThat(staged.listRecords()).isEqualTo(reference.listRecords());
    return expected.getLast();
  }

  private Command generateCommand() {
    long sequenceId = FIRST_SEQUENCE_ID + random.nextInt(SEQUENCE_COUNT);
    Gap gap = new Gap(sequenceId, new Range(1, 1, 9), Gap.Reason.RESTORED, 0);
    return switch (random.nextInt(4)) {
      case 0 -> new Command.Allocate(sequenceId, 1, 1, null, null);
      case 1 ->
          new Command.Restore(
              List.of(),
              reference.records.getEntry(sequenceId) == null ? List.of() : List.of(gap),
              0);
      default -> new Command.Commit(generateWrites(1), true);
    };
  }

  /** Returns creations, drops, renames and restarts of distinct ids, with distinct new names. */
  private List<Write> generateWrites(int maxCount) {
    List<Write> writes = new ArrayList<>();
    Set<Object> usedIdsAndNames = new HashSet<>();
    for (int i = 0; i < maxCount; i++) {
      Write write = generateWrite();
      if (usedIdsAndNames.add(write.id())
          && (write.entry() == null || usedIdsAndNames.add(write.entry().name()))) {
        writes.add(write);
      }
    }
    return writes;
  }

  private Write generateWrite() {
    long schemaId = FIRST_SCHEMA_ID + random.nextInt(SCHEMA_COUNT);
    long id =
        random.nextInt(3) == 0 ? schemaId : FIRST_SEQUENCE_ID + random.nextInt(SEQUENCE_COUNT);
    CatalogEntry stored = reference.records.getEntry(id);
    long revision = stored == null ? 0 : stored.revision();
    if (stored != null && (id == schemaId || random.nextInt(3) == 0)) {
      return new Write(id, revision, null, List.of());
    }
    if (id == schemaId) {
      return new Write(id, 0, createSchema(id), List.of());
    }
    EntryName name =
        stored != null && random.nextBoolean()
            ? stored.name()
            : new EntryName(schemaId, "s" + random.nextInt(2));
    // Both replicas reuse ids, so each incarnation and key is new.
    SequenceState state =
        new SequenceState(
            SequenceOptions.COUNTER, random.nextInt(1, 12), true, random.nextLong(Long.MAX_VALUE));
    List<Receipt> receipts =
        random.nextInt(50) == 0 ? List.of(new Receipt("k", new Range(1, 1, 1), 0)) : List.of();
    return new Write(id, revision, CatalogEntry.of(id, name, Map.of(), state), receipts);
  }

  private static CatalogEntry createSchema(long id) {
    return CatalogEntry.of(
        id, new EntryName(EntryName.SCHEMAS_PARENT_ID, "schema" + id), Map.of(), null);
  }

  /** A staged commit has the time of its preparation, not that of its last part. */
  private static Object removeTimes(Object value) {
    return switch (value) {
      case CatalogEntry entry ->
          new CatalogEntry(
              entry.id(),
              entry.name(),
              entry.revision(),
              entry.attributes(),
              entry.sequence(),
              0,
              0);
      case CommandResult.Committed(CatalogEntry entry, _) when entry != null -> removeTimes(entry);
      default -> value;
    };
  }

  private static final class TestReplica {
    final RecordCache records = new RecordCache(new MemoryKeyValueStore());
    final StateMachine stateMachine = new StateMachine(records);
    long term = 1;
    private long entryNumber;

    TestReplica() {
      applyCommands(
          new Command.BeginTerm("n1", 0), new Command.RaiseFormatVersion(FormatVersion.LATEST));
    }

    List<CommandResult> applyCommands(Command... commands) {
      List<LogEntry.Item> items =
          Stream.of(commands).map(command -> new LogEntry.Item(null, command)).toList();
      return stateMachine
          .applyEntry(term, new LogEntry(term, ++entryNumber, 1, 0, items))
          .results();
    }

    List<Object> listRecords() {
      try (Store.Snapshot snapshot = records.openSnapshot(() -> 0)) {
        return snapshot.listRecords().map(StagedCommitTest::removeTimes).toList();
      }
    }
  }
}
