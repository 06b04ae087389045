package io.seqgate.sql.access;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A typed view of the attributes of a role's catalog entry. The attribute keys declared here are
 * part of the stored format.
 */
public record Role(CatalogEntry entry) {
  public static final String SUPERUSER = "superuser";
  public static final String LOGIN = "login";
  public static final String INHERIT = "inherit";
  public static final String CREATE_ROLE = "createrole";
  public static final String CREATE_DB = "createdb";
  public static final String REPLICATION = "replication";
  public static final String BYPASS_RLS = "bypassrls";
  public static final String VERIFIER = "verifier";
  public static final String VALID_UNTIL = "valid until";
  public static final String CONNECTION_LIMIT = "connection limit";

  /**
   * The key prefix of a session default set by ALTER ROLE ... SET. The parameter name follows it.
   */
  public static final String SETTING_PREFIX = "set ";

  /**
   * Marks an implied role: one that was created automatically because it was referenced while
   * authentication was disabled, and that no CREATE ROLE or ALTER ROLE has defined since.
   */
  public static final String IMPLIED = "implied";

  private static final String MEMBER_OF = "member of";

  /** Returns a role that has no stored entry and no attributes. */
  public static Role ofUnstored(long id, String name) {
    return new Role(
        CatalogEntry.of(id, new EntryName(EntryName.ROLES_PARENT_ID, name), Map.of(), null));
  }

  public long getId() {
    return entry.id();
  }

  public String getName() {
    return entry.name().text();
  }

  public boolean isSuperuser() {
    return isFlagSet(SUPERUSER);
  }

  public boolean canLogIn() {
    return isFlagSet(LOGIN);
  }

  public boolean inheritsPrivileges() {
    return !"false".equals(entry.attributes().get(INHERIT));
  }

  public boolean canCreateRole() {
    return isFlagSet(CREATE_ROLE);
  }

  public boolean canCreateDatabase() {
    return isFlagSet(CREATE_DB);
  }

  public boolean canReplicate() {
    return isFlagSet(REPLICATION);
  }

  public boolean canBypassRls() {
    return isFlagSet(BYPASS_RLS);
  }

  public boolean isImplied() {
    return isFlagSet(IMPLIED);
  }

  /** Returns the maximum number of concurrent connections, or -1 for no limit. */
  public long getConnectionLimit() {
    return Long.parseLong(entry.attributes().getOrDefault(CONNECTION_LIMIT, "-1"));
  }

  public @Nullable Instant getValidUntil() {
    String storedText = entry.attributes().get(VALID_UNTIL);
    return storedText == null ? null : Instant.parse(storedText);
  }

  /**
   * Returns whether this role has LOGIN and a password. Authentication is enabled while such a role
   * exists.
   */
  public boolean hasPasswordLogin() {
    return canLogIn() && entry.attributes().containsKey(VERIFIER);
  }

  /**
   * Returns the SCRAM verifier to authenticate against, or null if the role cannot log in at {@code
   * now}.
   */
  public @Nullable String getVerifierAt(Instant now) {
    Instant expiry = getValidUntil();
    return canLogIn() && (expiry == null || now.isBefore(expiry))
        ? entry.attributes().get(VERIFIER)
        : null;
  }

  /**
   * Returns the ids of the roles of which this role is a direct member. They may include dropped
   * roles.
   */
  public List<Long> listGrantedRoleIds() {
    String storedText = entry.attributes().get(MEMBER_OF);
    return storedText == null
        ? List.of()
        : Arrays.stream(storedText.split(",")).map(Long::valueOf).toList();
  }

  public CatalogEntry withGrantedRoleIds(Collection<Long> roleIds) {
    String storedText = roleIds.stream().map(String::valueOf).collect(joining(","));
    return entry.withAttribute(MEMBER_OF, storedText.isEmpty() ? null : storedText);
  }

  /** Returns the session defaults set by ALTER ROLE ... SET, by parameter name. */
  public Map<String, String> getSettings() {
    return entry.attributes().entrySet().stream()
        .filter(attribute -> attribute.getKey().startsWith(SETTING_PREFIX))
        .collect(
            toMap(
                attribute -> attribute.getKey().substring(SETTING_PREFIX.length()),
                Map.Entry::getValue));
  }

  /** Returns only the name, so that the verifier never reaches a log. */
  @Override
  public String toString() {
    return getName();
  }

  private boolean isFlagSet(String key) {
    return "true".equals(entry.attributes().get(key));
  }
}
