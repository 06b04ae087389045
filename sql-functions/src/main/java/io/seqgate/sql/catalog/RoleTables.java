package io.seqgate.sql.catalog;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.seqgate.sql.access.DefaultPrivileges;
import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.store.api.EntryName;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The system relations that list roles. Only a superuser may read {@code pg_authid} and {@code
 * pg_shadow}, which contain password verifiers.
 */
final class RoleTables {
  private static final String MASKED_PASSWORD = "********";

  private record Membership(Role member, long roleId) {}

  private record Group(Role role, List<Long> memberIds) {}

  private RoleTables() {}

  static List<RelationBuilder<?>> createRelations() {
    return List.of(
        defineRoleRelation("pg_roles", false)
            .constantColumn("rolpassword", MASKED_PASSWORD)
            .column("rolconfig", RoleTables::formatSettings),
        defineRoleRelation("pg_authid", true).column("rolpassword", RoleTables::getVerifier),
        defineUserRelation("pg_user", false).constantColumn("passwd", MASKED_PASSWORD),
        defineUserRelation("pg_shadow", true).column("passwd", RoleTables::getVerifier),
        definePgGroup(),
        definePgAuthMembers(),
        definePgDbRoleSetting(),
        definePgDefaultAcl());
  }

  static Stream<Role> streamMatching(SessionContext session, EntryFilter filter) {
    return Stream.concat(
        Stream.of(Roles.DATABASE_OWNER),
        filter.streamChildren(session, EntryName.ROLES_PARENT_ID).map(Role::new));
  }

  private static RelationBuilder<Role> defineRoleRelation(String name, boolean superuserOnly) {
    return RelationBuilder.of(
            name, (scan, _) -> readRoles(name, superuserOnly, scan, "oid", "rolname"))
        .lookupColumn("oid", 1)
        .lookupColumn("rolname", 1)
        .column("oid", Role::getId)
        .column("rolname", Role::getName)
        .column("rolsuper", RoleTables::isSuperuser)
        .column("rolinherit", Role::inheritsPrivileges)
        .column("rolcreaterole", Role::canCreateRole)
        .column("rolcreatedb", Role::canCreateDatabase)
        .column("rolcanlogin", RoleTables::canLogIn)
        .column("rolreplication", Role::canReplicate)
        .column("rolbypassrls", Role::canBypassRls)
        .column("rolconnlimit", Role::getConnectionLimit)
        .column("rolvaliduntil", Role::getValidUntil);
  }

  private static RelationBuilder<Role> defineUserRelation(String name, boolean superuserOnly) {
    return RelationBuilder.of(
            name,
            (scan, session) ->
                readRoles(name, superuserOnly, scan, "usesysid", "usename")
                    .filter(role -> canLogIn(role, session)))
        .column("usename", Role::getName)
        .column("usesysid", Role::getId)
        .column("usecreatedb", Role::canCreateDatabase)
        .column("usesuper", RoleTables::isSuperuser)
        .column("userepl", Role::canReplicate)
        .column("usebypassrls", Role::canBypassRls)
        .column("valuntil", Role::getValidUntil)
        .column("useconfig", RoleTables::formatSettings);
  }

  private static Stream<Role> readRoles(
      String relation,
      boolean superuserOnly,
      ScanRequest scan,
      String idColumn,
      String nameColumn) {
    SessionContext session = SessionContext.of(scan.getContext());
    if (superuserOnly && !session.getPrivileges().isSuperuser()) {
      String kind =
          RelationDefinition.requireByName(Schemas.PG_CATALOG, relation).isTable()
              ? "table "
              : "view ";
      throw EffectivePrivileges.newPermissionError("permission denied for " + kind + relation);
    }
    return streamMatching(session, EntryFilter.fromColumns(scan, idColumn, nameColumn));
  }

  private static boolean isSuperuser(Role role, SessionContext session) {
    return role.isSuperuser() || isTrusted(role, session);
  }

  private static boolean canLogIn(Role role, SessionContext session) {
    return role.canLogIn() || isTrusted(role, session);
  }

  /**
   * Returns whether {@code role} is an implied role that connects as a superuser because
   * authentication is disabled.
   */
  private static boolean isTrusted(Role role, SessionContext session) {
    return role.isImplied() && Roles.isAuthenticationDisabled(session.getStoreTransaction());
  }

  /**
   * Checks the privilege again for each row, because the current role can change while a portal is
   * open.
   */
  private static @Nullable String getVerifier(Role role, SessionContext session) {
    return session.getPrivileges().isSuperuser()
        ? role.entry().attributes().get(Role.VERIFIER)
        : null;
  }

  private static @Nullable List<String> formatSettings(Role role) {
    List<String> settings =
        role.getSettings().entrySet().stream()
            .map(setting -> setting.getKey() + "=" + setting.getValue())
            .sorted()
            .toList();
    return settings.isEmpty() ? null : settings;
  }

  private static Stream<Membership> streamMemberships(SessionContext session) {
    return streamMatching(session, EntryFilter.ANY)
        .flatMap(
            member -> member.listGrantedRoleIds().stream().map(id -> new Membership(member, id)))
        .filter(
            membership -> Roles.findById(session.getStoreTransaction(), membership.roleId) != null);
  }

  private static RelationBuilder<?> definePgGroup() {
    return RelationBuilder.of("pg_group", (_, session) -> streamGroups(session))
        .column("groname", group -> group.role.getName())
        .column("grosysid", group -> group.role.getId())
        .column("grolist", Group::memberIds);
  }

  private static Stream<Group> streamGroups(SessionContext session) {
    Map<Long, List<Long>> memberIds =
        streamMemberships(session)
            .collect(
                groupingBy(
                    Membership::roleId,
                    mapping(membership -> membership.member.getId(), toList())));
    return streamMatching(session, EntryFilter.ANY)
        .filter(role -> !canLogIn(role, session))
        .map(role -> new Group(role, memberIds.getOrDefault(role.getId(), List.of())));
  }

  private static RelationBuilder<?> definePgAuthMembers() {
    return RelationBuilder.of("pg_auth_members", (_, session) -> streamMemberships(session))
        .column("roleid", Membership::roleId)
        .column("member", membership -> membership.member.getId())
        .constantColumn("grantor", Roles.DATABASE_OWNER.getId())
        .column("inherit_option", membership -> membership.member.inheritsPrivileges())
        .constantColumn("set_option", true);
  }

  private static RelationBuilder<?> definePgDbRoleSetting() {
    return RelationBuilder.of(
            "pg_db_role_setting",
            (_, session) ->
                streamMatching(session, EntryFilter.ANY)
                    .filter(role -> !role.getSettings().isEmpty()))
        .column("setrole", Role::getId)
        .column("setconfig", RoleTables::formatSettings);
  }

  private static RelationBuilder<?> definePgDefaultAcl() {
    return RelationBuilder.of(
            "pg_default_acl",
            (_, session) -> DefaultPrivileges.listAll(session.getStoreTransaction()).stream())
        .column("defaclrole", DefaultPrivileges::roleId)
        .column("defaclnamespace", DefaultPrivileges::schemaId)
        .column("defaclobjtype", defaults -> defaults.type() == Securable.SCHEMA ? "n" : "S")
        .column(
            "defaclacl",
            (defaults, session) -> defaults.acl().toAclItems(session.getStoreTransaction()));
  }
}
