package io.seqgate.gateway.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One line of a backup after its header. Exactly one component is set.
 *
 * <p>These records are the file format: each component's name, in snake case, is its JSON key. They
 * are separate from the store's API types so that those can change without changing a backup.
 */
record BackupLine(
    @Nullable EntryJson entry,
    @Nullable GapJson gap,
    @Nullable ReceiptJson receipt,
    @Nullable Long nextId,
    @Nullable String sha256) {

  static BackupLine of(SnapshotRecord record) {
    return switch (record) {
      case CatalogEntry entry -> new BackupLine(EntryJson.of(entry), null, null, null, null);
      case Gap gap -> new BackupLine(null, GapJson.of(gap), null, null, null);
      case SequenceReceipt receipt ->
          new BackupLine(null, null, ReceiptJson.of(receipt), null, null);
      case SnapshotRecord.End(long nextId) -> new BackupLine(null, null, null, nextId, null);
    };
  }

  static BackupLine ofChecksum(String sha256) {
    return new BackupLine(null, null, null, null, sha256);
  }

  /**
   * Returns this line's content, as the store's types.
   *
   * @throws IllegalArgumentException if the line has no record, or its values are invalid
   */
  SnapshotRecord toRecord() {
    if (entry != null) {
      return entry.toEntry();
    } else if (gap != null) {
      return gap.toGap();
    } else if (receipt != null) {
      return receipt.toReceipt();
    } else if (nextId != null) {
      return new SnapshotRecord.End(nextId);
    }
    throw new IllegalArgumentException("it is empty");
  }

  record EntryJson(
      long id,
      NameJson name,
      long revision,
      Map<String, String> attributes,
      @Nullable SequenceJson sequence,
      long createdAtMicros,
      long updatedAtMicros) {
    EntryJson {
      requireNonNull(name);
      attributes = Map.copyOf(attributes);
    }

    static EntryJson of(CatalogEntry entry) {
      return new EntryJson(
          entry.id(),
          new NameJson(entry.name().parentId(), entry.name().text()),
          entry.revision(),
          entry.attributes(),
          entry.sequence() == null ? null : SequenceJson.of(entry.sequence()),
          entry.createdAtMicros(),
          entry.updatedAtMicros());
    }

    CatalogEntry toEntry() {
      return new CatalogEntry(
          id,
          new EntryName(name.parent(), name.text()),
          revision,
          attributes,
          sequence == null ? null : sequence.toSequence(),
          createdAtMicros,
          updatedAtMicros);
    }
  }

  record NameJson(long parent, String text) {
    NameJson {
      requireNonNull(text);
    }
  }

  record SequenceJson(OptionsJson options, long lastValue, boolean called, long incarnation) {
    SequenceJson {
      requireNonNull(options);
    }

    static SequenceJson of(SequenceState sequence) {
      return new SequenceJson(
          OptionsJson.of(sequence.options()),
          sequence.lastValue(),
          sequence.called(),
          sequence.incarnation());
    }

    SequenceState toSequence() {
      return new SequenceState(options.toOptions(), lastValue, called, incarnation);
    }
  }

  record OptionsJson(
      int bits,
      long start,
      long increment,
      long minValue,
      long maxValue,
      boolean cycle,
      long blockSize,
      boolean ordered) {
    static OptionsJson of(SequenceOptions options) {
      return new OptionsJson(
          options.bitWidth(),
          options.start(),
          options.increment(),
          options.minValue(),
          options.maxValue(),
          options.cycle(),
          options.blockSize(),
          options.ordered());
    }

    SequenceOptions toOptions() {
      return new SequenceOptions(
          bits, start, increment, minValue, maxValue, cycle, blockSize, ordered);
    }
  }

  record GapJson(long sequenceId, RangeJson range, String reason, long recordedAtMicros) {
    GapJson {
      requireNonNull(range);
      requireNonNull(reason);
    }

    static GapJson of(Gap gap) {
      return new GapJson(
          gap.sequenceId(),
          RangeJson.of(gap.range()),
          gap.reason().getStoredName(),
          gap.recordedAtMicros());
    }

    Gap toGap() {
      return new Gap(
          sequenceId, range.toRange(), Gap.Reason.fromStoredName(reason), recordedAtMicros);
    }
  }

  record ReceiptJson(long sequenceId, String key, RangeJson range, long issuedAtMicros) {
    ReceiptJson {
      requireNonNull(key);
      requireNonNull(range);
    }

    static ReceiptJson of(SequenceReceipt saved) {
      Receipt receipt = saved.receipt();
      return new ReceiptJson(
          saved.sequenceId(),
          receipt.key(),
          RangeJson.of(receipt.range()),
          receipt.issuedAtMicros());
    }

    SequenceReceipt toReceipt() {
      if (key.getBytes(UTF_8).length > Receipt.MAX_KEY_BYTES) {
        throw new IllegalArgumentException(
            "its key has more than " + Receipt.MAX_KEY_BYTES + " bytes");
      }
      return new SequenceReceipt(sequenceId, new Receipt(key, range.toRange(), issuedAtMicros));
    }
  }

  record RangeJson(long first, long increment, long count) {
    static RangeJson of(Range range) {
      return new RangeJson(range.first(), range.increment(), range.count());
    }

    Range toRange() {
      return new Range(first, increment, count);
    }
  }
}
