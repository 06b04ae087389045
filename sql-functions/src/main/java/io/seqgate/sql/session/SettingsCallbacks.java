package io.seqgate.sql.session;

import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SessionSettings;
import io.seqgate.store.api.StoreSetting;
import org.jspecify.annotations.Nullable;

/** Provides the values and checks of the settings that depend on the session's state. */
record SettingsCallbacks(SqlSession session) implements SessionSettings.SessionCallbacks {
  @Override
  public @Nullable String getExternalValue(ConfigParameter parameter) {
    SqlSessionContext context = session.context;
    StoreSetting storeSetting = parameter.getStoreSetting();
    if (storeSetting != null) {
      return storeSetting.readText(context.getStoreTransaction());
    }
    return switch (parameter.name()) {
      case "role" ->
          context.nameCache.getIdentity().hasSetRole()
              ? context.getPrivileges().getRole().getName()
              : "none";
      case "session_authorization" -> context.getSessionRole().getName();
      case "is_superuser" -> context.getPrivileges().isSuperuser() ? "on" : "off";
      case "server_version" ->
          ConfigParameter.POSTGRESQL_VERSION + " (Seqgate " + context.sessionManager.version + ")";
      case "seqgate.version" -> context.sessionManager.version;
      default -> null;
    };
  }

  @Override
  public long authorizeRole(ConfigParameter parameter, String roleName) {
    return session.context.nameCache.getIdentity().authorizeRole(parameter, roleName).getId();
  }

  @Override
  public void checkModeChange(ConfigParameter mode, String value) {
    session.transaction.checkModeChange(mode, value);
  }
}
