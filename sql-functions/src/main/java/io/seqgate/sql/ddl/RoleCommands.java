package io.seqgate.sql.ddl;

import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Executes CREATE, ALTER, DROP and GRANT of roles. All of them require a superuser, except that a
 * role may change its own password and session defaults.
 */
final class RoleCommands {
  private RoleCommands() {}

  static void createRole(CatalogEditor editor, AccessControlStatement.CreateRole statement) {
    editor.getPrivileges().requireSuperuser("create role");
    EntryName name =
        toRoleName(
            statement.role().kind() == AccessControlStatement.Role.Kind.NAMED
                ? statement.role().name()
                : "public");
    AuthenticationPolicy.applyRoleChange(
        editor,
        () -> {
          if (editor
              .lockEntry(name)
              .filter(existing -> !new Role(existing).isImplied())
              .isPresent()) {
            throw newDuplicateRoleError(name);
          }
          CatalogEntry entry = editor.lockOrCreateEntry(name);
          return Optional.of(
              RoleOptions.applyOptions(
                  editor,
                  statement.impliesLogin() ? withFlagEnabled(entry, Role.LOGIN) : entry,
                  statement.options()));
        });
    editor.recordAudit("created role " + name.text());
  }

  static void alterRole(CatalogEditor editor, AccessControlStatement.AlterRole statement) {
    Role targetRole = editor.resolveRole(statement.role());
    List<AccessControlStatement.RoleOption> options = statement.options();

    requireSelfOrSuperuser(
        editor,
        targetRole,
        options.stream().allMatch(AccessControlStatement.Password.class::isInstance));
    // An ordinary role must not hold the cluster-wide authentication lock. It takes that lock only
    // while authentication is disabled, when its new password could enable it.
    if (editor.getPrivileges().isSuperuser() || Roles.isAuthenticationDisabled(editor.getView())) {
      AuthenticationPolicy.applyRoleChange(
          editor, () -> Optional.of(alterRole(editor, targetRole, options)));
    } else {
      alterRole(editor, targetRole, options);
    }

    editor.recordAudit("altered role " + targetRole);
  }

  private static Role alterRole(
      CatalogEditor editor, Role targetRole, List<AccessControlStatement.RoleOption> options) {
    Role role = lockRole(editor, targetRole);
    EffectivePrivileges privileges = editor.getPrivileges();
    // A session that connected without a password and alters its own implied role keeps LOGIN and
    // SUPERUSER, so that setting a password does not lock it out.
    boolean isOwnImpliedRole =
        privileges.isSuperuser()
            && role.isImplied()
            && role.getId() == privileges.getRole().getId();
    return RoleOptions.applyOptions(
        editor,
        isOwnImpliedRole
            ? withFlagEnabled(withFlagEnabled(role.entry(), Role.LOGIN), Role.SUPERUSER)
            : role.entry(),
        options);
  }

  /** Executes ALTER ROLE ... SET or RESET, which affects the role's future sessions. */
  static void alterRoleSetting(
      CatalogEditor editor, AccessControlStatement.AlterRoleSetting statement) {
    Role targetRole = editor.resolveRole(statement.role());
    requireSelfOrSuperuser(editor, targetRole, true);
    Role role = lockRole(editor, targetRole);
    CatalogEntry entry = role.entry();
    if (statement.settingName() == null) {
      for (String name : role.getSettings().keySet()) {
        entry = entry.withAttribute(Role.SETTING_PREFIX + name, null);
      }
    } else {
      ConfigParameter parameter =
          ConfigParameter.requireByName(statement.settingName()).requireSessionScope();
      String value =
          statement.values().isEmpty()
              ? null
              : SystemSettingCommands.parseValue(parameter, statement.values());
      entry = entry.withAttribute(Role.SETTING_PREFIX + parameter.name(), value);
    }
    editor.updateEntry(entry);
    editor.recordAudit("altered the settings of role " + targetRole);
  }

  static void renameRole(CatalogEditor editor, AccessControlStatement.RenameRole statement) {
    Role role = editor.resolveRole(statement.role());
    if (isCurrentOrSessionRole(editor, role)) {
      throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "current user cannot be renamed");
    }
    editor.getPrivileges().requireSuperuser("rename role");
    EntryName name = toRoleName(statement.newName());
    if (!editor.renameEntry(lockRole(editor, role).entry(), name)) {
      throw newDuplicateRoleError(name);
    }
    editor.recordAudit("renamed role " + role + " to " + name.text());
  }

  static void dropRoles(CatalogEditor editor, AccessControlStatement.DropRole statement) {
    editor.getPrivileges().requireSuperuser("drop role");
    AuthenticationPolicy.applyRoleChange(
        editor,
        () -> {
          statement.roles().forEach(role -> dropRole(editor, role, statement.ifExists()));
          return Optional.empty();
        });
  }

  static void grantRoles(CatalogEditor editor, AccessControlStatement.GrantRole statement) {
    editor.getPrivileges().requireSuperuser(statement.isGrant() ? "grant role" : "revoke role");
    if (statement.adminOption()) {
      throw newAdminOptionError();
    }
    for (String name : statement.roles()) {
      Role role = Roles.requireByName(editor.getView(), name);
      for (AccessControlStatement.Role member : statement.members()) {
        setMembership(editor, editor.resolveRole(member), role, statement.isGrant());
      }
    }
  }

  static Role lockRole(CatalogEditor editor, long id) {
    Role role = Roles.findById(editor.getView(), id);
    if (role == null) {
      throw Roles.newUndefinedRoleError(Long.toString(id));
    }
    return lockRole(editor, role);
  }

  static Role lockRole(CatalogEditor editor, Role role) {
    return editor
        .lockEntry(requireNotBuiltIn(role).entry().name())
        .filter(entry -> entry.id() == role.getId())
        .map(Role::new)
        .orElseThrow(() -> Roles.newUndefinedRoleError(role.getName()));
  }

  static Role requireNotBuiltIn(Role role) {
    if (role.getId() == Roles.DATABASE_OWNER.getId()) {
      throw newReservedNameError(role.getName());
    }
    return role;
  }

  private static void dropRole(
      CatalogEditor editor, AccessControlStatement.Role reference, boolean ifExists) {
    if (reference.kind() == AccessControlStatement.Role.Kind.NAMED
        && Roles.findByName(editor.getView(), reference.name()) == null) {
      editor.failOrSkip(Roles.newUndefinedRoleError(reference.name()), ifExists);
      return;
    }
    Role role = editor.resolveRole(reference);
    if (isCurrentOrSessionRole(editor, role)) {
      throw new SqlException(SqlState.OBJECT_IN_USE, "current user cannot be dropped");
    }
    CatalogEntry entry = lockRole(editor, role).entry();
    OwnershipCommands.requireNoDependencies(editor, role);
    editor.dropEntry(entry);
    editor.recordAudit("dropped role " + role);
  }

  static void setMembership(CatalogEditor editor, Role member, Role role, boolean granted) {
    if (granted && Roles.resolveMemberships(editor.getView(), role).contains(member.getId())) {
      throw GrantCommand.newInvalidGrantError(
          "role \"" + role + "\" is a member of role \"" + member + "\"");
    }
    Role locked = lockRole(editor, member);
    Set<Long> roleIds = new LinkedHashSet<>(locked.listGrantedRoleIds());
    if (granted ? roleIds.add(requireNotBuiltIn(role).getId()) : roleIds.remove(role.getId())) {
      editor.updateEntry(locked.withGrantedRoleIds(roleIds));
      editor.recordAudit(
          granted
              ? "granted role " + role + " to " + member
              : "revoked role " + role + " from " + member);
    }
  }

  /**
   * Requires a superuser, unless {@code role} is the current role and the change is {@code
   * allowedForSelf}.
   */
  private static void requireSelfOrSuperuser(
      CatalogEditor editor, Role role, boolean allowedForSelf) {
    if (!allowedForSelf || role.getId() != editor.getPrivileges().getRole().getId()) {
      editor.getPrivileges().requireSuperuser("alter role");
    }
  }

  private static boolean isCurrentOrSessionRole(CatalogEditor editor, Role role) {
    return role.getId() == editor.getPrivileges().getRole().getId()
        || role.getId() == editor.session().getSessionRole().getId();
  }

  private static CatalogEntry withFlagEnabled(CatalogEntry entry, String key) {
    return entry.withAttribute(key, "true");
  }

  private static EntryName toRoleName(String text) {
    EntryName name = NameResolver.createValidatedName(EntryName.ROLES_PARENT_ID, text);
    if (!Roles.isAllowedName(text)) {
      throw newReservedNameError(text);
    }
    return name;
  }

  private static SqlException newReservedNameError(String name) {
    return new SqlException(SqlState.RESERVED_NAME, "role name \"" + name + "\" is reserved");
  }

  private static SqlException newDuplicateRoleError(EntryName name) {
    return new SqlException(
        SqlState.DUPLICATE_OBJECT, "role \"" + name.text() + "\" already exists");
  }

  static SqlException newAdminOptionError() {
    return SqlException.newUnsupportedError("ADMIN OPTION")
        .withDetail("Only superusers can grant roles.");
  }
}
