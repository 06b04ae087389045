package io.seqgate.sql.catalog;

import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.ScanRequest;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL's system relations that describe sequences. */
final class SequenceTables {
  private record UsageGrant(QualifiedSequence sequence, Acl.Grant grant) {}

  private SequenceTables() {}

  static List<RelationBuilder<?>> createRelations() {
    return List.of(
        definePgSequence(),
        definePgSequences(),
        defineInformationSchemaSequences(),
        defineUsagePrivileges());
  }

  /**
   * Declares that {@code builder} has a row for each sequence, and supports lookups by schema and
   * by name.
   */
  static <R> RelationBuilder<R> addNameLookups(
      RelationBuilder<R> builder, String schemaColumn, String nameColumn) {
    return builder
        .estimatedRowCount(RelationBuilder.LARGE_ROW_COUNT)
        .lookupColumn(schemaColumn, 1000)
        .lookupColumn(nameColumn, 1);
  }

  static Stream<QualifiedSequence> readByName(
      ScanRequest scan, String schemaColumn, String nameColumn) {
    return QualifiedSequence.streamMatching(
        SessionContext.of(scan.getContext()),
        EntryFilter.fromNameColumn(scan, schemaColumn),
        EntryFilter.fromNameColumn(scan, nameColumn));
  }

  private static RelationBuilder<?> definePgSequence() {
    return RelationBuilder.of(
            "pg_sequence",
            (scan, session) ->
                QualifiedSequence.streamMatching(
                    session, EntryFilter.ANY, EntryFilter.fromIdColumn(scan, "seqrelid")))
        .estimatedRowCount(RelationBuilder.LARGE_ROW_COUNT)
        .lookupColumn("seqrelid", 1)
        .column("seqrelid", QualifiedSequence::getId)
        .column("seqtypid", sequence -> (long) sequence.getType().getOid())
        .column("seqstart", sequence -> sequence.getOptions().start())
        .column("seqincrement", sequence -> sequence.getOptions().increment())
        .column("seqmax", sequence -> sequence.getOptions().maxValue())
        .column("seqmin", sequence -> sequence.getOptions().minValue())
        .column("seqcache", (sequence, session) -> sequence.getEffectiveBlockSize(session))
        .column("seqcycle", sequence -> sequence.getOptions().cycle());
  }

  private static RelationBuilder<?> definePgSequences() {
    return addNameLookups(
            RelationBuilder.of("pg_sequences", SequenceTables::readPgSequences),
            "schemaname",
            "sequencename")
        .column("schemaname", QualifiedSequence::schema)
        .column("sequencename", QualifiedSequence::getName)
        .column(
            "sequenceowner",
            (sequence, session) ->
                getRoleName(session, EntryAttributes.getOwnerId(sequence.entry())))
        .column("data_type", sequence -> (long) sequence.getType().getOid())
        .column("start_value", sequence -> sequence.getOptions().start())
        .column("min_value", sequence -> sequence.getOptions().minValue())
        .column("max_value", sequence -> sequence.getOptions().maxValue())
        .column("increment_by", sequence -> sequence.getOptions().increment())
        .column("cycle", sequence -> sequence.getOptions().cycle())
        .column("cache_size", (sequence, session) -> sequence.getEffectiveBlockSize(session))
        .column("last_value", SequenceTables::getLastValue);
  }

  private static Stream<QualifiedSequence> readPgSequences(
      ScanRequest scan, SessionContext session) {
    if (!scan.isColumnReferenced("last_value")) {
      return readByName(scan, "schemaname", "sequencename");
    }
    QualifiedSequence.awaitReplicaCatchUp(session);
    return QualifiedSequence.rewindToLastIssued(
        session, readByName(scan, "schemaname", "sequencename"));
  }

  private static @Nullable Object getLastValue(QualifiedSequence sequence, SessionContext session) {
    return sequence.getState().called() && session.getPrivileges().canReadPosition(sequence.entry())
        ? sequence.getState().lastValue()
        : null;
  }

  private static RelationBuilder<?> defineInformationSchemaSequences() {
    RelationBuilder<QualifiedSequence> builder =
        RelationBuilder.of(
            Schemas.INFORMATION_SCHEMA,
            "sequences",
            (scan, session) ->
                readByName(scan, "sequence_schema", "sequence_name")
                    .filter(
                        sequence -> session.getPrivileges().isOwnerOrGrantee(sequence.entry())));
    return addNameLookups(builder, "sequence_schema", "sequence_name")
        .constantColumn("sequence_catalog", Securable.DATABASE_NAME)
        .column("sequence_schema", QualifiedSequence::schema)
        .column("sequence_name", QualifiedSequence::getName)
        .column("data_type", sequence -> sequence.getType().getSqlName())
        .column("numeric_precision", sequence -> (long) sequence.getOptions().bitWidth())
        .constantColumn("numeric_precision_radix", 2L)
        .constantColumn("numeric_scale", 0L)
        .column("start_value", sequence -> Long.toString(sequence.getOptions().start()))
        .column("minimum_value", sequence -> Long.toString(sequence.getOptions().minValue()))
        .column("maximum_value", sequence -> Long.toString(sequence.getOptions().maxValue()))
        .column("increment", sequence -> Long.toString(sequence.getOptions().increment()))
        .column("cycle_option", sequence -> formatYesOrNo(sequence.getOptions().cycle()));
  }

  private static RelationBuilder<?> defineUsagePrivileges() {
    RelationBuilder<UsageGrant> builder =
        RelationBuilder.of(
            Schemas.INFORMATION_SCHEMA,
            "usage_privileges",
            (scan, session) ->
                readByName(scan, "object_schema", "object_name")
                    .flatMap(sequence -> streamUsageGrants(sequence, session)));
    return addNameLookups(builder, "object_schema", "object_name")
        .column("grantor", (usage, session) -> getRoleName(session, usage.grant.grantorId()))
        .column("grantee", (usage, session) -> getRoleName(session, usage.grant.granteeId()))
        .constantColumn("object_catalog", Securable.DATABASE_NAME)
        .column("object_schema", usage -> usage.sequence.schema())
        .column("object_name", usage -> usage.sequence.getName())
        .constantColumn("object_type", "SEQUENCE")
        .constantColumn("privilege_type", "USAGE")
        .column(
            "is_grantable",
            usage ->
                formatYesOrNo(
                    usage.grant.grantable()
                        || usage.grant.granteeId()
                            == EntryAttributes.getOwnerId(usage.sequence.entry())));
  }

  private static Stream<UsageGrant> streamUsageGrants(
      QualifiedSequence sequence, SessionContext session) {
    return Acl.of(sequence.entry()).grants().stream()
        .filter(grant -> grant.privilege() == Privilege.USAGE)
        .filter(grant ->
            grant.granteeId() == Acl.PUBLIC_ROLE_ID
                || session.getPrivileges().hasPrivilegesOfRole(grant.granteeId())
                || session.getPrivileges().hasPrivilegesOfRole(grant.grantorId()))
        .map(grant -> new UsageGrant(sequence, grant));
  }

  private static String getRoleName(SessionContext session, long id) {
    return id == Acl.PUBLIC_ROLE_ID
        ? "PUBLIC"
        : Roles.getRoleName(session.getStoreTransaction(), id);
  }

  private static String formatYesOrNo(boolean value) {
    return value ? "YES" : "NO";
  }
}
