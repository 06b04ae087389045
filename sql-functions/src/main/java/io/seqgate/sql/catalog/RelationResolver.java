package io.seqgate.sql.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.Relation;
import io.seqgate.store.api.CatalogEntry;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Resolves the relation names in a FROM clause. */
public final class RelationResolver {
  private static final Map<Long, Relation<?>> BUILT_IN = buildRelations();

  private RelationResolver() {}

  /** Builds every built-in relation. One that no class supplies with rows is empty. */
  private static Map<Long, Relation<?>> buildRelations() {
    return Stream.of(
            RelationDefinition.ALL.stream()
                .<RelationBuilder<?>>map(RelationBuilder::ofEmpty)
                .toList(),
            ClassTables.createRelations(),
            SequenceTables.createRelations(),
            SeqgateTables.createRelations(),
            TypeTables.createRelations(),
            RoleTables.createRelations(),
            DatabaseTables.createRelations(),
            SessionTables.createRelations())
        .flatMap(List::stream)
        .collect(
            toUnmodifiableMap(
                builder -> builder.getDefinition().oid(),
                RelationBuilder::build,
                (_, supplied) -> supplied));
  }

  /**
   * Returns the built-in relation or sequence with this name, or null. Two results for the same
   * object are equal.
   */
  public static @Nullable Relation<?> findRelation(
      SessionContext session, @Nullable String schema, String name) {
    RelationDefinition definition = RelationDefinition.resolveName(session, schema, name);
    if (definition != null) {
      return requireNonNull(BUILT_IN.get(definition.oid()));
    }
    CatalogEntry sequence = session.getNameResolver().findSequence(schema, name);
    return sequence == null ? null : SequenceRelation.of(QualifiedSequence.of(session, sequence));
  }
}
