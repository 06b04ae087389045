package io.seqgate.gateway.backup;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.RequestRejectedException;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.api.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Writes records to a new store in batches, and fills the next batch while one is being committed.
 * The records go through the log, because that is where a member that is added later reads them.
 * Not thread-safe.
 */
final class BackupRestorer implements BackupSink {
  private static final int CHARS_PER_COMMIT = 250_000;

  /** The estimated size of a record, excluding its text. */
  private static final int RECORD_OVERHEAD_CHARS = 100;

  private final Store store;
  private final List<CatalogEntry> entries = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final List<SequenceReceipt> receipts = new ArrayList<>();
  private CompletableFuture<Void> pendingCommit = CompletableFuture.completedFuture(null);
  private long nextId = CatalogEntry.FIRST_USER_ID;
  private long bufferedChars;
  private long sequenceCount;
  private long receiptCount;

  BackupRestorer(Store store) {
    this.store = store;
  }

  /** Everything is committed when this returns from the end record. */
  @Override
  public void accept(SnapshotRecord record) {
    switch (record) {
      case CatalogEntry entry -> {
        entries.add(entry);
        sequenceCount += entry.sequence() == null ? 0 : 1;
        bufferedChars += entry.name().text().length() + entry.attributes().toString().length();
      }
      case Gap gap -> gaps.add(gap);
      case SequenceReceipt receipt -> {
        receipts.add(receipt);
        receiptCount++;
        bufferedChars += receipt.receipt().key().length();
      }
      case SnapshotRecord.End end -> {
        nextId = end.nextId();
        commitEntries();
        commitBuffer();
        awaitCommit();
      }
    }
    bufferedChars += RECORD_OVERHEAD_CHARS;
    if (bufferedChars >= CHARS_PER_COMMIT) {
      commitBuffer();
    }
  }

  long getSequenceCount() {
    return sequenceCount;
  }

  long getReceiptCount() {
    return receiptCount;
  }

  private void commitBuffer() {
    if (!entries.isEmpty() || !gaps.isEmpty()) {
      commitEntries();
    }
    if (!receipts.isEmpty()) {
      awaitCommit();
      pendingCommit = store.restoreReceipts(receipts);
      receipts.clear();
    }
    bufferedChars = 0;
  }

  private void commitEntries() {
    awaitCommit();
    pendingCommit = store.restoreEntries(entries, gaps, nextId);
    entries.clear();
    gaps.clear();
  }

  private void awaitCommit() {
    try {
      pendingCommit.join();
    } catch (CompletionException e) {
      if (!(e.getCause() instanceof RequestRejectedException rejection)) {
        throw e;
      }
      String reason =
          rejection.getReason() == RequestRejectedException.Reason.CONFLICT
              ? "the backup was altered: a key is repeated, or has no sequence"
              : "the new store did not commit a batch (" + rejection.getReason() + ")";
      throw new CommandException(reason + ". Empty the data directory before another restore", e);
    }
  }
}
