package io.seqgate.store.transaction;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.RequestRejectedException.Reason;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.statemachine.Command;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's locked names and uncommitted changes, presented as a view over the committed
 * state. A savepoint is a position in the undo log.
 *
 * <p>It is used by the transaction's current operation only. The methods that access the lock list
 * are synchronized, because monitoring reads that list from other threads.
 */
final class WriteSet implements CatalogView {
  private static final long NO_ENTRY = 0;

  // Upper estimates of the heap that an object takes, apart from its text.
  private static final int UNDO_RECORD_BYTES = 100;
  private static final int NAME_BYTES = 130;
  private static final int ENTRY_BYTES = 350;
  private static final int ATTRIBUTE_BYTES = 100;

  /** A receipt takes at most this multiple of its estimated encoded size on the heap. */
  private static final int RECEIPT_HEAP_FACTOR = 5;

  /** Collections keep their capacity, so they are replaced after an undo log longer than this. */
  private static final int MAX_REUSED_CAPACITY = 64;

  private static final Comparator<CatalogEntry> BY_NAME =
      Comparator.comparing(entry -> entry.name().text().getBytes(UTF_8), Arrays::compareUnsigned);

  private final CatalogView store;

  /**
   * Every locked name, with the id of the entry that has it in this transaction, or {@link
   * #NO_ENTRY}.
   */
  private Map<EntryName, Long> idsByLockedName = new HashMap<>();

  /** The locked names by parent id, so that listing one parent does not scan all of them. */
  private Map<Long, Set<EntryName>> lockedNamesByParent = new HashMap<>();

  /** The locked names in locking order, each with the undo log's position before it was locked. */
  private Deque<Lock> locks = new ArrayDeque<>();

  /** The committed state of the locked entries. {@link #onCommittedImmediately} updates it. */
  private Map<Long, CatalogEntry> committedEntries = new HashMap<>();

  private Map<Long, PendingChange> pendingChanges = new LinkedHashMap<>();
  private List<Runnable> undoLog = new ArrayList<>();
  private int latestSavepoint;
  private boolean hasGrown;

  /** The estimated heap size of the undo log and of everything but receipts that it refers to. */
  private long undoLogBytes;

  /** The estimated encoded size of the receipts of all private copies, current or saved. */
  private long receiptBytes;

  /**
   * An uncommitted change of an entry.
   *
   * @param definition null if the entry is dropped
   * @param privateCopy null while the entry's sequence state is the committed one
   */
  private record PendingChange(
      @Nullable CatalogEntry definition, @Nullable PrivateSequence privateCopy) {}

  private record Lock(EntryName name, int undoPosition) {}

  /**
   * A transaction's private copy of a sequence. Allocations modify it in place, so a rollback
   * undoes them only if it discards the copy.
   */
  final class PrivateSequence {
    private SequenceState sequence;
    private Map<String, Receipt> receipts = new LinkedHashMap<>();
    private long ownReceiptBytes;
    private final int createdAtPosition = undoLog.size();

    private PrivateSequence(SequenceState sequence) {
      this.sequence = sequence;
    }

    void updateState(SequenceState changed) {
      if (changed.incarnation() != sequence.incarnation()) {
        clearReceipts();
      }
      sequence = changed;
    }

    /** Adds all the receipts, or none if the transaction could then not be committed. */
    void addReceipts(Collection<Receipt> added) {
      long addedBytes = added.stream().mapToLong(Command::estimateReceiptSize).sum();
      if (receiptBytes + addedBytes > Command.MAX_COMMAND_BYTES) {
        throw new RequestRejectedException(Reason.TOO_LARGE, Command.MAX_COMMAND_BYTES);
      }
      added.forEach(receipt -> receipts.put(receipt.key(), receipt));
      ownReceiptBytes += addedBytes;
      receiptBytes += addedBytes;
    }

    private void clearReceipts() {
      receipts = new LinkedHashMap<>();
      receiptBytes -= ownReceiptBytes;
      ownReceiptBytes = 0;
    }
  }

  WriteSet(CatalogView store) {
    this.store = store;
  }

  long estimateRetainedBytes() {
    return undoLogBytes + RECEIPT_HEAP_FACTOR * receiptBytes;
  }

  int getLockCount() {
    return idsByLockedName.size();
  }

  boolean isLocked(EntryName name) {
    return idsByLockedName.containsKey(name);
  }

  boolean isLocked(long id) {
    return !idsByLockedName.isEmpty()
        && (committedEntries.containsKey(id) || pendingChanges.containsKey(id));
  }

  synchronized List<EntryName> listLockedNames() {
    return locks.stream().map(Lock::name).toList();
  }

  synchronized void onLockGranted(EntryName name, @Nullable CatalogEntry entry) {
    assert !isLocked(name) : name + " is already locked by this transaction";
    locks.addLast(new Lock(name, undoLog.size()));
    lockedNamesByParent.computeIfAbsent(name.parentId(), _ -> new HashSet<>()).add(name);
    putWithUndo(idsByLockedName, name, entry == null ? NO_ENTRY : entry.id());
    if (entry != null) {
      putWithUndo(committedEntries, entry.id(), entry);
    }
  }

  /**
   * Returns whether another transaction has committed an entry with an id that was allocated to
   * this one. Only a later leader allocates an id again, so this transaction's locks are lost, and
   * its private copy does not belong to that entry.
   */
  boolean isIdReassigned(long id) {
    return pendingChanges.containsKey(id)
        && !committedEntries.containsKey(id)
        && store.getEntry(id) != null;
  }

  Optional<Receipt> findReceipt(CatalogEntry sequence, String key) {
    return Optional.ofNullable(findPrivateCopy(sequence.id()))
        .map(copy -> copy.receipts.get(key))
        // The scan is by prefix, and a key sorts before every longer key that starts with it.
        .or(() ->
            store
                .listReceipts(sequence, key)
                .findFirst()
                .filter(receipt -> receipt.key().equals(key)));
  }

  CatalogEntry getCommittedEntry(long id) {
    return requireNonNull(committedEntries.get(id));
  }

  void onCommittedImmediately(CatalogEntry entry) {
    committedEntries.replace(entry.id(), entry);
  }

  @Nullable PrivateSequence findPrivateCopy(long id) {
    PendingChange change = pendingChanges.get(id);
    return change == null ? null : change.privateCopy();
  }

  void createEntry(CatalogEntry entry) {
    SequenceState sequence = entry.sequence();
    putWithUndo(idsByLockedName, entry.name(), entry.id());
    putNewCopy(entry, sequence == null ? null : new PrivateSequence(sequence));
  }

  void updateEntry(CatalogEntry changed) {
    EntryName previous = requireLockedEntry(changed.id()).name();
    if (!previous.equals(changed.name())) {
      if (!Objects.equals(idsByLockedName.get(changed.name()), NO_ENTRY)) {
        throw new IllegalStateException(
            "cannot rename entry %d to %s: the name must be locked and unused"
                .formatted(changed.id(), changed.name()));
      }
      putWithUndo(idsByLockedName, previous, NO_ENTRY);
      putWithUndo(idsByLockedName, changed.name(), changed.id());
    }
    putWithUndo(
        pendingChanges, changed.id(), new PendingChange(changed, findPrivateCopy(changed.id())));
  }

  void replaceSequence(long id, SequenceState changed) {
    PrivateSequence previous = findPrivateCopy(id);
    // No savepoint was created after the copy, so no rollback needs its current state.
    if (previous != null && previous.createdAtPosition >= latestSavepoint) {
      previous.updateState(changed);
      return;
    }
    CatalogEntry entry = requireLockedEntry(id);
    PrivateSequence copy = new PrivateSequence(changed);
    if (previous != null && previous.sequence.incarnation() == changed.incarnation()) {
      copy.addReceipts(previous.receipts.values());
    }
    putNewCopy(entry, copy);
  }

  private void putNewCopy(CatalogEntry entry, @Nullable PrivateSequence copy) {
    putWithUndo(pendingChanges, entry.id(), new PendingChange(entry, copy));
    if (copy != null) {
      undoLog.add(copy::clearReceipts);
    }
  }

  void dropEntry(long id) {
    putWithUndo(idsByLockedName, requireLockedEntry(id).name(), NO_ENTRY);
    putWithUndo(pendingChanges, id, new PendingChange(null, null));
  }

  /** Returns a position for {@link #rollbackTo} without creating a savepoint. */
  int getUndoPosition() {
    return undoLog.size();
  }

  int createSavepoint() {
    latestSavepoint = undoLog.size();
    return latestSavepoint;
  }

  /** Undoes the changes and locks since {@code savepoint}, and returns the names to unlock. */
  synchronized List<EntryName> rollbackTo(int savepoint) {
    hasGrown |= undoLog.size() > MAX_REUSED_CAPACITY;
    while (undoLog.size() > savepoint) {
      undoLog.removeLast().run();
    }
    latestSavepoint = Math.min(latestSavepoint, savepoint);
    List<EntryName> unlocked = new ArrayList<>();
    while (!locks.isEmpty() && locks.getLast().undoPosition() >= savepoint) {
      EntryName name = locks.removeLast().name();
      Set<EntryName> siblings = requireNonNull(lockedNamesByParent.get(name.parentId()));
      siblings.remove(name);
      if (siblings.isEmpty()) {
        lockedNamesByParent.remove(name.parentId());
      }
      unlocked.add(name);
    }
    assert locks.size() == idsByLockedName.size()
        : locks.size() + " locks for " + idsByLockedName.size() + " locked names";
    if (hasGrown && undoLog.isEmpty()) {
      hasGrown = false;
      idsByLockedName = new HashMap<>();
      lockedNamesByParent = new HashMap<>();
      locks = new ArrayDeque<>();
      committedEntries = new HashMap<>();
      pendingChanges = new LinkedHashMap<>();
      undoLog = new ArrayList<>();
    }
    return unlocked;
  }

  Command.Commit toCommit() {
    List<Command.Write> writes = new ArrayList<>();
    boolean requiresPropagation = false;
    for (long id : pendingChanges.keySet()) {
      CatalogEntry before = committedEntries.get(id);
      CatalogEntry after = getEntry(id);
      PrivateSequence copy = findPrivateCopy(id);
      if (before != null || after != null) {
        List<Receipt> receipts = copy == null ? List.of() : List.copyOf(copy.receipts.values());
        writes.add(new Command.Write(id, before == null ? 0 : before.revision(), after, receipts));
        requiresPropagation |=
            before == null || after == null || requiresPropagation(before, after);
      }
    }
    return new Command.Commit(writes, requiresPropagation);
  }

  /**
   * Returns whether the change makes a definition or a block on another node stale, so that the
   * commit must propagate before it returns.
   */
  static boolean requiresPropagation(CatalogEntry before, CatalogEntry after) {
    return !before.hasSameDefinition(after)
        || (after.sequence() != null && !after.sequence().options().ordered());
  }

  @Override
  public @Nullable CatalogEntry findEntry(EntryName name) {
    Long id = idsByLockedName.get(name);
    return id == null ? store.findEntry(name) : id == NO_ENTRY ? null : getEntry(id);
  }

  @Override
  public @Nullable CatalogEntry getEntry(long id) {
    if (!isLocked(id)) {
      return store.getEntry(id);
    }
    PendingChange change = pendingChanges.get(id);
    CatalogEntry base = committedEntries.get(id);
    if (change == null || change.definition() == null) {
      return change == null ? base : null;
    }
    SequenceState sequence =
        change.privateCopy() != null
            ? change.privateCopy().sequence
            : base == null ? null : base.sequence();
    return sequence == null ? change.definition() : change.definition().withSequence(sequence);
  }

  @Override
  public Stream<CatalogEntry> listChildren(
      long parent, String prefix, Predicate<String> nameFilter) {
    Stream<CatalogEntry> stored = store.listChildren(parent, prefix, nameFilter);
    if (idsByLockedName.isEmpty()) {
      return stored;
    }
    Queue<CatalogEntry> uncommitted = new PriorityQueue<>(BY_NAME);
    for (EntryName name : lockedNamesByParent.getOrDefault(parent, Set.of())) {
      CatalogEntry entry = name.text().startsWith(prefix) ? findEntry(name) : null;
      if (entry != null && nameFilter.test(name.text())) {
        uncommitted.add(entry);
      }
    }
    Stream<CatalogEntry> merged =
        stored
            .filter(entry -> !isLocked(entry.name()))
            .mapMulti((entry, consumer) -> {
              while (!uncommitted.isEmpty() && BY_NAME.compare(uncommitted.element(), entry) < 0) {
                consumer.accept(uncommitted.remove());
              }
              consumer.accept(entry);
            });
    return Stream.concat(merged, Stream.generate(uncommitted::poll).takeWhile(Objects::nonNull));
  }

  @Override
  public Stream<Receipt> listReceipts(CatalogEntry sequence, String prefix) {
    PrivateSequence copy = findPrivateCopy(sequence.id());
    Stream<Receipt> uncommitted =
        copy == null ? Stream.empty() : List.copyOf(copy.receipts.values()).stream();
    return Stream.concat(
        uncommitted.filter(receipt -> receipt.key().startsWith(prefix)),
        store.listReceipts(sequence, prefix));
  }

  @Override
  public Stream<Gap> listGaps(long sequenceId) {
    return store.listGaps(sequenceId);
  }

  @Override
  public Stream<Gap> listGaps() {
    return store.listGaps();
  }

  private CatalogEntry requireLockedEntry(long id) {
    CatalogEntry entry = isLocked(id) ? getEntry(id) : null;
    if (entry == null) {
      throw new IllegalStateException(
          "entry " + id + " does not exist or is not locked by this transaction");
    }
    return entry;
  }

  private <K, V> void putWithUndo(Map<K, V> map, K key, V value) {
    V previous = map.put(key, value);
    long sizeInBytes = UNDO_RECORD_BYTES + estimateHeapBytes(key) + estimateHeapBytes(value);
    undoLogBytes += sizeInBytes;
    undoLog.add(() -> {
      map.compute(key, (_, _) -> previous);
      undoLogBytes -= sizeInBytes;
    });
  }

  private static long estimateHeapBytes(@Nullable Object value) {
    return switch (value) {
      case String text -> 2L * text.length();
      case EntryName name -> NAME_BYTES + estimateHeapBytes(name.text());
      case PendingChange change -> estimateHeapBytes(change.definition());
      case CatalogEntry entry -> {
        long sizeInBytes = ENTRY_BYTES + estimateHeapBytes(entry.name().text());
        for (Map.Entry<String, String> attribute : entry.attributes().entrySet()) {
          sizeInBytes +=
              ATTRIBUTE_BYTES
                  + estimateHeapBytes(attribute.getKey())
                  + estimateHeapBytes(attribute.getValue());
        }
        yield sizeInBytes;
      }
      case null, default -> 0;
    };
  }
}
