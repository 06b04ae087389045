package io.seqgate.sql.ddl;

import static java.util.stream.Collectors.joining;

import io.seqgate.sql.access.DefaultPrivileges;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Executes CREATE, ALTER and DROP SCHEMA. */
final class SchemaCommands {
  private static final int MAX_LISTED_SEQUENCES = 100;

  private SchemaCommands() {}

  static void createSchema(CatalogEditor editor, DdlStatement.CreateSchema statement) {
    Role owner =
        statement.owner() == null
            ? editor.getPrivileges().getRole()
            : editor.resolveOrCreateRole(statement.owner());
    requireCreatePrivilege(editor);
    OwnershipCommands.requireCanSetRole(editor, owner);
    EntryName name = toSchemaName(statement.name() == null ? owner.getName() : statement.name());
    Map<String, String> attributes =
        DefaultPrivileges.createInitialAttributes(
            editor.getView(), owner.getId(), EntryName.SCHEMAS_PARENT_ID);
    if (editor.getView().findEntry(name) != null
        || editor.createEntry(name, attributes, null).isEmpty()) {
      editor.failOrSkip(newDuplicateSchemaError(name), statement.ifNotExists());
    }
  }

  static void alterSchema(CatalogEditor editor, DdlStatement.AlterSchema statement) {
    CatalogEntry schema = lockSchema(editor, statement.name());
    switch (statement.action()) {
      case DdlStatement.SetOwner(AccessControlStatement.Role owner) ->
          OwnershipCommands.transferOwnership(editor, schema, editor.resolveOrCreateRole(owner));
      case DdlStatement.Rename(String text) -> {
        requireNotNonceSchema(schema);
        requireCreatePrivilege(editor);
        EntryName name = toSchemaName(text);
        if (!editor.renameEntry(schema, name)) {
          throw newDuplicateSchemaError(name);
        }
      }
      case DdlStatement.SetOptions _, DdlStatement.SetSchema _, DdlStatement.SetLogged _ ->
          throw new IllegalArgumentException(
              "change does not apply to a schema: " + statement.action());
    }
    editor.recordAudit("altered", schema);
  }

  static void dropSchemas(CatalogEditor editor, DdlStatement.DropSchema statement) {
    for (String name : statement.names().stream().distinct().toList()) {
      if (editor.getNameResolver().findSchema(name) == null && !NameResolver.isReserved(name)) {
        editor.failOrSkip(NameResolver.newUndefinedSchemaError(name), statement.ifExists());
      } else {
        dropSchema(editor, lockSchema(editor, name), statement.cascade());
      }
    }
  }

  static void dropSchema(CatalogEditor editor, CatalogEntry schema, boolean cascade) {
    requireNotNonceSchema(schema);
    List<String> listedSequences =
        editor
            .getView()
            .listChildren(schema.id(), "")
            .limit(MAX_LISTED_SEQUENCES)
            .map(sequence -> "sequence " + editor.getNameResolver().formatRegclass(sequence))
            .toList();
    String description = editor.describeObject(schema);
    if (!listedSequences.isEmpty() && !cascade) {
      throw new SqlException(
              SqlState.DEPENDENT_OBJECTS_STILL_EXIST,
              "cannot drop " + description + " because other objects depend on it")
          .withDetail(
              formatLines(listedSequences, sequence -> sequence + " depends on " + description))
          .withHint("Use DROP ... CASCADE to drop the dependent objects too.");
    }
    long droppedCount = 0;
    for (CatalogEntry child :
        (Iterable<CatalogEntry>) editor.getView().listChildren(schema.id(), "")::iterator) {
      Optional<CatalogEntry> sequence = editor.lockEntry(child.name());
      if (sequence.isPresent()) {
        editor.dropEntry(sequence.get());
        droppedCount++;
      }
    }
    if (droppedCount > 0) {
      String detail = formatLines(listedSequences, sequence -> "drop cascades to " + sequence);
      String summary = "drop cascades to " + droppedCount + " other objects";
      editor.sendNotice(
          droppedCount == 1
              ? new SqlException(SqlState.SUCCESSFUL_COMPLETION, detail)
              : new SqlException(SqlState.SUCCESSFUL_COMPLETION, summary).withDetail(detail));
    }
    editor.recordAudit("dropped " + description + " and its " + droppedCount + " sequences");
    editor.dropEntry(schema);
  }

  /** Locks the schema called {@code name}, which the current role must own. */
  static CatalogEntry lockSchema(CatalogEditor editor, String name) {
    return editor
        .lockEntry(
            editor.getNameResolver().requireSchema(name), editor.getPrivileges()::requireOwner)
        .orElseThrow(() -> NameResolver.newUndefinedSchemaError(name));
  }

  static void requireCreatePrivilege(CatalogEditor editor) {
    editor
        .getPrivileges()
        .requireAnyPrivilege(Securable.getDatabaseEntry(editor.getView()), Privilege.CREATE);
  }

  private static String formatLines(List<String> items, UnaryOperator<String> formatter) {
    return items.stream().map(formatter).collect(joining("\n"));
  }

  private static EntryName toSchemaName(String text) {
    if (NameResolver.isReserved(text)) {
      throw NameResolver.newReservedSchemaError(text);
    }
    return NameResolver.createValidatedName(EntryName.SCHEMAS_PARENT_ID, text);
  }

  private static void requireNotNonceSchema(CatalogEntry schema) {
    if (schema.id() == EntryName.NONCE_SCHEMA_ID) {
      throw new SqlException(SqlState.RESERVED_NAME, "schema nonce cannot be renamed or dropped")
          .withDetail("It contains the counters of next_nonce.");
    }
  }

  private static SqlException newDuplicateSchemaError(EntryName name) {
    return new SqlException(
        SqlState.DUPLICATE_SCHEMA, "schema \"" + name.text() + "\" already exists");
  }
}
