package io.seqgate.sql.ast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that defines sequences, schemas or replicated settings. */
public sealed interface DdlStatement extends Statement {
  /**
   * CREATE SEQUENCE. The parser ignores UNLOGGED, and parses CREATE TEMPORARY SEQUENCE as {@link
   * Statement.Unsupported}.
   */
  record CreateSequence(QualifiedName name, boolean ifNotExists, List<SequenceOption> options)
      implements DdlStatement {}

  /** ALTER SEQUENCE, or the equivalent ALTER TABLE if {@code isAlterTable} is true. */
  record AlterSequence(
      QualifiedName name, boolean ifExists, boolean isAlterTable, AlterAction action)
      implements DdlStatement {}

  /** The action of an ALTER SEQUENCE or ALTER SCHEMA. */
  sealed interface AlterAction {}

  /** New options for a sequence. */
  record SetOptions(List<SequenceOption> options) implements AlterAction {}

  /** RENAME TO. */
  record Rename(String newName) implements AlterAction {}

  /** SET SCHEMA. */
  record SetSchema(String schema) implements AlterAction {}

  /** OWNER TO. */
  record SetOwner(AccessControlStatement.Role owner) implements AlterAction {}

  /** SET LOGGED or SET UNLOGGED. */
  record SetLogged(boolean logged) implements AlterAction {}

  /** DROP SEQUENCE. */
  record DropSequence(List<QualifiedName> names, boolean ifExists) implements DdlStatement {}

  /** CREATE SCHEMA. If {@code name} is null, the schema takes the name of {@code owner}. */
  record CreateSchema(
      @Nullable String name, boolean ifNotExists, AccessControlStatement.@Nullable Role owner)
      implements DdlStatement {}

  /** ALTER SCHEMA, with a {@link Rename} or a {@link SetOwner}. */
  record AlterSchema(String name, AlterAction action) implements DdlStatement {}

  /** DROP SCHEMA. */
  record DropSchema(List<String> names, boolean ifExists, boolean cascade)
      implements DdlStatement {}

  /** COMMENT ON. A null {@code text} removes the comment. */
  record Comment(Kind kind, QualifiedName name, @Nullable String text) implements DdlStatement {
    /** The type of the commented object. */
    public enum Kind {
      SEQUENCE,
      SCHEMA,
      ROLE
    }
  }

  /**
   * ALTER SYSTEM.
   *
   * @param name the setting's name, or null for RESET ALL
   * @param values empty for DEFAULT and RESET
   */
  record AlterSystem(@Nullable String name, List<ControlStatement.Value> values)
      implements DdlStatement {}
}
