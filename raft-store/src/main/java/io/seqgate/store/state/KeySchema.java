package io.seqgate.store.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.codec.Codec;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The keys and value codecs of the key-value store. A key is a letter that identifies the table,
 * followed by big-endian 64-bit numbers and UTF-8 text. Given fewer fields, a factory method
 * returns a prefix for scanning.
 *
 * <pre>
 * N parentId name                 the catalog entry
 * P parentId name                 the sequence's position (format version 2 and later)
 * I id                            the entry's name
 * R id incarnation key            a receipt
 * X logicalTime recordNumber      the R key written at that time, as an index for expiry
 * G id recordNumber               a gap
 * H holder NUL id                 an outstanding reservation
 * L                               the replicated metadata
 * </pre>
 */
final class KeySchema {
  static final Codec<CatalogEntry> ENTRY_CODEC = new Codec<>(CatalogEntry.class);
  static final Codec<SequencePosition> POSITION_CODEC = new Codec<>(SequencePosition.class);
  static final Codec<EntryName> NAME_CODEC = new Codec<>(EntryName.class);
  static final Codec<Receipt> RECEIPT_CODEC = new Codec<>(Receipt.class);
  static final Codec<Gap> GAP_CODEC = new Codec<>(Gap.class);
  static final Codec<OutstandingReservation> RESERVATION_CODEC =
      new Codec<>(OutstandingReservation.class);

  private KeySchema() {}

  static byte[] createEntryKey(EntryName name) {
    return createKey('N', name.text(), name.parentId());
  }

  static byte[] createEntryPrefix() {
    return createKey('N', "");
  }

  static byte[] createPositionKey(EntryName name) {
    return createKey('P', name.text(), name.parentId());
  }

  /** Returns the position key that has the same parent id and name as {@code entryKey}. */
  static byte[] toPositionKey(byte[] entryKey) {
    byte[] key = entryKey.clone();
    key[0] = 'P';
    return key;
  }

  /** Returns whether an entry key and a position key have the same parent id and name. */
  static boolean haveSameName(byte[] entryKey, byte[] positionKey) {
    return Arrays.equals(entryKey, 1, entryKey.length, positionKey, 1, positionKey.length);
  }

  static EntryName parseEntryName(byte[] key) {
    int offset = 1 + Long.BYTES;
    return new EntryName(
        ByteBuffer.wrap(key).getLong(1), new String(key, offset, key.length - offset, UTF_8));
  }

  static byte[] createIdKey(long id) {
    return createKey('I', "", id);
  }

  static byte[] createReceiptKey(CatalogEntry sequence, String key) {
    return createKey('R', key, sequence.id(), sequence.requireSequence().incarnation());
  }

  static byte[] createReceiptPrefix() {
    return createKey('R', "");
  }

  static long parseReceiptSequenceId(byte[] key) {
    return ByteBuffer.wrap(key).getLong(1);
  }

  static long parseReceiptIncarnation(byte[] key) {
    return ByteBuffer.wrap(key).getLong(1 + Long.BYTES);
  }

  static byte[] createExpiryKey(long... logicalTimeAndRecordNumber) {
    return createKey('X', "", logicalTimeAndRecordNumber);
  }

  static long parseExpiryTime(byte[] key) {
    return ByteBuffer.wrap(key).getLong(1);
  }

  static byte[] createGapKey(long... idAndRecordNumber) {
    return createKey('G', "", idAndRecordNumber);
  }

  static long parseGapSequenceId(byte[] key) {
    return ByteBuffer.wrap(key).getLong(1);
  }

  static long parseGapRecordNumber(byte[] key) {
    return ByteBuffer.wrap(key).getLong(1 + Long.BYTES);
  }

  static byte[] createReservationPrefix(String holder) {
    return createKey('H', holder + '\0');
  }

  static byte[] createReservationKey(String holder, long id) {
    byte[] prefix = createReservationPrefix(holder);
    return ByteBuffer.allocate(prefix.length + Long.BYTES).put(prefix).putLong(id).array();
  }

  static byte[] createMetadataKey() {
    return createKey('L', "");
  }

  private static byte[] createKey(char table, String text, long... numbers) {
    byte[] utf8 = text.getBytes(UTF_8);
    ByteBuffer key = ByteBuffer.allocate(1 + Long.BYTES * numbers.length + utf8.length);
    key.put((byte) table);
    for (long number : numbers) {
      key.putLong(number);
    }
    return key.put(utf8).array();
  }
}
