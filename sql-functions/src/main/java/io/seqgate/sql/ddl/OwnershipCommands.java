package io.seqgate.sql.ddl;

import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.DefaultPrivileges;
import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.ast.AccessControlStatement.DropOwned;
import io.seqgate.sql.ast.AccessControlStatement.ReassignOwned;
import io.seqgate.sql.catalog.LazyStreams;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Manages the objects that depend on a role: OWNER TO, REASSIGN OWNED and DROP OWNED. */
final class OwnershipCommands {
  private static final int MAX_LISTED_DEPENDENCIES = 20;

  private OwnershipCommands() {}

  /** Makes {@code newOwner} the owner of a locked sequence or schema. */
  static void transferOwnership(CatalogEditor editor, CatalogEntry entry, Role newOwner) {
    long oldOwnerId = EntryAttributes.getOwnerId(entry);
    if (oldOwnerId == newOwner.getId()) {
      return;
    }
    if (!editor.getPrivileges().isSuperuser()) {
      requireCanSetRole(editor, newOwner);
      if (Securable.of(entry) == Securable.SCHEMA) {
        SchemaCommands.requireCreatePrivilege(editor);
      } else {
        new EffectivePrivileges(editor.getView(), newOwner, false)
            .requireAnyPrivilege(editor.getSchemaOf(entry), Privilege.CREATE);
      }
    }
    boolean hasStoredAcl = entry.attributes().containsKey(EntryAttributes.ACL);
    editor.updateEntry(
        entry
            .withAttribute(EntryAttributes.OWNER, Long.toString(newOwner.getId()))
            .withAttribute(
                EntryAttributes.ACL,
                hasStoredAcl
                    ? Acl.of(entry).withOwnerReplaced(oldOwnerId, newOwner.getId()).encode()
                    : null));
  }

  static void requireCanSetRole(CatalogEditor editor, Role role) {
    if (!editor.getPrivileges().canSetRole(editor.getView(), role.getId())) {
      throw EffectivePrivileges.newPermissionError(
          "must be able to SET ROLE \"" + role.getName() + "\"");
    }
  }

  static void reassignOwned(CatalogEditor editor, ReassignOwned statement) {
    Role newOwner = requirePrivilegesOfRole(editor, editor.resolveRole(statement.owner()));
    for (var reference : statement.roles()) {
      Role oldOwner = requirePrivilegesOfRole(editor, editor.resolveRole(reference));
      forEachLockedDependent(
          editor,
          oldOwner,
          entry -> {
            if (EntryAttributes.getOwnerId(entry) == oldOwner.getId()) {
              transferOwnership(editor, entry, newOwner);
            }
          });
      editor.recordAudit("reassigned the objects of role " + oldOwner + " to role " + newOwner);
    }
  }

  static void dropOwned(CatalogEditor editor, DropOwned statement) {
    for (var reference : statement.roles()) {
      Role role = requirePrivilegesOfRole(editor, editor.resolveRole(reference));
      forEachLockedDependent(
          editor, role, entry -> removeDependency(editor, entry, role, statement.cascade()));
      for (DefaultPrivileges defaults : listDependentDefaults(editor.getView(), role)) {
        CatalogEntry entry = RoleCommands.lockRole(editor, defaults.roleId()).entry();
        DefaultPrivileges current =
            DefaultPrivileges.of(entry, defaults.schemaId(), defaults.type());
        Acl remaining =
            current.roleId() == role.getId()
                ? current.getInitialAcl()
                : current.acl().withoutGrantee(role.getId());
        editor.updateEntry(current.storeIn(entry, remaining));
      }
    }
  }

  /**
   * Throws if {@code role} owns an object or appears in an ACL, in which case it cannot be dropped.
   */
  static void requireNoDependencies(CatalogEditor editor, Role role) {
    List<String> dependencies = new ArrayList<>();
    for (CatalogEntry entry :
        streamDependents(editor, role).limit(MAX_LISTED_DEPENDENCIES).toList()) {
      boolean isOwner = EntryAttributes.getOwnerId(entry) == role.getId();
      dependencies.add((isOwner ? "owner of " : "privileges for ") + editor.describeObject(entry));
    }
    if (!listDependentDefaults(editor.getView(), role).isEmpty()) {
      dependencies.add("default privileges");
    }
    if (!dependencies.isEmpty()) {
      throw new SqlException(
              SqlState.DEPENDENT_OBJECTS_STILL_EXIST,
              "role \"" + role + "\" cannot be dropped because some objects depend on it")
          .withDetail(String.join("\n", dependencies))
          .withHint("Use REASSIGN OWNED and DROP OWNED first.");
    }
  }

  private static void removeDependency(
      CatalogEditor editor, CatalogEntry entry, Role role, boolean cascade) {
    long ownerId = EntryAttributes.getOwnerId(entry);
    if (ownerId != role.getId()) {
      Acl remaining = Acl.of(entry).withoutGrantee(role.getId()).retainReachableFrom(ownerId);
      editor.updateEntry(entry.withAttribute(EntryAttributes.ACL, remaining.encode()));
    } else if (Securable.of(entry) == Securable.SCHEMA) {
      SchemaCommands.dropSchema(editor, entry, cascade);
    } else {
      SequenceCommands.dropSequence(editor, entry);
    }
  }

  private static Role requirePrivilegesOfRole(CatalogEditor editor, Role role) {
    if (!editor.getPrivileges().hasPrivilegesOfRole(role.getId())) {
      throw EffectivePrivileges.newPermissionError("must have privileges of role \"" + role + "\"");
    }
    return RoleCommands.requireNotBuiltIn(role);
  }

  private static void forEachLockedDependent(
      CatalogEditor editor, Role role, Consumer<CatalogEntry> action) {
    streamDependents(editor, role)
        .forEach(entry -> editor.lockEntry(entry.name()).ifPresent(action));
  }

  /**
   * Streams the objects that {@code role} owns or in whose ACL it appears, with sequences before
   * their schema. It scans every entry, because there is no index by role.
   */
  private static Stream<CatalogEntry> streamDependents(CatalogEditor editor, Role role) {
    CatalogView view = editor.getView();
    Stream<CatalogEntry> sequencesAndSchemas =
        LazyStreams.flatMap(
            view.listChildren(EntryName.SCHEMAS_PARENT_ID, ""),
            schema -> Stream.concat(view.listChildren(schema.id(), ""), Stream.of(schema)));
    return Stream.concat(sequencesAndSchemas, Stream.of(Securable.getDatabaseEntry(view)))
        .filter(entry -> {
          editor.session().checkInterrupts();
          return EntryAttributes.getOwnerId(entry) == role.getId()
              || Acl.of(entry).referencesRole(role.getId());
        });
  }

  private static List<DefaultPrivileges> listDependentDefaults(CatalogView view, Role role) {
    return DefaultPrivileges.listAll(view).stream()
        .filter(defaults ->
            defaults.roleId() == role.getId() || defaults.acl().referencesRole(role.getId()))
        .toList();
  }
}
