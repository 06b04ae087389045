package io.seqgate.sql.execution;

import io.seqgate.sql.spi.QueryContext;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.ScanRequest;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a relation, and passes {@code predicates} to its scanner.
 *
 * @param referencedColumns the columns that the query reads. The analyzer adds to this set until it
 *     has bound the whole statement; it does not change afterwards.
 */
public record RelationScan(
    Relation<?> relation,
    int slot,
    Set<String> referencedColumns,
    List<PushdownPredicate> predicates)
    implements SlotSource {

  /** Estimates how many rows the scanner has to read. */
  public long estimateRowCount() {
    long rowCount = relation.estimatedRowCount();
    for (PushdownPredicate predicate : predicates) {
      rowCount =
          Math.min(
              rowCount, relation.rowsPerLookup().getOrDefault(getColumnName(predicate), rowCount));
    }
    return rowCount;
  }

  /** Returns whether the scanner can look up rows by a value from another FROM item. */
  public boolean isIndexJoin() {
    return predicates.stream()
        .anyMatch(predicate ->
            !predicate.getDependencies().isEmpty()
                && relation.rowsPerLookup().containsKey(getColumnName(predicate)));
  }

  private String getColumnName(PushdownPredicate predicate) {
    return relation.attributes().get(predicate.columnIndex()).name();
  }

  @Override
  public SlotIterator open(Frame frame) {
    return new ScanIterator(frame);
  }

  private final class ScanIterator implements SlotIterator, ScanRequest {
    private final Frame frame;

    /** The intersection of the predicates' domains, by column name. */
    private final Map<String, PushdownPredicate.Domain> domains = new HashMap<>();

    private @Nullable Iterator<?> rows;

    ScanIterator(Frame frame) {
      this.frame = frame;
    }

    @Override
    public boolean next() {
      frame.checkInterrupts();
      if (rows == null) {
        predicates.forEach(predicate ->
            domains.merge(
                getColumnName(predicate),
                predicate.evaluateDomain(frame),
                PushdownPredicate.Domain::intersect));
        rows = relation.scanner().apply(this);
        if (rows instanceof AutoCloseable resource) {
          frame.registerResource(resource);
        }
      }
      if (rows.hasNext()) {
        frame.slots[slot] = rows.next();
        return true;
      }
      if (rows instanceof AutoCloseable resource) {
        frame.closeResource(resource);
      }
      return false;
    }

    private PushdownPredicate.Domain getDomain(String column) {
      return domains.getOrDefault(column, PushdownPredicate.Domain.ALL);
    }

    @Override
    public @Nullable Set<Object> getAllowedValues(String column) {
      return getDomain(column).values();
    }

    @Override
    public String getPrefix(String column) {
      return getDomain(column).prefix();
    }

    @Override
    public Predicate<String> getFilter(String column) {
      return getDomain(column).filter();
    }

    @Override
    public boolean isColumnReferenced(String column) {
      return referencedColumns.contains(column);
    }

    @Override
    public QueryContext getContext() {
      return frame.getContext();
    }
  }
}
