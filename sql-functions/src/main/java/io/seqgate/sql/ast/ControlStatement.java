package io.seqgate.sql.ast;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that controls the session: its transaction, settings or prepared statements. */
public sealed interface ControlStatement extends Statement {
  /**
   * Transaction modes. A mode that the statement does not specify is null.
   *
   * @param isolationLevel the isolation level as SHOW prints it, such as {@code read committed}
   */
  record Modes(
      @Nullable String isolationLevel, @Nullable Boolean readOnly, @Nullable Boolean deferrable) {}

  /** BEGIN, or START TRANSACTION if {@code isStartTransaction} is true. */
  record Begin(boolean isStartTransaction, Modes modes) implements ControlStatement {}

  /** COMMIT or END. */
  record Commit(boolean chain) implements ControlStatement {}

  /** ROLLBACK or ABORT. */
  record Rollback(boolean chain) implements ControlStatement {}

  /** SAVEPOINT. */
  record Savepoint(String name) implements ControlStatement {}

  /** RELEASE SAVEPOINT. */
  record Release(String name) implements ControlStatement {}

  /** ROLLBACK TO SAVEPOINT. */
  record RollbackTo(String name) implements ControlStatement {}

  /**
   * SET TRANSACTION, or SET SESSION CHARACTERISTICS AS TRANSACTION if {@code isSessionDefault} is
   * true.
   */
  record SetTransaction(boolean isSessionDefault, Modes modes) implements ControlStatement {}

  /**
   * SET. Forms with their own syntax, such as SET TIME ZONE, are normalized to the setting's name:
   * {@code timezone}, {@code client_encoding}, {@code search_path}, {@code role}, {@code
   * session_authorization} or {@code xmloption}.
   *
   * @param name the setting's name; a quoted name keeps its case
   * @param values empty for DEFAULT
   */
  record SetSetting(String name, List<Value> values, boolean local) implements ControlStatement {}

  /**
   * One value of a setting.
   *
   * @param text a number, a word, or the content of a string literal
   * @param isNumeric whether the value is a numeric literal
   */
  record Value(String text, boolean isNumeric) {}

  /** RESET. {@code name} is null for RESET ALL. */
  record Reset(@Nullable String name) implements ControlStatement {}

  /** SHOW. {@code name} is null for SHOW ALL. */
  record Show(@Nullable String name) implements ControlStatement {}

  /** SET CONSTRAINTS ALL. */
  record SetConstraints() implements ControlStatement {}

  /** DISCARD. */
  record Discard(Kind kind) implements ControlStatement {
    /** The keyword after DISCARD. */
    public enum Kind {
      ALL,
      PLANS,
      SEQUENCES,
      TEMP
    }
  }

  /** PREPARE. */
  record Prepare(String name, List<TypeName> parameterTypes, Statement statement)
      implements ControlStatement {}

  /** EXECUTE. */
  record Execute(String name, List<Expression> arguments) implements ControlStatement {}

  /** DEALLOCATE. {@code name} is null for DEALLOCATE ALL. */
  record Deallocate(@Nullable String name) implements ControlStatement {}

  /** CLOSE. {@code name} is null for CLOSE ALL. */
  record Close(@Nullable String name) implements ControlStatement {}

  /** UNLISTEN, for one channel or for all channels. */
  record Unlisten() implements ControlStatement {}
}
