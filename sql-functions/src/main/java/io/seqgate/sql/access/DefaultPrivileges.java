package io.seqgate.sql.access;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The ACL that ALTER DEFAULT PRIVILEGES has set for the sequences or schemas that a role creates.
 * It is stored as an attribute of that role, under the key {@code default TYPE SCHEMA_ID}.
 *
 * @param schemaId the id of the schema in which it applies, or {@link #ALL_SCHEMAS}
 */
public record DefaultPrivileges(long roleId, long schemaId, Securable type, Acl acl) {
  public static final long ALL_SCHEMAS = 0;

  private static final String KEY_PREFIX = "default ";

  /** Lists the default privileges of all roles, except those for schemas that have been dropped. */
  public static List<DefaultPrivileges> listAll(CatalogView view) {
    return view.listChildren(EntryName.ROLES_PARENT_ID, "")
        .flatMap(roleEntry -> listForRole(roleEntry).stream())
        .filter(defaults ->
            defaults.schemaId == ALL_SCHEMAS || view.getEntry(defaults.schemaId) != null)
        .toList();
  }

  /** Lists the default privileges that are stored in {@code roleEntry}. */
  public static List<DefaultPrivileges> listForRole(CatalogEntry roleEntry) {
    return roleEntry.attributes().keySet().stream()
        .filter(key -> key.startsWith(KEY_PREFIX))
        .sorted()
        .map(key -> key.split(" ", -1))
        .map(keyParts ->
            of(roleEntry, Long.parseLong(keyParts[2]), Securable.fromStoredName(keyParts[1])))
        .toList();
  }

  public static DefaultPrivileges of(CatalogEntry roleEntry, long schemaId, Securable type) {
    String storedText = roleEntry.attributes().get(toAttributeKey(schemaId, type));
    Acl acl =
        storedText == null ? getInitialAcl(roleEntry.id(), schemaId, type) : Acl.decode(storedText);
    return new DefaultPrivileges(roleEntry.id(), schemaId, type, acl);
  }

  /**
   * Returns the owner and ACL attributes of a new object that {@code ownerId} creates under {@code
   * parentId}.
   */
  public static Map<String, String> createInitialAttributes(
      CatalogLookup catalog, long ownerId, long parentId) {
    Securable type =
        parentId == EntryName.SCHEMAS_PARENT_ID ? Securable.SCHEMA : Securable.SEQUENCE;
    CatalogEntry roleEntry = catalog.getEntry(ownerId);
    if (roleEntry != null
        && roleEntry.attributes().keySet().stream().anyMatch(key -> key.startsWith(KEY_PREFIX))) {
      Acl acl = of(roleEntry, ALL_SCHEMAS, type).acl.merge(of(roleEntry, parentId, type).acl);
      if (!acl.equals(Acl.ofOwner(type, ownerId))) {
        return Map.of(
            EntryAttributes.OWNER, Long.toString(ownerId), EntryAttributes.ACL, acl.encode());
      }
    }
    return Map.of(EntryAttributes.OWNER, Long.toString(ownerId));
  }

  /**
   * Returns {@code roleEntry} with these default privileges replaced by {@code newAcl}. The
   * attribute is removed if {@code newAcl} equals the initial ACL.
   */
  public CatalogEntry storeIn(CatalogEntry roleEntry, Acl newAcl) {
    boolean isInitial = Set.copyOf(newAcl.grants()).equals(Set.copyOf(getInitialAcl().grants()));
    return roleEntry.withAttribute(
        toAttributeKey(schemaId, type), isInitial ? null : newAcl.encode());
  }

  /**
   * Returns the ACL that applies while none is stored. For a single schema it is empty, because
   * per-schema defaults are added to the global ones.
   */
  public Acl getInitialAcl() {
    return getInitialAcl(roleId, schemaId, type);
  }

  private static Acl getInitialAcl(long roleId, long schemaId, Securable type) {
    return schemaId == ALL_SCHEMAS ? Acl.ofOwner(type, roleId) : Acl.EMPTY;
  }

  private static String toAttributeKey(long schemaId, Securable type) {
    return KEY_PREFIX + type.getStoredName() + " " + schemaId;
  }
}
