package io.seqgate.sql.ast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that manages roles or privileges. */
public sealed interface AccessControlStatement extends Statement {
  /** A reference to a role. {@code name} is empty unless {@code kind} is {@code NAMED}. */
  record Role(Role.Kind kind, String name, int position) {
    /** How the role is specified. CURRENT_ROLE is parsed as {@code CURRENT_USER}. */
    public enum Kind {
      NAMED,
      PUBLIC,
      CURRENT_USER,
      SESSION_USER
    }
  }

  /**
   * CREATE ROLE, CREATE GROUP or CREATE USER.
   *
   * @param impliesLogin true for CREATE USER, which implies LOGIN
   */
  record CreateRole(Role role, boolean impliesLogin, List<RoleOption> options)
      implements AccessControlStatement {}

  /** ALTER ROLE with options. */
  record AlterRole(Role role, List<RoleOption> options) implements AccessControlStatement {}

  /** ALTER ROLE ... RENAME TO. */
  record RenameRole(Role role, String newName) implements AccessControlStatement {}

  /**
   * ALTER ROLE ... SET or RESET.
   *
   * @param settingName the setting's name, or null for RESET ALL
   * @param values empty for DEFAULT and RESET
   */
  record AlterRoleSetting(
      Role role, @Nullable String settingName, List<ControlStatement.Value> values)
      implements AccessControlStatement {}

  /** DROP ROLE. */
  record DropRole(List<Role> roles, boolean ifExists) implements AccessControlStatement {}

  /** An option of CREATE ROLE or ALTER ROLE. Options keep their source order and duplicates. */
  sealed interface RoleOption {
    int position();
  }

  /** A boolean role attribute, such as LOGIN or NOLOGIN. */
  record Flag(Flag.Kind kind, boolean enabled, int position) implements RoleOption {
    /** The attribute's keyword without the NO prefix. The parser matches these constant names. */
    public enum Kind {
      SUPERUSER,
      CREATEDB,
      CREATEROLE,
      INHERIT,
      LOGIN,
      REPLICATION,
      BYPASSRLS
    }
  }

  /** PASSWORD. {@code password} is null for PASSWORD NULL. */
  record Password(@Nullable String password, int position) implements RoleOption {
    @Override
    public String toString() {
      return "Password[hidden]";
    }
  }

  /** CONNECTION LIMIT. */
  record ConnectionLimit(int limit, int position) implements RoleOption {}

  /** VALID UNTIL. */
  record ValidUntil(String timestamp, int position) implements RoleOption {}

  /** IN ROLE, ROLE or ADMIN. */
  record Membership(Membership.Kind kind, List<Role> roles, int position) implements RoleOption {
    /** The keywords that introduce the role list. */
    public enum Kind {
      IN_ROLE,
      ROLE,
      ADMIN
    }
  }

  /**
   * The privileges that a GRANT or REVOKE changes, independent of the objects that it applies to.
   *
   * @param isGrant true for GRANT, false for REVOKE
   * @param privileges the privilege names, in lower case and not validated; empty for ALL
   * @param grantOption WITH GRANT OPTION in a GRANT, or GRANT OPTION FOR in a REVOKE
   */
  record Privileges(
      boolean isGrant,
      List<String> privileges,
      List<Role> grantees,
      boolean grantOption,
      boolean cascade) {}

  /** GRANT or REVOKE on objects. Schema and database names are unqualified. */
  record Grant(Privileges privilegeChange, GrantTarget target, List<QualifiedName> names)
      implements AccessControlStatement {}

  /** The object type after ON. {@code TABLE} is the default, and also applies to sequences. */
  enum GrantTarget {
    SEQUENCE,
    TABLE,
    SCHEMA,
    DATABASE,
    ALL_SEQUENCES_IN_SCHEMA,
    ALL_TABLES_IN_SCHEMA
  }

  /**
   * GRANT or REVOKE of role membership.
   *
   * @param isGrant true for GRANT, false for REVOKE
   * @param adminOption WITH ADMIN OPTION in a GRANT, or ADMIN OPTION FOR in a REVOKE
   */
  record GrantRole(boolean isGrant, List<String> roles, List<Role> members, boolean adminOption)
      implements AccessControlStatement {}

  /** ALTER DEFAULT PRIVILEGES. {@code target} is SEQUENCE, TABLE or SCHEMA. */
  record AlterDefaultPrivileges(
      List<Role> owners, List<String> schemas, Privileges privilegeChange, GrantTarget target)
      implements AccessControlStatement {}

  /** REASSIGN OWNED. */
  record ReassignOwned(List<Role> roles, Role owner) implements AccessControlStatement {}

  /** DROP OWNED. */
  record DropOwned(List<Role> roles, boolean cascade) implements AccessControlStatement {}
}
