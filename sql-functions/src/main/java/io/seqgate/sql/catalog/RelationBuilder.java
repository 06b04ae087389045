package io.seqgate.sql.catalog;

import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.Column;
import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.Relation.Attribute;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.sql.type.Type;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Builds a {@link Relation} from a {@link RelationDefinition}, a row source and a value function
 * for each column.
 *
 * <p>A column without a value function is NULL, except in a table (as opposed to a view), where it
 * defaults to zero, false or an empty {@code "char"} according to its type. Confined to the thread
 * that builds the relation.
 */
final class RelationBuilder<R> {
  /** The estimated row count of a relation that has a row for each sequence. */
  static final long LARGE_ROW_COUNT = 1_000_000;

  private static final long DEFAULT_ROW_COUNT = 100;

  private final RelationDefinition definition;
  private final RowSource<R> rowSource;
  private final Map<String, BiFunction<R, QueryContext, @Nullable Object>> columnValues =
      new HashMap<>();
  private final Map<String, Long> lookups = new HashMap<>();
  private long estimatedRowCount = DEFAULT_ROW_COUNT;

  /** Produces the rows. It may omit rows that the scan's predicates exclude. */
  interface RowSource<R> {
    Stream<R> readRows(ScanRequest scan, SessionContext session);
  }

  interface ColumnValue<R> {
    @Nullable Object compute(R row);
  }

  interface SessionColumnValue<R> {
    @Nullable Object compute(R row, SessionContext session);
  }

  private RelationBuilder(RelationDefinition definition, RowSource<R> rowSource) {
    this.definition = definition;
    this.rowSource = rowSource;
  }

  /** Starts building a relation in {@code pg_catalog}. */
  static <R> RelationBuilder<R> of(String name, RowSource<R> rowSource) {
    return of(Schemas.PG_CATALOG, name, rowSource);
  }

  static <R> RelationBuilder<R> of(String schema, String name, RowSource<R> rowSource) {
    return new RelationBuilder<>(RelationDefinition.requireByName(schema, name), rowSource);
  }

  static RelationBuilder<Object> ofEmpty(RelationDefinition definition) {
    return new RelationBuilder<>(definition, (_, _) -> Stream.empty()).estimatedRowCount(0);
  }

  RelationBuilder<R> estimatedRowCount(long rowCount) {
    estimatedRowCount = rowCount;
    return this;
  }

  /**
   * Declares that the row source can look up {@code column} without a full scan. See {@link
   * Relation#rowsPerLookup}.
   */
  RelationBuilder<R> lookupColumn(String column, long estimatedMatchCount) {
    lookups.put(column, estimatedMatchCount);
    return this;
  }

  RelationBuilder<R> column(String column, ColumnValue<R> value) {
    return column(column, (row, _) -> value.compute(row));
  }

  RelationBuilder<R> column(String column, SessionColumnValue<R> value) {
    if (definition.columns().stream().noneMatch(candidate -> candidate.name().equals(column))) {
      throw new IllegalArgumentException(
          "relation " + definition.name() + " has no column " + column);
    }
    columnValues.put(column, (row, context) -> value.compute(row, SessionContext.of(context)));
    return this;
  }

  /** Gives {@code column} the same value in every row. */
  RelationBuilder<R> constantColumn(String column, Object value) {
    return column(column, _ -> value);
  }

  RelationDefinition getDefinition() {
    return definition;
  }

  Relation<R> build() {
    return new Relation<>(
        definition.schema(),
        definition.name(),
        definition.columns().stream().map(this::toAttribute).toList(),
        estimatedRowCount,
        Map.copyOf(lookups),
        scan -> rowSource.readRows(scan, SessionContext.of(scan.getContext())).iterator());
  }

  private Attribute<R> toAttribute(Column column) {
    Object defaultValue = definition.isTable() ? getDefaultValue(column.type()) : null;
    return new Attribute<>(
        column.name(),
        column.type(),
        columnValues.getOrDefault(column.name(), (_, _) -> defaultValue));
  }

  private static @Nullable Object getDefaultValue(Type type) {
    return switch (type.getName()) {
      case "bool" -> false;
      case "int2", "int4", "int8", "oid", "xid", "regproc" -> 0L;
      case "float4" -> 0.0;
      case "char" -> "";
      default -> null;
    };
  }
}
