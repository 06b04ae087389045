package io.seqgate.sql.access;

import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import java.util.List;
import java.util.Set;

/**
 * The effective privileges of one role, including inherited ones. Immutable: the role's attributes
 * and memberships are read once, by the constructor.
 */
public final class EffectivePrivileges {
  private final Role role;
  private final boolean superuser;
  private final Set<Long> inheritedRoleIds;

  /**
   * Resolves the memberships of {@code role}.
   *
   * @param trusted whether the session connected without a password, which makes it a superuser
   */
  public EffectivePrivileges(CatalogLookup catalog, Role role, boolean trusted) {
    this.role = role;
    this.superuser = trusted || role.isSuperuser();
    this.inheritedRoleIds = Set.copyOf(Roles.resolveInheritedRoles(catalog, role));
  }

  public Role getRole() {
    return role;
  }

  public boolean isSuperuser() {
    return superuser;
  }

  /** Returns whether this role has the privileges of the role {@code roleId}. */
  public boolean hasPrivilegesOfRole(long roleId) {
    return superuser || inheritedRoleIds.contains(roleId);
  }

  /** Returns whether this role may SET ROLE to the role {@code roleId}. */
  public boolean canSetRole(CatalogLookup catalog, long roleId) {
    return superuser || Roles.resolveMemberships(catalog, role).contains(roleId);
  }

  public boolean isOwner(CatalogEntry entry) {
    return hasPrivilegesOfRole(EntryAttributes.getOwnerId(entry));
  }

  /**
   * Returns whether this role has at least one of the privileges {@code anyOf} on {@code entry}.
   */
  public boolean hasAnyPrivilege(CatalogEntry entry, Privilege... anyOf) {
    return superuser
        || listGrantsOn(entry).stream()
            .anyMatch(grant -> List.of(anyOf).contains(grant.privilege()));
  }

  /** Returns whether this role owns {@code entry} or has any privilege on it. */
  public boolean isOwnerOrGrantee(CatalogEntry entry) {
    return isOwner(entry) || !listGrantsOn(entry).isEmpty();
  }

  public boolean canGrant(CatalogEntry entry, Privilege privilege) {
    return isOwner(entry)
        || listGrantsOn(entry).stream()
            .anyMatch(grant -> grant.privilege() == privilege && grant.grantable());
  }

  /**
   * Lists the grants on {@code entry} to this role, to the roles it inherits from, or to PUBLIC.
   */
  public List<Acl.Grant> listGrantsOn(CatalogEntry entry) {
    return Acl.of(entry).grants().stream()
        .filter(grant ->
            grant.granteeId() == Acl.PUBLIC_ROLE_ID || inheritedRoleIds.contains(grant.granteeId()))
        .toList();
  }

  /** Returns whether this role may read the position and the gaps of {@code sequence}. */
  public boolean canReadPosition(CatalogEntry sequence) {
    return hasAnyPrivilege(sequence, Privilege.SELECT, Privilege.USAGE);
  }

  /**
   * Returns whether this role may list the idempotency keys of {@code sequence}. This needs SELECT,
   * because keys can contain customer data.
   */
  public boolean canListKeys(CatalogEntry sequence) {
    return hasAnyPrivilege(sequence, Privilege.SELECT);
  }

  public void requireAnyPrivilege(CatalogEntry entry, Privilege... anyOf) {
    if (!hasAnyPrivilege(entry, anyOf)) {
      throw newPermissionError("permission denied for " + describeObject(entry));
    }
  }

  public void requireOwner(CatalogEntry entry) {
    if (!isOwner(entry)) {
      throw newPermissionError("must be owner of " + describeObject(entry));
    }
  }

  /**
   * Throws unless this role is a superuser. In the message, {@code action} follows "permission
   * denied to".
   */
  public void requireSuperuser(String action) {
    if (!superuser) {
      throw newPermissionError("permission denied to " + action)
          .withDetail("Only roles with the SUPERUSER attribute may do this.");
    }
  }

  public static SqlException newPermissionError(String message) {
    return new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, message);
  }

  private static String describeObject(CatalogEntry entry) {
    return Securable.of(entry).getDisplayName() + " " + entry.name().text();
  }
}
