package io.seqgate.sql.catalog;

import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.Interval;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The system relations that list the database, its schemas, comments and time zones. */
final class DatabaseTables {
  static final long DATABASE_OID = 5;
  static final long UTF8_ENCODING_ID = 6;

  private static final long TABLESPACE_OID = 1663;

  private DatabaseTables() {}

  static List<RelationBuilder<?>> createRelations() {
    return List.of(
        definePgDatabase(),
        definePgTablespace(),
        definePgNamespace(),
        defineSchemata(),
        defineCommentRelation("pg_description", DatabaseTables::readSchemasAndSequences)
            .estimatedRowCount(RelationBuilder.LARGE_ROW_COUNT),
        defineCommentRelation("pg_shdescription", DatabaseTables::readSharedObjects),
        definePgTimezoneNames());
  }

  /**
   * The locale columns describe Seqgate's actual behaviour: text sorts by bytes, and case mapping
   * follows Unicode.
   */
  private static RelationBuilder<?> definePgDatabase() {
    return RelationBuilder.of(
            "pg_database",
            (_, session) -> Stream.of(Securable.getDatabaseEntry(session.getStoreTransaction())))
        .estimatedRowCount(1)
        .constantColumn("oid", DATABASE_OID)
        .constantColumn("datname", Securable.DATABASE_NAME)
        .column("datdba", EntryAttributes::getOwnerId)
        .constantColumn("encoding", UTF8_ENCODING_ID)
        .constantColumn("datlocprovider", "b")
        .constantColumn("datallowconn", true)
        .constantColumn("datconnlimit", -1L)
        .constantColumn("dattablespace", TABLESPACE_OID)
        .constantColumn("datcollate", "C")
        .constantColumn("datctype", "C")
        .constantColumn("datlocale", "C.UTF-8")
        .column(
            "datacl",
            (database, session) -> Acl.toAclItems(session.getStoreTransaction(), database));
  }

  private static RelationBuilder<?> definePgTablespace() {
    return RelationBuilder.of("pg_tablespace", (_, _) -> Stream.of("pg_default"))
        .constantColumn("oid", TABLESPACE_OID)
        .column("spcname", name -> name)
        .constantColumn("spcowner", Roles.DATABASE_OWNER.getId());
  }

  private static RelationBuilder<?> definePgNamespace() {
    return RelationBuilder.of(
            "pg_namespace",
            (scan, session) ->
                Schemas.streamMatching(session, EntryFilter.fromColumns(scan, "oid", "nspname")))
        .lookupColumn("oid", 1)
        .lookupColumn("nspname", 1)
        .column("oid", CatalogEntry::id)
        .column("nspname", schema -> schema.name().text())
        .column("nspowner", EntryAttributes::getOwnerId)
        .column(
            "nspacl", (schema, session) -> Acl.toAclItems(session.getStoreTransaction(), schema));
  }

  private static RelationBuilder<?> defineSchemata() {
    return RelationBuilder.of(
            Schemas.INFORMATION_SCHEMA,
            "schemata",
            (scan, session) ->
                Schemas.streamMatching(session, EntryFilter.fromNameColumn(scan, "schema_name"))
                    .filter(schema ->
                        Schemas.isReserved(schema)
                            || session.getPrivileges().isOwnerOrGrantee(schema)))
        .lookupColumn("schema_name", 1)
        .constantColumn("catalog_name", Securable.DATABASE_NAME)
        .column("schema_name", schema -> schema.name().text())
        .column(
            "schema_owner",
            (schema, session) ->
                Roles.getRoleName(
                    session.getStoreTransaction(), EntryAttributes.getOwnerId(schema)));
  }

  private static RelationBuilder<CatalogEntry> defineCommentRelation(
      String name, RelationBuilder.RowSource<CatalogEntry> entries) {
    return RelationBuilder.of(
            name,
            (scan, session) ->
                entries
                    .readRows(scan, session)
                    .filter(entry -> EntryAttributes.getComment(entry) != null))
        .lookupColumn("objoid", 1)
        .column(
            "objoid",
            entry ->
                entry.name().parentId() == EntryName.SETTINGS_PARENT_ID ? DATABASE_OID : entry.id())
        .column(
            "classoid",
            entry ->
                RelationDefinition.requireByName(Schemas.PG_CATALOG, getCatalogName(entry)).oid())
        .column("description", EntryAttributes::getComment);
  }

  private static Stream<CatalogEntry> readSchemasAndSequences(
      ScanRequest scan, SessionContext session) {
    Stream<CatalogEntry> entriesById = EntryFilter.fromIdColumn(scan, "objoid").lookUpIds(session);
    if (entriesById != null) {
      return entriesById.filter(entry ->
          entry.sequence() != null || entry.name().parentId() == EntryName.SCHEMAS_PARENT_ID);
    }
    return Stream.concat(
        Schemas.streamMatching(session, EntryFilter.ANY),
        QualifiedSequence.streamMatching(session, EntryFilter.ANY, EntryFilter.ANY)
            .map(QualifiedSequence::entry));
  }

  private static Stream<CatalogEntry> readSharedObjects(ScanRequest scan, SessionContext session) {
    return Stream.concat(
        Stream.of(Securable.getDatabaseEntry(session.getStoreTransaction())),
        RoleTables.streamMatching(session, EntryFilter.fromIdColumn(scan, "objoid"))
            .map(Role::entry));
  }

  /** Returns the name of the system relation that lists {@code entry}. */
  static String getCatalogName(CatalogEntry entry) {
    long parentId = entry.name().parentId();
    if (!entry.name().isTopLevel()) {
      return "pg_class";
    }
    return parentId == EntryName.SCHEMAS_PARENT_ID
        ? "pg_namespace"
        : parentId == EntryName.ROLES_PARENT_ID ? "pg_authid" : "pg_database";
  }

  private static RelationBuilder<?> definePgTimezoneNames() {
    return RelationBuilder.of(
            "pg_timezone_names",
            (_, session) ->
                ZoneId.getAvailableZoneIds().stream()
                    .sorted()
                    .map(id -> session.getTransactionStart().atZone(ZoneId.of(id))))
        .column("name", now -> now.getZone().getId())
        .column("abbrev", now -> DateTimeFormatter.ofPattern("zzz", Locale.ENGLISH).format(now))
        .column(
            "utc_offset", now -> Interval.ofMicros(now.getOffset().getTotalSeconds() * 1_000_000L))
        .column("is_dst", now -> now.getZone().getRules().isDaylightSavings(now.toInstant()));
  }
}
