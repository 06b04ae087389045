package io.seqgate.sql.ddl;

import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.ast.Statement.TableWrite;
import io.seqgate.sql.context.SessionContext;
import java.util.List;

/** The entry point for statements that change definitions or privileges. */
public final class DdlExecutor {
  private record Command(String tag, Runnable action) {}

  private DdlExecutor() {}

  /**
   * Rejects a statement that can never be executed, at the time it is prepared. Does not block. The
   * parameter types of such a statement are never inferred, so without this check a client would
   * get a misleading error from Bind.
   */
  public static void rejectIfUnsupported(SessionContext session, Statement statement) {
    switch (statement) {
      case Statement.Unsupported unsupported -> throw unsupported.toException();
      case Statement.Update update ->
          TableWriteRejector.rejectWrite(
              new CatalogEditor(session),
              new TableWrite(TableWrite.Kind.UPDATE, List.of(update.table().name()), false));
      case TableWrite write when !write.ifExists() ->
          TableWriteRejector.rejectWrite(new CatalogEditor(session), write);
      case TableWrite _, Query _, ControlStatement _, DdlStatement _, AccessControlStatement _ -> {}
    }
  }

  /**
   * Executes {@code statement} and returns its command tag. It blocks, so it must be called on a
   * worker thread.
   */
  public static String executeStatement(SessionContext session, Statement statement) {
    Command command = toCommand(new CatalogEditor(session), statement);
    session.requireWritable(command.tag());
    command.action().run();
    return command.tag();
  }

  private static Command toCommand(CatalogEditor editor, Statement statement) {
    return switch (statement) {
      case DdlStatement.CreateSequence create ->
          new Command("CREATE SEQUENCE", () -> SequenceCommands.createSequence(editor, create));
      case DdlStatement.AlterSequence alter ->
          new Command(
              alter.isAlterTable() ? "ALTER TABLE" : "ALTER SEQUENCE",
              () -> SequenceCommands.alterSequence(editor, alter));
      case DdlStatement.DropSequence drop ->
          new Command("DROP SEQUENCE", () -> SequenceCommands.dropSequences(editor, drop));
      case DdlStatement.CreateSchema create ->
          new Command("CREATE SCHEMA", () -> SchemaCommands.createSchema(editor, create));
      case DdlStatement.AlterSchema alter ->
          new Command("ALTER SCHEMA", () -> SchemaCommands.alterSchema(editor, alter));
      case DdlStatement.DropSchema drop ->
          new Command("DROP SCHEMA", () -> SchemaCommands.dropSchemas(editor, drop));
      case DdlStatement.Comment comment ->
          new Command("COMMENT", () -> CommentCommands.setComment(editor, comment));
      case DdlStatement.AlterSystem alter ->
          new Command("ALTER SYSTEM", () -> SystemSettingCommands.alterSystem(editor, alter));
      case AccessControlStatement.CreateRole create ->
          new Command("CREATE ROLE", () -> RoleCommands.createRole(editor, create));
      case AccessControlStatement.AlterRole alter ->
          new Command("ALTER ROLE", () -> RoleCommands.alterRole(editor, alter));
      case AccessControlStatement.AlterRoleSetting alter ->
          new Command("ALTER ROLE", () -> RoleCommands.alterRoleSetting(editor, alter));
      case AccessControlStatement.RenameRole rename ->
          new Command("ALTER ROLE", () -> RoleCommands.renameRole(editor, rename));
      case AccessControlStatement.DropRole drop ->
          new Command("DROP ROLE", () -> RoleCommands.dropRoles(editor, drop));
      case AccessControlStatement.GrantRole grant ->
          new Command(
              grant.isGrant() ? "GRANT ROLE" : "REVOKE ROLE",
              () -> RoleCommands.grantRoles(editor, grant));
      case AccessControlStatement.Grant grant ->
          new Command(
              grant.privilegeChange().isGrant() ? "GRANT" : "REVOKE",
              () -> GrantCommand.changePrivileges(editor, grant));
      case AccessControlStatement.AlterDefaultPrivileges alter ->
          new Command(
              "ALTER DEFAULT PRIVILEGES", () -> GrantCommand.alterDefaultPrivileges(editor, alter));
      case AccessControlStatement.ReassignOwned reassign ->
          new Command("REASSIGN OWNED", () -> OwnershipCommands.reassignOwned(editor, reassign));
      case AccessControlStatement.DropOwned drop ->
          new Command("DROP OWNED", () -> OwnershipCommands.dropOwned(editor, drop));
      case TableWrite write ->
          new Command(
              TableWriteRejector.getCommandTag(write),
              () -> TableWriteRejector.rejectWrite(editor, write));
      case Query _, ControlStatement _, Statement.Update _, Statement.Unsupported _ ->
          throw new IllegalArgumentException("statement is not DDL: " + statement.getClass());
    };
  }
}
