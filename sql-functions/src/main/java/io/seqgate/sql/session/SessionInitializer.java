package io.seqgate.sql.session;

import io.seqgate.pgwire.backend.ClientInfo;
import io.seqgate.sql.access.Privilege;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.access.Securable;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Transaction;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Initializes the role and the settings of a session whose client has authenticated. */
final class SessionInitializer {
  private SessionInitializer() {}

  static void initializeSession(
      SqlSessionContext context, ContinuationRunner continuations, Consumer<Role> callback) {
    ClientInfo client = context.client;
    NameResolver.checkDatabase(client.database(), client.user());
    Role role = Roles.findByName(context.getStoreTransaction(), client.user());
    if (role != null) {
      applyRole(context, role);
      callback.accept(role);
    } else if (client.trusted() && Roles.isAllowedName(client.user())) {
      createImpliedRole(context, continuations, callback);
    } else {
      throw new SqlException(
          SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
          Roles.newUndefinedRoleError(client.user()).getMessage());
    }
  }

  /**
   * Creates the role of a client that logged in without a password, which needs one to own the
   * objects that it creates.
   */
  private static void createImpliedRole(
      SqlSessionContext context, ContinuationRunner continuations, Consumer<Role> callback) {
    Transaction transaction = context.getStoreTransaction();
    EntryName name = new EntryName(EntryName.ROLES_PARENT_ID, context.client.user());
    CompletableFuture<Optional<CatalogEntry>> entry =
        context
            .watchRequest(transaction.lockName(name))
            .thenCompose(found ->
                found.isPresent()
                    ? CompletableFuture.completedFuture(found)
                    : transaction.createEntry(name, Roles.IMPLIED_ROLE_ATTRIBUTES, null));
    // Another session may have created the role, and this node may not have applied that change
    // yet.
    continuations.continueOnSuccess(
        entry
            .thenCompose(_ -> transaction.commit())
            .thenCompose(_ -> context.getStore().syncWithLeader()),
        () -> {
          Role role = new Role(entry.resultNow().orElseThrow());
          applyRole(context, role);
          callback.accept(role);
        });
  }

  private static void applyRole(SqlSessionContext context, Role role) {
    context.nameCache.setLoginRoleId(role.getId());
    if (!context.getPrivileges().isSuperuser()) {
      context
          .getPrivileges()
          .requireAnyPrivilege(
              Securable.getDatabaseEntry(context.getStoreTransaction()), Privilege.CONNECT);
    }
    SessionSettings settings = context.getSettings();
    BiConsumer<String, String> applySetting =
        (name, value) -> settings.setValue(ConfigParameter.requireByName(name), value, false);
    for (Map.Entry<String, String> stored : role.getSettings().entrySet()) {
      try {
        applySetting.accept(stored.getKey(), stored.getValue());
      } catch (SqlException invalid) {
        // As in PostgreSQL, an invalid value stored by an earlier version must not prevent the
        // login.
        context.sendNotice(SessionContext.Severity.WARNING, invalid);
      }
    }
    context.client.settings().forEach(applySetting);
    settings.finishStartup();
  }
}
