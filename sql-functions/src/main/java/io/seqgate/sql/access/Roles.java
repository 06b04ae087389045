package io.seqgate.sql.access;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Looks up roles and resolves their memberships. */
public final class Roles {
  /** The owner of all built-in objects. It is not stored and, as in PostgreSQL, cannot log in. */
  public static final Role DATABASE_OWNER = Role.ofUnstored(6171, "pg_database_owner");

  /**
   * The entry that exists exactly while authentication is enabled, that is, while some role has
   * LOGIN and a password. It saves each new connection a scan of all roles.
   */
  public static final EntryName AUTHENTICATION_ENTRY =
      new EntryName(EntryName.SETTINGS_PARENT_ID, "authentication");

  /**
   * The attribute of {@link #AUTHENTICATION_ENTRY} from which the mock SCRAM salts of unknown roles
   * are derived.
   */
  public static final String MOCK_SALT_SECRET = "secret";

  /** The attributes of a new {@linkplain Role#IMPLIED implied} role. */
  public static final Map<String, String> IMPLIED_ROLE_ATTRIBUTES = Map.of(Role.IMPLIED, "true");

  private Roles() {}

  /**
   * Returns whether authentication is disabled, in which case every client connects as a superuser.
   */
  public static boolean isAuthenticationDisabled(CatalogLookup catalog) {
    return catalog.findEntry(AUTHENTICATION_ENTRY) == null;
  }

  public static @Nullable Role findById(CatalogLookup catalog, long id) {
    if (id == DATABASE_OWNER.getId()) {
      return DATABASE_OWNER;
    }
    CatalogEntry entry = catalog.getEntry(id);
    return entry != null && entry.name().parentId() == EntryName.ROLES_PARENT_ID
        ? new Role(entry)
        : null;
  }

  public static @Nullable Role findByName(CatalogLookup catalog, String name) {
    if (name.equals(DATABASE_OWNER.getName())) {
      return DATABASE_OWNER;
    }
    CatalogEntry entry =
        isStorable(name) ? catalog.findEntry(new EntryName(EntryName.ROLES_PARENT_ID, name)) : null;
    return entry == null ? null : new Role(entry);
  }

  public static Role requireByName(CatalogLookup catalog, String name) {
    Role role = findByName(catalog, name);
    if (role == null) {
      throw newUndefinedRoleError(name);
    }
    return role;
  }

  public static SqlException newUndefinedRoleError(String name) {
    return new SqlException(SqlState.UNDEFINED_OBJECT, "role \"" + name + "\" does not exist");
  }

  /**
   * Returns the role {@code id}. If there is none, for example because it was dropped, the result
   * is a placeholder that has only the privileges of PUBLIC and is named as {@code pg_get_userbyid}
   * names an unknown id.
   */
  public static Role getByIdOrPlaceholder(CatalogLookup catalog, long id) {
    Role role = findById(catalog, id);
    return role == null ? Role.ofUnstored(id, "unknown (OID=" + id + ")") : role;
  }

  public static String getRoleName(CatalogLookup catalog, long id) {
    return getByIdOrPlaceholder(catalog, id).getName();
  }

  /** Returns whether {@code name} can be stored and is not reserved. */
  public static boolean isAllowedName(String name) {
    return isStorable(name)
        && !name.startsWith("pg_")
        && !name.equals("public")
        && !name.equals("none");
  }

  /**
   * Returns the ids of {@code role} and of all roles of which it is a direct or indirect member.
   */
  public static Set<Long> resolveMemberships(CatalogLookup catalog, Role role) {
    return collectReachable(catalog, role, _ -> true, new HashSet<>());
  }

  /** Returns the ids of {@code role} and of all roles whose privileges it inherits. */
  static Set<Long> resolveInheritedRoles(CatalogLookup catalog, Role role) {
    return collectReachable(catalog, role, Role::inheritsPrivileges, new HashSet<>());
  }

  private static Set<Long> collectReachable(
      CatalogLookup catalog, Role role, Predicate<Role> shouldTraverse, Set<Long> visitedIds) {
    if (visitedIds.add(role.getId()) && shouldTraverse.test(role)) {
      for (long id : role.listGrantedRoleIds()) {
        Role granted = findById(catalog, id);
        if (granted != null) {
          collectReachable(catalog, granted, shouldTraverse, visitedIds);
        }
      }
    }
    return visitedIds;
  }

  private static boolean isStorable(String name) {
    return !name.isEmpty() && name.getBytes(StandardCharsets.UTF_8).length <= EntryName.MAX_BYTES;
  }
}
