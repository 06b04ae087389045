package io.seqgate.sql.access;

import static io.seqgate.sql.access.Privilege.CONNECT;
import static io.seqgate.sql.access.Privilege.CREATE;
import static io.seqgate.sql.access.Privilege.SELECT;
import static io.seqgate.sql.access.Privilege.TEMPORARY;
import static io.seqgate.sql.access.Privilege.UPDATE;
import static io.seqgate.sql.access.Privilege.USAGE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogLookup;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.StoreSetting;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.assertj.core.groups.Tuple;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Pins the text attributes in which data directories and backups store owners, ACLs, comments, role
 * options, default privileges and settings. Every literal was written by Seqgate 0.1.0, so a
 * failure means that existing data would be misread: change the code, not the literal.
 *
 * <p>The script {@code stored-attributes.sql} has the statements that produce these attributes, and
 * checks that they are still written the same way.
 */
class StoredAttributesTest {
  private static final long DATABASE_OWNER_ID = 6171;
  private static final long READERS_ID = 16386;
  private static final long WRITERS_ID = 16387;
  private static final long OPERATOR_ID = 16388;
  private static final long SHOP_ID = 16389;

  private static final String VERIFIER =
      "SCRAM-SHA-256$4096:c2FsdHNhbHRzYWx0c2FsdA==$AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
          + ":BBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBBA=";
  private static final String SECRET = "l50qmCHI2egiCBCv4QiBdO43cqa+Ez04SwWE4nm7+7Y=";

  private static final CatalogEntry ROOT =
      createEntry(
          16384, 2, "root", Map.of("login", "true", "superuser", "true", "verifier", VERIFIER));
  private static final CatalogEntry ADMIN =
      createEntry(16385, 2, "admin", Map.of("implied", "true"));
  private static final CatalogEntry READERS =
      createEntry(
          READERS_ID, 2, "readers", Map.of("valid until", "+1000000000-12-31T23:59:59.999999999Z"));
  private static final CatalogEntry WRITERS =
      createEntry(
          WRITERS_ID,
          2,
          "writers",
          Map.ofEntries(
              Map.entry("bypassrls", "false"),
              Map.entry("createdb", "false"),
              Map.entry("createrole", "false"),
              Map.entry("default SCHEMA 0", "16387=UC/16387,16386=U/16387"),
              Map.entry("default SEQUENCE 16389", "16386=r*/16387"),
              Map.entry("inherit", "false"),
              Map.entry("login", "false"),
              Map.entry("replication", "false"),
              Map.entry("superuser", "false"),
              Map.entry("valid until", "-1000000000-01-01T00:00:00Z")));
  private static final CatalogEntry OPERATOR =
      createEntry(
          OPERATOR_ID,
          2,
          "operator",
          Map.ofEntries(
              Map.entry("bypassrls", "true"),
              Map.entry("comment", "on call"),
              Map.entry("connection limit", "7"),
              Map.entry("createdb", "true"),
              Map.entry("createrole", "true"),
              Map.entry("inherit", "true"),
              Map.entry("member of", "16387,16386"),
              Map.entry("replication", "true"),
              Map.entry("set TimeZone", "Europe/Oslo"),
              Map.entry("set app.tenant", "x=1"),
              Map.entry("set search_path", "shop, \"Other\""),
              Map.entry("set statement_timeout", "120000"),
              Map.entry("superuser", "true"),
              Map.entry("valid until", "2031-02-03T04:05:06.789Z")));
  private static final CatalogEntry PUBLIC_SCHEMA = createEntry(2200, 1, "public", Map.of());
  private static final CatalogEntry SHOP =
      createEntry(
          SHOP_ID,
          1,
          "shop",
          Map.of("acl", "16388=UC/16388,16387=C/16388,0=U/16388", "owner", "16388"));
  private static final CatalogEntry ORDERS =
      createEntry(
          16390,
          SHOP_ID,
          "orders",
          Map.of(
              "acl", "16388=rwU/16388,16386=rU/16388,16387=w*/16388,16386=w/16387",
              "comment", "order numbers",
              "owner", "16388"));
  private static final CatalogEntry REVOKED =
      createEntry(16391, SHOP_ID, "revoked", Map.of("acl", "", "owner", "16385"));
  private static final CatalogEntry DATABASE =
      createEntry(16392, 3, "seqgate", Map.of("acl", "0=Tc/6171,6171=CTc/6171,16387=C/6171"));

  private static final CatalogLookup CATALOG =
      new FixedLookup(
          List.of(
              WRITERS,
              DATABASE,
              createEntry(16393, 3, "block_size", Map.of("value", "64")),
              createEntry(16394, 3, "key_retention", Map.of("value", "3600000")),
              createEntry(16395, 3, "max_keys", Map.of("value", "12345")),
              createEntry(16396, 3, "authentication", Map.of("secret", SECRET))));

  private record FixedLookup(List<CatalogEntry> catalog) implements CatalogLookup {
    @Override
    public @Nullable CatalogEntry findEntry(EntryName name) {
      return catalog.stream().filter(entry -> entry.name().equals(name)).findAny().orElse(null);
    }

    @Override
    public @Nullable CatalogEntry getEntry(long id) {
      return catalog.stream().filter(entry -> entry.id() == id).findAny().orElse(null);
    }
  }

  @Test
  void decodeSequenceReturnsOwnerCommentAndGrants() {
    assertThat(Securable.of(ORDERS)).isEqualTo(Securable.SEQUENCE);
    assertThat(EntryAttributes.getOwnerId(ORDERS)).isEqualTo(OPERATOR_ID);
    assertThat(EntryAttributes.getComment(ORDERS)).isEqualTo("order numbers");
    assertGrants(
        Acl.of(ORDERS),
        tuple(OPERATOR_ID, OPERATOR_ID, SELECT, false),
        tuple(OPERATOR_ID, OPERATOR_ID, UPDATE, false),
        tuple(OPERATOR_ID, OPERATOR_ID, USAGE, false),
        tuple(READERS_ID, OPERATOR_ID, SELECT, false),
        tuple(READERS_ID, OPERATOR_ID, USAGE, false),
        tuple(WRITERS_ID, OPERATOR_ID, UPDATE, true),
        tuple(READERS_ID, WRITERS_ID, UPDATE, false));
  }

  @Test
  void decodeSchemaReturnsGrantsIncludingPublic() {
    assertThat(Securable.of(SHOP)).isEqualTo(Securable.SCHEMA);
    assertGrants(
        Acl.of(SHOP),
        tuple(OPERATOR_ID, OPERATOR_ID, USAGE, false),
        tuple(OPERATOR_ID, OPERATOR_ID, CREATE, false),
        tuple(WRITERS_ID, OPERATOR_ID, CREATE, false),
        tuple(Acl.PUBLIC_ROLE_ID, OPERATOR_ID, USAGE, false));
  }

  @Test
  void decodeDatabaseReturnsGrants() {
    assertThat(Securable.of(DATABASE)).isEqualTo(Securable.DATABASE);
    assertGrants(
        Acl.of(Securable.getDatabaseEntry(CATALOG)),
        tuple(Acl.PUBLIC_ROLE_ID, DATABASE_OWNER_ID, TEMPORARY, false),
        tuple(Acl.PUBLIC_ROLE_ID, DATABASE_OWNER_ID, CONNECT, false),
        tuple(DATABASE_OWNER_ID, DATABASE_OWNER_ID, CREATE, false),
        tuple(DATABASE_OWNER_ID, DATABASE_OWNER_ID, TEMPORARY, false),
        tuple(DATABASE_OWNER_ID, DATABASE_OWNER_ID, CONNECT, false),
        tuple(WRITERS_ID, DATABASE_OWNER_ID, CREATE, false));
  }

  @Test
  void decodeEmptyAclReturnsNoGrants() {
    assertThat(Acl.of(REVOKED).grants()).isEmpty();
  }

  @Test
  void decodeEntryWithoutAttributesReturnsBuiltInOwnerAndAcl() {
    assertThat(EntryAttributes.getOwnerId(PUBLIC_SCHEMA)).isEqualTo(DATABASE_OWNER_ID);
    assertThat(EntryAttributes.getComment(PUBLIC_SCHEMA)).isNull();
    assertGrants(
        Acl.of(PUBLIC_SCHEMA),
        tuple(DATABASE_OWNER_ID, DATABASE_OWNER_ID, USAGE, false),
        tuple(DATABASE_OWNER_ID, DATABASE_OWNER_ID, CREATE, false),
        tuple(Acl.PUBLIC_ROLE_ID, DATABASE_OWNER_ID, USAGE, false));
  }

  @Test
  void encodeDecodedAclReturnsStoredText() {
    for (CatalogEntry entry : List.of(ORDERS, SHOP, DATABASE, REVOKED)) {
      assertThat(Acl.of(entry).encode()).isEqualTo(entry.attributes().get("acl"));
    }
  }

  @Test
  void encodeAclWritesLettersInPostgresqlOrder() {
    List<Privilege> reversed = List.of(CONNECT, TEMPORARY, CREATE, USAGE, UPDATE, SELECT);

    assertThat(Acl.EMPTY.grant(READERS_ID, WRITERS_ID, reversed, false).encode())
        .isEqualTo("16386=rwUCTc/16387");
  }

  @Test
  void decodeRoleFlagReadsOnlyItsOwnKey() {
    Map<String, Predicate<Role>> accessors =
        Map.of(
            "superuser", Role::isSuperuser,
            "login", Role::canLogIn,
            "inherit", Role::inheritsPrivileges,
            "createrole", Role::canCreateRole,
            "createdb", Role::canCreateDatabase,
            "replication", Role::canReplicate,
            "bypassrls", Role::canBypassRls,
            "implied", Role::isImplied);
    for (String enabledKey : accessors.keySet()) {
      Role role = new Role(WRITERS.withAttribute(enabledKey, "true"));
      accessors.forEach((key, accessor) ->
          assertThat(accessor.test(role))
              .as("%s when only %s is true", key, enabledKey)
              .isEqualTo(key.equals(enabledKey)));
    }
  }

  @Test
  void decodeRoleReturnsOptionsMembershipsAndSettings() {
    Role role = new Role(OPERATOR);

    assertThat(role.getConnectionLimit()).isEqualTo(7);
    assertThat(role.getValidUntil()).isEqualTo(Instant.ofEpochMilli(1_927_857_906_789L));
    assertThat(role.listGrantedRoleIds()).containsExactly(WRITERS_ID, READERS_ID);
    assertThat(EntryAttributes.getComment(OPERATOR)).isEqualTo("on call");
    assertThat(role.getSettings())
        .isEqualTo(
            Map.of(
                "TimeZone", "Europe/Oslo",
                "app.tenant", "x=1",
                "search_path", "shop, \"Other\"",
                "statement_timeout", "120000"));
  }

  @Test
  void decodeImpliedRoleReturnsDefaults() {
    Role role = new Role(ADMIN);

    assertThat(role.isImplied()).isTrue();
    assertThat(role.inheritsPrivileges()).isTrue();
    assertThat(role.isSuperuser()).isFalse();
    assertThat(role.canLogIn()).isFalse();
    assertThat(role.getConnectionLimit()).isEqualTo(-1);
    assertThat(role.getValidUntil()).isNull();
    assertThat(role.listGrantedRoleIds()).isEmpty();
  }

  @Test
  void decodeInfiniteExpiryReturnsInstantBounds() {
    assertThat(new Role(READERS).getValidUntil()).isEqualTo(Instant.MAX);
    assertThat(new Role(WRITERS).getValidUntil()).isEqualTo(Instant.MIN);
  }

  @Test
  void decodeLoginRoleReturnsVerifier() {
    assertThat(new Role(ROOT).getVerifierAt(Instant.EPOCH)).isEqualTo(VERIFIER);
  }

  @Test
  void encodeMembershipsWritesCommaSeparatedIds() {
    assertThat(new Role(ADMIN).withGrantedRoleIds(List.of(WRITERS_ID, READERS_ID)).attributes())
        .containsEntry("member of", "16387,16386");
  }

  @Test
  void decodeDefaultPrivilegesReturnsScopeAndGrants() {
    List<DefaultPrivileges> defaults = DefaultPrivileges.listForRole(WRITERS);

    assertThat(defaults)
        .extracting(DefaultPrivileges::roleId, DefaultPrivileges::schemaId, DefaultPrivileges::type)
        .containsExactly(
            tuple(WRITERS_ID, DefaultPrivileges.ALL_SCHEMAS, Securable.SCHEMA),
            tuple(WRITERS_ID, SHOP_ID, Securable.SEQUENCE));
    assertGrants(
        defaults.getFirst().acl(),
        tuple(WRITERS_ID, WRITERS_ID, USAGE, false),
        tuple(WRITERS_ID, WRITERS_ID, CREATE, false),
        tuple(READERS_ID, WRITERS_ID, USAGE, false));
    assertGrants(defaults.getLast().acl(), tuple(READERS_ID, WRITERS_ID, SELECT, true));
  }

  @Test
  void encodeDefaultPrivilegesWritesStoredKeysAndText() {
    CatalogEntry role = createEntry(WRITERS_ID, 2, "writers", Map.of());
    for (DefaultPrivileges defaults : DefaultPrivileges.listForRole(WRITERS)) {
      role = defaults.storeIn(role, defaults.acl());
    }

    assertThat(role.attributes())
        .isEqualTo(
            Map.of(
                "default SCHEMA 0", "16387=UC/16387,16386=U/16387",
                "default SEQUENCE 16389", "16386=r*/16387"));
  }

  @Test
  void decodeSystemSettingsReturnsValues() {
    assertThat(StoreSetting.BLOCK_SIZE.readValue(CATALOG)).isEqualTo(64);
    assertThat(StoreSetting.KEY_RETENTION_MILLIS.readValue(CATALOG)).isEqualTo(3_600_000);
    assertThat(StoreSetting.MAX_KEYS.readValue(CATALOG)).isEqualTo(12_345);
  }

  @Test
  void decodeAuthenticationEntryRequiresPasswordsAndReturnsSecret() {
    assertThat(Roles.isAuthenticationDisabled(CATALOG)).isFalse();
    assertThat(CATALOG.findEntry(Roles.AUTHENTICATION_ENTRY))
        .extracting(entry -> entry.attributes().get(Roles.MOCK_SALT_SECRET))
        .isEqualTo(SECRET);
  }

  private static CatalogEntry createEntry(
      long id, long parentId, String name, Map<String, String> attributes) {
    return CatalogEntry.of(id, new EntryName(parentId, name), attributes, null);
  }

  /** Each tuple is the grantee, the grantor, the privilege and the grant option. */
  private static void assertGrants(Acl acl, Tuple... expected) {
    assertThat(acl.grants())
        .extracting(
            Acl.Grant::granteeId, Acl.Grant::grantorId, Acl.Grant::privilege, Acl.Grant::grantable)
        .containsExactly(expected);
  }
}
