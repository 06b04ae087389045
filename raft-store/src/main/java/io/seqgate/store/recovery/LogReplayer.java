package io.seqgate.store.recovery;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Store;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.LogEntry;
import io.seqgate.store.statemachine.ReplicatedMetadata;
import io.seqgate.store.statemachine.StateMachine;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Applies a stopped node's log to its {@link RecoveredTables}.
 *
 * <p>An entry is <em>uncertain</em> if it may be uncommitted, or follows entries that are lost. Its
 * result here can then differ from what clients received, so it is applied only for its effect on
 * positions and definitions:
 *
 * <ul>
 *   <li>It records no receipt, which could give a retried key another request's value.
 *   <li>It releases no block.
 *   <li>A commit applies whatever revision it expected, so that its absolute positions are kept.
 *   <li>If it sets back, renames or drops a sequence, {@link PositionGuard} keeps the position.
 *   <li>The values that it passes become gaps; see {@link UncertainRanges}.
 * </ul>
 *
 * <p>Not thread-safe.
 */
final class LogReplayer {
  private static final Command BEGIN_TERM = new Command.BeginTerm("recovery", 0);

  private final RecoveredTables tables;
  private final Consumer<String> warningConsumer;
  private final RecordCache recordCache;
  private final StateMachine stateMachine;
  private final PositionGuard positionGuard;
  private final UncertainRanges uncertainRanges;

  /** The writes of the latest staged commit by id, whose last part may be uncertain. */
  private final Map<Long, Command.Write> stagedWrites = new LinkedHashMap<>();

  private long lastCertainIndex;
  private long lastIndex;
  private long lastTerm;
  private long wallClockMicros;
  private boolean hasLostEntries;

  /** Above the number of any entry in the log, so that the state machine sees no duplicate. */
  private long syntheticEntryNumber = Long.MAX_VALUE / 2;

  /** The entries up to {@code committedIndex} are known to be committed. */
  LogReplayer(RecoveredTables tables, long committedIndex, Consumer<String> warningConsumer) {
    this.tables = tables;
    this.warningConsumer = warningConsumer;
    recordCache = new RecordCache(tables.getKeyValueStore());
    stateMachine = new StateMachine(recordCache);
    positionGuard = new PositionGuard(recordCache);
    uncertainRanges = new UncertainRanges(recordCache);
    lastCertainIndex = tables.isVerified() ? committedIndex : -1;
    lastIndex = tables.getIndex();
    lastTerm = stateMachine.getMetadata().term();
  }

  void applyEntry(long term, long index, @Nullable ByteBuffer encodedEntry) {
    reportLostEntries(index - 1);
    lastIndex = index;
    lastTerm = Math.max(lastTerm, term);
    if (encodedEntry == null) {
      return;
    }
    LogEntry entry = LogEntry.CODEC.decode(encodedEntry);
    wallClockMicros = entry.wallClockMicros();
    if (index <= lastCertainIndex) {
      if (stateMachine.applyEntry(term, entry) != null) {
        for (LogEntry.Item item : entry.items()) {
          if (item.command() instanceof Command.CommitPart part) {
            collectWrites(part);
          }
        }
      }
    } else if (entry.term() == term) {
      entry.items().forEach(item -> applyUncertainCommand(item.command()));
    }
    tables.flushIfFull();
  }

  /** Reports the entries up to {@code expectedIndex} that have not been applied, if any. */
  void reportLostEntries(long expectedIndex) {
    if (expectedIndex > lastIndex) {
      hasLostEntries = true;
      lastCertainIndex = Math.min(lastCertainIndex, lastIndex);
      warningConsumer.accept(
          ("log entries %d to %d are lost, with whatever they allocated, set or created. Keys that"
                  + " were used after them are left out")
              .formatted(lastIndex + 1, expectedIndex));
      if (listSchemas().findAny().isEmpty()) {
        applyCommand(BEGIN_TERM); // The store's first one, which creates the schemas, is lost.
      }
    }
  }

  private void applyUncertainCommand(Command command) {
    uncertainRanges.beforeCommand(command);
    switch (command) {
      case Command.ReleaseBlock _, Command.RestoreReceipts _ -> {}
      case Command.Allocate(long sequenceId, long minCount, long maxCount, _, var refill) ->
          applyCommand(new Command.Allocate(sequenceId, minCount, maxCount, null, refill));
      case Command.Commit(List<Command.Write> writes, _) ->
          applyCommand(new Command.Commit(writes.stream().map(this::prepareWrite).toList(), false));
      case Command.CommitPart part -> collectWrites(part).ifPresent(this::applyUncertainCommand);
      // Salvaged tables have no metadata, so it would create the initial entries again.
      case Command.BeginTerm _ when !tables.isVerified() -> {}
      default -> applyCommand(command);
    }
  }

  /** Returns the whole commit if {@code part} is its last. */
  private Optional<Command> collectWrites(Command.CommitPart part) {
    if (part.index() == 0) {
      stagedWrites.clear();
    }
    part.writes().forEach(write -> stagedWrites.put(write.id(), write));
    if (!part.isLast()) {
      return Optional.empty();
    }
    Command commit = new Command.Commit(List.copyOf(stagedWrites.values()), false);
    stagedWrites.clear();
    return Optional.of(commit);
  }

  private Command.Write prepareWrite(Command.Write write) {
    CatalogEntry stored = recordCache.getEntry(write.id());
    if (stored != null) {
      positionGuard.onWrite(stored, write.entry());
    }
    return new Command.Write(
        write.id(), stored == null ? 0 : stored.revision(), write.entry(), List.of());
  }

  private void applyCommand(Command command) {
    List<LogEntry.Item> items = List.of(new LogEntry.Item(null, command));
    stateMachine.applyEntry(
        lastTerm, new LogEntry(lastTerm, ++syntheticEntryNumber, wallClockMicros, 0, items));
  }

  /** Ends the replay. Blocks that are still reserved become gaps, as they would at a restart. */
  Store.Snapshot finishReplay() {
    positionGuard.restorePositions(warningConsumer);
    applyCommand(
        new Command.Restore(
            List.of(),
            uncertainRanges.listGaps(wallClockMicros),
            stateMachine.getMetadata().nextId()));
    applyUncertainCommand(BEGIN_TERM);
    ReplicatedMetadata.Snapshot metadata = stateMachine.getMetadata();
    for (ReplicatedMetadata.NodeState node : metadata.nodeStates().values()) {
      Command.RenewLease renewal = node.renewal();
      applyCommand(
          new Command.EndLease(renewal.node(), renewal.bootNumber(), renewal.renewalNumber()));
    }
    return recordCache.openSnapshot(() -> Math.max(metadata.nextId(), tables.getMinNextId()));
  }

  /** Returns false if no node has served from the directory, or if it has lost every sequence. */
  boolean hasData() {
    boolean isIntact = tables.isVerified() && !hasLostEntries;
    return listSchemas()
        .anyMatch(
            schema -> isIntact || recordCache.listChildren(schema.id(), "").findAny().isPresent());
  }

  private Stream<CatalogEntry> listSchemas() {
    return recordCache.listChildren(EntryName.SCHEMAS_PARENT_ID, "");
  }

  boolean hasLostEntries() {
    return hasLostEntries;
  }

  long getLastIndex() {
    return lastIndex;
  }

  long getLastTerm() {
    return lastTerm;
  }

  Instant getLastEntryTime() {
    return Instant.EPOCH.plus(stateMachine.getMetadata().nowMicros(), ChronoUnit.MICROS);
  }
}
