package io.seqgate.sql.spi;

import io.seqgate.sql.type.Type;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table or view. A row is any immutable object, and a column is computed from it only when a
 * query reads that column.
 *
 * @param estimatedRowCount a rough size, used to order joins
 * @param rowsPerLookup the columns by which the scanner can find rows without a full scan, each
 *     with the estimated number of rows per value. A join on such a column scans once per outer row
 *     instead of hashing the whole relation.
 * @param scanner returns the rows. It runs on a worker, so it and its iterator may call {@link
 *     QueryContext#await}. Successive calls of the iterator may come from different threads. An
 *     iterator that is {@link AutoCloseable} is closed when the scan ends.
 */
public record Relation<R>(
    String schema,
    String name,
    List<Attribute<R>> attributes,
    long estimatedRowCount,
    Map<String, Long> rowsPerLookup,
    Function<ScanRequest, Iterator<R>> scanner) {

  /** A column, with the function that computes it from a row. */
  public record Attribute<R>(
      String name, Type type, BiFunction<R, QueryContext, @Nullable Object> getter) {}
}
