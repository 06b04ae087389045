package io.seqgate.sql.session;

import io.seqgate.sql.access.EffectivePrivileges;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Roles;
import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.error.SqlException;
import io.seqgate.sql.error.SqlState;
import io.seqgate.sql.setting.ConfigParameter;
import io.seqgate.sql.setting.SettingsSnapshot;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session's roles, privileges and resolved names, for one version of the definitions and
 * settings. Each part is computed on first use. Confined to the thread that runs the session's
 * statement.
 */
final class SessionIdentity {
  /** The settings that affect an identity, or a literal that was resolved under it. */
  private static final List<ConfigParameter> RELEVANT_SETTINGS =
      List.of(
          ConfigParameter.SEARCH_PATH,
          ConfigParameter.ROLE,
          ConfigParameter.SESSION_AUTHORIZATION,
          ConfigParameter.TIME_ZONE);

  private static final int MAX_CACHED_NAMES = 256;
  private static final int MIN_CACHED_NAMES = 8;
  private static final long CACHED_NAME_BYTES = 96;

  private final CatalogLookup entries;

  /** Only the relevant values, so that this does not retain an outdated snapshot. */
  private final List<String> settingValues;

  private final long loginRoleId;
  private final boolean trusted;
  private final Map<String, Long> relationIdsByName = new HashMap<>();
  private long cachedNameBytes;
  private @Nullable EffectivePrivileges privileges;
  private @Nullable NameResolver nameResolver;

  SessionIdentity(
      CatalogLookup entries, SettingsSnapshot settings, long loginRoleId, boolean trusted) {
    this.entries = entries;
    this.settingValues = listRelevantValues(settings);
    this.loginRoleId = loginRoleId;
    this.trusted = trusted;
  }

  boolean isValidFor(SettingsSnapshot newSettings) {
    return listRelevantValues(newSettings).equals(settingValues);
  }

  long estimateCacheBytes() {
    return cachedNameBytes;
  }

  EffectivePrivileges getPrivileges() {
    if (privileges == null) {
      privileges = loadPrivileges(getRoleIdSetting(ConfigParameter.ROLE, getSessionRoleId()));
    }
    return privileges;
  }

  NameResolver getNameResolver() {
    if (nameResolver == null) {
      nameResolver =
          new NameResolver(entries, getPrivileges(), getSetting(ConfigParameter.SEARCH_PATH));
    }
    return nameResolver;
  }

  Role getSessionRole() {
    return Roles.getByIdOrPlaceholder(entries, getSessionRoleId());
  }

  boolean hasSetRole() {
    return getRoleIdSetting(ConfigParameter.ROLE, 0) != 0;
  }

  /**
   * Returns the role called {@code name}, or throws if the session may not set {@code parameter}
   * ({@code role} or {@code session_authorization}) to it.
   */
  Role authorizeRole(ConfigParameter parameter, String name) {
    Role role = Roles.findByName(entries, name);
    if (role == null) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, Roles.newUndefinedRoleError(name).getMessage());
    }
    if (parameter.equals(ConfigParameter.ROLE)) {
      if (!loadPrivileges(getSessionRoleId()).canSetRole(entries, role.getId())) {
        throw EffectivePrivileges.newPermissionError(
            "permission denied to set role \"" + name + "\"");
      }
    } else if (role.getId() != loginRoleId && !loadPrivileges(loginRoleId).isSuperuser()) {
      throw EffectivePrivileges.newPermissionError(
          "permission denied to set session authorization \"" + name + "\"");
    }
    return role;
  }

  @Nullable Long findCachedRelationId(String text) {
    return relationIdsByName.get(text);
  }

  void cacheRelationId(String text, long id, boolean mayGrow) {
    if (relationIdsByName.size() >= (mayGrow ? MAX_CACHED_NAMES : MIN_CACHED_NAMES)) {
      relationIdsByName.clear();
      cachedNameBytes = 0;
    }
    if (text.length() <= EntryName.MAX_BYTES) {
      relationIdsByName.put(text, id);
      cachedNameBytes += CACHED_NAME_BYTES + 2L * text.length();
    }
  }

  private static List<String> listRelevantValues(SettingsSnapshot settings) {
    return RELEVANT_SETTINGS.stream().map(settings::getValue).toList();
  }

  private String getSetting(ConfigParameter parameter) {
    return settingValues.get(RELEVANT_SETTINGS.indexOf(parameter));
  }

  private long getSessionRoleId() {
    return getRoleIdSetting(ConfigParameter.SESSION_AUTHORIZATION, loginRoleId);
  }

  private long getRoleIdSetting(ConfigParameter parameter, long defaultRoleId) {
    String id = getSetting(parameter);
    return id.isEmpty() || id.equals("none") ? defaultRoleId : Long.parseLong(id);
  }

  private EffectivePrivileges loadPrivileges(long id) {
    return new EffectivePrivileges(
        entries, Roles.getByIdOrPlaceholder(entries, id), trusted && id == loginRoleId);
  }
}
