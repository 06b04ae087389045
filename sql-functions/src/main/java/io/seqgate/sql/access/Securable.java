package io.seqgate.sql.access;

import static io.seqgate.sql.access.Privilege.CONNECT;
import static io.seqgate.sql.access.Privilege.CREATE;
import static io.seqgate.sql.access.Privilege.SELECT;
import static io.seqgate.sql.access.Privilege.TEMPORARY;
import static io.seqgate.sql.access.Privilege.UPDATE;
import static io.seqgate.sql.access.Privilege.USAGE;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A type of object that has an owner and privileges. */
public enum Securable {
  SEQUENCE("SEQUENCE", SELECT, UPDATE, USAGE),
  SCHEMA("SCHEMA", USAGE, CREATE),
  DATABASE("DATABASE", CREATE, TEMPORARY, CONNECT);

  public static final String DATABASE_NAME = "seqgate";

  /**
   * The name of the entry that stores the database's ACL. The entry exists only after the first
   * GRANT or REVOKE on the database.
   */
  public static final EntryName DATABASE_ENTRY =
      new EntryName(EntryName.SETTINGS_PARENT_ID, DATABASE_NAME);

  private final String storedName;

  @SuppressWarnings("ImmutableEnumChecker") // List.of returns an immutable list.
  private final List<Privilege> privileges;

  Securable(String storedName, Privilege... privileges) {
    this.storedName = storedName;
    this.privileges = List.of(privileges);
  }

  static Securable fromStoredName(String storedName) {
    return Arrays.stream(values())
        .filter(type -> type.storedName.equals(storedName))
        .findAny()
        .orElseThrow();
  }

  public static Securable of(CatalogEntry entry) {
    long parentId = entry.name().parentId();
    return parentId == EntryName.SCHEMAS_PARENT_ID
        ? SCHEMA
        : parentId == EntryName.SETTINGS_PARENT_ID ? DATABASE : SEQUENCE;
  }

  /** Returns the database's entry, or a placeholder with no attributes if none is stored. */
  public static CatalogEntry getDatabaseEntry(CatalogLookup catalog) {
    CatalogEntry stored = catalog.findEntry(DATABASE_ENTRY);
    return stored == null ? CatalogEntry.of(0, DATABASE_ENTRY, Map.of(), null) : stored;
  }

  /** Returns the privileges that apply to this type, which are those that GRANT ALL gives. */
  public List<Privilege> getPrivileges() {
    return privileges;
  }

  /**
   * Returns the name in the attribute keys of {@link DefaultPrivileges}. It is part of the stored
   * format.
   */
  String getStoredName() {
    return storedName;
  }

  /** Returns the name used in error messages and the audit log. */
  public String getDisplayName() {
    return storedName.toLowerCase(Locale.ROOT);
  }
}
