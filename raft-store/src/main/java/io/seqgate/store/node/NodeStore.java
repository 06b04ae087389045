package io.seqgate.store.node;

import static io.seqgate.store.rpc.Message.RequestEnvelope.NO_TRANSACTION;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.FormatVersion;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.Transaction;
import io.seqgate.store.rpc.Request;
import io.seqgate.store.state.ForwardingCatalogView;
import io.seqgate.store.state.RecordCache;
import io.seqgate.store.statemachine.Command;
import io.seqgate.store.statemachine.CommandResult;
import io.seqgate.store.statemachine.CommandResult.IssuedPosition;
import io.seqgate.store.transaction.LockingTransaction;
import io.seqgate.store.transaction.RequestChannel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Implements {@link Store} on a node's replica and its request path. Thread-safe. */
final class NodeStore extends ForwardingCatalogView implements Store {
  private static final CompletableFuture<Void> COMPLETED = completedFuture(null);

  private final RecordCache records;
  private final RequestChannel.Context context;
  private final IntSupplier formatVersion;
  private final AtomicLong definitionsVersion = new AtomicLong();
  private volatile long nextId;

  NodeStore(RecordCache records, RequestChannel.Context context, IntSupplier formatVersion) {
    this.records = records;
    this.formatVersion = formatVersion;
    this.context = context;
  }

  /**
   * Publishes the effects of an applied entry or snapshot. Call it after the records have been
   * updated.
   */
  void onStateChanged(long newNextId, boolean definitionsChanged) {
    nextId = newNextId;
    if (definitionsChanged) {
      definitionsVersion.incrementAndGet();
    }
  }

  <R extends CommandResult> CompletableFuture<Void> sendRequest(Request<R> request) {
    return new RequestChannel(context)
        .<R, @Nullable Void>sendRequest(NO_TRANSACTION, request, _ -> null);
  }

  @Override
  public CompletableFuture<Void> ensureReady() {
    return context.lease().isValid() ? COMPLETED : syncWithLeader();
  }

  @Override
  public CompletableFuture<Void> syncWithLeader() {
    boolean singleNode = context.lease().isUnlimited() && context.lease().isValid();
    return singleNode ? COMPLETED : sendRequest(new Request.ReadIndex());
  }

  @Override
  public long getDefinitionsVersion() {
    return definitionsVersion.get();
  }

  @Override
  public CompletableFuture<List<CatalogEntry>> fetchLastIssued(List<CatalogEntry> sequences) {
    Request.ReadPositions request =
        new Request.ReadPositions(
            sequences.stream()
                .filter(entry -> entry.requireSequence().options().ordered())
                .map(CatalogEntry::id)
                .toList());
    return new RequestChannel(context)
        .sendRequest(
            NO_TRANSACTION, request, positions -> withIssuedPositions(sequences, positions));
  }

  @Override
  public Transaction newTransaction() {
    return new LockingTransaction(this, new RequestChannel(context));
  }

  @Override
  public Snapshot openSnapshot() {
    return records.openSnapshot(() -> nextId);
  }

  @Override
  public CompletableFuture<Void> restoreEntries(
      List<CatalogEntry> entries, List<Gap> gaps, long firstFreeId) {
    return proposeRestore(
        new Command.Restore(List.copyOf(entries), List.copyOf(gaps), firstFreeId));
  }

  @Override
  public CompletableFuture<Void> restoreReceipts(List<SequenceReceipt> receipts) {
    return proposeRestore(new Command.RestoreReceipts(List.copyOf(receipts)));
  }

  /**
   * First raises the format version, which is safe because a store that is being restored has no
   * other member. An older release then refuses the store, rather than ignore its settings.
   */
  private CompletableFuture<Void> proposeRestore(Command command) {
    CompletableFuture<Void> raised =
        formatVersion.getAsInt() == FormatVersion.LATEST
            ? COMPLETED
            : sendRequest(
                new Request.Propose(new Command.RaiseFormatVersion(FormatVersion.LATEST)));
    return raised.thenCompose(_ -> sendRequest(new Request.Propose(command)));
  }

  @Override
  protected CatalogView getDelegate() {
    return records;
  }

  private static List<CatalogEntry> withIssuedPositions(
      List<CatalogEntry> sequences, CommandResult.Positions openPositions) {
    Map<Long, Long> lastIssued =
        openPositions.positions().stream()
            .collect(
                Collectors.toMap(
                    IssuedPosition::sequenceId, IssuedPosition::lastIssued, (_, later) -> later));
    return sequences.stream()
        .map(entry -> {
          Long lastValue = lastIssued.get(entry.id());
          // The bounds may have changed since the entry was read.
          return lastValue == null || !entry.requireSequence().options().contains(lastValue)
              ? entry
              : entry.withSequence(entry.requireSequence().withPosition(lastValue, true));
        })
        .toList();
  }
}
