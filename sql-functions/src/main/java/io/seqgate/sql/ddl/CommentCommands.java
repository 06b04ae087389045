package io.seqgate.sql.ddl;

import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.ast.DdlStatement;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.store.api.CatalogEntry;

/** Executes COMMENT ON. */
final class CommentCommands {
  private CommentCommands() {}

  static void setComment(CatalogEditor editor, DdlStatement.Comment statement) {
    String text = statement.text();
    String name = statement.name().name();
    CatalogEntry entry =
        switch (statement.kind()) {
          case SCHEMA -> SchemaCommands.lockSchema(editor, name);
          case SEQUENCE ->
              editor
                  .lockEntry(
                      SequenceCommands.requireSequence(editor, statement.name()),
                      editor.getPrivileges()::requireOwner)
                  .orElseThrow(() -> NameResolver.newUndefinedRelationError(statement.name()));
          case ROLE -> {
            editor.getPrivileges().requireSuperuser("comment on a role");
            yield RoleCommands.lockRole(editor, Roles.requireByName(editor.getView(), name))
                .entry();
          }
        };
    editor.updateEntry(entry.withAttribute(EntryAttributes.COMMENT, "".equals(text) ? null : text));
  }
}
