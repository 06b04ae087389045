package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.DdlBuilder.isCascade;
import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.parser.grammar.SqlBaseVisitor;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.AlterRoleContext;
import io.seqgate.sql.parser.grammar.SqlParser.AlterRoleSettingContext;
import io.seqgate.sql.parser.grammar.SqlParser.CreateRoleContext;
import io.seqgate.sql.parser.grammar.SqlParser.DefaultPrivilegesContext;
import io.seqgate.sql.parser.grammar.SqlParser.DropBehaviorContext;
import io.seqgate.sql.parser.grammar.SqlParser.DropOwnedContext;
import io.seqgate.sql.parser.grammar.SqlParser.DropRoleContext;
import io.seqgate.sql.parser.grammar.SqlParser.GrantContext;
import io.seqgate.sql.parser.grammar.SqlParser.GrantTargetContext;
import io.seqgate.sql.parser.grammar.SqlParser.GranteesContext;
import io.seqgate.sql.parser.grammar.SqlParser.PrivilegesContext;
import io.seqgate.sql.parser.grammar.SqlParser.ReassignOwnedContext;
import io.seqgate.sql.parser.grammar.SqlParser.RenameRoleContext;
import io.seqgate.sql.parser.grammar.SqlParser.RevokeContext;
import io.seqgate.sql.parser.grammar.SqlParser.RoleContext;
import io.seqgate.sql.parser.grammar.SqlParser.RoleOptionContext;
import io.seqgate.sql.parser.grammar.SqlParser.RolesContext;
import java.util.List;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/** Builds the AST of the statements that manage roles and privileges. */
final class AccessControlBuilder extends SqlBaseVisitor<Statement> {
  static AccessControlStatement.Role buildRole(RoleContext role) {
    int position = ParseTrees.getPosition(role);
    String name = NameBuilder.readName(role);
    if (role.nonReservedWord() == null) {
      boolean isSessionUser = role.SESSION_USER() != null;
      return new AccessControlStatement.Role(
          isSessionUser
              ? AccessControlStatement.Role.Kind.SESSION_USER
              : AccessControlStatement.Role.Kind.CURRENT_USER,
          "",
          position);
    }
    if (name.equals("none")) {
      throw new SqlException(SqlState.RESERVED_NAME, "role name \"none\" is reserved")
          .withPosition(position);
    }
    return name.equals("public")
        ? new AccessControlStatement.Role(AccessControlStatement.Role.Kind.PUBLIC, "", position)
        : new AccessControlStatement.Role(AccessControlStatement.Role.Kind.NAMED, name, position);
  }

  private static List<AccessControlStatement.Role> buildRoles(RolesContext roles) {
    return mapToList(roles.role(), AccessControlBuilder::buildRole);
  }

  @Override
  public Statement visitCreateRole(CreateRoleContext create) {
    return new AccessControlStatement.CreateRole(
        buildRole(create.role()),
        create.USER() != null,
        mapToList(create.roleOption(), AccessControlBuilder::buildRoleOption));
  }

  @Override
  public Statement visitAlterRole(AlterRoleContext alter) {
    return new AccessControlStatement.AlterRole(
        buildRole(alter.role()),
        mapToList(alter.roleOption(), AccessControlBuilder::buildRoleOption));
  }

  @Override
  public Statement visitRenameRole(RenameRoleContext rename) {
    AccessControlStatement.Role newRole = buildRole(rename.role(1));
    if (newRole.kind() != AccessControlStatement.Role.Kind.NAMED) {
      throw new SqlException(
              SqlState.RESERVED_NAME,
              "role name \"" + NameBuilder.readName(rename.role(1)) + "\" is reserved")
          .withPosition(newRole.position());
    }
    return new AccessControlStatement.RenameRole(buildRole(rename.role(0)), newRole.name());
  }

  @Override
  public Statement visitAlterRoleSetting(AlterRoleSettingContext alter) {
    AccessControlStatement.Role role = buildRole(alter.role());
    if (alter.setting() == null) {
      return new AccessControlStatement.AlterRoleSetting(
          role, ControlBuilder.readSettingReference(alter.settingReference()), List.of());
    }
    ControlStatement.SetSetting setting = ControlBuilder.buildSetSetting(alter.setting(), false);
    return new AccessControlStatement.AlterRoleSetting(role, setting.name(), setting.values());
  }

  @Override
  public Statement visitDropRole(DropRoleContext drop) {
    return new AccessControlStatement.DropRole(buildRoles(drop.roles()), drop.ifExists() != null);
  }

  private static AccessControlStatement.RoleOption buildRoleOption(RoleOptionContext option) {
    int position = ParseTrees.getPosition(option);
    return switch (option.kind.getType()) {
      case SqlParser.PASSWORD ->
          new AccessControlStatement.Password(
              Literals.readOptionalString(option.STRING()), position);
      case SqlParser.CONNECTION ->
          new AccessControlStatement.ConnectionLimit(Literals.readInt(option.number()), position);
      case SqlParser.VALID ->
          new AccessControlStatement.ValidUntil(Literals.readString(option.STRING()), position);
      case SqlParser.WORD -> buildFlag(option.kind.getText(), position);
      case SqlParser.IN -> buildMembership(AccessControlStatement.Membership.Kind.IN_ROLE, option);
      case SqlParser.ADMIN -> buildMembership(AccessControlStatement.Membership.Kind.ADMIN, option);
      default -> buildMembership(AccessControlStatement.Membership.Kind.ROLE, option);
    };
  }

  private static AccessControlStatement.RoleOption buildMembership(
      AccessControlStatement.Membership.Kind kind, RoleOptionContext option) {
    return new AccessControlStatement.Membership(
        kind, buildRoles(option.roles()), ParseTrees.getPosition(option));
  }

  private static AccessControlStatement.RoleOption buildFlag(String word, int position) {
    for (AccessControlStatement.Flag.Kind kind : AccessControlStatement.Flag.Kind.values()) {
      String name = NameBuilder.foldCase(kind.name());
      if (word.equals(name) || word.equals("no" + name)) {
        return new AccessControlStatement.Flag(kind, word.equals(name), position);
      }
    }
    throw new SqlException(SqlState.SYNTAX_ERROR, "unrecognized role option \"" + word + '"')
        .withPosition(position);
  }

  @Override
  public Statement visitGrant(GrantContext grant) {
    if (grant.grantTarget() == null) {
      boolean adminOption = grant.memberOption() != null && grant.memberOption().FALSE() == null;
      return new AccessControlStatement.GrantRole(
          true, readRoleNames(grant.privileges()), buildRoles(grant.roles()), adminOption);
    }
    return buildObjectGrant(
        buildGrantPrivileges(grant.privileges(), grant.grantees()), grant.grantTarget());
  }

  @Override
  public Statement visitRevoke(RevokeContext revoke) {
    TerminalNode invalidKeyword = revoke.grantTarget() == null ? revoke.GRANT() : revoke.ADMIN();
    if (invalidKeyword != null) {
      throw Tokenizer.newSyntaxError(invalidKeyword.getSymbol());
    }
    AccessControlStatement.Privileges privilegeChange =
        buildRevokePrivileges(
            revoke.privileges(), revoke.grantees(), revoke.OPTION(), revoke.dropBehavior());
    return revoke.grantTarget() != null
        ? buildObjectGrant(privilegeChange, revoke.grantTarget())
        : new AccessControlStatement.GrantRole(
            false,
            readRoleNames(revoke.privileges()),
            privilegeChange.grantees(),
            privilegeChange.grantOption());
  }

  @Override
  public Statement visitDefaultPrivileges(DefaultPrivilegesContext alter) {
    AccessControlStatement.Privileges privilegeChange =
        alter.REVOKE() == null
            ? buildGrantPrivileges(alter.privileges(), alter.grantees())
            : buildRevokePrivileges(
                alter.privileges(), alter.grantees(), alter.OPTION(), alter.dropBehavior());
    return new AccessControlStatement.AlterDefaultPrivileges(
        alter.roles().stream().flatMap(owners -> buildRoles(owners).stream()).toList(),
        alter.names().stream().flatMap(schemas -> NameBuilder.readNames(schemas).stream()).toList(),
        privilegeChange,
        switch (alter.defaultGrantTarget().kind.getType()) {
          case SqlParser.SEQUENCES -> AccessControlStatement.GrantTarget.SEQUENCE;
          case SqlParser.TABLES -> AccessControlStatement.GrantTarget.TABLE;
          default -> AccessControlStatement.GrantTarget.SCHEMA;
        });
  }

  private static AccessControlStatement.Privileges buildGrantPrivileges(
      PrivilegesContext privileges, GranteesContext grantees) {
    return new AccessControlStatement.Privileges(
        true,
        readPrivilegeNames(privileges),
        mapToList(grantees.role(), AccessControlBuilder::buildRole),
        grantees.WITH() != null,
        false);
  }

  private static AccessControlStatement.Privileges buildRevokePrivileges(
      PrivilegesContext privileges,
      GranteesContext grantees,
      @Nullable TerminalNode grantOptionFor,
      @Nullable DropBehaviorContext behavior) {
    if (grantees.WITH() != null) {
      throw Tokenizer.newSyntaxError(grantees.WITH().getSymbol());
    }
    return new AccessControlStatement.Privileges(
        false,
        readPrivilegeNames(privileges),
        mapToList(grantees.role(), AccessControlBuilder::buildRole),
        grantOptionFor != null,
        isCascade(behavior));
  }

  private static List<String> readPrivilegeNames(PrivilegesContext privileges) {
    return mapToList(privileges.privilege(), NameBuilder::readName);
  }

  private static List<String> readRoleNames(PrivilegesContext roles) {
    if (roles.ALL() != null) {
      throw Tokenizer.newSyntaxError(roles.start);
    }
    return readPrivilegeNames(roles);
  }

  private static Statement buildObjectGrant(
      AccessControlStatement.Privileges privilegeChange, GrantTargetContext objects) {
    AccessControlStatement.GrantTarget target =
        switch (objects.kind == null ? SqlParser.TABLE : objects.kind.getType()) {
          case SqlParser.TABLE -> AccessControlStatement.GrantTarget.TABLE;
          case SqlParser.SEQUENCES -> AccessControlStatement.GrantTarget.ALL_SEQUENCES_IN_SCHEMA;
          case SqlParser.TABLES -> AccessControlStatement.GrantTarget.ALL_TABLES_IN_SCHEMA;
          default ->
              ParseTrees.toEnumConstant(AccessControlStatement.GrantTarget.class, objects.kind);
        };
    return new AccessControlStatement.Grant(
        privilegeChange,
        target,
        objects.names() == null
            ? NameBuilder.buildQualifiedNames(objects.qualifiedNames())
            : mapToList(objects.names().name(), NameBuilder::buildQualifiedName));
  }

  @Override
  public Statement visitReassignOwned(ReassignOwnedContext reassign) {
    return new AccessControlStatement.ReassignOwned(
        buildRoles(reassign.roles()), buildRole(reassign.role()));
  }

  @Override
  public Statement visitDropOwned(DropOwnedContext drop) {
    return new AccessControlStatement.DropOwned(
        buildRoles(drop.roles()), isCascade(drop.dropBehavior()));
  }
}
