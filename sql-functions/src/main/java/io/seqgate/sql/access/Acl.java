package io.seqgate.sql.access;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An immutable access control list: the privileges on one object, each with its grantee and
 * grantor.
 *
 * <p>The stored text is a comma-separated list of {@code grantee=letters/grantor} items, where an
 * asterisk after a letter is the grant option. This is PostgreSQL's {@code aclitem} syntax with
 * role ids instead of names, so a new role that reuses a dropped role's name inherits nothing.
 */
public record Acl(List<Grant> grants) {
  /** The grantee id that represents every role. */
  public static final long PUBLIC_ROLE_ID = 0;

  public static final Acl EMPTY = new Acl(List.of());

  private static final Pattern ITEM_PATTERN = Pattern.compile("(\\d+)=([^/]+)/(\\d+)");
  private static final Pattern PRIVILEGE_PATTERN = Pattern.compile("[^*]\\*?");
  private static final Pattern UNQUOTED_NAME_PATTERN = Pattern.compile("\\w*");

  /**
   * Decoded ACLs by stored text. Most entries share a few distinct ACLs. The weight of a cached ACL
   * is the length of its text.
   */
  private static final Cache<String, Acl> DECODE_CACHE =
      Caffeine.newBuilder()
          .maximumWeight(1 << 18)
          .<String, Acl>weigher((storedText, _) -> storedText.length())
          .executor(Runnable::run)
          .build();

  /** One granted privilege. {@code grantable} is true if it was granted WITH GRANT OPTION. */
  public record Grant(long granteeId, long grantorId, Privilege privilege, boolean grantable) {
    Grant withGrantOption(boolean grantable) {
      return new Grant(granteeId, grantorId, privilege, grantable);
    }

    Grant withOwnerReplaced(long oldOwnerId, long newOwnerId) {
      return new Grant(
          granteeId == oldOwnerId ? newOwnerId : granteeId,
          grantorId == oldOwnerId ? newOwnerId : grantorId,
          privilege,
          grantable);
    }
  }

  private record RolePair(long granteeId, long grantorId) {}

  /**
   * Returns the effective ACL of {@code entry}: the stored one, or else PostgreSQL's initial ACL
   * for that type of object.
   */
  public static Acl of(CatalogEntry entry) {
    String storedText = entry.attributes().get(EntryAttributes.ACL);
    if (storedText != null) {
      return decode(storedText);
    }
    long ownerId = EntryAttributes.getOwnerId(entry);
    Securable type = Securable.of(entry);
    Acl acl = ofOwner(type, ownerId);
    if (type == Securable.DATABASE) {
      return EMPTY
          .grant(PUBLIC_ROLE_ID, ownerId, List.of(Privilege.TEMPORARY, Privilege.CONNECT), false)
          .merge(acl);
    }
    return isBuiltInSchema(entry)
        ? acl.grant(PUBLIC_ROLE_ID, ownerId, List.of(Privilege.USAGE), false)
        : acl;
  }

  /**
   * Returns the {@code aclitem[]} value that the system catalog shows for {@code entry}. As in
   * PostgreSQL, it is null until the first GRANT or REVOKE, except for the built-in schemas.
   */
  public static @Nullable List<String> toAclItems(CatalogLookup catalog, CatalogEntry entry) {
    boolean isShown = entry.attributes().containsKey(EntryAttributes.ACL) || isBuiltInSchema(entry);
    return isShown ? of(entry).toAclItems(catalog) : null;
  }

  /** Returns the {@code aclitem} values of this ACL, with role names. */
  public List<String> toAclItems(CatalogLookup catalog) {
    return formatItems(
        id -> id == PUBLIC_ROLE_ID ? "" : quoteRoleName(Roles.getRoleName(catalog, id)));
  }

  /**
   * Returns the ACL that gives {@code ownerId} every privilege of {@code type}, and other roles
   * none.
   */
  public static Acl ofOwner(Securable type, long ownerId) {
    return ofGrants(ownerId, ownerId, type.getPrivileges(), false);
  }

  private static Acl ofGrants(
      long granteeId, long grantorId, Collection<Privilege> privileges, boolean grantable) {
    return new Acl(
        privileges.stream()
            .map(privilege -> new Grant(granteeId, grantorId, privilege, grantable))
            .toList());
  }

  public Acl grant(
      long granteeId, long grantorId, Collection<Privilege> privileges, boolean grantable) {
    return merge(ofGrants(granteeId, grantorId, privileges, grantable));
  }

  /**
   * Returns this ACL without the given grants or, if {@code grantOptionOnly} is true, without their
   * grant option.
   */
  public Acl revoke(
      long granteeId, long grantorId, Collection<Privilege> privileges, boolean grantOptionOnly) {
    Predicate<Grant> isRevoked =
        grant ->
            grant.granteeId == granteeId
                && grant.grantorId == grantorId
                && privileges.contains(grant.privilege);
    return new Acl(
        grants.stream()
            .filter(grant -> grantOptionOnly || !isRevoked.test(grant))
            .map(grant -> isRevoked.test(grant) ? grant.withGrantOption(false) : grant)
            .toList());
  }

  /**
   * Returns the union of both ACLs. A grant that is in both has the grant option if either has it.
   */
  public Acl merge(Acl other) {
    Map<Grant, Grant> merged =
        Stream.concat(grants.stream(), other.grants.stream())
            .collect(
                toMap(
                    grant -> grant.withGrantOption(false),
                    grant -> grant,
                    (first, second) -> first.grantable ? first : second,
                    LinkedHashMap::new));
    return new Acl(List.copyOf(merged.values()));
  }

  /**
   * Returns only the grants that are reachable from the owner through a chain of grant options.
   * This implements REVOKE ... CASCADE.
   */
  public Acl retainReachableFrom(long ownerId) {
    Map<Long, List<Grant>> byGrantor = grants.stream().collect(groupingBy(Grant::grantorId));
    Deque<Grant> pending = new ArrayDeque<>(byGrantor.getOrDefault(ownerId, List.of()));
    Set<Grant> reachable = new HashSet<>(pending);
    while (!pending.isEmpty()) {
      Grant current = pending.remove();
      for (Grant next : byGrantor.getOrDefault(current.granteeId, List.of())) {
        if (current.grantable && next.privilege == current.privilege && reachable.add(next)) {
          pending.add(next);
        }
      }
    }
    return new Acl(grants.stream().filter(reachable::contains).toList());
  }

  /**
   * Returns this ACL with {@code oldOwnerId} replaced by {@code newOwnerId}, as grantor and as
   * grantee.
   */
  public Acl withOwnerReplaced(long oldOwnerId, long newOwnerId) {
    return EMPTY.merge(
        new Acl(
            grants.stream()
                .map(grant -> grant.withOwnerReplaced(oldOwnerId, newOwnerId))
                .toList()));
  }

  public Acl withoutGrantee(long granteeId) {
    return new Acl(grants.stream().filter(grant -> grant.granteeId != granteeId).toList());
  }

  public boolean referencesRole(long roleId) {
    return grants.stream()
        .anyMatch(grant -> grant.granteeId == roleId || grant.grantorId == roleId);
  }

  /** Returns the stored text. */
  public String encode() {
    return String.join(",", formatItems(Long::toString));
  }

  static Acl decode(String storedText) {
    return DECODE_CACHE.get(storedText, Acl::parse);
  }

  private static Acl parse(String storedText) {
    return new Acl(ITEM_PATTERN.matcher(storedText).results().flatMap(Acl::parseItem).toList());
  }

  private static Stream<Grant> parseItem(MatchResult item) {
    long granteeId = Long.parseLong(item.group(1));
    long grantorId = Long.parseLong(item.group(3));
    return PRIVILEGE_PATTERN
        .matcher(item.group(2))
        .results()
        .map(MatchResult::group)
        .map(text ->
            new Grant(
                granteeId, grantorId, Privilege.fromLetter(text.charAt(0)), text.endsWith("*")));
  }

  /** Formats one item for each pair of grantee and grantor. */
  private List<String> formatItems(LongFunction<String> roleNameFormatter) {
    Map<RolePair, List<Grant>> grantsByRoles =
        grants.stream()
            .collect(
                groupingBy(
                    grant -> new RolePair(grant.granteeId, grant.grantorId),
                    LinkedHashMap::new,
                    toList()));
    return grantsByRoles.entrySet().stream()
        .map(item ->
            roleNameFormatter.apply(item.getKey().granteeId)
                + "="
                + formatLetters(item.getValue())
                + "/"
                + roleNameFormatter.apply(item.getKey().grantorId))
        .toList();
  }

  private static String formatLetters(List<Grant> grants) {
    return grants.stream()
        .sorted(Comparator.comparing(Grant::privilege))
        .map(grant -> grant.privilege.getLetter() + (grant.grantable ? "*" : ""))
        .collect(joining());
  }

  private static boolean isBuiltInSchema(CatalogEntry entry) {
    return entry.id() == EntryName.PUBLIC_SCHEMA_ID || entry.id() == EntryName.NONCE_SCHEMA_ID;
  }

  private static String quoteRoleName(String name) {
    return UNQUOTED_NAME_PATTERN.matcher(name).matches()
        ? name
        : '"' + name.replace("\"", "\"\"") + '"';
  }
}
