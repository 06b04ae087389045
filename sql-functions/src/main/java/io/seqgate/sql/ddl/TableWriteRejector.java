package io.seqgate.sql.ddl;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.Statement.TableWrite;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;

/** Rejects the statements that modify a table, each with the most specific error. */
final class TableWriteRejector {
  private TableWriteRejector() {}

  static String getCommandTag(TableWrite statement) {
    return switch (statement.kind()) {
      case INSERT -> "INSERT";
      case UPDATE -> "UPDATE";
      case DELETE -> "DELETE";
      case TRUNCATE -> "TRUNCATE";
      case DROP_TABLE -> "DROP TABLE";
    };
  }

  /** Throws, unless {@code statement} is a DROP TABLE IF EXISTS that names no existing relation. */
  static void rejectWrite(CatalogEditor editor, TableWrite statement) {
    for (QualifiedName table : statement.tables()) {
      String schema = editor.getNameResolver().toRelationName(table).schema();
      String quotedName = '"' + table.name() + '"';
      if (schema != null && NameResolver.isReserved(schema)) {
        throw NameResolver.newReservedSchemaError(schema);
      }
      if (editor.getNameResolver().findSequence(schema, table.name()) != null) {
        throw newWrongObjectTypeError(statement.kind(), quotedName);
      }
      if (!statement.ifExists()) {
        throw SqlException.newTablesRequiredError(getCommandTag(statement));
      }
      editor.failOrSkip(
          new SqlException(SqlState.UNDEFINED_TABLE, "table " + quotedName + " does not exist"),
          true);
    }
  }

  private static SqlException newWrongObjectTypeError(TableWrite.Kind kind, String quotedName) {
    SqlException error =
        new SqlException(SqlState.WRONG_OBJECT_TYPE, quotedName + " is not a table");
    return switch (kind) {
      case DROP_TABLE -> error.withHint("Use DROP SEQUENCE to remove a sequence.");
      case TRUNCATE -> error;
      case INSERT, UPDATE, DELETE ->
          new SqlException(SqlState.WRONG_OBJECT_TYPE, "cannot change sequence " + quotedName);
    };
  }
}
