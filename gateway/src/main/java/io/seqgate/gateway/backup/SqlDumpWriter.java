package io.seqgate.gateway.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.seqgate.gateway.failure.CommandException;
import io.seqgate.gateway.script.SequenceSql;
import io.seqgate.gateway.script.SqlQuoting;
import io.seqgate.sql.access.Acl;
import io.seqgate.sql.access.DefaultPrivileges;
import io.seqgate.sql.access.EntryAttributes;
import io.seqgate.sql.access.Role;
import io.seqgate.sql.access.Securable;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** Writes a backup as a script for plain PostgreSQL. Not thread-safe. */
final class SqlDumpWriter implements BackupSink {
  private static final int MAX_NAME_BYTES = 63;

  /**
   * PostgreSQL's lock table is too small for a single transaction. Without any transaction, a
   * CREATE that failed on a duplicate name would be followed by a setval on an unrelated sequence.
   */
  private static final int ENTRIES_PER_TRANSACTION = 500;

  // Roles are shared by the whole PostgreSQL server. Existing roles are left unchanged, and new
  // ones get no administrative attribute: a superuser of Seqgate must not become one of
  // PostgreSQL.
  private static final String PREAMBLE =
      """
      SET client_encoding = 'UTF8';
      BEGIN;
      CREATE TEMPORARY TABLE new_roles (role text PRIMARY KEY);
      CREATE PROCEDURE pg_temp.create_role(role text, options text) LANGUAGE plpgsql AS $$
      BEGIN
        IF to_regrole(role) IS NULL THEN
          EXECUTE 'CREATE ROLE ' || role || options;
          INSERT INTO pg_temp.new_roles VALUES (role);
        END IF;
      END $$;
      CREATE PROCEDURE pg_temp.add_member(granted text, member text) LANGUAGE plpgsql AS $$
      BEGIN
        IF granted IN (SELECT role FROM pg_temp.new_roles) THEN
          EXECUTE 'GRANT ' || granted || ' TO ' || member;
        END IF;
      END $$;
      """;

  private static final String COUNTER_DEFINITIONS =
      """
      CREATE TABLE public.next_nonce (
        seq text PRIMARY KEY, curr_val bigint NOT NULL, increment bigint NOT NULL DEFAULT 1);
      CREATE FUNCTION public.next_nonce(text) RETURNS bigint LANGUAGE sql STRICT AS $$
        INSERT INTO public.next_nonce AS counter VALUES ($1, 1)
        ON CONFLICT (seq) DO UPDATE SET curr_val = counter.curr_val + counter.increment
        RETURNING curr_val $$;
      """;

  private final Writer out;
  private final Map<Long, Role> roles = new LinkedHashMap<>();
  private final Map<Long, String> schemas = new HashMap<>();
  private boolean hasCounters;
  private long entryCount;

  SqlDumpWriter(Writer out, Instant takenAt) throws IOException {
    this.out = out;
    out.write("-- Seqgate's sequences at " + takenAt + ", for PostgreSQL.\n" + PREAMBLE);
  }

  @Override
  public void accept(SnapshotRecord record) throws IOException {
    switch (record) {
      case CatalogEntry entry -> writeEntry(entry);
      case SnapshotRecord.End _ -> finishScript();
      case Gap _, SequenceReceipt _ -> {} // PostgreSQL has no equivalent.
    }
  }

  private void writeEntry(CatalogEntry entry) throws IOException {
    long parent = entry.name().parentId();
    if (parent == EntryName.ROLES_PARENT_ID) {
      writeRole(new Role(entry));
    } else if (parent == EntryName.SCHEMAS_PARENT_ID) {
      writeSchema(entry);
    } else if (parent == EntryName.NONCE_SCHEMA_ID) {
      writeCounter(entry);
    } else if (parent != EntryName.SETTINGS_PARENT_ID) {
      writeSequence(entry);
    }
    if (++entryCount % ENTRIES_PER_TRANSACTION == 0) {
      out.write("COMMIT;\nBEGIN;\n");
    }
  }

  private void finishScript() throws IOException {
    for (Role role : roles.values()) {
      for (long granted : role.listGrantedRoleIds()) {
        if (roles.containsKey(granted)) {
          writeCall("add_member", quoteRoleName(granted), quoteRoleName(role.getId()));
        }
      }
      for (DefaultPrivileges defaults : DefaultPrivileges.listForRole(role.entry())) {
        writeDefaultPrivileges(defaults);
      }
    }
    out.write("COMMIT;\n");
  }

  private void writeRole(Role role) throws IOException {
    requireShortName(role.entry());
    roles.put(role.getId(), role);
    String verifier = role.entry().attributes().get(Role.VERIFIER);
    Instant validUntil = role.getValidUntil();
    String options =
        (role.hasPasswordLogin() ? " LOGIN" : "")
            + (role.inheritsPrivileges() ? "" : " NOINHERIT")
            + (role.getConnectionLimit() < 0
                ? ""
                : " CONNECTION LIMIT " + role.getConnectionLimit())
            + (verifier == null ? "" : " PASSWORD " + SqlQuoting.quoteLiteral(verifier))
            + (validUntil == null || validUntil.equals(Instant.MAX)
                ? ""
                : " VALID UNTIL "
                    + SqlQuoting.quoteLiteral(
                        validUntil.equals(Instant.MIN) ? "-infinity" : "" + validUntil));
    writeCall("create_role", quoteRoleName(role.getId()), options);
  }

  private void writeSchema(CatalogEntry schema) throws IOException {
    if (schema.id() != EntryName.NONCE_SCHEMA_ID) {
      requireShortName(schema);
      schemas.put(schema.id(), schema.name().text());
      String name = SqlQuoting.quoteIdentifier(schema.name().text());
      if (!name.equals("public")) {
        out.write("CREATE SCHEMA " + name + ";\n");
      }
      writeOwnerAndPrivileges(schema, "SCHEMA " + name);
    }
  }

  private void writeSequence(CatalogEntry entry) throws IOException {
    requireShortName(entry);
    String name =
        SqlQuoting.quoteQualifiedName(
            requireNonNull(schemas.get(entry.name().parentId())), entry.name().text());
    SequenceState sequence = entry.requireSequence();
    out.write(SequenceSql.renderCreate(name, sequence.options()) + ";\n");
    if (sequence.called() || sequence.lastValue() != sequence.options().start()) {
      out.write(
          "SELECT pg_catalog.setval(%s, %s, %s);\n"
              .formatted(SqlQuoting.quoteLiteral(name), sequence.lastValue(), sequence.called()));
    }
    writeOwnerAndPrivileges(entry, "SEQUENCE " + name);
  }

  private void writeCounter(CatalogEntry entry) throws IOException {
    if (!hasCounters) {
      hasCounters = true;
      out.write(COUNTER_DEFINITIONS);
    }
    SequenceState counter = entry.requireSequence();
    out.write(
        "INSERT INTO public.next_nonce VALUES (%s, %s, %s);\n"
            .formatted(
                SqlQuoting.quoteLiteral(entry.name().text()),
                counter.getCurrentValue(),
                counter.options().increment()));
  }

  private void writeOwnerAndPrivileges(CatalogEntry entry, String object) throws IOException {
    long owner = EntryAttributes.getOwnerId(entry);
    if (roles.containsKey(owner)) {
      out.write("ALTER " + object + " OWNER TO " + quoteRoleName(owner) + ";\n");
    }
    String comment = EntryAttributes.getComment(entry);
    if (comment != null) {
      out.write("COMMENT ON " + object + " IS " + SqlQuoting.quoteLiteral(comment) + ";\n");
    }
    if (entry.attributes().containsKey(EntryAttributes.ACL)) {
      writeGrants("", Acl.of(entry), object, owner);
    }
  }

  private void writeDefaultPrivileges(DefaultPrivileges defaults) throws IOException {
    String prefix = "ALTER DEFAULT PRIVILEGES FOR ROLE " + quoteRoleName(defaults.roleId()) + " ";
    String schema = schemas.get(defaults.schemaId());
    if (schema != null) {
      prefix += "IN SCHEMA " + SqlQuoting.quoteIdentifier(schema) + " ";
    } else if (defaults.schemaId() != DefaultPrivileges.ALL_SCHEMAS) {
      return;
    }
    String objects = defaults.type() == Securable.SCHEMA ? "SCHEMAS" : "SEQUENCES";
    writeGrants(prefix, defaults.acl(), objects, defaults.roleId());
  }

  private void writeGrants(String prefix, Acl acl, String object, long owner) throws IOException {
    for (Acl.Grant grant : acl.grants()) {
      long grantee = grant.granteeId();
      if (grantee != owner && (grantee == Acl.PUBLIC_ROLE_ID || roles.containsKey(grantee))) {
        out.write(
            "%sGRANT %s ON %s TO %s%s;\n"
                .formatted(
                    prefix,
                    grant.privilege().name(),
                    object,
                    grantee == Acl.PUBLIC_ROLE_ID ? "PUBLIC" : quoteRoleName(grantee),
                    grant.grantable() ? " WITH GRANT OPTION" : ""));
      }
    }
  }

  private void writeCall(String procedure, String first, String second) throws IOException {
    out.write(
        "CALL pg_temp.%s(%s, %s);\n"
            .formatted(procedure, SqlQuoting.quoteLiteral(first), SqlQuoting.quoteLiteral(second)));
  }

  private String quoteRoleName(long id) {
    return SqlQuoting.quoteIdentifier(requireNonNull(roles.get(id)).getName());
  }

  private static void requireShortName(CatalogEntry entry) {
    String name = entry.name().text();
    if (name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw new CommandException(
          "PostgreSQL would cut the name %s to %s bytes, and might merge it with another; rename it"
              .formatted(SqlQuoting.quoteIdentifier(name), MAX_NAME_BYTES));
    }
  }
}
