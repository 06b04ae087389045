package io.seqgate.sql.ddl;

import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.ast.AccessControlStatement;
import io.seqgate.sql.ast.AccessControlStatement.Role.Kind;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.SequenceState;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The catalog operations from which DDL commands are built. They run in the session's transaction,
 * and block until the store responds. Confined to the thread that runs the statement.
 */
record CatalogEditor(SessionContext session) {
  /**
   * The limit on the total length of an entry's attribute keys and values. The attributes are
   * stored with the entry, so they are rewritten whenever its sequence's position changes.
   */
  private static final int MAX_ATTRIBUTES_LENGTH = 65_536;

  CatalogView getView() {
    return session.getStoreTransaction();
  }

  EffectivePrivileges getPrivileges() {
    return session.getPrivileges();
  }

  NameResolver getNameResolver() {
    return session.getNameResolver();
  }

  CatalogEntry getSchemaOf(CatalogEntry sequence) {
    return Objects.requireNonNull(getView().getEntry(sequence.name().parentId()));
  }

  Optional<CatalogEntry> lockEntry(EntryName name) {
    session.checkInterrupts();
    return session.await(session.watchRequest(session.getStoreTransaction().lockName(name)));
  }

  /**
   * Locks {@code entry} and returns its current version, or empty if it no longer exists. The
   * permission {@code check} runs twice: before locking, so that an unauthorized role cannot block
   * the owner, and after locking, because the entry may have changed during the wait.
   */
  Optional<CatalogEntry> lockEntry(CatalogEntry entry, Consumer<CatalogEntry> check) {
    check.accept(entry);
    Optional<CatalogEntry> locked = lockEntry(entry.name());
    locked.ifPresent(check);
    return locked;
  }

  /** Creates an entry and returns it, or returns empty if {@code name} is already in use. */
  Optional<CatalogEntry> createEntry(
      EntryName name, Map<String, String> attributes, @Nullable SequenceState sequence) {
    session.checkInterrupts();
    Optional<CatalogEntry> created =
        session.await(
            session.watchRequest(
                session.getStoreTransaction().createEntry(name, attributes, sequence)));
    session.onDefinitionsChanged();
    return created;
  }

  /**
   * Locks the entry called {@code name}, first creating one with no attributes if it does not
   * exist.
   */
  CatalogEntry lockOrCreateEntry(EntryName name) {
    return lockEntry(name).orElseGet(() -> createEntry(name, Map.of(), null).orElseThrow());
  }

  void updateEntry(CatalogEntry entry) {
    int length =
        entry.attributes().entrySet().stream()
            .mapToInt(attribute -> attribute.getKey().length() + attribute.getValue().length())
            .sum();
    if (length > MAX_ATTRIBUTES_LENGTH) {
      throw new SqlException(
              SqlState.PROGRAM_LIMIT_EXCEEDED,
              "metadata of \"" + entry.name().text() + "\" is too long")
          .withDetail(
              "Its comment, grants and settings total %d characters; the maximum is %d."
                  .formatted(length, MAX_ATTRIBUTES_LENGTH));
    }
    session.getStoreTransaction().updateEntry(entry);
    session.onDefinitionsChanged();
  }

  /** Renames a locked entry. Returns false if {@code name} is already in use. */
  boolean renameEntry(CatalogEntry locked, EntryName name) {
    // Check before locking, so that an existing sequence with that name is not locked needlessly.
    if (getView().findEntry(name) != null || lockEntry(name).isPresent()) {
      return false;
    }
    updateEntry(locked.withName(name));
    return true;
  }

  void rewriteSequence(CatalogEntry locked, SequenceState newState) {
    session.getStoreTransaction().rewriteSequence(locked.id(), newState);
    session.onDefinitionsChanged();
  }

  void dropEntry(CatalogEntry locked) {
    session.getStoreTransaction().dropEntry(locked.id());
    session.onDefinitionsChanged();
  }

  /** Resolves {@code reference} to a role, or throws if the role does not exist. */
  Role resolveRole(AccessControlStatement.Role reference) {
    return switch (reference.kind()) {
      case NAMED -> Roles.requireByName(getView(), reference.name());
      case CURRENT_USER -> getPrivileges().getRole();
      case SESSION_USER -> session.getSessionRole();
      case PUBLIC -> throw Roles.newUndefinedRoleError("public");
    };
  }

  /**
   * Resolves a role that is to become an owner or a grantee. While authentication is disabled, a
   * missing role is created as an implied role, so that a dump can be loaded before its roles are
   * defined.
   */
  Role resolveOrCreateRole(AccessControlStatement.Role reference) {
    String name = reference.name();
    if (reference.kind() == Kind.NAMED
        && Roles.isAuthenticationDisabled(getView())
        && getPrivileges().isSuperuser()
        && Roles.isAllowedName(name)
        && Roles.findByName(getView(), name) == null) {
      createEntry(
          new EntryName(EntryName.ROLES_PARENT_ID, name), Roles.IMPLIED_ROLE_ATTRIBUTES, null);
      sendNotice(
          new SqlException(SqlState.SUCCESSFUL_COMPLETION, "role \"" + name + "\" is implied")
              .withDetail("It cannot log in once authentication is enabled.")
              .withHint("CREATE ROLE with this name keeps its objects and privileges."));
    }
    return resolveRole(reference);
  }

  void sendNotice(SqlException notice) {
    session.sendNotice(SessionContext.Severity.NOTICE, notice);
  }

  /**
   * Throws {@code error} or, if {@code skip} is true because of IF [NOT] EXISTS, reports it as a
   * notice.
   */
  void failOrSkip(SqlException error, boolean skip) {
    if (!skip) {
      throw error;
    }
    boolean isDuplicate =
        error.getSqlState() == SqlState.DUPLICATE_TABLE
            || error.getSqlState() == SqlState.DUPLICATE_SCHEMA;
    SqlState state = isDuplicate ? error.getSqlState() : SqlState.SUCCESSFUL_COMPLETION;
    sendNotice(new SqlException(state, error.getMessage() + ", skipping"));
  }

  /** Records an action on a sequence or schema in the audit log, when the transaction commits. */
  void recordAudit(String verb, CatalogEntry entry) {
    recordAudit(verb + " " + describeObject(entry));
  }

  void recordAudit(String action) {
    session.logAuditEventOnCommit(action);
  }

  String describeObject(CatalogEntry entry) {
    return Securable.of(entry).getDisplayName()
        + " "
        + NameResolver.formatQualifiedName(getView(), entry.name());
  }
}
