package io.seqgate.gateway.migrate;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.seqgate.gateway.script.SqlQuoting;
import io.seqgate.store.api.SequenceState;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Generates the script that switches column defaults to Seqgate. The script locks the tables, and
 * then fails if a local sequence has advanced past its imported position, so it is safe to run
 * while the application is writing.
 */
final class CutoverScript {
  /**
   * A column whose values come from a sequence. Each string is SQL, as PostgreSQL prints it.
   *
   * @param expression the column's default, or null for an identity column
   */
  record Column(
      long sequenceOid, String table, String name, @Nullable String expression, String sequence) {}

  private CutoverScript() {}

  static String render(List<SourceSequence> imported, List<Column> columns) {
    Map<Long, SourceSequence> byOid =
        imported.stream().collect(toMap(SourceSequence::oid, source -> source));
    Set<String> locks = new LinkedHashSet<>();
    Set<String> checks = new LinkedHashSet<>();
    StringBuilder identities = new StringBuilder();
    // Keyed by column, because one default can use several sequences.
    Map<String, String> defaults = new LinkedHashMap<>();
    for (Column column : columns) {
      SourceSequence source = byOid.get(column.sequenceOid);
      if (source == null) {
        continue;
      }
      String local = "nextval('" + column.sequence.replace("'", "''") + "'::regclass)";
      String remote = "seqgate.nextval(" + SqlQuoting.quoteLiteral(source.getQualifiedName()) + ")";
      // Partitions and children have defaults of their own, but share their parent's identity.
      String table = (column.expression == null ? "" : "ONLY ") + column.table;
      String alter = "ALTER TABLE " + table + " ALTER COLUMN " + column.name;
      String expression =
          defaults.getOrDefault(alter, requireNonNullElse(column.expression, local));
      if (!expression.contains(local)) {
        continue;
      }
      defaults.put(alter, expression.replace(local, remote));
      locks.add("LOCK TABLE " + column.table + ";\n");
      checks.add(renderCheck(source));
      if (column.expression == null) {
        identities.append(alter).append(" DROP IDENTITY;\n");
      }
    }
    StringBuilder script =
        new StringBuilder(
            """
            -- Switches columns over to Seqgate. Run the script of "seqgate bridge" first.
            BEGIN;
            SET LOCAL client_encoding = 'UTF8';
            SET LOCAL standard_conforming_strings = on;
            SET LOCAL search_path = pg_catalog;
            CREATE PROCEDURE pg_temp.check_not_past(source regclass, imported numeric, direction int)
            LANGUAGE plpgsql AS $$
            DECLARE overtaken boolean;
            BEGIN
              EXECUTE 'SELECT is_called AND sign(last_value - $1) = $2 FROM ' || source::text
                INTO overtaken USING imported, direction;
              IF overtaken THEN
                RAISE object_not_in_prerequisite_state USING
                  MESSAGE = concat(source, ' has moved past ', imported, ' since the import'),
                  HINT = 'Import again, with a larger --margin or with writers stopped.';
              END IF;
            END $$;
            """);
    locks.forEach(script::append);
    checks.forEach(script::append);
    script.append(identities);
    defaults.forEach((alter, value) -> script.append(alter + " SET DEFAULT " + value + ";\n"));
    return script.append("DROP PROCEDURE pg_temp.check_not_past;\nCOMMIT;\n").toString();
  }

  private static String renderCheck(SourceSequence source) {
    SequenceState sequence = source.sequence();
    return "CALL pg_temp.check_not_past(%s, %s, %s);\n"
        .formatted(
            SqlQuoting.quoteLiteral(source.getQualifiedName()),
            sequence.getCurrentValue(),
            Long.signum(sequence.options().increment()));
  }
}
