package io.seqgate.sql.catalog;

import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system relations that list relations and their columns. */
final class ClassTables {
  private static final String SEQUENCE_KIND = "S";

  /**
   * A row of {@code pg_class}: a built-in relation, or a sequence. {@code entry} is null for a
   * built-in relation.
   */
  private record ClassRow(
      long oid,
      long schemaOid,
      String schema,
      String name,
      String kind,
      List<Column> columns,
      @Nullable CatalogEntry entry) {

    static ClassRow of(RelationDefinition definition) {
      return new ClassRow(
          definition.oid(),
          Schemas.getOid(definition.schema()),
          definition.schema(),
          definition.name(),
          definition.kind(),
          definition.columns(),
          null);
    }

    static ClassRow of(QualifiedSequence sequence) {
      return new ClassRow(
          sequence.getId(),
          sequence.entry().name().parentId(),
          sequence.schema(),
          sequence.getName(),
          SEQUENCE_KIND,
          SequenceRelation.COLUMNS,
          sequence.entry());
    }

    Stream<AttributeRow> streamAttributes() {
      return IntStream.range(0, columns.size())
          .mapToObj(i -> new AttributeRow(this, i + 1, columns.get(i)));
    }
  }

  private record AttributeRow(ClassRow relation, long number, Column column) {
    Type getType() {
      return column.type();
    }
  }

  private static final List<ClassRow> BUILT_IN =
      RelationDefinition.ALL.stream().map(ClassRow::of).toList();

  private ClassTables() {}

  static List<RelationBuilder<?>> createRelations() {
    return List.of(
        definePgClass(),
        definePgAttribute(),
        definePgTables(),
        definePgViews(),
        defineInformationSchemaTables(),
        defineInformationSchemaColumns());
  }

  private static Stream<ClassRow> streamMatching(
      SessionContext session, EntryFilter schemaFilter, EntryFilter relationFilter) {
    Set<Object> ids = relationFilter.ids();
    Stream<ClassRow> builtIn =
        ids == null
            ? BUILT_IN.stream()
                .filter(relation -> relationFilter.matches(relation.oid, relation.name))
            : ids.stream()
                .map(id -> RelationDefinition.findByOid((Long) id))
                .filter(Objects::nonNull)
                .map(ClassRow::of);
    return Stream.concat(
        builtIn,
        QualifiedSequence.streamMatching(session, schemaFilter, relationFilter).map(ClassRow::of));
  }

  private static Stream<ClassRow> readClasses(ScanRequest scan, SessionContext session) {
    Set<Object> kinds = scan.getAllowedValues("relkind");
    return kinds != null && !kinds.contains(SEQUENCE_KIND)
        ? BUILT_IN.stream()
        : streamMatching(
            session,
            EntryFilter.fromIdColumn(scan, "relnamespace"),
            EntryFilter.fromColumns(scan, "oid", "relname"));
  }

  private static RelationBuilder<?> definePgClass() {
    return RelationBuilder.of("pg_class", ClassTables::readClasses)
        .estimatedRowCount(RelationBuilder.LARGE_ROW_COUNT)
        .lookupColumn("oid", 1)
        .lookupColumn("relname", 1)
        .lookupColumn("relnamespace", 1000)
        .column("oid", ClassRow::oid)
        .column("relname", ClassRow::name)
        .column("relnamespace", ClassRow::schemaOid)
        .column(
            "relowner",
            relation ->
                relation.entry == null
                    ? Roles.DATABASE_OWNER.getId()
                    : EntryAttributes.getOwnerId(relation.entry))
        .column("reltuples", relation -> relation.entry == null ? -1.0 : 1.0)
        .constantColumn("relpersistence", "p")
        .column("relkind", ClassRow::kind)
        .column("relnatts", relation -> (long) relation.columns.size())
        .constantColumn("relispopulated", true)
        .constantColumn("relreplident", "n")
        .column(
            "relacl",
            (relation, session) ->
                relation.entry == null
                    ? null
                    : Acl.toAclItems(session.getStoreTransaction(), relation.entry));
  }

  private static RelationBuilder<?> definePgAttribute() {
    return RelationBuilder.of(
            "pg_attribute",
            (scan, session) ->
                streamMatching(session, EntryFilter.ANY, EntryFilter.fromIdColumn(scan, "attrelid"))
                    .flatMap(ClassRow::streamAttributes))
        .estimatedRowCount(3 * RelationBuilder.LARGE_ROW_COUNT)
        .lookupColumn("attrelid", 3)
        .column("attrelid", field -> field.relation.oid)
        .column("attname", field -> field.column.name())
        .column("atttypid", field -> (long) field.getType().getOid())
        .column("attlen", field -> (long) field.getType().getLength())
        .column("attnum", AttributeRow::number)
        .constantColumn("atttypmod", -1L)
        .column("attndims", field -> field.getType().isArray() ? 1L : 0L)
        .column("attbyval", field -> TypeTables.isPassedByValue(field.getType()))
        .column("attalign", field -> TypeTables.getAlignment(field.getType()))
        .column("attstorage", field -> TypeTables.getStorage(field.getType()))
        .column("attnotnull", field -> field.relation.entry != null)
        .constantColumn("attislocal", true)
        .column("attcollation", field -> TypeTables.getCollationOid(field.getType()))
        .column("attstattarget", _ -> null);
  }

  private static RelationBuilder<ClassRow> defineBuiltInListing(
      String schema, String name, Predicate<String> kindFilter) {
    return RelationBuilder.of(
        schema,
        name,
        (_, _) -> BUILT_IN.stream().filter(relation -> kindFilter.test(relation.kind)));
  }

  private static RelationBuilder<?> definePgTables() {
    return defineBuiltInListing(Schemas.PG_CATALOG, "pg_tables", "r"::equals)
        .column("schemaname", ClassRow::schema)
        .column("tablename", ClassRow::name)
        .constantColumn("tableowner", Roles.DATABASE_OWNER.getName())
        .constantColumn("hasindexes", false)
        .constantColumn("hasrules", false)
        .constantColumn("hastriggers", false)
        .constantColumn("rowsecurity", false);
  }

  private static RelationBuilder<?> definePgViews() {
    return defineBuiltInListing(Schemas.PG_CATALOG, "pg_views", "v"::equals)
        .column("schemaname", ClassRow::schema)
        .column("viewname", ClassRow::name)
        .constantColumn("viewowner", Roles.DATABASE_OWNER.getName());
  }

  private static RelationBuilder<?> defineInformationSchemaTables() {
    return defineBuiltInListing(Schemas.INFORMATION_SCHEMA, "tables", _ -> true)
        .constantColumn("table_catalog", Securable.DATABASE_NAME)
        .column("table_schema", ClassRow::schema)
        .column("table_name", ClassRow::name)
        .column("table_type", relation -> relation.kind.equals("r") ? "BASE TABLE" : "VIEW")
        .constantColumn("is_insertable_into", "NO")
        .constantColumn("is_typed", "NO");
  }

  private static RelationBuilder<?> defineInformationSchemaColumns() {
    return RelationBuilder.of(
            Schemas.INFORMATION_SCHEMA,
            "columns",
            (_, _) -> BUILT_IN.stream().flatMap(ClassRow::streamAttributes))
        .estimatedRowCount(1000)
        .constantColumn("table_catalog", Securable.DATABASE_NAME)
        .column("table_schema", field -> field.relation.schema)
        .column("table_name", field -> field.relation.name)
        .column("column_name", field -> field.column.name())
        .column("ordinal_position", AttributeRow::number)
        .constantColumn("is_nullable", "YES")
        .column(
            "data_type",
            field -> field.getType().isArray() ? "ARRAY" : field.getType().getSqlName())
        .constantColumn("udt_catalog", Securable.DATABASE_NAME)
        .constantColumn("udt_schema", Schemas.PG_CATALOG)
        .column("udt_name", field -> field.getType().getName())
        .column("dtd_identifier", field -> Long.toString(field.number))
        .constantColumn("is_self_referencing", "NO")
        .constantColumn("is_identity", "NO")
        .constantColumn("identity_cycle", "NO")
        .constantColumn("is_generated", "NEVER")
        .constantColumn("is_updatable", "NO");
  }
}
