package io.seqgate.sql.session;

import io.seqgate.sql.analyzer.QueryCompiler;
import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.ast.Query;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.ddl.DdlExecutor;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.sql.type.Type;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Executes the statements that return no rows. Confined to the event loop. */
record CommandExecutor(
    SqlSessionContext context,
    SessionTransaction transaction,
    StatementManager statements,
    ContinuationRunner continuations) {

  /**
   * Executes {@code parsed} and passes its command tag to {@code callback}.
   *
   * @param text the complete query string that contained the statement
   */
  void executeCommand(ParsedStatement parsed, String text, Consumer<String> callback) {
    Statement statement = parsed.getStatement();
    if (statement instanceof ControlStatement control) {
      executeControl(control, parsed, text, callback);
      return;
    }
    if (statement instanceof DdlStatement.AlterSystem) {
      transaction.requireOnlyStatement("ALTER SYSTEM");
    }
    CompletableFuture<String> tag =
        CompletableFuture.supplyAsync(
            () -> DdlExecutor.executeStatement(context, statement), context.getWorkerExecutor());
    continuations.continueOnSuccess(tag, () -> callback.accept(tag.resultNow()));
  }

  private void endTransaction(
      boolean commit, boolean chain, String command, Consumer<String> callback) {
    if (chain) {
      transaction.requireExplicit(command + " AND CHAIN");
    }
    transaction.warnUnlessExplicit();
    List<String> modes =
        chain
            ? SessionSettings.TRANSACTION_MODES.stream()
                .map(context.getSettings()::getValue)
                .toList()
            : List.of();
    Runnable onEnded =
        () -> {
          if (chain) {
            transaction.beginImplicit(System.currentTimeMillis());
            transaction.beginExplicit();
            for (int i = 0; i < modes.size(); i++) {
              context
                  .getSettings()
                  .setValue(SessionSettings.TRANSACTION_MODES.get(i), modes.get(i), true);
            }
          }
          callback.accept(commit ? "COMMIT" : "ROLLBACK");
        };
    if (commit) {
      transaction.commit(continuations, onEnded);
    } else {
      transaction.rollback();
      onEnded.run();
    }
  }

  private void executeControl(
      ControlStatement statement, ParsedStatement parsed, String text, Consumer<String> callback) {
    switch (statement) {
      case ControlStatement.Commit commit ->
          endTransaction(
              transaction.getState() != SessionTransaction.State.FAILED,
              commit.chain(),
              "COMMIT",
              callback);
      case ControlStatement.Rollback rollback ->
          endTransaction(false, rollback.chain(), "ROLLBACK", callback);
      case ControlStatement.Begin begin -> {
        transaction.beginExplicit();
        setModes(begin.modes(), false);
        callback.accept(begin.isStartTransaction() ? "START TRANSACTION" : "BEGIN");
      }
      case ControlStatement.Savepoint(String name) -> {
        transaction.createSavepoint(name);
        callback.accept("SAVEPOINT");
      }
      case ControlStatement.Release(String name) -> {
        transaction.releaseSavepoint(name);
        callback.accept("RELEASE");
      }
      case ControlStatement.RollbackTo(String name) -> {
        transaction.rollbackToSavepoint(name);
        callback.accept("ROLLBACK");
      }
      case ControlStatement.SetTransaction set -> {
        if (!set.isSessionDefault()) {
          transaction.warnUnlessMultiStatement("SET TRANSACTION");
        }
        setModes(set.modes(), set.isSessionDefault());
        callback.accept("SET");
      }
      case ControlStatement.SetSetting set -> {
        applySetting(set);
        callback.accept("SET");
      }
      case ControlStatement.Reset reset -> {
        if (reset.name() == null) {
          context.getSettings().resetAll();
        } else {
          context.getSettings().setValue(ConfigParameter.requireByName(reset.name()), null, false);
        }
        callback.accept("RESET");
      }
      case ControlStatement.SetConstraints _ -> {
        transaction.warnUnlessMultiStatement("SET CONSTRAINTS");
        callback.accept("SET CONSTRAINTS");
      }
      case ControlStatement.Discard discard -> {
        discardState(discard.kind());
        callback.accept("DISCARD " + discard.kind());
      }
      case ControlStatement.Prepare prepare -> prepareStatement(prepare, parsed, text, callback);
      case ControlStatement.Deallocate deallocate ->
          callback.accept(removeObjects(statements.prepared, deallocate.name(), "DEALLOCATE"));
      case ControlStatement.Close close ->
          callback.accept(removeObjects(transaction.portals, close.name(), "CLOSE CURSOR"));
      case ControlStatement.Unlisten _ -> callback.accept("UNLISTEN");
      // SHOW always has a cursor, and EXECUTE has one if its prepared statement returns rows.
      case ControlStatement.Show _, ControlStatement.Execute _ ->
          throw SqlException.newUnsupportedError("EXECUTE of a statement that returns no rows");
    }
  }

  private void applySetting(ControlStatement.SetSetting set) {
    if (set.local()) {
      transaction.warnUnlessMultiStatement("SET LOCAL");
    }
    ConfigParameter parameter = ConfigParameter.requireByName(set.name());
    List<String> values = set.values().stream().map(ControlStatement.Value::text).toList();
    context
        .getSettings()
        .setValue(
            parameter, values.isEmpty() ? null : parameter.joinArguments(values), set.local());
  }

  private void setModes(ControlStatement.Modes modes, boolean forSession) {
    setMode(ConfigParameter.ISOLATION_LEVEL, modes.isolationLevel(), forSession);
    setMode(ConfigParameter.READ_ONLY, modes.readOnly(), forSession);
    setMode(ConfigParameter.DEFERRABLE, modes.deferrable(), forSession);
  }

  private void setMode(ConfigParameter mode, @Nullable Object value, boolean forSession) {
    if (value != null) {
      context
          .getSettings()
          .setValue(forSession ? mode.getSessionDefault() : mode, value.toString(), false);
    }
  }

  private void discardState(ControlStatement.Discard.Kind kind) {
    if (kind == ControlStatement.Discard.Kind.ALL) {
      transaction.requireOnlyStatement("DISCARD ALL");
      SessionSettings settings = context.getSettings();
      settings.setValue(ConfigParameter.SESSION_AUTHORIZATION, null, false);
      settings.setValue(ConfigParameter.ROLE, null, false);
      settings.resetAll();
      statements.prepared.clear();
      transaction.portals.clear();
    }
    if (kind == ControlStatement.Discard.Kind.ALL
        || kind == ControlStatement.Discard.Kind.SEQUENCES) {
      context.getSequences().discardAll();
    }
  }

  private void prepareStatement(
      ControlStatement.Prepare prepare,
      ParsedStatement parsed,
      String text,
      Consumer<String> callback) {
    if (!(prepare.statement() instanceof Query query)) {
      throw SqlException.newTablesRequiredError("PREPARE of a statement other than a query");
    }
    List<Type> types = prepare.parameterTypes().stream().map(QueryCompiler::resolveType).toList();
    SessionStatement compiled = new SessionStatement(parsed.toPreparedQuery(query, types));
    statements.runWhenPlanned(
        compiled,
        () -> {
          statements.prepared.add(
              prepare.name(),
              statements.createPreparedStatement(compiled, text, System.currentTimeMillis(), true));
          callback.accept("PREPARE");
        });
  }

  private static String removeObjects(
      NamedObjectRegistry<?> registry, @Nullable String name, String tag) {
    if (name == null) {
      registry.clear();
      return tag + " ALL";
    }
    registry.get(name);
    registry.remove(name);
    return tag;
  }
}
