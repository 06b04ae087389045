package io.seqgate.sql.catalog;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.function.RoutineListBuilder;
import io.seqgate.sql.spi.RoutineCall;
import io.seqgate.store.api.CatalogLookup;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The functions that graphical clients use to read columns of type {@code aclitem[]}. */
final class AclFunctions {
  private static final Pattern ITEM_PATTERN =
      Pattern.compile("(N)=([a-zA-Z*]*)/(N)".replace("N", "\\w*|(?:\"[^\"]*\")+"));

  private AclFunctions() {}

  static void declareFunctions(RoutineListBuilder routines) {
    routines.addScalar("acldefault(char, oid) _aclitem stable", AclFunctions::getDefaultAcl);
    routines.addSetReturning(
        "aclexplode(_aclitem) record(grantor oid, grantee oid, privilege_type text,"
            + " is_grantable bool) stable",
        AclFunctions::explodeAcl);
  }

  /**
   * Implements {@code acldefault}. Returns null for object types other than sequences and schemas.
   */
  private static @Nullable List<String> getDefaultAcl(RoutineCall call) {
    Securable type =
        switch (call.getString(0)) {
          case "s" -> Securable.SEQUENCE;
          case "n" -> Securable.SCHEMA;
          default -> null;
        };
    return type == null ? null : Acl.ofOwner(type, call.getLong(1)).toAclItems(getCatalog(call));
  }

  private static Iterator<Object[]> explodeAcl(RoutineCall call) {
    return call.getArray(0).stream()
        .flatMap(item -> explodeItem(String.valueOf(item), getCatalog(call)))
        .toList()
        .iterator();
  }

  private static Stream<Object[]> explodeItem(String text, CatalogLookup catalog) {
    Matcher item = ITEM_PATTERN.matcher(text);
    if (!item.matches()) {
      throw new SqlException(
          SqlState.INVALID_TEXT_REPRESENTATION, "invalid aclitem: \"" + text + "\"");
    }
    long granteeId = parseRoleId(requireNonNull(item.group(1)), catalog);
    long grantorId = parseRoleId(requireNonNull(item.group(3)), catalog);
    String letters = requireNonNull(item.group(2));
    return Stream.of(Privilege.values())
        .filter(privilege -> letters.indexOf(privilege.getLetter()) >= 0)
        .map(privilege ->
            new Object[] {
              grantorId, granteeId, privilege.name(), letters.contains(privilege.getLetter() + "*")
            });
  }

  private static long parseRoleId(String text, CatalogLookup catalog) {
    String name =
        text.startsWith("\"") ? text.substring(1, text.length() - 1).replace("\"\"", "\"") : text;
    return name.isEmpty() ? Acl.PUBLIC_ROLE_ID : Roles.requireByName(catalog, name).getId();
  }

  private static CatalogLookup getCatalog(RoutineCall call) {
    return SessionContext.of(call).getStoreTransaction();
  }
}
