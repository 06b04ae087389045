package io.seqgate.sql.ddl;

import io.seqgate.sql.access.Role;
import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies the options of CREATE ROLE and ALTER ROLE. */
final class RoleOptions {
  private RoleOptions() {}

  /**
   * Applies {@code options} to a locked role entry, and returns the role with its new attributes.
   */
  static Role applyOptions(
      CatalogEditor editor, CatalogEntry locked, List<AccessControlStatement.RoleOption> options) {
    Set<Object> seenKeys = new HashSet<>();
    CatalogEntry entry = locked.withAttribute(Role.IMPLIED, null);
    for (AccessControlStatement.RoleOption option : options) {
      Object key =
          option instanceof AccessControlStatement.Flag flag ? flag.kind() : option.getClass();
      if (!(option instanceof AccessControlStatement.Membership) && !seenKeys.add(key)) {
        throw SequenceOptionResolver.newConflictingOptionsError(option.position());
      }
      entry = withOption(editor, entry, option);
    }
    editor.updateEntry(entry);
    Role role = new Role(entry);
    for (AccessControlStatement.RoleOption option : options) {
      if (option instanceof AccessControlStatement.Membership membership) {
        for (AccessControlStatement.Role otherRole : membership.roles()) {
          switch (membership.kind()) {
            case IN_ROLE ->
                RoleCommands.setMembership(editor, role, editor.resolveRole(otherRole), true);
            case ROLE ->
                RoleCommands.setMembership(editor, editor.resolveRole(otherRole), role, true);
            case ADMIN -> throw RoleCommands.newAdminOptionError();
          }
        }
      }
    }
    return role;
  }

  private static CatalogEntry withOption(
      CatalogEditor editor, CatalogEntry entry, AccessControlStatement.RoleOption option) {
    return switch (option) {
      case AccessControlStatement.Flag(AccessControlStatement.Flag.Kind kind, boolean enabled, _) ->
          entry.withAttribute(getAttributeKey(kind), Boolean.toString(enabled));
      case AccessControlStatement.Password password ->
          entry.withAttribute(Role.VERIFIER, createVerifier(editor, password.password()));
      case AccessControlStatement.ConnectionLimit(int limit, _) when limit < -1 ->
          throw SequenceOptionResolver.newInvalidOptionError("invalid connection limit: " + limit);
      case AccessControlStatement.ConnectionLimit(int limit, _) ->
          entry.withAttribute(Role.CONNECTION_LIMIT, Integer.toString(limit));
      case AccessControlStatement.ValidUntil(String timestamp, _) -> {
        Instant expiry = (Instant) Type.TIMESTAMPTZ.parseText(timestamp, editor.session());
        yield entry.withAttribute(Role.VALID_UNTIL, expiry.toString());
      }
      case AccessControlStatement.Membership _ -> entry;
    };
  }

  private static String getAttributeKey(AccessControlStatement.Flag.Kind kind) {
    return switch (kind) {
      case SUPERUSER -> Role.SUPERUSER;
      case CREATEDB -> Role.CREATE_DB;
      case CREATEROLE -> Role.CREATE_ROLE;
      case INHERIT -> Role.INHERIT;
      case LOGIN -> Role.LOGIN;
      case REPLICATION -> Role.REPLICATION;
      case BYPASSRLS -> Role.BYPASS_RLS;
    };
  }

  private static @Nullable String createVerifier(CatalogEditor editor, @Nullable String password) {
    if (password == null) {
      return null;
    }
    if (password.isEmpty()) {
      editor.sendNotice(
          new SqlException(
              SqlState.SUCCESSFUL_COMPLETION,
              "empty string is not a valid password, clearing password"));
      return null;
    }
    String iterations = editor.session().getSettings().getValue(ConfigParameter.SCRAM_ITERATIONS);
    return ScramVerifiers.createVerifier(password, Integer.parseInt(iterations));
  }
}
