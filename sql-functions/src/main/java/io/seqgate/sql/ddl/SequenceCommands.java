package io.seqgate.sql.ddl;

import io.seqgate.sql.access.DefaultPrivileges;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.ast.SequenceOption;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Executes CREATE, ALTER and DROP SEQUENCE. */
final class SequenceCommands {
  private SequenceCommands() {}

  /** Returns the new sequence or, under IF NOT EXISTS, the existing one. */
  static CatalogEntry createSequence(CatalogEditor editor, DdlStatement.CreateSequence statement) {
    NameResolver.RelationName qualifiedName =
        editor.getNameResolver().toRelationName(statement.name());
    CatalogEntry schema = editor.getNameResolver().resolveCreationSchema(qualifiedName.schema());
    EntryName name = NameResolver.createValidatedName(schema.id(), qualifiedName.name());
    CatalogEntry existing = editor.getView().findEntry(name);
    if (existing == null || !statement.ifNotExists()) {
      SequenceState sequence =
          createOptionResolver(editor, statement.options(), schema.id()).createState();
      // Creating an entry locks its name. Skip that if the sequence exists, so that its
      // allocations are not blocked.
      if (existing == null) {
        long ownerId = editor.getPrivileges().getRole().getId();
        Map<String, String> attributes =
            DefaultPrivileges.createInitialAttributes(editor.getView(), ownerId, schema.id());
        Optional<CatalogEntry> created = editor.createEntry(name, attributes, sequence);
        if (created.isPresent()) {
          return created.get();
        }
        existing = editor.lockEntry(name).orElseThrow();
      }
    }
    editor.failOrSkip(newDuplicateRelationError(name, ""), statement.ifNotExists());
    return existing;
  }

  static void alterSequence(CatalogEditor editor, DdlStatement.AlterSequence statement) {
    boolean ifExists = statement.ifExists();
    CatalogEntry sequence =
        lockSequence(editor, statement.name(), ifExists, editor.getPrivileges()::requireOwner)
            .orElse(null);
    if (sequence == null) {
      editor.failOrSkip(
          NameResolver.newUndefinedRelationError(
              ifExists ? statement.name().name() : statement.name()),
          ifExists);
      return;
    }
    long schemaId = sequence.name().parentId();
    switch (statement.action()) {
      case DdlStatement.SetOptions(List<SequenceOption> options) -> {
        SequenceOptionResolver resolver = createOptionResolver(editor, options, schemaId);
        if (!options.stream().allMatch(SequenceOption.OwnedBy.class::isInstance)) {
          editor.rewriteSequence(sequence, resolver.alterState(sequence.requireSequence()));
        }
      }
      case DdlStatement.Rename(String newName) -> {
        // Called for its check that the role has CREATE on the schema.
        editor.getNameResolver().resolveCreationSchema(editor.getSchemaOf(sequence).name().text());
        renameSequence(editor, sequence, NameResolver.createValidatedName(schemaId, newName), "");
      }
      case DdlStatement.SetSchema(String newSchema) -> setSchema(editor, sequence, newSchema);
      case DdlStatement.SetOwner(AccessControlStatement.Role owner) ->
          OwnershipCommands.transferOwnership(editor, sequence, editor.resolveOrCreateRole(owner));
      case DdlStatement.SetLogged _ -> {} // Every sequence is durable.
    }
    editor.recordAudit("altered", sequence);
  }

  /** Returns whether any sequence was dropped. */
  static boolean dropSequences(CatalogEditor editor, DdlStatement.DropSequence statement) {
    // Resolve all names before dropping, because the statement may name a sequence twice.
    List<CatalogEntry> sequences =
        statement.names().stream()
            .flatMap(name -> lockForDrop(editor, name, statement.ifExists()).stream())
            .distinct()
            .toList();
    sequences.forEach(sequence -> dropSequence(editor, sequence));
    return !sequences.isEmpty();
  }

  static void dropSequence(CatalogEditor editor, CatalogEntry locked) {
    editor.recordAudit("dropped", locked);
    editor.dropEntry(locked);
  }

  static CatalogEntry requireSequence(CatalogEditor editor, QualifiedName name) {
    return findSequence(editor, name, false)
        .orElseThrow(() -> NameResolver.newUndefinedRelationError(name));
  }

  private static Optional<CatalogEntry> lockForDrop(
      CatalogEditor editor, QualifiedName name, boolean ifExists) {
    Consumer<CatalogEntry> check =
        sequence -> {
          if (!editor.getPrivileges().isOwner(editor.getSchemaOf(sequence))) {
            editor.getPrivileges().requireOwner(sequence);
          }
        };
    Optional<CatalogEntry> sequence = lockSequence(editor, name, ifExists, check);
    if (sequence.isEmpty()) {
      String schema = name.schema();
      editor.failOrSkip(
          schema != null && editor.getNameResolver().findSchema(schema) == null
              ? NameResolver.newUndefinedSchemaError(schema)
              : new SqlException(
                  SqlState.UNDEFINED_TABLE,
                  Securable.SEQUENCE.getDisplayName() + " \"" + name.name() + "\" does not exist"),
          ifExists);
    }
    return sequence;
  }

  private static Optional<CatalogEntry> lockSequence(
      CatalogEditor editor, QualifiedName name, boolean ifExists, Consumer<CatalogEntry> check) {
    return findSequence(editor, name, ifExists)
        .flatMap(sequence -> editor.lockEntry(sequence, check));
  }

  private static Optional<CatalogEntry> findSequence(
      CatalogEditor editor, QualifiedName name, boolean ifExists) {
    String schema = editor.getNameResolver().toRelationName(name).schema();
    if (schema != null && (!ifExists || NameResolver.isReserved(schema))) {
      editor.getNameResolver().requireSchema(schema);
    }
    return Optional.ofNullable(editor.getNameResolver().findSequence(schema, name.name()));
  }

  private static void setSchema(CatalogEditor editor, CatalogEntry sequence, String schema) {
    long targetSchemaId = editor.getNameResolver().resolveCreationSchema(schema).id();
    if (targetSchemaId == sequence.name().parentId()) {
      return;
    }
    EntryName name = new EntryName(targetSchemaId, sequence.name().text());
    renameSequence(editor, sequence, name, " in schema \"" + schema + "\"");
    if (targetSchemaId == EntryName.NONCE_SCHEMA_ID) {
      editor.rewriteSequence(
          sequence,
          createOptionResolver(editor, List.of(), targetSchemaId)
              .alterState(sequence.requireSequence()));
    }
  }

  private static void renameSequence(
      CatalogEditor editor, CatalogEntry sequence, EntryName name, String messageSuffix) {
    if (!editor.renameEntry(sequence, name)) {
      throw newDuplicateRelationError(name, messageSuffix);
    }
  }

  private static SequenceOptionResolver createOptionResolver(
      CatalogEditor editor, List<SequenceOption> options, long schemaId) {
    return new SequenceOptionResolver(
        options, schemaId == EntryName.NONCE_SCHEMA_ID, editor.session());
  }

  private static SqlException newDuplicateRelationError(EntryName name, String messageSuffix) {
    return new SqlException(
        SqlState.DUPLICATE_TABLE,
        "relation \"" + name.text() + "\" already exists" + messageSuffix);
  }
}
