package io.seqgate.sql.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.type.Type;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The definition of a built-in relation, parsed from one line of {@code relations.txt}.
 *
 * @param kind the value of {@code pg_class.relkind}: "r" for a table or "v" for a view
 */
record RelationDefinition(String schema, String name, long oid, String kind, List<Column> columns) {
  static final List<RelationDefinition> ALL = loadDefinitions();

  private static final Map<String, List<RelationDefinition>> BY_NAME =
      ALL.stream().collect(Collectors.groupingBy(RelationDefinition::name));

  private static final Map<Long, RelationDefinition> BY_OID =
      ALL.stream().collect(Collectors.toMap(RelationDefinition::oid, relation -> relation));

  private static List<RelationDefinition> loadDefinitions() {
    try (InputStream input =
        requireNonNull(RelationDefinition.class.getResourceAsStream("relations.txt"))) {
      return new String(input.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .map(RelationDefinition::parseLine)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static RelationDefinition parseLine(String line) {
    String[] fields = line.split(" ", -1);
    String[] name = fields[0].split("\\.", -1);
    List<Column> columns =
        Arrays.stream(fields, 3, fields.length)
            .map(word -> word.split(":", -1))
            .map(column ->
                new Column(column[0], requireNonNull(Type.findByName(column[1]), column[1])))
            .toList();
    return new RelationDefinition(name[0], name[1], Long.parseLong(fields[1]), fields[2], columns);
  }

  /** Returns the definition of a relation that is known to exist. */
  static RelationDefinition requireByName(String schema, String name) {
    return requireNonNull(findInSchema(schema, name), name);
  }

  static @Nullable RelationDefinition findByOid(long oid) {
    return BY_OID.get(oid);
  }

  /**
   * Resolves a name to a built-in relation, using the search path if {@code schema} is null.
   * Returns null if the name resolves to a sequence or to nothing.
   */
  static @Nullable RelationDefinition resolveName(
      SessionContext session, @Nullable String schema, String name) {
    if (!BY_NAME.containsKey(name)) {
      return null;
    }
    RelationDefinition definition =
        findInSchema(schema == null ? Schemas.PG_CATALOG : schema, name);
    if (definition != null || schema != null) {
      return definition;
    }
    for (String pathSchema : session.getNameResolver().getSearchPath()) {
      definition = findInSchema(pathSchema, name);
      if (definition != null || session.getNameResolver().findSequence(pathSchema, name) != null) {
        break;
      }
    }
    return definition;
  }

  private static @Nullable RelationDefinition findInSchema(String schema, String name) {
    return BY_NAME.getOrDefault(name, List.of()).stream()
        .filter(relation -> relation.schema.equals(schema))
        .findAny()
        .orElse(null);
  }

  boolean isVisible(SessionContext session) {
    return equals(resolveName(session, null, name));
  }

  boolean isTable() {
    return kind.equals("r");
  }
}
