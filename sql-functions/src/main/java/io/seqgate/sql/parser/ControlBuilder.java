package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.ControlStatement;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.parser.grammar.SqlBaseVisitor;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.BeginContext;
import io.seqgate.sql.parser.grammar.SqlParser.ChainContext;
import io.seqgate.sql.parser.grammar.SqlParser.CloseContext;
import io.seqgate.sql.parser.grammar.SqlParser.CommitContext;
import io.seqgate.sql.parser.grammar.SqlParser.DeallocateContext;
import io.seqgate.sql.parser.grammar.SqlParser.DiscardContext;
import io.seqgate.sql.parser.grammar.SqlParser.ExecuteContext;
import io.seqgate.sql.parser.grammar.SqlParser.PrepareContext;
import io.seqgate.sql.parser.grammar.SqlParser.ReleaseContext;
import io.seqgate.sql.parser.grammar.SqlParser.ResetContext;
import io.seqgate.sql.parser.grammar.SqlParser.RollbackContext;
import io.seqgate.sql.parser.grammar.SqlParser.RollbackToContext;
import io.seqgate.sql.parser.grammar.SqlParser.SavepointContext;
import io.seqgate.sql.parser.grammar.SqlParser.SetConstraintsContext;
import io.seqgate.sql.parser.grammar.SqlParser.SetContext;
import io.seqgate.sql.parser.grammar.SqlParser.SetTransactionContext;
import io.seqgate.sql.parser.grammar.SqlParser.SettingContext;
import io.seqgate.sql.parser.grammar.SqlParser.SettingNameContext;
import io.seqgate.sql.parser.grammar.SqlParser.SettingReferenceContext;
import io.seqgate.sql.parser.grammar.SqlParser.SettingValueContext;
import io.seqgate.sql.parser.grammar.SqlParser.SettingValuesContext;
import io.seqgate.sql.parser.grammar.SqlParser.ShowContext;
import io.seqgate.sql.parser.grammar.SqlParser.TransactionModeContext;
import io.seqgate.sql.parser.grammar.SqlParser.TransactionModesContext;
import io.seqgate.sql.parser.grammar.SqlParser.UnlistenContext;
import io.seqgate.sql.parser.grammar.SqlParser.ValuesRowContext;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.jspecify.annotations.Nullable;

/** Builds the AST of the statements that control transactions, settings and prepared statements. */
final class ControlBuilder extends SqlBaseVisitor<Statement> {
  @Override
  public Statement visitBegin(BeginContext begin) {
    return new ControlStatement.Begin(begin.START() != null, buildModes(begin.transactionModes()));
  }

  @Override
  public Statement visitCommit(CommitContext commit) {
    return new ControlStatement.Commit(isChained(commit.chain()));
  }

  @Override
  public Statement visitRollback(RollbackContext rollback) {
    return new ControlStatement.Rollback(isChained(rollback.chain()));
  }

  private static boolean isChained(@Nullable ChainContext chain) {
    return chain != null && chain.NO() == null;
  }

  @Override
  public Statement visitSavepoint(SavepointContext savepoint) {
    return new ControlStatement.Savepoint(NameBuilder.readName(savepoint.name()));
  }

  @Override
  public Statement visitRelease(ReleaseContext release) {
    return new ControlStatement.Release(NameBuilder.readName(release.name()));
  }

  @Override
  public Statement visitRollbackTo(RollbackToContext rollback) {
    return new ControlStatement.RollbackTo(NameBuilder.readName(rollback.name()));
  }

  @Override
  public Statement visitSetTransaction(SetTransactionContext set) {
    return new ControlStatement.SetTransaction(
        set.CHARACTERISTICS() != null, buildModes(set.transactionModes()));
  }

  private static ControlStatement.Modes buildModes(@Nullable TransactionModesContext modes) {
    String isolationLevel = null;
    Boolean readOnly = null;
    Boolean deferrable = null;
    List<TransactionModeContext> specifiedModes =
        modes == null ? List.of() : modes.transactionMode();
    for (TransactionModeContext mode : specifiedModes) {
      if (mode.isolationLevel() != null) {
        isolationLevel =
            String.join(" ", mapToList(mode.isolationLevel().children, ParseTree::getText));
      } else if (mode.READ() != null) {
        readOnly = mode.ONLY() != null;
      } else {
        deferrable = mode.NOT() == null;
      }
    }
    return new ControlStatement.Modes(isolationLevel, readOnly, deferrable);
  }

  @Override
  public Statement visitSetConstraints(SetConstraintsContext set) {
    return new ControlStatement.SetConstraints();
  }

  @Override
  public Statement visitSet(SetContext set) {
    return buildSetSetting(set.setting(), set.LOCAL() != null);
  }

  static ControlStatement.SetSetting buildSetSetting(SettingContext setting, boolean local) {
    if (setting.kind == null) {
      return new ControlStatement.SetSetting(
          readSettingName(setting.settingName()), buildValues(setting.settingValues()), local);
    }
    SettingValueContext value = setting.settingValue();
    if (setting.INTERVAL() != null) {
      throw SqlException.newUnsupportedError("SET TIME ZONE INTERVAL")
          .withPosition(ParseTrees.getPosition(value));
    }
    return new ControlStatement.SetSetting(
        getSettingNameForKeyword(setting.kind),
        value == null ? List.of() : List.of(buildValue(value)),
        local);
  }

  @Override
  public Statement visitReset(ResetContext reset) {
    return new ControlStatement.Reset(readSettingReference(reset.settingReference()));
  }

  @Override
  public Statement visitShow(ShowContext show) {
    return new ControlStatement.Show(readSettingReference(show.settingReference()));
  }

  /** Returns the name of the setting in SHOW or RESET, or null for ALL. */
  static @Nullable String readSettingReference(@Nullable SettingReferenceContext name) {
    if (name == null) {
      return null;
    }
    return name.kind == null
        ? readSettingName(name.settingName())
        : getSettingNameForKeyword(name.kind);
  }

  /**
   * Returns the name of a setting that has its own syntax, given the first keyword of that syntax.
   */
  private static String getSettingNameForKeyword(Token keyword) {
    return switch (keyword.getType()) {
      case SqlParser.TIME -> "timezone";
      case SqlParser.SCHEMA -> "search_path";
      case SqlParser.NAMES -> "client_encoding";
      case SqlParser.SESSION -> "session_authorization";
      case SqlParser.TRANSACTION -> "transaction_isolation";
      case SqlParser.XML -> "xmloption";
      default -> "role";
    };
  }

  static String readSettingName(SettingNameContext name) {
    return String.join(".", NameBuilder.readNameParts(name));
  }

  static List<ControlStatement.Value> buildValues(@Nullable SettingValuesContext values) {
    return values == null
        ? List.of()
        : mapToList(values.settingValue(), ControlBuilder::buildValue);
  }

  private static ControlStatement.Value buildValue(SettingValueContext value) {
    if (value.number() != null) {
      return new ControlStatement.Value(Literals.readNumber(value.number()), true);
    }
    return new ControlStatement.Value(
        value.STRING() != null ? Literals.readString(value.STRING()) : NameBuilder.readName(value),
        false);
  }

  @Override
  public Statement visitDiscard(DiscardContext discard) {
    return new ControlStatement.Discard(
        discard.TEMPORARY() != null
            ? ControlStatement.Discard.Kind.TEMP
            : ParseTrees.toEnumConstant(ControlStatement.Discard.Kind.class, discard.kind));
  }

  @Override
  public Statement visitPrepare(PrepareContext prepare) {
    return new ControlStatement.Prepare(
        NameBuilder.readName(prepare.name()),
        mapToList(prepare.typeName(), TypeNameBuilder::buildTypeName),
        prepare.query() != null
            ? new ExpressionBuilder().newQueryBuilder().buildQuery(prepare.query())
            : prepare.tableWrite().accept(new DdlBuilder()));
  }

  @Override
  public Statement visitExecute(ExecuteContext execute) {
    ValuesRowContext arguments = execute.valuesRow();
    return new ControlStatement.Execute(
        NameBuilder.readName(execute.name()),
        arguments == null ? List.of() : new ExpressionBuilder().visitAll(arguments.expressions()));
  }

  @Override
  public Statement visitDeallocate(DeallocateContext deallocate) {
    return new ControlStatement.Deallocate(NameBuilder.readOptionalName(deallocate.name()));
  }

  @Override
  public Statement visitClose(CloseContext close) {
    return new ControlStatement.Close(NameBuilder.readOptionalName(close.name()));
  }

  @Override
  public Statement visitUnlisten(UnlistenContext unlisten) {
    return new ControlStatement.Unlisten();
  }
}
