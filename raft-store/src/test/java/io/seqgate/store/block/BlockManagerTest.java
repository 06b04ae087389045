package io.seqgate.store.block;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.spi.ManualClock;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Tests the manager and its allocators; the test supplies the result of each command. */
class BlockManagerTest {
  private static final long SEQUENCE_ID = CatalogEntry.FIRST_USER_ID;
  private static final String HOLDER = "n1";
  private static final Command.Allocate SINGLE_VALUE =
      new Command.Allocate(SEQUENCE_ID, 1, 1, null, null);
  private static final CatalogEntry ENTRY =
      CatalogEntry.of(
          SEQUENCE_ID,
          new EntryName(EntryName.PUBLIC_SCHEMA_ID, "orders"),
          Map.of(),
          SequenceState.of(new SequenceOptions(64, 1, 1, 1, Long.MAX_VALUE, false, 11, false)));

  private record SubmittedCommand(Command command, Consumer<CommandResult> callback) {}

  private final OpenBlocks openBlocks = new OpenBlocks();
  private final List<SubmittedCommand> submitted = new ArrayList<>();
  private final List<Long> removedKeys = new ArrayList<>();
  private final BlockManager<Long> manager =
      new BlockManager<>(
          new BlockAllocator.Context(
              openBlocks, new SingleEntryCatalog(), new ManualClock(), Runnable::run),
          HOLDER,
          (_, command, callback) -> submitted.add(new SubmittedCommand(command, callback)),
          removedKeys::add);
  private final BlockAllocator allocator = manager.getOrCreateAllocator(SEQUENCE_ID, SEQUENCE_ID);

  @Test
  void firstAllocationReservesRestOfBlock() {
    assertThat(allocator.createAllocateCommand(SINGLE_VALUE, ENTRY, 1).refill())
        .isEqualTo(new Command.Refill(new Command.BlockState(HOLDER, 0, List.of()), 10));
  }

  @Test
  void allocationDuringRefillReservesNoSecondBlock() {
    allocator.createAllocateCommand(SINGLE_VALUE, ENTRY, 1);

    assertThat(allocator.createAllocateCommand(SINGLE_VALUE, ENTRY, 1)).isEqualTo(SINGLE_VALUE);
  }

  @Test
  void allocationWithMoreWaitersThanBlockSizeReservesNoBlock() {
    assertThat(allocator.createAllocateCommand(SINGLE_VALUE, ENTRY, 11)).isEqualTo(SINGLE_VALUE);
  }

  @Test
  void keyedAllocationIsNotServedFromBlock() {
    openFirstBlock();

    assertThat(allocator.takeRange(new Command.Allocate(SEQUENCE_ID, 1, 1, "key", null))).isNull();
    assertThat(allocator.takeRange(SINGLE_VALUE)).isEqualTo(new Range(2, 1, 1));
  }

  @Test
  void issuingHalfOfBlockPrefetchesNextBlock() {
    openFirstBlock();
    openBlocks.takeRange(SEQUENCE_ID, 4, 4);
    assertThat(submitted).isEmpty();

    openBlocks.takeRange(SEQUENCE_ID, 1, 1);

    var blockState = new Command.BlockState(HOLDER, 1, List.of(new Range(7, 1, 5)));
    assertThat(submitted)
        .extracting(SubmittedCommand::command)
        .containsExactly(
            new Command.Allocate(SEQUENCE_ID, 0, 0, null, new Command.Refill(blockState, 11)));
  }

  @Test
  void nonAdjoiningPrefetchIsIssuedAfterCurrentBlock() {
    openFirstBlock();
    openBlocks.takeRange(SEQUENCE_ID, 9, 9);

    submitted.getFirst().callback().accept(createReservation(2, new Range(100, 1, 11)));

    assertThat(allocator.takeRange(SINGLE_VALUE)).isEqualTo(new Range(11, 1, 1));
    assertThat(allocator.takeRange(SINGLE_VALUE)).isEqualTo(new Range(100, 1, 1));
  }

  @Test
  void releaseBlockSubmitsExactlyUnissuedValues() {
    openFirstBlock();
    openBlocks.takeRange(SEQUENCE_ID, 3, 3);

    assertThat(manager.releaseBlock(SEQUENCE_ID)).isTrue();

    assertThat(submitted)
        .extracting(SubmittedCommand::command)
        .containsExactly(createRelease(1, new Range(5, 1, 7)));
    assertThat(openBlocks.takeRange(SEQUENCE_ID, 1, 1)).isNull();
  }

  @Test
  void releaseBlockDuringPrefetchIncludesPrefetchedValues() {
    openFirstBlock();
    openBlocks.takeRange(SEQUENCE_ID, 5, 5);

    assertThat(manager.releaseBlock(SEQUENCE_ID)).isFalse();
    submitted.removeFirst().callback().accept(createReservation(2, new Range(12, 1, 11)));

    assertThat(submitted)
        .extracting(SubmittedCommand::command)
        .containsExactly(createRelease(2, new Range(7, 1, 5), new Range(12, 1, 11)));
    assertThat(openBlocks.size()).isZero();
  }

  @Test
  void rejectedRefillAllowsAnotherRefill() {
    allocator.createAllocateCommand(SINGLE_VALUE, ENTRY, 1);

    allocator.onRefillResult(CommandResult.reject(RequestRejectedException.Reason.UNAVAILABLE));

    assertThat(allocator.createAllocateCommand(SINGLE_VALUE, ENTRY, 1).refill()).isNotNull();
  }

  @Test
  void abandonAllBlocksStopsIssuingWithoutRelease() {
    openFirstBlock();

    manager.abandonAllBlocks();

    assertThat(openBlocks.takeRange(SEQUENCE_ID, 1, 1)).isNull();
    assertThat(submitted).isEmpty();
  }

  @Test
  void evictExcessRemovesLeastRecentlyUsedAllocator() {
    for (long id = SEQUENCE_ID + 1; id <= SEQUENCE_ID + BlockManager.MAX_ALLOCATORS; id++) {
      manager.getOrCreateAllocator(id, id);
    }
    manager.getOrCreateAllocator(SEQUENCE_ID, SEQUENCE_ID);

    manager.evictExcess();

    assertThat(removedKeys).containsExactly(SEQUENCE_ID + 1);
  }

  /** Opens a block of the values 2 to 11. */
  private void openFirstBlock() {
    allocator.createAllocateCommand(SINGLE_VALUE, ENTRY, 1);
    allocator.onRefillResult(createReservation(1, new Range(2, 1, 10)));
  }

  private static CommandResult createReservation(long token, Range range) {
    return new CommandResult.Allocated(null, new CommandResult.Reservation(HOLDER, token, range));
  }

  private static Command createRelease(long token, Range... unissued) {
    return new Command.ReleaseBlock(
        SEQUENCE_ID, new Command.BlockState(HOLDER, token, List.of(unissued)));
  }

  private static final class SingleEntryCatalog implements CatalogLookup {
    @Override
    public CatalogEntry findEntry(EntryName name) {
      return name.equals(ENTRY.name()) ? ENTRY : null;
    }

    @Override
    public CatalogEntry getEntry(long id) {
      return id == SEQUENCE_ID ? ENTRY : null;
    }
  }
}
