package io.seqgate.sql.context;

import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.setting.IdentifierListParser;
import io.seqgate.sql.type.Identifiers;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves names for one role, one search path and one version of the definitions. Confined to the
 * thread that runs the session's statement.
 */
public final class NameResolver {
  private static final Set<String> SYSTEM_SCHEMAS =
      Set.of("pg_catalog", "information_schema", "seqgate");

  private final CatalogLookup entries;
  private final EffectivePrivileges privileges;
  private final List<String> path = new ArrayList<>();
  private final List<CatalogEntry> schemas = new ArrayList<>();
  private @Nullable CatalogEntry lastScannedEntry;

  /** A name with its schema, which is null if the name was unqualified. */
  public record RelationName(@Nullable String schema, String name) {
    @Override
    public String toString() {
      return schema == null ? name : schema + "." + name;
    }
  }

  public NameResolver(CatalogLookup entries, EffectivePrivileges privileges, String searchPath) {
    this.entries = entries;
    this.privileges = privileges;
    String user = privileges.getRole().getName();
    for (String element : Objects.requireNonNull(IdentifierListParser.split(searchPath, ','))) {
      boolean isUserPlaceholder = element.equals("$user");
      String name = isUserPlaceholder ? user : element;
      if (path.contains(name)
          || (isUserPlaceholder && (isReserved(user) || user.equals("nonce")))) {
        continue;
      }
      CatalogEntry schema = findSchema(name);
      if (schema != null && privileges.hasAnyPrivilege(schema, Privilege.USAGE)) {
        schemas.add(schema);
        path.add(name);
      } else if (SYSTEM_SCHEMAS.contains(name)) {
        path.add(name);
      }
    }
  }

  /** Returns the schemas of the search path that exist and that the role may use, in order. */
  public List<String> getSearchPath() {
    return List.copyOf(path);
  }

  /**
   * Returns the stored schema called {@code name}, or null. The reserved schemas are not stored.
   */
  public @Nullable CatalogEntry findSchema(String name) {
    return isWithinLengthLimit(name)
        ? entries.findEntry(new EntryName(EntryName.SCHEMAS_PARENT_ID, name))
        : null;
  }

  public CatalogEntry requireSchema(String name) {
    CatalogEntry schema = findSchema(name);
    if (schema == null) {
      throw isReserved(name) ? newReservedSchemaError(name) : newUndefinedSchemaError(name);
    }
    return schema;
  }

  /**
   * Returns the schema in which to create a sequence: {@code schemaName}, or the first of the
   * search path if that is null. Throws unless the role has CREATE on it.
   */
  public CatalogEntry resolveCreationSchema(@Nullable String schemaName) {
    if (schemaName == null && path.isEmpty()) {
      throw new SqlException(
          SqlState.INVALID_SCHEMA_NAME, "no schema has been selected to create in");
    }
    CatalogEntry schema = requireSchema(schemaName == null ? path.getFirst() : schemaName);
    privileges.requireAnyPrivilege(schema, Privilege.CREATE);
    return schema;
  }

  /**
   * Finds a sequence in {@code schema}, on which the role must have USAGE, or on the search path if
   * {@code schema} is null.
   */
  public @Nullable CatalogEntry findSequence(@Nullable String schema, String name) {
    checkLength(name);
    if (schema == null) {
      return findInSchemas(schemas, name);
    }
    CatalogEntry parent = findSchema(schema);
    if (parent == null) {
      return null;
    }
    privileges.requireAnyPrivilege(parent, Privilege.USAGE);
    return findInSchema(parent, name);
  }

  /** Returns the sequence called {@code name}, or throws if there is none. */
  public CatalogEntry requireSequence(RelationName name) {
    CatalogEntry found = findSequence(name.schema, name.name);
    if (found == null) {
      throw newUndefinedRelationError(name);
    }
    return found;
  }

  /**
   * Caches the entry that a catalog scan has just returned, because the rest of its query looks
   * that entry up by id.
   */
  public void cacheScannedEntry(CatalogEntry entry) {
    lastScannedEntry = entry;
  }

  /**
   * Returns the entry with this id. Its definition is current, but the sequence's position may be
   * stale.
   */
  public @Nullable CatalogEntry findDefinition(long id) {
    return lastScannedEntry != null && lastScannedEntry.id() == id
        ? lastScannedEntry
        : entries.getEntry(id);
  }

  /** Returns whether the unqualified name of {@code sequence}, which must exist, resolves to it. */
  public boolean isVisible(CatalogEntry sequence) {
    int index = 0;
    while (index < schemas.size() && schemas.get(index).id() != sequence.name().parentId()) {
      index++;
    }
    return index < schemas.size()
        && findInSchemas(schemas.subList(0, index), sequence.name().text()) == null;
  }

  /** Formats the name as regclass does: schema-qualified only if necessary. */
  public String formatRegclass(CatalogEntry sequence) {
    return isVisible(sequence)
        ? Identifiers.quoteIdentifier(sequence.name().text())
        : formatQualifiedName(entries, sequence.name());
  }

  /** Formats {@code name} with SQL quoting, and with its schema if it has one. */
  public static String formatQualifiedName(CatalogLookup entries, EntryName name) {
    CatalogEntry schema = name.isTopLevel() ? null : entries.getEntry(name.parentId());
    String quoted = Identifiers.quoteIdentifier(name.text());
    return schema == null
        ? quoted
        : Identifiers.quoteIdentifier(schema.name().text()) + "." + quoted;
  }

  /** Splits a dotted name into its identifiers. */
  public static List<String> splitName(String text) {
    List<String> parts = IdentifierListParser.split(text, '.');
    if (parts == null || parts.isEmpty()) {
      throw new SqlException(SqlState.INVALID_NAME, "invalid name syntax");
    }
    return parts;
  }

  /** Converts up to three identifiers to a name. A leading database name is checked and dropped. */
  public RelationName toRelationName(List<String> parts) {
    int size = parts.size();
    if (size > 3) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR,
          "improper relation name (too many dotted names): " + String.join(".", parts));
    }
    if (size == 3 && !isDatabase(parts.get(0), privileges.getRole().getName())) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cross-database references are not implemented: \"" + String.join(".", parts) + "\"");
    }
    return new RelationName(size == 1 ? null : parts.get(size - 2), parts.get(size - 1));
  }

  public RelationName toRelationName(QualifiedName name) {
    return toRelationName(
        Stream.of(name.database(), name.schema(), name.name()).filter(Objects::nonNull).toList());
  }

  /**
   * Throws unless {@code name} is one of the names under which {@code user} can reach the single
   * database.
   */
  public static void checkDatabase(String name, String user) {
    if (!isDatabase(name, user)) {
      throw new SqlException(
              SqlState.INVALID_CATALOG_NAME, "database \"" + name + "\" does not exist")
          .withHint("Connect to the database \"seqgate\", and keep sequences apart with schemas.");
    }
  }

  private static boolean isDatabase(String name, String user) {
    return name.equals(Securable.DATABASE_NAME) || name.equals("postgres") || name.equals(user);
  }

  public static boolean isReserved(String schema) {
    return SYSTEM_SCHEMAS.contains(schema) || schema.startsWith("pg_");
  }

  /**
   * Returns the name under which to store an object, or throws if {@code text} is empty or too
   * long.
   */
  public static EntryName createValidatedName(long parent, String text) {
    if (text.isEmpty()) {
      throw new SqlException(SqlState.INVALID_NAME, "a name cannot be empty");
    }
    checkLength(text);
    return new EntryName(parent, text);
  }

  public static SqlException newReservedSchemaError(String schema) {
    return new SqlException(SqlState.RESERVED_NAME, "schema \"" + schema + "\" is reserved")
        .withDetail(
            "Nothing can be created, changed or dropped in seqgate, information_schema or a schema"
                + " whose name starts with \"pg_\".");
  }

  public static SqlException newUndefinedSchemaError(String name) {
    return new SqlException(SqlState.INVALID_SCHEMA_NAME, "schema \"" + name + "\" does not exist");
  }

  public static SqlException newUndefinedRelationError(Object name) {
    return new SqlException(SqlState.UNDEFINED_TABLE, "relation \"" + name + "\" does not exist");
  }

  private @Nullable CatalogEntry findInSchemas(List<CatalogEntry> candidateSchemas, String name) {
    for (CatalogEntry schema : candidateSchemas) {
      CatalogEntry found = findInSchema(schema, name);
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private @Nullable CatalogEntry findInSchema(CatalogEntry schema, String name) {
    return entries.findEntry(new EntryName(schema.id(), name));
  }

  /** Returns whether {@code name} has at most {@link EntryName#MAX_BYTES} bytes in UTF-8. */
  public static boolean isWithinLengthLimit(String name) {
    return name.length() * 3 <= EntryName.MAX_BYTES
        || name.getBytes(StandardCharsets.UTF_8).length <= EntryName.MAX_BYTES;
  }

  private static void checkLength(String name) {
    if (!isWithinLengthLimit(name)) {
      throw new SqlException(SqlState.NAME_TOO_LONG, "name is too long")
          .withDetail("A name has at most " + EntryName.MAX_BYTES + " bytes.");
    }
  }
}
