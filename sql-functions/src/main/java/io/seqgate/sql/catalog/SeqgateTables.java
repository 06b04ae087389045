package io.seqgate.sql.catalog;

import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.DateTimes;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.Cluster;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The views that are specific to Seqgate. */
final class SeqgateTables {
  private record ReceiptRow(QualifiedSequence sequence, Receipt receipt) {}

  private record GapRow(QualifiedSequence sequence, Gap gap) {}

  private SeqgateTables() {}

  static List<RelationBuilder<?>> createRelations() {
    return List.of(
        SequencesView.BUILDER, defineReceipts(), defineGaps(), defineNodes(), defineCounters());
  }

  private static RelationBuilder<?> defineReceipts() {
    return SequenceTables.addNameLookups(
            RelationBuilder.of(Schemas.SEQGATE, "receipts", SeqgateTables::readReceipts),
            "schema",
            "name")
        .column("schema", row -> row.sequence.schema())
        .column("name", row -> row.sequence.getName())
        .column("key", row -> row.receipt.key())
        .column("first_value", row -> row.receipt.range().first())
        .column("last_value", row -> row.receipt.range().getLast())
        .column("issued_at", row -> DateTimes.ofEpochMicros(row.receipt.issuedAtMicros()));
  }

  private static Stream<ReceiptRow> readReceipts(ScanRequest scan, SessionContext session) {
    QualifiedSequence.awaitReplicaCatchUp(session);
    Set<Object> keys = scan.getAllowedValues("key");
    String prefix = scan.getPrefix("key");
    return LazyStreams.flatMap(
        SequenceTables.readByName(scan, "schema", "name")
            .filter(sequence -> session.getPrivileges().canListKeys(sequence.entry())),
        sequence -> {
          Stream<Receipt> receipts =
              keys == null
                  ? streamReceiptsWithPrefix(session, sequence, prefix)
                  : keys.stream()
                      .sorted()
                      .flatMap(key -> findReceipt(session, sequence, (String) key));
          return receipts.map(receipt -> new ReceiptRow(sequence, receipt));
        });
  }

  private static Stream<Receipt> streamReceiptsWithPrefix(
      SessionContext session, QualifiedSequence sequence, String prefix) {
    return NameResolver.isWithinLengthLimit(prefix)
        ? session.getStoreTransaction().listReceipts(sequence.entry(), prefix)
        : Stream.empty();
  }

  /**
   * Finds the receipt for exactly {@code key}. A key sorts before all longer keys that start with
   * it, so only the first result of the prefix scan can match.
   */
  private static Stream<Receipt> findReceipt(
      SessionContext session, QualifiedSequence sequence, String key) {
    return streamReceiptsWithPrefix(session, sequence, key)
        .findFirst()
        .filter(receipt -> receipt.key().equals(key))
        .stream();
  }

  private static RelationBuilder<?> defineGaps() {
    return RelationBuilder.of(Schemas.SEQGATE, "gaps", SeqgateTables::readGaps)
        .estimatedRowCount(1000)
        .lookupColumn("name", 1)
        .column("schema", row -> row.sequence.schema())
        .column("name", row -> row.sequence.getName())
        .column("first_value", row -> row.gap.range().first())
        .column("last_value", row -> row.gap.range().getLast())
        .column("reason", row -> formatReason(row.gap.reason()))
        .column("recorded_at", row -> DateTimes.ofEpochMicros(row.gap.recordedAtMicros()));
  }

  /**
   * Without a predicate on the name, scans the gaps instead of the sequences, because few sequences
   * have gaps.
   */
  private static Stream<GapRow> readGaps(ScanRequest scan, SessionContext session) {
    QualifiedSequence.awaitReplicaCatchUp(session);
    Stream<Gap> gaps =
        scan.getAllowedValues("name") == null
            ? session.getStoreTransaction().listGaps()
            : LazyStreams.flatMap(
                SequenceTables.readByName(scan, "schema", "name"),
                sequence -> session.getStoreTransaction().listGaps(sequence.getId()));
    return gaps.mapMulti((gap, rows) -> {
      CatalogEntry entry = session.getStoreTransaction().getEntry(gap.sequenceId());
      if (entry != null && session.getPrivileges().canReadPosition(entry)) {
        rows.accept(new GapRow(QualifiedSequence.of(session, entry), gap));
      }
    });
  }

  private static RelationBuilder<?> defineNodes() {
    return RelationBuilder.<Cluster.Member>of(
            Schemas.SEQGATE,
            "nodes",
            (_, session) -> session.await(session.getCluster().listMembers()).stream())
        .column("node", Cluster.Member::node)
        .column("role", member -> formatRole(member.role()))
        .column("peer_address", Cluster.Member::peerAddress)
        .column("client_address", Cluster.Member::clientAddress)
        .column("lag", Cluster.Member::lag);
  }

  private static RelationBuilder<?> defineCounters() {
    return RelationBuilder.of("next_nonce", SeqgateTables::readCounters)
        .estimatedRowCount(RelationBuilder.LARGE_ROW_COUNT)
        .lookupColumn("seq", 1)
        .column("seq", QualifiedSequence::getName)
        .column(
            "curr_val", sequence -> SequencesView.toBigint(sequence.getState().getCurrentValue()));
  }

  private static Stream<QualifiedSequence> readCounters(ScanRequest scan, SessionContext session) {
    QualifiedSequence.awaitReplicaCatchUp(session);
    return QualifiedSequence.streamMatching(
            session,
            EntryFilter.ofId(EntryName.NONCE_SCHEMA_ID),
            EntryFilter.fromNameColumn(scan, "seq"))
        .filter(sequence -> session.getPrivileges().canReadPosition(sequence.entry()));
  }

  private static String formatReason(Gap.Reason reason) {
    return switch (reason) {
      case LEADER_LOST -> "leader lost";
      case NODE_LOST -> "node lost";
      case BLOCK_CLOSED -> "block closed";
      case RESTORED -> "restored";
      case MERGED -> "merged";
    };
  }

  private static String formatRole(Cluster.Role role) {
    return switch (role) {
      case LEADER -> "leader";
      case FOLLOWER -> "follower";
      case LEARNER -> "learner";
    };
  }
}
