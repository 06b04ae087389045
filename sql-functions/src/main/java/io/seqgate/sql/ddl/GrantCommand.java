package io.seqgate.sql.ddl;

import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.DefaultPrivileges;
import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.ast.AccessControlStatement.AlterDefaultPrivileges;
import io.seqgate.sql.ast.AccessControlStatement.Grant;
import io.seqgate.sql.ast.AccessControlStatement.GrantTarget;
import io.seqgate.sql.ast.AccessControlStatement.Privileges;
import io.seqgate.sql.ast.AccessControlStatement.Role.Kind;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Executes one GRANT, REVOKE or ALTER DEFAULT PRIVILEGES statement. Confined to the thread that
 * runs the statement.
 */
final class GrantCommand {
  /** Valid PostgreSQL privileges that apply to none of Seqgate's object types. */
  private static final Set<String> INAPPLICABLE_PRIVILEGES =
      Set.of("insert", "delete", "truncate", "references", "trigger", "maintain", "execute");

  private final CatalogEditor editor;
  private final Privileges change;
  private final Securable objectType;
  private final List<Long> granteeIds;
  private final List<Privilege> requestedPrivileges;

  private GrantCommand(CatalogEditor editor, Privileges change, GrantTarget target) {
    this.editor = editor;
    this.change = change;
    objectType =
        switch (target) {
          case SCHEMA -> Securable.SCHEMA;
          case DATABASE -> Securable.DATABASE;
          case SEQUENCE, TABLE, ALL_SEQUENCES_IN_SCHEMA, ALL_TABLES_IN_SCHEMA -> Securable.SEQUENCE;
        };
    granteeIds =
        change.grantees().stream()
            .map(role ->
                role.kind() == Kind.PUBLIC
                    ? Acl.PUBLIC_ROLE_ID
                    : editor.resolveOrCreateRole(role).getId())
            .toList();
    requestedPrivileges =
        parsePrivileges(target == GrantTarget.TABLE || target == GrantTarget.ALL_TABLES_IN_SCHEMA);
  }

  static void changePrivileges(CatalogEditor editor, Grant statement) {
    // Resolve all names first, so that their errors take precedence. The sequences of a schema are
    // read lazily.
    List<Stream<CatalogEntry>> objects =
        statement.names().stream()
            .map(name -> resolveObjects(editor, statement.target(), name))
            .toList();
    GrantCommand command =
        new GrantCommand(editor, statement.privilegeChange(), statement.target());
    objects.forEach(entries -> entries.forEach(command::applyToObject));
  }

  static void alterDefaultPrivileges(CatalogEditor editor, AlterDefaultPrivileges statement) {
    List<Role> owners = statement.owners().stream().map(editor::resolveOrCreateRole).toList();
    List<Long> schemaIds =
        statement.schemas().stream()
            .map(name -> editor.getNameResolver().requireSchema(name).id())
            .toList();
    if (statement.target() == GrantTarget.SCHEMA && !schemaIds.isEmpty()) {
      throw newInvalidGrantError("cannot use IN SCHEMA clause when using GRANT/REVOKE ON SCHEMAS");
    }
    GrantCommand command =
        new GrantCommand(editor, statement.privilegeChange(), statement.target());
    for (Role owner : owners.isEmpty() ? List.of(editor.getPrivileges().getRole()) : owners) {
      if (!editor.getPrivileges().hasPrivilegesOfRole(owner.getId())) {
        throw EffectivePrivileges.newPermissionError(
            "permission denied to change default privileges");
      }
      // Default privileges on tables are accepted but not stored, because no table can be created.
      if (statement.target() != GrantTarget.TABLE) {
        for (long schemaId :
            schemaIds.isEmpty() ? List.of(DefaultPrivileges.ALL_SCHEMAS) : schemaIds) {
          CatalogEntry entry = RoleCommands.lockRole(editor, owner).entry();
          DefaultPrivileges previous = DefaultPrivileges.of(entry, schemaId, command.objectType);
          editor.updateEntry(
              previous.storeIn(
                  entry,
                  command.applyToAcl(previous.acl(), owner.getId(), command.requestedPrivileges)));
        }
      }
    }
  }

  private static Stream<CatalogEntry> resolveObjects(
      CatalogEditor editor, GrantTarget target, QualifiedName name) {
    return switch (target) {
      case SEQUENCE, TABLE -> Stream.of(SequenceCommands.requireSequence(editor, name));
      case SCHEMA -> Stream.of(editor.getNameResolver().requireSchema(name.name()));
      case ALL_SEQUENCES_IN_SCHEMA, ALL_TABLES_IN_SCHEMA -> {
        CatalogEntry schema = editor.getNameResolver().requireSchema(name.name());
        editor.getPrivileges().requireAnyPrivilege(schema, Privilege.USAGE);
        yield target == GrantTarget.ALL_TABLES_IN_SCHEMA
            ? Stream.empty()
            : editor.getView().listChildren(schema.id(), "");
      }
      case DATABASE -> {
        NameResolver.checkDatabase(name.name(), editor.getPrivileges().getRole().getName());
        yield Stream.of(Securable.getDatabaseEntry(editor.getView()));
      }
    };
  }

  private void applyToObject(CatalogEntry entry) {
    editor.session().checkInterrupts();
    EffectivePrivileges effectivePrivileges = editor.getPrivileges();
    if (!effectivePrivileges.isOwner(entry)) {
      effectivePrivileges.requireAnyPrivilege(entry, Privilege.values());
    }
    long grantableCount =
        requestedPrivileges.stream()
            .filter(privilege -> effectivePrivileges.canGrant(entry, privilege))
            .count();
    if (grantableCount == 0
        || (grantableCount < requestedPrivileges.size() && !change.privileges().isEmpty())) {
      sendWarning(entry, grantableCount == 0 ? "no" : "not all");
    }
    if (grantableCount > 0) {
      Optional<CatalogEntry> locked =
          objectType == Securable.DATABASE
              ? Optional.of(editor.lockOrCreateEntry(entry.name()))
              : editor.lockEntry(entry.name());
      locked.ifPresent(this::applyToLockedObject);
    }
  }

  private void applyToLockedObject(CatalogEntry entry) {
    long ownerId = EntryAttributes.getOwnerId(entry);
    Acl acl = Acl.of(entry);
    if (editor.getPrivileges().isOwner(entry)) {
      acl = applyToAcl(acl, ownerId, requestedPrivileges);
    } else {
      for (Acl.Grant heldGrant : editor.getPrivileges().listGrantsOn(entry)) {
        if (heldGrant.grantable() && requestedPrivileges.contains(heldGrant.privilege())) {
          acl = applyToAcl(acl, heldGrant.granteeId(), List.of(heldGrant.privilege()));
        }
      }
    }
    Acl reachable = acl.retainReachableFrom(ownerId);
    if (!reachable.equals(acl) && !change.cascade()) {
      throw new SqlException(SqlState.DEPENDENT_OBJECTS_STILL_EXIST, "dependent privileges exist")
          .withHint("Use CASCADE to revoke them too.");
    }
    editor.updateEntry(entry.withAttribute(EntryAttributes.ACL, reachable.encode()));
  }

  private Acl applyToAcl(Acl previous, long grantorId, List<Privilege> privileges) {
    Acl acl = previous;
    for (long granteeId : granteeIds) {
      if (change.isGrant() && change.grantOption() && granteeId == Acl.PUBLIC_ROLE_ID) {
        throw newInvalidGrantError("grant options can only be granted to roles");
      }
      acl =
          change.isGrant()
              ? acl.grant(granteeId, grantorId, privileges, change.grantOption())
              : acl.revoke(granteeId, grantorId, privileges, change.grantOption());
    }
    return acl;
  }

  /**
   * Parses the statement's privileges. If {@code targetsTables} is true, those that do not apply to
   * sequences are ignored instead of rejected.
   */
  private List<Privilege> parsePrivileges(boolean targetsTables) {
    List<Privilege> privileges = new ArrayList<>();
    for (String name : change.privileges()) {
      Privilege privilege = Privilege.findByKeyword(name).orElse(null);
      if (privilege == null && !INAPPLICABLE_PRIVILEGES.contains(name)) {
        throw new SqlException(
            SqlState.SYNTAX_ERROR, "unrecognized privilege type \"" + name + "\"");
      }
      if (privilege != null && objectType.getPrivileges().contains(privilege)) {
        privileges.add(privilege);
      } else if (!targetsTables) {
        throw newInvalidGrantError(
            "invalid privilege type "
                + name.toUpperCase(Locale.ROOT)
                + " for "
                + objectType.getDisplayName());
      }
    }
    return change.privileges().isEmpty() ? objectType.getPrivileges() : privileges;
  }

  private void sendWarning(CatalogEntry entry, String quantifier) {
    String outcome = change.isGrant() ? "were granted" : "could be revoked";
    editor
        .session()
        .sendNotice(
            SessionContext.Severity.WARNING,
            new SqlException(
                change.isGrant() ? SqlState.PRIVILEGE_NOT_GRANTED : SqlState.PRIVILEGE_NOT_REVOKED,
                quantifier + " privileges " + outcome + " for \"" + entry.name().text() + "\""));
  }

  static SqlException newInvalidGrantError(String message) {
    return new SqlException(SqlState.INVALID_GRANT_OPERATION, message);
  }
}
