package io.seqgate.sql.backup;

import static java.util.Objects.requireNonNull;

import io.seqgate.sql.catalog.LazyStreams;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import io.seqgate.store.api.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * Reads the records of one snapshot of the store. Confined to the worker that runs the query. The
 * query engine closes the iterator whether the query succeeds or fails.
 */
final class SnapshotReader {
  private static final int RECORDS_PER_PAGE = 2000;
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  private final SessionContext session;

  private SnapshotReader(SessionContext session) {
    this.session = session;
  }

  static Iterator<SnapshotRecord> openIterator(ScanRequest scan) {
    SessionContext session = SessionContext.of(scan.getContext());
    session.getPrivileges().requireSuperuser("take a backup");
    session.await(session.getStore().syncWithLeader());
    session.logAuditEvent("began a backup");
    Store.Snapshot snapshot = session.getStore().openSnapshot();
    Stream<SnapshotRecord> records =
        LazyStreams.flatMap(
            snapshot.listRecords().gather(Gatherers.windowFixed(RECORDS_PER_PAGE)),
            new SnapshotReader(session)::rewindToLastIssued);
    return new IdleTimeoutIterator<>(
        records.iterator(), snapshot::close, IDLE_TIMEOUT, ForkJoinPool.commonPool());
  }

  /**
   * Moves each sequence of {@code page} back from its last reserved value to its last issued value.
   * The stored position includes the unissued rest of an open block, which {@code seqgate restore
   * --exact} must not skip.
   */
  private Stream<SnapshotRecord> rewindToLastIssued(List<SnapshotRecord> page) {
    List<CatalogEntry> sequences = new ArrayList<>();
    for (SnapshotRecord record : page) {
      if (record instanceof CatalogEntry entry && entry.sequence() != null) {
        sequences.add(entry);
      }
    }
    if (sequences.isEmpty()) {
      return page.stream();
    }
    Map<Long, CatalogEntry> issued =
        session.await(session.getStore().fetchLastIssued(sequences)).stream()
            .collect(Collectors.toMap(CatalogEntry::id, entry -> entry));
    // The positions in issued may already reflect a setval that this replica has not applied.
    // Catch up, so that the incarnation check in selectEarlierPosition sees that setval.
    session.await(session.getStore().syncWithLeader());
    return page.stream()
        .map(record ->
            record instanceof CatalogEntry entry && entry.sequence() != null
                ? selectEarlierPosition(entry, requireNonNull(issued.get(entry.id())))
                : record);
  }

  /**
   * Returns {@code reserved} at the earlier of two positions.
   *
   * <ol>
   *   <li>The position of {@code reserved} is from the snapshot, so it covers every value issued
   *       before the snapshot.
   *   <li>The position of {@code issued} was read after the snapshot, so it covers those values
   *       too, and the earlier of the two is safe.
   *   <li>That holds only within one incarnation. After a setval, a restart or a drop, the later
   *       position says nothing about the values issued before it, so the snapshot's position is
   *       kept.
   * </ol>
   */
  private CatalogEntry selectEarlierPosition(CatalogEntry reserved, CatalogEntry issued) {
    SequenceState snapshotState = reserved.requireSequence();
    SequenceState issuedState = issued.requireSequence();
    CatalogEntry current = session.getStore().getEntry(reserved.id());
    boolean isSameIncarnation =
        current != null && current.requireSequence().incarnation() == snapshotState.incarnation();
    int comparison = issuedState.getCurrentValue().compareTo(snapshotState.getCurrentValue());
    boolean isIssuedEarlier =
        snapshotState.options().isAscending() ? comparison < 0 : comparison > 0;
    return isSameIncarnation && isIssuedEarlier ? reserved.withSequence(issuedState) : reserved;
  }
}
