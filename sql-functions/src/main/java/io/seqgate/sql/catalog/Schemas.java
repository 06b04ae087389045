package io.seqgate.sql.catalog;

import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks up both stored and reserved schemas. A reserved schema is represented by a synthetic
 * catalog entry.
 */
final class Schemas {
  static final String PG_CATALOG = "pg_catalog";
  static final String INFORMATION_SCHEMA = "information_schema";
  static final String SEQGATE = "seqgate";

  private static final List<CatalogEntry> RESERVED =
      List.of(
          createEntry(11, PG_CATALOG),
          createEntry(13328, INFORMATION_SCHEMA),
          createEntry(13900, SEQGATE));

  private Schemas() {}

  private static CatalogEntry createEntry(long oid, String name) {
    return CatalogEntry.of(oid, new EntryName(EntryName.SCHEMAS_PARENT_ID, name), Map.of(), null);
  }

  static Stream<CatalogEntry> streamMatching(SessionContext session, EntryFilter filter) {
    return Stream.concat(
        RESERVED.stream().filter(schema -> filter.matches(schema.id(), schema.name().text())),
        filter.streamChildren(session, EntryName.SCHEMAS_PARENT_ID));
  }

  static CatalogEntry requireByName(SessionContext session, String name) {
    return streamMatching(session, EntryFilter.ofName(name))
        .findAny()
        .orElseThrow(() -> NameResolver.newUndefinedSchemaError(name));
  }

  static @Nullable CatalogEntry findByOid(SessionContext session, long oid) {
    return streamMatching(session, EntryFilter.ofId(oid)).findAny().orElse(null);
  }

  /**
   * Returns the OID of a schema that contains built-in objects: a reserved schema, or {@code
   * public}.
   */
  static long getOid(String name) {
    return RESERVED.stream()
        .filter(schema -> schema.name().text().equals(name))
        .map(CatalogEntry::id)
        .findAny()
        .orElse(EntryName.PUBLIC_SCHEMA_ID);
  }

  static boolean isReserved(CatalogEntry schema) {
    return RESERVED.contains(schema);
  }
}
