package io.seqgate.sql.ddl;

import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Enforces the authentication invariant: if any role has LOGIN and a password, then every client
 * must authenticate, and at least one superuser must be able to log in.
 */
final class AuthenticationPolicy {
  private AuthenticationPolicy() {}

  /**
   * Applies a change of roles, and then checks the invariant.
   *
   * <p>Two concurrent transactions could each drop a different superuser, and each would still see
   * the other's. To prevent that:
   *
   * <ol>
   *   <li>The transaction locks the authentication entry, which serializes role changes across the
   *       cluster.
   *   <li>It waits for this replica to catch up, because the previous lock holder's change may not
   *       have been applied here yet.
   *   <li>Only then does it apply its own change and check the invariant.
   * </ol>
   *
   * @param change applies the change, and returns the role that it created or altered, if any
   */
  static void applyRoleChange(CatalogEditor editor, Supplier<Optional<Role>> change) {
    SessionContext session = editor.session();
    Optional<CatalogEntry> authentication = editor.lockEntry(Roles.AUTHENTICATION_ENTRY);
    session.await(session.getStore().syncWithLeader());
    Optional<Role> changedRole = change.get();
    if (authentication.isPresent()) {
      requireAdministratorOrDisable(editor, authentication.get());
    } else {
      changedRole
          .filter(Role::hasPasswordLogin)
          .ifPresent(firstLoginRole -> enableAuthentication(editor, firstLoginRole));
    }
  }

  private static void enableAuthentication(CatalogEditor editor, Role firstLoginRole) {
    if (!isAdministrator(firstLoginRole)) {
      throw newRejectionError("the first login role must be a superuser")
          .withDetail(
              "It enables authentication for all clients, and only a superuser can create roles.")
          .withHint("Start with CREATE ROLE admin LOGIN SUPERUSER PASSWORD '...'.");
    }
    editor.createEntry(
        Roles.AUTHENTICATION_ENTRY,
        Map.of(Roles.MOCK_SALT_SECRET, ScramVerifiers.generateSecret()),
        null);
    editor.recordAudit("created the first login role, which enabled authentication");
  }

  private static void requireAdministratorOrDisable(
      CatalogEditor editor, CatalogEntry authentication) {
    SessionContext session = editor.session();
    // The session's own role almost always qualifies, which avoids a scan of all roles.
    if (isAdministrator(session.getSessionRole())
        || streamRoles(editor).anyMatch(AuthenticationPolicy::isAdministrator)) {
      return;
    }
    // Only a session that connected without a password may disable authentication again.
    if (!session.isTrusted() || streamRoles(editor).anyMatch(Role::hasPasswordLogin)) {
      throw newRejectionError("at least one superuser must be able to log in")
          .withHint("First create another role with LOGIN, SUPERUSER and a PASSWORD.");
    }
    editor.dropEntry(authentication);
    editor.recordAudit("removed the last login role, which disabled authentication");
    session.sendNotice(
        SessionContext.Severity.WARNING,
        new SqlException(SqlState.WARNING, "no login role remains, so authentication is disabled"));
  }

  private static boolean isAdministrator(Role role) {
    return role.isSuperuser() && role.getVerifierAt(Instant.now()) != null;
  }

  private static Stream<Role> streamRoles(CatalogEditor editor) {
    return editor.getView().listChildren(EntryName.ROLES_PARENT_ID, "").map(Role::new);
  }

  private static SqlException newRejectionError(String message) {
    return new SqlException(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, message);
  }
}
