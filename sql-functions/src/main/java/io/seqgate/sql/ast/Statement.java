package io.seqgate.sql.ast;

import io.seqgate.sql.error.SqlException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The AST of one SQL statement. It is immutable, so sessions may share it. */
public sealed interface Statement
    permits Query,
        DdlStatement,
        AccessControlStatement,
        ControlStatement,
        Statement.Update,
        Statement.TableWrite,
        Statement.Unsupported {

  /** UPDATE without FROM. */
  record Update(
      FromItem.Table table,
      List<Assignment> assignments,
      @Nullable Expression where,
      List<Query.Target> returning)
      implements Statement {}

  /** {@code column = value} in an UPDATE. */
  record Assignment(String column, Expression value, int position) {}

  /** A statement that writes to or drops tables. Only the table names are parsed. */
  record TableWrite(Kind kind, List<QualifiedName> tables, boolean ifExists) implements Statement {
    /**
     * The command. {@code UPDATE} is used only for the forms that {@link Update} cannot represent.
     */
    public enum Kind {
      INSERT,
      UPDATE,
      DELETE,
      TRUNCATE,
      DROP_TABLE
    }
  }

  /**
   * A PostgreSQL command that Seqgate does not support. It parses successfully and fails on
   * execution, so the statements before it in the same query string still run.
   *
   * @param requiresTables whether the command is unsupported because Seqgate has no tables
   */
  record Unsupported(String commandName, boolean requiresTables) implements Statement {
    public SqlException toException() {
      return requiresTables
          ? SqlException.newTablesRequiredError(commandName)
          : SqlException.newUnsupportedError(commandName);
    }
  }
}
