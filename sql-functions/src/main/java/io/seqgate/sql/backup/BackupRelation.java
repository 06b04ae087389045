package io.seqgate.sql.backup;

import static io.seqgate.sql.type.Type.BOOL;
import static io.seqgate.sql.type.Type.INT8;
import static io.seqgate.sql.type.Type.TEXT;

import io.seqgate.sql.ast.QualifiedName;
import io.seqgate.sql.spi.Relation;
import io.seqgate.sql.spi.Relation.Attribute;
import io.seqgate.sql.type.Type;
import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The relation {@code seqgate.backup}. The {@code kind} of a row is {@code entry}, {@code gap},
 * {@code receipt} or {@code end}; the {@code id} of the {@code end} row is the store's next entry
 * id.
 *
 * <p>The relation is intended only for {@code seqgate backup}, so the system catalog does not list
 * it. Released command lines read it, so the existing column names and values must not change. New
 * content needs a new {@code kind}: they fail on an unknown kind, but ignore an unknown column.
 */
public final class BackupRelation {
  public static final Relation<SnapshotRecord> RELATION =
      new Relation<>(
          "seqgate", "backup", createColumns(), 1_000_000, Map.of(), SnapshotReader::openIterator);

  private BackupRelation() {}

  public static boolean hasName(QualifiedName name) {
    return RELATION.schema().equals(name.schema()) && RELATION.name().equals(name.name());
  }

  private static List<Attribute<SnapshotRecord>> createColumns() {
    return List.of(
        new Attribute<>(
            "kind",
            TEXT,
            (row, _) ->
                switch (row) {
                  case CatalogEntry _ -> "entry";
                  case Gap _ -> "gap";
                  case SequenceReceipt _ -> "receipt";
                  case SnapshotRecord.End _ -> "end";
                }),
        new Attribute<>(
            "id",
            INT8,
            (row, _) ->
                switch (row) {
                  case CatalogEntry entry -> entry.id();
                  case Gap gap -> gap.sequenceId();
                  case SequenceReceipt receipt -> receipt.sequenceId();
                  case SnapshotRecord.End(long nextId) -> nextId;
                }),
        createEntryColumn("parent", INT8, entry -> entry.name().parentId()),
        createEntryColumn("name", TEXT, entry -> entry.name().text()),
        createEntryColumn("revision", INT8, CatalogEntry::revision),
        createEntryColumn("attributes", TEXT.getArrayType(), BackupRelation::flattenAttributes),
        createEntryColumn("created_at_micros", INT8, CatalogEntry::createdAtMicros),
        createEntryColumn("updated_at_micros", INT8, CatalogEntry::updatedAtMicros),
        createSequenceColumn("bits", INT8, sequence -> (long) sequence.options().bitWidth()),
        createSequenceColumn("start", INT8, sequence -> sequence.options().start()),
        createSequenceColumn("increment", INT8, sequence -> sequence.options().increment()),
        createSequenceColumn("min_value", INT8, sequence -> sequence.options().minValue()),
        createSequenceColumn("max_value", INT8, sequence -> sequence.options().maxValue()),
        createSequenceColumn("cycle", BOOL, sequence -> sequence.options().cycle()),
        createSequenceColumn("block_size", INT8, sequence -> sequence.options().blockSize()),
        createSequenceColumn("ordered", BOOL, sequence -> sequence.options().ordered()),
        createSequenceColumn("last_value", INT8, SequenceState::lastValue),
        createSequenceColumn("called", BOOL, SequenceState::called),
        createSequenceColumn("incarnation", INT8, SequenceState::incarnation),
        createGapColumn("gap_first", INT8, gap -> gap.range().first()),
        createGapColumn("gap_increment", INT8, gap -> gap.range().increment()),
        createGapColumn("gap_count", INT8, gap -> gap.range().count()),
        createGapColumn("gap_reason", TEXT, gap -> gap.reason().getStoredName()),
        createGapColumn("gap_at_micros", INT8, Gap::recordedAtMicros),
        createReceiptColumn("receipt_key", TEXT, Receipt::key),
        createReceiptColumn("receipt_first", INT8, receipt -> receipt.range().first()),
        createReceiptColumn("receipt_increment", INT8, receipt -> receipt.range().increment()),
        createReceiptColumn("receipt_count", INT8, receipt -> receipt.range().count()),
        createReceiptColumn("receipt_at_micros", INT8, Receipt::issuedAtMicros));
  }

  private static List<String> flattenAttributes(CatalogEntry entry) {
    return entry.attributes().entrySet().stream()
        .flatMap(attribute -> Stream.of(attribute.getKey(), attribute.getValue()))
        .toList();
  }

  private static Attribute<SnapshotRecord> createEntryColumn(
      String name, Type type, Function<CatalogEntry, @Nullable Object> accessor) {
    return new Attribute<>(
        name, type, (row, _) -> row instanceof CatalogEntry entry ? accessor.apply(entry) : null);
  }

  private static Attribute<SnapshotRecord> createSequenceColumn(
      String name, Type type, Function<SequenceState, Object> accessor) {
    return createEntryColumn(
        name, type, entry -> entry.sequence() == null ? null : accessor.apply(entry.sequence()));
  }

  private static Attribute<SnapshotRecord> createGapColumn(
      String name, Type type, Function<Gap, Object> accessor) {
    return new Attribute<>(
        name, type, (row, _) -> row instanceof Gap gap ? accessor.apply(gap) : null);
  }

  private static Attribute<SnapshotRecord> createReceiptColumn(
      String name, Type type, Function<Receipt, Object> accessor) {
    return new Attribute<>(
        name,
        type,
        (row, _) ->
            row instanceof SequenceReceipt(_, Receipt receipt) ? accessor.apply(receipt) : null);
  }
}
