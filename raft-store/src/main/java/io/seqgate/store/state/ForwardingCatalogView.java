package io.seqgate.store.state;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Delegates every read to another view. */
public abstract class ForwardingCatalogView implements CatalogView {
  protected abstract CatalogView getDelegate();

  @Override
  public @Nullable CatalogEntry findEntry(EntryName name) {
    return getDelegate().findEntry(name);
  }

  @Override
  public @Nullable CatalogEntry getEntry(long id) {
    return getDelegate().getEntry(id);
  }

  @Override
  public Stream<CatalogEntry> listChildren(
      long parentId, String prefix, Predicate<String> nameFilter) {
    return getDelegate().listChildren(parentId, prefix, nameFilter);
  }

  @Override
  public Stream<Receipt> listReceipts(CatalogEntry sequence, String prefix) {
    return getDelegate().listReceipts(sequence, prefix);
  }

  @Override
  public Stream<Gap> listGaps(long sequenceId) {
    return getDelegate().listGaps(sequenceId);
  }

  @Override
  public Stream<Gap> listGaps() {
    return getDelegate().listGaps();
  }
}
