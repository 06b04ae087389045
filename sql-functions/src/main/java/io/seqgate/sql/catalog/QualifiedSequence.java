package io.seqgate.sql.catalog;

import static java.util.stream.Collectors.toMap;

import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.type.Numbers;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.StoreSetting;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/** The catalog entry of a sequence, with the name of its schema. */
record QualifiedSequence(String schema, CatalogEntry entry) {
  private static final int PAGE_SIZE = 1000;

  /**
   * Looks up the schema of {@code sequence}. The schema name is empty if another session has just
   * dropped the schema.
   */
  static QualifiedSequence of(SessionContext session, CatalogEntry sequence) {
    CatalogEntry schema = session.getStoreTransaction().getEntry(sequence.name().parentId());
    return new QualifiedSequence(schema == null ? "" : schema.name().text(), sequence);
  }

  /**
   * Returns the sequence with this {@code oid}. The current role must have one of the privileges
   * {@code anyOf}.
   */
  static QualifiedSequence requireByOid(SessionContext session, long oid, Privilege... anyOf) {
    CatalogEntry entry = session.getStoreTransaction().getEntry(oid);
    if (entry == null || entry.sequence() == null) {
      throw NameResolver.newUndefinedRelationError(oid);
    }
    session.getPrivileges().requireAnyPrivilege(entry, anyOf);
    return of(session, entry);
  }

  /** Streams a superset of the sequences that match both filters. */
  static Stream<QualifiedSequence> streamMatching(
      SessionContext session, EntryFilter schemaFilter, EntryFilter sequenceFilter) {
    Stream<CatalogEntry> entriesById = sequenceFilter.lookUpIds(session);
    if (entriesById != null) {
      return entriesById.filter(entry -> entry.sequence() != null).map(entry -> of(session, entry));
    }
    // Get the name resolver before reading any entry. A change of definitions replaces the
    // session's resolver, so an entry that the change makes stale is cached only in the discarded
    // one.
    NameResolver names = session.getNameResolver();
    Stream<QualifiedSequence> sequences =
        LazyStreams.flatMap(
            schemaFilter.streamChildren(session, EntryName.SCHEMAS_PARENT_ID),
            schema ->
                sequenceFilter
                    .streamChildren(session, schema.id())
                    .map(entry -> new QualifiedSequence(schema.name().text(), entry)));
    return sequences.map(sequence -> {
      names.cacheScannedEntry(sequence.entry);
      return sequence;
    });
  }

  /**
   * Waits until this replica has applied all committed changes. Call it before reading positions,
   * receipts or gaps, which may otherwise be stale.
   */
  static void awaitReplicaCatchUp(SessionContext session) {
    session.await(session.getStore().syncWithLeader());
  }

  /**
   * Replaces the position of each sequence, which is its last reserved value, with its last issued
   * value.
   */
  static Stream<QualifiedSequence> rewindToLastIssued(
      SessionContext session, Stream<QualifiedSequence> sequences) {
    return LazyStreams.flatMap(
        sequences.gather(Gatherers.windowFixed(PAGE_SIZE)),
        page -> rewindToLastIssued(session, page));
  }

  static Stream<QualifiedSequence> rewindToLastIssued(
      SessionContext session, List<QualifiedSequence> page) {
    // Skip the sequences that this transaction has locked: they have no open block, and may have
    // uncommitted changes.
    Set<EntryName> lockedNames =
        Set.copyOf(session.getStoreTransaction().getLockStatus().heldNames());
    List<CatalogEntry> requested =
        page.stream()
            .map(QualifiedSequence::entry)
            .filter(entry -> !lockedNames.contains(entry.name()))
            .toList();
    Map<Long, CatalogEntry> issuedById =
        session.await(session.getStore().fetchLastIssued(requested)).stream()
            .collect(toMap(CatalogEntry::id, entry -> entry, (_, latest) -> latest));
    return page.stream()
        .map(sequence ->
            new QualifiedSequence(
                sequence.schema, issuedById.getOrDefault(sequence.getId(), sequence.entry)));
  }

  long getId() {
    return entry.id();
  }

  String getName() {
    return entry.name().text();
  }

  SequenceState getState() {
    return entry.requireSequence();
  }

  SequenceOptions getOptions() {
    return getState().options();
  }

  Type getType() {
    return Numbers.getIntegerType(getOptions().bitWidth());
  }

  /**
   * Returns the sequence's own block size, or else the system default. PostgreSQL calls this the
   * cache size.
   */
  long getEffectiveBlockSize(SessionContext session) {
    long blockSize = getOptions().blockSize();
    return blockSize == SequenceOptions.DEFAULT_BLOCK_SIZE
        ? StoreSetting.BLOCK_SIZE.readValue(session.getStoreTransaction())
        : blockSize;
  }
}
