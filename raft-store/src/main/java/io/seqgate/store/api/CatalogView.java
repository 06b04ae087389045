package io.seqgate.store.api;

import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads from this node's replica. Streams are lazy and read one page at a time, so they hold no
 * resources and need not be closed. Do not consume them on an event loop.
 */
public interface CatalogView extends CatalogLookup {
  /**
   * Returns the entries under {@code parentId} whose names start with {@code prefix}, in UTF-8 byte
   * order.
   */
  default Stream<CatalogEntry> listChildren(long parentId, String prefix) {
    return listChildren(parentId, prefix, _ -> true);
  }

  /** Also filters by {@code nameFilter}, which is tested before an entry is decoded. */
  Stream<CatalogEntry> listChildren(long parentId, String prefix, Predicate<String> nameFilter);

  /**
   * Returns the receipts of the sequence's current incarnation whose keys start with {@code
   * prefix}.
   */
  Stream<Receipt> listReceipts(CatalogEntry sequence, String prefix);

  /** Returns the gaps of one sequence, oldest first. */
  Stream<Gap> listGaps(long sequenceId);

  /** Returns the gaps of all sequences, ordered by sequence id and then oldest first. */
  Stream<Gap> listGaps();
}
