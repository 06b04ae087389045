package io.seqgate.sql.parser;

import static io.seqgate.sql.parser.NameBuilder.buildQualifiedName;
import static io.seqgate.sql.parser.ParseTrees.mapToList;

import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.ast.FromItem;
import io.seqgate.sql.ast.SequenceOption;
import io.seqgate.sql.ast.Statement;
import io.seqgate.sql.parser.grammar.SqlBaseVisitor;
import io.seqgate.sql.parser.grammar.SqlParser;
import io.seqgate.sql.parser.grammar.SqlParser.AlterActionContext;
import io.seqgate.sql.parser.grammar.SqlParser.AlterSchemaContext;
import io.seqgate.sql.parser.grammar.SqlParser.AlterSequenceContext;
import io.seqgate.sql.parser.grammar.SqlParser.AlterSystemContext;
import io.seqgate.sql.parser.grammar.SqlParser.AlterTableContext;
import io.seqgate.sql.parser.grammar.SqlParser.CommentContext;
import io.seqgate.sql.parser.grammar.SqlParser.CreateSchemaContext;
import io.seqgate.sql.parser.grammar.SqlParser.CreateSequenceContext;
import io.seqgate.sql.parser.grammar.SqlParser.DeleteContext;
import io.seqgate.sql.parser.grammar.SqlParser.DropBehaviorContext;
import io.seqgate.sql.parser.grammar.SqlParser.DropSchemaContext;
import io.seqgate.sql.parser.grammar.SqlParser.DropSequenceContext;
import io.seqgate.sql.parser.grammar.SqlParser.DropTableContext;
import io.seqgate.sql.parser.grammar.SqlParser.InsertContext;
import io.seqgate.sql.parser.grammar.SqlParser.OwnerOrRenameContext;
import io.seqgate.sql.parser.grammar.SqlParser.QualifiedNameContext;
import io.seqgate.sql.parser.grammar.SqlParser.SequenceOptionContext;
import io.seqgate.sql.parser.grammar.SqlParser.TruncateContext;
import io.seqgate.sql.parser.grammar.SqlParser.UpdateContext;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the AST of the DDL statements and of the statements that write to tables. */
final class DdlBuilder extends SqlBaseVisitor<Statement> {
  @Override
  public Statement visitCreateSequence(CreateSequenceContext create) {
    return new DdlStatement.CreateSequence(
        buildQualifiedName(create.qualifiedName()),
        create.ifNotExists() != null,
        mapToList(create.sequenceOption(), DdlBuilder::buildSequenceOption));
  }

  @Override
  public Statement visitAlterSequence(AlterSequenceContext alter) {
    DdlStatement.AlterAction action =
        alter.alterAction() != null
            ? buildAlterAction(alter.alterAction())
            : new DdlStatement.SetOptions(
                mapToList(alter.sequenceOption(), DdlBuilder::buildSequenceOption));
    return new DdlStatement.AlterSequence(
        buildQualifiedName(alter.qualifiedName()), alter.ifExists() != null, false, action);
  }

  @Override
  public Statement visitAlterTable(AlterTableContext alter) {
    return alter.alterAction() == null
        ? new Statement.Unsupported("ALTER TABLE", true)
        : new DdlStatement.AlterSequence(
            buildQualifiedName(alter.qualifiedName()),
            alter.ifExists() != null,
            true,
            buildAlterAction(alter.alterAction()));
  }

  private static SequenceOption buildSequenceOption(SequenceOptionContext option) {
    int position = ParseTrees.getPosition(option);
    String number = option.number() == null ? null : Literals.readNumber(option.number());
    return switch (option.kind.getType()) {
      case SqlParser.AS ->
          new SequenceOption.As(TypeNameBuilder.buildTypeName(option.typeName()), position);
      case SqlParser.CYCLE -> new SequenceOption.Cycle(option.NO() == null, position);
      case SqlParser.ORDER -> new SequenceOption.Ordered(option.NO() == null, position);
      case SqlParser.OWNED -> new SequenceOption.OwnedBy(position);
      case SqlParser.BLOCK ->
          new SequenceOption.Numeric(SequenceOption.Numeric.Kind.BLOCK_SIZE, number, position);
      default ->
          new SequenceOption.Numeric(
              ParseTrees.toEnumConstant(SequenceOption.Numeric.Kind.class, option.kind),
              number,
              position);
    };
  }

  private static DdlStatement.AlterAction buildAlterAction(AlterActionContext action) {
    if (action.ownerOrRename() != null) {
      return buildAlterAction(action.ownerOrRename());
    }
    return action.name() != null
        ? new DdlStatement.SetSchema(NameBuilder.readName(action.name()))
        : new DdlStatement.SetLogged(action.LOGGED() != null);
  }

  private static DdlStatement.AlterAction buildAlterAction(OwnerOrRenameContext action) {
    return action.role() != null
        ? new DdlStatement.SetOwner(AccessControlBuilder.buildRole(action.role()))
        : new DdlStatement.Rename(NameBuilder.readName(action.name()));
  }

  @Override
  public Statement visitDropSequence(DropSequenceContext drop) {
    return new DdlStatement.DropSequence(
        NameBuilder.buildQualifiedNames(drop.qualifiedNames()), drop.ifExists() != null);
  }

  @Override
  public Statement visitCreateSchema(CreateSchemaContext create) {
    return new DdlStatement.CreateSchema(
        NameBuilder.readOptionalName(create.name()),
        create.ifNotExists() != null,
        create.role() == null ? null : AccessControlBuilder.buildRole(create.role()));
  }

  @Override
  public Statement visitAlterSchema(AlterSchemaContext alter) {
    return new DdlStatement.AlterSchema(
        NameBuilder.readName(alter.name()), buildAlterAction(alter.ownerOrRename()));
  }

  @Override
  public Statement visitDropSchema(DropSchemaContext drop) {
    return new DdlStatement.DropSchema(
        NameBuilder.readNames(drop.names()),
        drop.ifExists() != null,
        isCascade(drop.dropBehavior()));
  }

  static boolean isCascade(@Nullable DropBehaviorContext behavior) {
    return behavior != null && behavior.CASCADE() != null;
  }

  @Override
  public Statement visitComment(CommentContext comment) {
    return new DdlStatement.Comment(
        ParseTrees.toEnumConstant(DdlStatement.Comment.Kind.class, comment.kind),
        buildQualifiedName(comment.name() != null ? comment.name() : comment.qualifiedName()),
        Literals.readOptionalString(comment.STRING()));
  }

  @Override
  public Statement visitAlterSystem(AlterSystemContext alter) {
    return new DdlStatement.AlterSystem(
        alter.ALL() != null ? null : ControlBuilder.readSettingName(alter.settingName()),
        ControlBuilder.buildValues(alter.settingValues()));
  }

  @Override
  public Statement visitInsert(InsertContext insert) {
    return buildTableWrite(Statement.TableWrite.Kind.INSERT, insert.qualifiedName());
  }

  @Override
  public Statement visitDelete(DeleteContext delete) {
    return buildTableWrite(Statement.TableWrite.Kind.DELETE, delete.qualifiedName());
  }

  @Override
  public Statement visitTruncate(TruncateContext truncate) {
    return new Statement.TableWrite(
        Statement.TableWrite.Kind.TRUNCATE,
        NameBuilder.buildQualifiedNames(truncate.qualifiedNames()),
        false);
  }

  @Override
  public Statement visitDropTable(DropTableContext drop) {
    return new Statement.TableWrite(
        Statement.TableWrite.Kind.DROP_TABLE,
        NameBuilder.buildQualifiedNames(drop.qualifiedNames()),
        drop.ifExists() != null);
  }

  @Override
  public Statement visitUpdate(UpdateContext update) {
    if (update.remainingTokens() != null) {
      return buildTableWrite(Statement.TableWrite.Kind.UPDATE, update.qualifiedName());
    }
    ExpressionBuilder expressionBuilder = new ExpressionBuilder();
    FromItem.Alias alias =
        update.name() == null
            ? null
            : new FromItem.Alias(NameBuilder.readName(update.name()), List.of());
    return new Statement.Update(
        new FromItem.Table(buildQualifiedName(update.qualifiedName()), alias),
        mapToList(
            update.assignment(),
            assignment ->
                new Statement.Assignment(
                    NameBuilder.readName(assignment),
                    expressionBuilder.visit(assignment.expression()),
                    ParseTrees.getPosition(assignment))),
        expressionBuilder.visitOptional(update.expression()),
        expressionBuilder.newQueryBuilder().buildTargets(update.targets()));
  }

  private static Statement buildTableWrite(
      Statement.TableWrite.Kind kind, QualifiedNameContext table) {
    return new Statement.TableWrite(kind, List.of(buildQualifiedName(table)), false);
  }
}
