package io.seqgate.store.api;

import org.jspecify.annotations.Nullable;

/**
 * Looks up single catalog entries, and returns null if there is none. Fast enough to call on an
 * event loop.
 */
public interface CatalogLookup {
  @Nullable CatalogEntry findEntry(EntryName name);

  @Nullable CatalogEntry getEntry(long id);
}
