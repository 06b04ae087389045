package io.seqgate.store.block;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.spi.Clock;
import io.seqgate.store.statemachine.AllocationPolicy;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.Command.Allocate;
import io.seqgate.store.statemachine.Command.BlockState;
import io.seqgate.store.statemachine.Command.Refill;
import io.seqgate.store.statemachine.Command.ReleaseBlock;
import io.seqgate.store.statemachine.CommandResult;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Issues one sequence's values from blocks on behalf of one holder. It decides when to reserve a
 * block (a refill), prefetches the next one, and releases unissued values. At most one refill is in
 * flight. Confined to the node's serial executor.
 *
 * <p>A block is opened only after its reservation is committed in the log. So a crash loses the
 * unissued values, which become a gap, but never repeats an issued one.
 */
public final class BlockAllocator {
  /**
   * A multi-value request triggers a refill only if the recent count is at least this many times
   * its size.
   */
  private static final int MIN_RECENT_RANGES = 16;

  /**
   * The most that one request adds to the rate estimate. A larger range does not predict the next
   * request.
   */
  private static final long MAX_RECORDED_COUNT = 1 << 20;

  final long sequenceId;

  private final Context context;
  private final String holder;
  private final BiConsumer<Command, Consumer<CommandResult>> commandSink;
  private final AllocationRateEstimator rateEstimator;

  /**
   * Reserved values outside the open block: a prefetched range that does not adjoin it, or the
   * remainder of a closed block.
   */
  private final List<Range> pendingRanges = new ArrayList<>(0);

  private @Nullable Block block;

  /** Identifies the latest reservation in the replicated state, or 0 if this allocator has none. */
  private long reservationToken;

  private boolean refilling;

  /** True from closing a block until its release is submitted. No block is opened meanwhile. */
  private boolean closed;

  /** The dependencies that all allocators of a node share. */
  public record Context(
      OpenBlocks openBlocks, CatalogLookup catalog, Clock clock, Executor serialExecutor) {}

  BlockAllocator(
      Context context,
      String holder,
      long sequenceId,
      BiConsumer<Command, Consumer<CommandResult>> commandSink) {
    this.context = context;
    this.holder = holder;
    this.sequenceId = sequenceId;
    this.commandSink = commandSink;
    this.rateEstimator = new AllocationRateEstimator(context.clock().nanoTime());
  }

  /** Returns whether a command that reserves a block is in flight. */
  public boolean isRefilling() {
    return refilling;
  }

  /** Returns whether there is neither a reservation nor a refill in flight. */
  boolean isIdle() {
    return reservationToken == 0 && !refilling;
  }

  private boolean hasUnissuedValues() {
    return !listUnissuedRanges().isEmpty();
  }

  /**
   * Takes the values for {@code allocation} from the block. Returns null if too few remain, or if
   * {@code allocation} has an idempotency key, whose receipt must be written to the log.
   */
  public @Nullable Range takeRange(Allocate allocation) {
    if (block != null && !pendingRanges.isEmpty() && block.getUnissuedRange() == null) {
      openBlock(pendingRanges.removeFirst());
    }
    return block == null || allocation.key() != null
        ? null
        : block.takeRange(allocation.minCount(), allocation.maxCount());
  }

  /**
   * Returns the command for an {@code allocation} that the block could not serve. If the command
   * has a refill, the caller must pass its result to {@link #onRefillResult}.
   *
   * @param waiterCount the number of requests that wait for this sequence, including this one
   */
  public Allocate createAllocateCommand(Allocate allocation, CatalogEntry entry, int waiterCount) {
    long blockSize = computeBlockSize(entry);
    long recentCount = rateEstimator.estimateRecentCount(context.clock().nanoTime());
    rateEstimator.recordAllocation(Math.min(allocation.maxCount(), MAX_RECORDED_COUNT));
    // A keyed request, or a range of a sequence with a low allocation rate, commits exactly the
    // requested values.
    boolean exact =
        allocation.key() != null
            || (allocation.minCount() > 1
                && recentCount / MIN_RECENT_RANGES < allocation.minCount());
    long refillCount =
        Math.min(
            blockSize - allocation.maxCount(),
            AllocationPolicy.computeMaxBlockSize(entry.requireSequence()));
    // At block size 1, refillCount is at most 0, so every allocation is a command in the log.
    // If the waiters outnumber the block, they finish sooner by sharing one log entry than by
    // waiting for successive refills.
    return exact || refillCount < waiterCount || refilling || closed || hasUnissuedValues()
        ? allocation
        : beginRefill(allocation, refillCount);
  }

  /** Reserves the next block, if half of the latest reservation is issued. */
  private void prefetchBlock() {
    if (block == null || refilling || !pendingRanges.isEmpty() || !block.isLowWatermarkReached()) {
      return;
    }
    CatalogEntry entry = context.catalog().getEntry(sequenceId);
    if (entry != null) {
      commandSink.accept(
          beginRefill(new Allocate(sequenceId, 0, 0, null, null), computeBlockSize(entry)),
          this::onRefillResult);
    }
  }

  /** Accepts the result of a command with a refill, and performs a release that waited for it. */
  public void onRefillResult(CommandResult result) {
    assert refilling : "sequence " + sequenceId + " has no refill in flight for " + result;
    refilling = false;
    if (result instanceof CommandResult.Allocated allocated
        && allocated.reservation() != null
        && allocated.reservation().holder().equals(holder)) {
      addReservation(allocated.reservation());
    }
    if (closed) {
      releaseBlock();
    }
  }

  /** Stops issuing values immediately, on every thread. */
  void closeBlock() {
    closed = true;
    if (block != null) {
      context.openBlocks().removeBlock(sequenceId, block);
      Range remainder = block.close();
      block = null;
      if (remainder != null) {
        pendingRanges.addFirst(remainder);
      }
    }
  }

  /**
   * Closes the block and submits the command that releases its unissued values.
   *
   * @return false if a refill is in flight. The release must include that reservation, so {@link
   *     #onRefillResult} submits it.
   */
  public boolean releaseBlock() {
    closeBlock();
    if (refilling) {
      return false;
    }
    if (reservationToken != 0) {
      commandSink.accept(new ReleaseBlock(sequenceId, createBlockState()), _ -> {});
      pendingRanges.forEach(range -> rateEstimator.recordAllocation(-range.count()));
      pendingRanges.clear();
      reservationToken = 0;
    }
    assert pendingRanges.isEmpty()
        : "sequence " + sequenceId + " has values without a reservation: " + pendingRanges;
    closed = false;
    return true;
  }

  private void addReservation(CommandResult.Reservation reservation) {
    assert reservation.token() > reservationToken
        : "reservation token " + reservation.token() + " does not follow " + reservationToken;
    Range range = reservation.range();
    reservationToken = reservation.token();
    rateEstimator.recordAllocation(range.count());
    if (block != null && block.tryExtend(range)) {
      return;
    }
    if (closed || hasUnissuedValues()) {
      pendingRanges.add(range);
    } else {
      openBlock(range);
    }
  }

  private long computeBlockSize(CatalogEntry entry) {
    SequenceOptions options = entry.requireSequence().options();
    long size = AllocationPolicy.resolveBlockSize(options, context.catalog());
    return size > 1 && options.blockSize() == SequenceOptions.DEFAULT_BLOCK_SIZE
        ? Math.max(size, rateEstimator.estimateRecentCount(context.clock().nanoTime()))
        : size;
  }

  private Allocate beginRefill(Allocate allocation, long count) {
    assert !refilling && !closed : "sequence " + sequenceId + " is already refilling or closed";
    refilling = true;
    return allocation.withRefill(new Refill(createBlockState(), count));
  }

  private BlockState createBlockState() {
    return new BlockState(holder, reservationToken, listUnissuedRanges());
  }

  private List<Range> listUnissuedRanges() {
    List<Range> ranges = new ArrayList<>(pendingRanges);
    Range remainder = block == null ? null : block.getUnissuedRange();
    if (remainder != null) {
      ranges.addFirst(remainder);
    }
    return ranges;
  }

  private void openBlock(Range range) {
    assert !closed : "opening a block of sequence " + sequenceId + " before its release";
    block = new Block(range, () -> context.serialExecutor().execute(this::prefetchBlock));
    context.openBlocks().addBlock(sequenceId, block);
  }
}
