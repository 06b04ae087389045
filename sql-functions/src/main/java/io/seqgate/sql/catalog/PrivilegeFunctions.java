package io.seqgate.sql.catalog;

import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The access privilege inquiry functions, such as {@code has_sequence_privilege}. Their arguments
 * are an optional role, an object, and a comma-separated list of privileges.
 */
public final class PrivilegeFunctions {
  private static final String GRANT_OPTION_SUFFIX = " WITH GRANT OPTION";
  private static final Set<String> TABLE_PRIVILEGES =
      Set.of(
          "SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "MAINTAIN");

  /**
   * Checks one privilege on {@code object}, which is a name or an OID. Returns null if no object
   * has that OID.
   */
  private interface PrivilegeCheck {
    @Nullable Boolean evaluate(
        SessionContext session,
        EffectivePrivileges privileges,
        Object object,
        RequestedPrivilege requested);
  }

  private record RequestedPrivilege(String name, boolean withGrantOption) {
    static RequestedPrivilege parse(String text) {
      String normalized = text.strip().toUpperCase(Locale.ROOT);
      return new RequestedPrivilege(
          normalized.replace(GRANT_OPTION_SUFFIX, ""), normalized.endsWith(GRANT_OPTION_SUFFIX));
    }

    Privilege toPrivilege(Securable type) {
      return Privilege.findByKeyword(name)
          .filter(type.getPrivileges()::contains)
          .orElseThrow(this::newUnrecognizedError);
    }

    boolean isHeld(EffectivePrivileges privileges, CatalogEntry entry) {
      Privilege privilege = toPrivilege(Securable.of(entry));
      return withGrantOption
          ? privileges.canGrant(entry, privilege)
          : privileges.hasAnyPrivilege(entry, privilege);
    }

    /**
     * Checks this privilege on a built-in object, on which only {@code publicPrivilege} is granted
     * to PUBLIC.
     */
    boolean isHeld(EffectivePrivileges privileges, String publicPrivilege) {
      return privileges.isSuperuser() || (name.equals(publicPrivilege) && !withGrantOption);
    }

    SqlException newUnrecognizedError() {
      return new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "unrecognized privilege type: \"" + name + "\"");
    }
  }

  private PrivilegeFunctions() {}

  public static void declareFunctions(RoutineListBuilder routines) {
    declareOverloads(routines, "has_sequence_privilege", "text", PrivilegeFunctions::checkSequence);
    declareOverloads(routines, "has_table_privilege", "text", PrivilegeFunctions::checkTable);
    declareOverloads(routines, "has_any_column_privilege", "text", PrivilegeFunctions::checkTable);
    declareOverloads(routines, "has_schema_privilege", "text", PrivilegeFunctions::checkSchema);
    declareOverloads(routines, "has_database_privilege", "text", PrivilegeFunctions::checkDatabase);
    declareOverloads(
        routines,
        "has_function_privilege",
        "text",
        (_, privileges, _, requested) -> requested.isHeld(privileges, "EXECUTE"));
    declareOverloads(
        routines,
        "has_type_privilege",
        "text",
        (_, privileges, _, requested) -> requested.isHeld(privileges, "USAGE"));
    declareOverloads(routines, "pg_has_role", "name", PrivilegeFunctions::checkRole);
  }

  private static void declareOverloads(
      RoutineListBuilder routines, String name, String nameType, PrivilegeCheck check) {
    for (String role : List.of("", "name, ", "oid, ")) {
      for (String object : List.of(nameType, "oid")) {
        routines.addScalar(
            name + "(" + role + object + ", text) bool stable", call -> evaluateCall(call, check));
      }
    }
  }

  private static @Nullable Boolean evaluateCall(RoutineCall call, PrivilegeCheck check) {
    SessionContext session = SessionContext.of(call);
    int lastIndex = call.getArgumentCount() - 1;
    EffectivePrivileges privileges =
        lastIndex == 1 ? session.getPrivileges() : resolvePrivileges(session, call.getValue(0));
    List<@Nullable Boolean> results =
        Arrays.stream(call.getString(lastIndex).split(",", -1))
            .<@Nullable Boolean>map(text ->
                check.evaluate(
                    session,
                    privileges,
                    call.getValue(lastIndex - 1),
                    RequestedPrivilege.parse(text)))
            .toList();
    return results.getFirst() == null ? null : results.stream().anyMatch(Boolean.TRUE::equals);
  }

  private static EffectivePrivileges resolvePrivileges(SessionContext session, Object nameOrOid) {
    Role role = nameOrOid.equals("public") ? null : resolveRole(session, nameOrOid);
    if (role == null) {
      role = Role.ofUnstored(Acl.PUBLIC_ROLE_ID, "public");
    }
    return role.getId() == session.getPrivileges().getRole().getId()
        ? session.getPrivileges()
        : new EffectivePrivileges(session.getStoreTransaction(), role, false);
  }

  private static @Nullable Boolean checkSequence(
      SessionContext session,
      EffectivePrivileges privileges,
      Object object,
      RequestedPrivilege requested) {
    long oid = resolveRelationOid(session, object);
    if (RelationDefinition.findByOid(oid) != null) {
      throw new SqlException(
          SqlState.WRONG_OBJECT_TYPE,
          "\"" + session.formatOid(Type.REGCLASS, oid) + "\" is not a sequence");
    }
    CatalogEntry entry = ObjectNameResolver.findSequence(session, oid);
    return entry == null ? null : requested.isHeld(privileges, entry);
  }

  private static @Nullable Boolean checkTable(
      SessionContext session,
      EffectivePrivileges privileges,
      Object object,
      RequestedPrivilege requested) {
    if (!TABLE_PRIVILEGES.contains(requested.name)) {
      throw requested.newUnrecognizedError();
    }
    long oid = resolveRelationOid(session, object);
    return (RelationDefinition.findByOid(oid) != null
            || Privilege.findByKeyword(requested.name).isEmpty())
        ? Boolean.valueOf(requested.isHeld(privileges, "SELECT"))
        : checkSequence(session, privileges, oid, requested);
  }

  private static @Nullable Boolean checkSchema(
      SessionContext session,
      EffectivePrivileges privileges,
      Object object,
      RequestedPrivilege requested) {
    requested.toPrivilege(Securable.SCHEMA);
    String name =
        object instanceof Long oid ? session.formatOid(Type.REGNAMESPACE, oid) : object.toString();
    if (NameResolver.isReserved(name)) {
      return requested.isHeld(privileges, "USAGE");
    }
    CatalogEntry schema =
        object instanceof Long oid
            ? session.getStoreTransaction().getEntry(oid)
            : session.getNameResolver().requireSchema(name);
    return (schema == null || Securable.of(schema) != Securable.SCHEMA)
        ? null
        : requested.isHeld(privileges, schema);
  }

  private static Boolean checkDatabase(
      SessionContext session,
      EffectivePrivileges privileges,
      Object object,
      RequestedPrivilege requested) {
    if (object instanceof String name) {
      NameResolver.checkDatabase(name, session.getPrivileges().getRole().getName());
    }
    return requested.isHeld(privileges, Securable.getDatabaseEntry(session.getStoreTransaction()));
  }

  private static Boolean checkRole(
      SessionContext session,
      EffectivePrivileges privileges,
      Object object,
      RequestedPrivilege requested) {
    Role role = resolveRole(session, object);
    long id = role == null ? -1 : role.getId();
    return switch (requested.name) {
      case "USAGE" -> privileges.hasPrivilegesOfRole(id);
      case "MEMBER", "SET" -> privileges.canSetRole(session.getStoreTransaction(), id);
      case "USAGE WITH ADMIN OPTION", "MEMBER WITH ADMIN OPTION" -> privileges.isSuperuser();
      default -> throw requested.newUnrecognizedError();
    };
  }

  private static @Nullable Role resolveRole(SessionContext session, Object nameOrOid) {
    return nameOrOid instanceof Long id
        ? Roles.findById(session.getStoreTransaction(), id)
        : Roles.requireByName(session.getStoreTransaction(), nameOrOid.toString());
  }

  private static long resolveRelationOid(SessionContext session, Object nameOrOid) {
    return nameOrOid instanceof Long oid
        ? oid
        : session.resolveOid(Type.REGCLASS, nameOrOid.toString());
  }
}
