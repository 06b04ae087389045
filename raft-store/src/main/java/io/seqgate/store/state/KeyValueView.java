package io.seqgate.store.state;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.CatalogView;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.codec.Codec;
import io.seqgate.store.spi.KeyValueStore;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A view that decodes records from the key-value store on every read. */
abstract class KeyValueView implements CatalogView {
  private static final int PAGE_SIZE = 256;
  private static final long MAX_PAGE_BYTES = 64 << 10;

  /** An encoded catalog entry, with its encoded {@link SequencePosition} if it has one. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record EncodedEntry(byte[] key, byte[] entry, byte @Nullable [] position) {}

  /** The results of one scan. {@code lastKey} is null if the scan reached the end. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
  private record Page<T>(List<T> items, byte @Nullable [] lastKey) {}

  /** Runs {@code readFunction} on a consistent state of the key-value store. */
  abstract <T extends @Nullable Object> T read(Function<KeyValueStore.Reader, T> readFunction);

  @Override
  public @Nullable CatalogEntry findEntry(EntryName name) {
    return this.<@Nullable CatalogEntry>read(reader -> readEntry(reader, name));
  }

  @Override
  public @Nullable CatalogEntry getEntry(long id) {
    return this.<@Nullable CatalogEntry>read(reader -> {
      EntryName name = decodeOrNull(reader.get(KeySchema.createIdKey(id)), KeySchema.NAME_CODEC);
      return name == null ? null : readEntry(reader, name);
    });
  }

  @Override
  public Stream<CatalogEntry> listChildren(
      long parentId, String prefix, Predicate<String> nameFilter) {
    return listEntries(KeySchema.createEntryKey(new EntryName(parentId, prefix)), nameFilter);
  }

  /**
   * Streams the entries whose names pass {@code nameFilter}. Scanning their positions too doubles
   * the cost of a page, so after a page in which few names passed, the next one's matches are
   * looked up instead.
   */
  Stream<CatalogEntry> listEntries(byte[] keyPrefix, Predicate<String> nameFilter) {
    AtomicBoolean isSelective = new AtomicBoolean();
    return paginate(
        keyPrefix,
        startKey -> {
          boolean usesLookups = isSelective.get();
          List<EncodedEntry> page =
              read(reader -> scanEntries(reader, keyPrefix, startKey, !usesLookups));
          List<CatalogEntry> matches = new ArrayList<>();
          for (EncodedEntry encoded : page) {
            EntryName name = KeySchema.parseEntryName(encoded.key());
            if (nameFilter.test(name.text())) {
              CatalogEntry entry =
                  usesLookups
                      ? findEntry(name)
                      : withPosition(
                          KeySchema.ENTRY_CODEC.decode(encoded.entry()), encoded.position());
              if (entry != null) {
                matches.add(entry);
              }
            }
          }
          isSelective.set(matches.size() < PAGE_SIZE / 8);
          return new Page<>(
              matches, isLastPage(page, EncodedEntry::entry) ? null : page.getLast().key());
        });
  }

  @Override
  public Stream<Receipt> listReceipts(CatalogEntry sequence, String prefix) {
    return scanValues(KeySchema.createReceiptKey(sequence, prefix), KeySchema.RECEIPT_CODEC);
  }

  @Override
  public Stream<Gap> listGaps(long sequenceId) {
    return scanValues(KeySchema.createGapKey(sequenceId), KeySchema.GAP_CODEC);
  }

  @Override
  public Stream<Gap> listGaps() {
    return scanValues(KeySchema.createGapKey(), KeySchema.GAP_CODEC);
  }

  byte @Nullable [] readValue(byte[] key) {
    return this.<byte @Nullable []>read(reader -> reader.get(key));
  }

  <T> Stream<T> scanValues(byte[] prefix, Codec<T> codec) {
    return scanPairs(prefix).map(pair -> codec.decode(pair.getValue()));
  }

  Stream<Map.Entry<byte[], byte[]>> scanPairs(byte[] prefix) {
    return paginate(
        prefix,
        startKey -> {
          List<Map.Entry<byte[], byte[]>> pairs =
              read(reader -> reader.scan(prefix, startKey, PAGE_SIZE, MAX_PAGE_BYTES));
          return new Page<>(
              pairs, isLastPage(pairs, Map.Entry::getValue) ? null : pairs.getLast().getKey());
        });
  }

  static <T> @Nullable T decodeOrNull(byte @Nullable [] bytes, Codec<T> codec) {
    return bytes == null ? null : codec.decode(bytes);
  }

  private static @Nullable CatalogEntry readEntry(KeyValueStore.Reader reader, EntryName name) {
    CatalogEntry entry =
        decodeOrNull(reader.get(KeySchema.createEntryKey(name)), KeySchema.ENTRY_CODEC);
    return entry == null || entry.sequence() == null
        ? entry
        : withPosition(entry, reader.get(KeySchema.createPositionKey(name)));
  }

  private static CatalogEntry withPosition(CatalogEntry entry, byte @Nullable [] position) {
    return position == null ? entry : KeySchema.POSITION_CODEC.decode(position).applyTo(entry);
  }

  /**
   * Reads one page of entries and, if {@code withPositions} is set, merge-joins their positions.
   * Both tables have the same key order and every position has an entry, so one page of positions
   * covers one page of entries.
   */
  private static List<EncodedEntry> scanEntries(
      KeyValueStore.Reader reader, byte[] prefix, byte[] startKey, boolean withPositions) {
    List<Map.Entry<byte[], byte[]>> entries =
        reader.scan(prefix, startKey, PAGE_SIZE, MAX_PAGE_BYTES);
    if (entries.isEmpty()) {
      return new ArrayList<>();
    }
    // If few entries have positions, the page's common prefix stops the scan near the page's end.
    byte[] firstKey = KeySchema.toPositionKey(entries.getFirst().getKey());
    int mismatchIndex =
        Arrays.mismatch(firstKey, KeySchema.toPositionKey(entries.getLast().getKey()));
    byte[] commonPrefix = mismatchIndex < 0 ? firstKey : Arrays.copyOf(firstKey, mismatchIndex);
    List<Map.Entry<byte[], byte[]>> positions =
        withPositions ? reader.scan(commonPrefix, firstKey, entries.size()) : List.of();
    List<EncodedEntry> page = new ArrayList<>(entries.size());
    int positionIndex = 0;
    for (Map.Entry<byte[], byte[]> entry : entries) {
      boolean hasPosition =
          positionIndex < positions.size()
              && KeySchema.haveSameName(entry.getKey(), positions.get(positionIndex).getKey());
      byte[] position = hasPosition ? positions.get(positionIndex++).getValue() : null;
      page.add(new EncodedEntry(entry.getKey(), entry.getValue(), position));
    }
    return page;
  }

  private static <T> boolean isLastPage(List<T> page, Function<T, byte[]> valueGetter) {
    return page.size() < PAGE_SIZE
        && page.stream().mapToLong(item -> valueGetter.apply(item).length).sum() < MAX_PAGE_BYTES;
  }

  /** Streams pages lazily from {@code firstKey} on. */
  private static <T> Stream<T> paginate(byte[] firstKey, Function<byte[], Page<T>> pageReader) {
    return Stream.iterate(
            Optional.of(pageReader.apply(firstKey)),
            Optional::isPresent,
            page -> page.map(Page::lastKey).map(KeyValueView::getSuccessorKey).map(pageReader))
        .flatMap(page -> page.orElseThrow().items().stream());
  }

  /** Returns the smallest key that sorts after {@code key}. */
  private static byte[] getSuccessorKey(byte[] key) {
    return Arrays.copyOf(key, key.length + 1);
  }
}
