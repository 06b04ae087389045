package io.seqgate.sql.catalog;

import io.seqgate.sql.context.NameResolver;
import io.seqgate.sql.context.SessionContext;
import io.seqgate.sql.spi.ScanRequest;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The predicates that a scan pushes down for one kind of catalog entry. They let the scan use point
 * and prefix lookups in the store instead of reading every entry.
 *
 * @param ids the ids that can match, or null if any id can
 * @param names the names that can match, or null if any name can
 * @param prefix a prefix of every matching name
 * @param namePredicate accepts at least the matching names
 */
record EntryFilter(
    @Nullable Set<Object> ids,
    @Nullable Set<Object> names,
    String prefix,
    Predicate<String> namePredicate) {
  private static final int NAMES_PER_INTERRUPT_CHECK = 16;

  static final EntryFilter ANY = new EntryFilter(null, null, "", _ -> true);

  static EntryFilter fromIdColumn(ScanRequest scan, String column) {
    return new EntryFilter(scan.getAllowedValues(column), null, "", ANY.namePredicate);
  }

  static EntryFilter fromNameColumn(ScanRequest scan, String column) {
    return new EntryFilter(
        null, scan.getAllowedValues(column), scan.getPrefix(column), scan.getFilter(column));
  }

  static EntryFilter fromColumns(ScanRequest scan, String idColumn, String nameColumn) {
    return new EntryFilter(
        scan.getAllowedValues(idColumn),
        scan.getAllowedValues(nameColumn),
        scan.getPrefix(nameColumn),
        scan.getFilter(nameColumn));
  }

  static EntryFilter ofId(long id) {
    return new EntryFilter(Set.of(id), null, "", ANY.namePredicate);
  }

  static EntryFilter ofName(String name) {
    return new EntryFilter(null, Set.of(name), "", ANY.namePredicate);
  }

  boolean matches(long id, String name) {
    return (ids == null || ids.contains(id))
        && (names == null || names.contains(name))
        && name.startsWith(prefix);
  }

  /**
   * Streams the entries with the requested ids, under any parent. Returns null if the filter does
   * not restrict ids.
   */
  @Nullable Stream<CatalogEntry> lookUpIds(SessionContext session) {
    return ids == null
        ? null
        : ids.stream()
            .map(id -> session.getNameResolver().findDefinition((Long) id))
            .filter(Objects::nonNull);
  }

  /** Streams a superset of the matching entries under {@code parentId}. */
  Stream<CatalogEntry> streamChildren(SessionContext session, long parentId) {
    Stream<CatalogEntry> entriesById = lookUpIds(session);
    if (entriesById != null) {
      return entriesById.filter(entry -> entry.name().parentId() == parentId);
    }
    CatalogView view = session.getStoreTransaction();
    if (names == null) {
      AtomicInteger nameCount = new AtomicInteger();
      Predicate<String> interruptiblePredicate =
          name -> {
            // Check for cancellation here, because any number of names may be skipped before the
            // query engine receives a row.
            if (nameCount.incrementAndGet() % NAMES_PER_INTERRUPT_CHECK == 0) {
              session.checkInterrupts();
            }
            return namePredicate.test(name);
          };
      return NameResolver.isWithinLengthLimit(prefix)
          ? view.listChildren(parentId, prefix, interruptiblePredicate)
          : Stream.empty();
    }
    return names.stream()
        .map(String.class::cast)
        .filter(NameResolver::isWithinLengthLimit)
        .sorted()
        .map(name -> view.findEntry(new EntryName(parentId, name)))
        .filter(Objects::nonNull);
  }
}
