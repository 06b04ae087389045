package io.seqgate.sql.backup;

import static org.assertj.core.api.Assertions.assertThat;

import io.seqgate.store.api.CatalogEntry;
import io.seqgate.store.api.EntryName;
import io.seqgate.store.api.Gap;
import io.seqgate.store.api.Range;
import io.seqgate.store.api.Receipt;
import io.seqgate.store.api.SequenceOptions;
import io.seqgate.store.api.SequenceReceipt;
import io.seqgate.store.api.SequenceState;
import io.seqgate.store.api.SnapshotRecord;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Pins the columns and values of {@code seqgate.backup} that released command lines read. */
class BackupRelationTest {
  @Test
  void columnsHaveReleasedNamesAndTypes() {
    assertThat(BackupRelation.RELATION.attributes())
        .map(column -> column.name() + ":" + column.type().getName())
        .containsExactly(
            """
            kind:text id:int8 parent:int8 name:text revision:int8 attributes:_text
            created_at_micros:int8 updated_at_micros:int8 bits:int8 start:int8 increment:int8
            min_value:int8 max_value:int8 cycle:bool block_size:int8 ordered:bool last_value:int8
            called:bool incarnation:int8 gap_first:int8 gap_increment:int8 gap_count:int8
            gap_reason:text gap_at_micros:int8 receipt_key:text receipt_first:int8
            receipt_increment:int8 receipt_count:int8 receipt_at_micros:int8
            """
                .split("\\s+"));
  }

  @Test
  void sequenceRowFillsEntryAndSequenceColumns() {
    SequenceState sequence =
        new SequenceState(new SequenceOptions(32, 50, 5, 10, 9000, true, 20, false), 75, true, 2);
    CatalogEntry entry =
        new CatalogEntry(
            16390, new EntryName(16389, "orders"), 7, Map.of("owner", "16388"), sequence, 100, 200);

    assertThat(formatNonNullColumns(entry))
        .containsExactly(
            "kind=entry",
            "id=16390",
            "parent=16389",
            "name=orders",
            "revision=7",
            "attributes=[owner, 16388]",
            "created_at_micros=100",
            "updated_at_micros=200",
            "bits=32",
            "start=50",
            "increment=5",
            "min_value=10",
            "max_value=9000",
            "cycle=true",
            "block_size=20",
            "ordered=false",
            "last_value=75",
            "called=true",
            "incarnation=2");
  }

  @Test
  void schemaRowLeavesSequenceColumnsNull() {
    CatalogEntry entry =
        new CatalogEntry(
            16389, new EntryName(EntryName.SCHEMAS_PARENT_ID, "shop"), 3, Map.of(), null, 100, 200);

    assertThat(formatNonNullColumns(entry))
        .containsExactly(
            "kind=entry",
            "id=16389",
            "parent=1",
            "name=shop",
            "revision=3",
            "attributes=[]",
            "created_at_micros=100",
            "updated_at_micros=200");
  }

  @Test
  void gapRowFillsGapColumns() {
    Map<Gap.Reason, String> expectedNames =
        Map.of(
            Gap.Reason.LEADER_LOST, "LEADER_LOST",
            Gap.Reason.NODE_LOST, "NODE_LOST",
            Gap.Reason.BLOCK_CLOSED, "BLOCK_CLOSED",
            Gap.Reason.RESTORED, "RESTORED");
    expectedNames.forEach((reason, expectedName) ->
        assertThat(formatNonNullColumns(new Gap(16390, new Range(80, 5, 19), reason, 300)))
            .containsExactly(
                "kind=gap",
                "id=16390",
                "gap_first=80",
                "gap_increment=5",
                "gap_count=19",
                "gap_reason=" + expectedName,
                "gap_at_micros=300"));
  }

  @Test
  void receiptRowFillsReceiptColumns() {
    assertThat(
            formatNonNullColumns(
                new SequenceReceipt(16390, new Receipt("k", new Range(80, 5, 19), 300))))
        .containsExactly(
            "kind=receipt",
            "id=16390",
            "receipt_key=k",
            "receipt_first=80",
            "receipt_increment=5",
            "receipt_count=19",
            "receipt_at_micros=300");
  }

  @Test
  void endRowHoldsNextId() {
    assertThat(formatNonNullColumns(new SnapshotRecord.End(16397)))
        .containsExactly("kind=end", "id=16397");
  }

  @SuppressWarnings("NullAway") // No column of this relation reads the session context.
  private static List<String> formatNonNullColumns(SnapshotRecord row) {
    return BackupRelation.RELATION.attributes().stream()
        .flatMap(column ->
            Stream.ofNullable(column.getter().apply(row, null))
                .map(value -> column.name() + "=" + value))
        .toList();
  }
}
