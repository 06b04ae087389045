package io.seqgate.sql.session;

import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.sql.setting.SettingsSnapshot;
import io.seqgate.store.api.Store;
import io.seqgate.store.api.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Caches a session's {@link SessionIdentity}, and numbers its versions. Prepared queries and
 * permission checks stay valid for as long as the version is unchanged. Confined to the thread that
 * runs the session's statement, except that other sessions read the login role.
 */
final class NameCache {
  private final Store store;
  private final Transaction transaction;
  private final SessionSettings settings;
  private final boolean trusted;

  private long loginRoleId;
  private @Nullable SessionIdentity identity;
  private long version;
  private long lastDefinitionsVersion;
  private SettingsSnapshot lastSettings;

  /** Whether a name may resolve differently in this transaction than it will after it. */
  private boolean hasPrivateView;

  NameCache(Store store, Transaction transaction, SessionSettings settings, boolean trusted) {
    this.store = store;
    this.transaction = transaction;
    this.settings = settings;
    this.trusted = trusted;
    lastSettings = settings.getSnapshot();
  }

  long getLoginRoleId() {
    return loginRoleId;
  }

  void setLoginRoleId(long roleId) {
    loginRoleId = roleId;
    invalidate();
  }

  /** Returns the current version, after checking for changed definitions and settings. */
  long getVersion() {
    long definitionsVersion = store.getDefinitionsVersion();
    if (definitionsVersion != lastDefinitionsVersion) {
      lastDefinitionsVersion = definitionsVersion;
      // If the transaction has lost its locks, its copies of the locked entries may differ from the
      // store's.
      hasPrivateView |= transaction.holdsLocks();
      invalidate();
    }
    SettingsSnapshot currentSettings = settings.getSnapshot();
    if (currentSettings != lastSettings) {
      lastSettings = currentSettings;
      if (identity == null || !identity.isValidFor(currentSettings)) {
        invalidate();
      }
    }
    return version;
  }

  SessionIdentity getIdentity() {
    getVersion();
    if (identity == null) {
      identity = new SessionIdentity(transaction, lastSettings, loginRoleId, trusted);
    }
    return identity;
  }

  /** The memory budget does not count outdated settings. */
  void releaseOutdatedSettings() {
    if (settings.getSnapshot() != lastSettings) {
      getVersion();
    }
  }

  long estimateCacheBytes() {
    return identity == null ? 0 : identity.estimateCacheBytes();
  }

  /** Call after the session has changed a definition in its transaction. */
  void onDefinitionsChanged() {
    hasPrivateView = true;
    invalidate();
  }

  /** Call after a rollback to a savepoint. */
  void onChangesRolledBack() {
    if (hasPrivateView) {
      invalidate();
    }
  }

  /** Call when the transaction's changes are submitted for commit or rolled back. */
  void onTransactionEnd() {
    onChangesRolledBack();
    hasPrivateView = false;
  }

  private void invalidate() {
    version++;
    identity = null;
  }
}
